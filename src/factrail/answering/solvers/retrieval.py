"""Finding the sentences that tie a choice to its stem."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from factrail.answering.solvers.question import Question
from factrail.checking.inputs import Passage
from factrail.knowledge.base import KnowledgeBase
from factrail.text.words import content_terms

_HITS_PER_CHOICE = 40
TOP_K = 3


class Found(NamedTuple):
    """A sentence, and how well it matches."""

    text: str
    source: str | None
    score: float
    context: str = ""
    """The heading above it, or the record that it belongs to."""


Search = Callable[[str, int], Sequence[Found]]
"""From a query and a limit to the best matches by BM25, the best first."""


def search_in(kb: KnowledgeBase) -> Search:
    """A search of the knowledge base's current facts, each with what it cannot be understood without."""

    def search(query: str, limit: int) -> list[Found]:
        hits = ((hit.fact, hit.score) for hit in kb.search(query, limit, by_meaning=False))
        return [
            Found(f"{fact.topic}: {fact.text}" if fact.topic else fact.text, fact.place, score, fact.context)
            for fact, score in hits
        ]

    return search


def find_matches(stem: str, question: Question, search: Search) -> list[list[Found]]:
    """For each choice, the matches for "stem choice" that have a word of the stem and a word of the choice's own.

    A match for the stem alone would speak for every choice alike.
    """
    asked = content_terms(stem)
    offered = [content_terms(choice.text) for choice in question.choices]
    shared = set.intersection(*offered)
    matches = []
    for choice, terms in zip(question.choices, offered, strict=True):
        own = terms - asked - shared or terms - asked or terms
        distinct: dict[frozenset[str], Found] = {}
        for found in search(f"{stem} {choice.text}", _HITS_PER_CHOICE):
            has = frozenset(content_terms(found.text))
            # A textbook's own exercises ask, and say nothing.
            if has & own and (has & asked or not asked) and not found.text.endswith("?"):
                distinct.setdefault(has, found)
        matches.append(list(distinct.values()))
    return matches


def mean_of_best(values: Iterable[float]) -> float:
    """The mean of the best few, with 0 for each that is lacking. One sentence alone is often a chance match."""
    return sum(sorted(values)[-TOP_K:]) / TOP_K


def as_evidence(question: Question, matches: Sequence[Sequence[Found]]) -> dict[str, list[Passage]]:
    """Each choice's sentences, by its label."""
    return {
        label: [Passage(each.text, each.source) for each in found]
        for label, found in zip(question.labels, matches, strict=True)
    }
