"""Answering from prose: retrieve, rerank, extract and verify, with a further hop where the question needs one."""

import re
from collections.abc import Iterator

from factrail.answering.multihop.answer import Answer
from factrail.answering.multihop.extraction import Found, extract
from factrail.answering.multihop.models import Models
from factrail.answering.multihop.passages import Passage, find_passages, rerank
from factrail.answering.multihop.routing import is_for_graph_search
from factrail.answering.multihop.verification import last_sentence
from factrail.answering.multihop.wording import BE
from factrail.knowledge.base import KnowledgeBase
from factrail.knowledge.facts import Fact
from factrail.knowledge.triples import ARTICLES, RELATIVES
from factrail.text.lexicon import word_list
from factrail.text.words import content_words, lower_words

_SURE = 1.5
_PASSAGES_FOR_BRIDGE = 10
_DESCRIPTION = re.compile(r"(?<= )(?:the|our) (?=\S+ \S)")
_DESCRIPTIONS_TRIED = 2


def read(question: str, base: KnowledgeBase, models: Models) -> Answer:
    """Answer in one hop, or find what a description in the question stands for and ask about that."""
    ranked = _ranked(question, find_passages(question, base), models)
    direct = extract(question, ranked, models)
    for before, description in _descriptions(question):
        asked = f"What is {description}?"
        bridge = extract(asked, _ranked(asked, [*ranked][:_PASSAGES_FOR_BRIDGE], models), models)
        if not bridge or (name := bridge.hop.answer) == name.lower() or _overlap(name, question):
            continue
        # Asked about "the team that prints posters", a reader tends to give that team, whatever else is asked.
        is_bridge = direct and _overlap(name, direct.hop.answer)
        if direct and not is_bridge and direct.confidence >= _SURE:
            break
        onward = f"{before}{name}{_main_verb(before, description, bridge.evidence)}?"
        if last := _follow(onward, name, base, models):
            return _answer(question, bridge, last)
        if not direct or (is_bridge and not RELATIVES.isdisjoint(lower_words(description))):
            return Answer(question, None, (bridge.hop,), onward)
        break
    return _answer(question, direct) if direct else Answer(question, None, missing=question)


def _follow(question: str, name: str, base: KnowledgeBase, models: Models) -> Found | None:
    """The second hop, from passages that have the name which the first hop found."""
    naming = [passage for passage in find_passages(question, base) if _overlap(name, passage.text)]
    found = extract(question, _ranked(question, naming, models), models)
    return found if found and not _overlap(name, found.hop.answer) else None


def _ranked(question: str, passages: list[Passage], models: Models) -> dict[Passage, float]:
    passages = [passage for passage in passages if not is_for_graph_search(question, passage)]
    return rerank(question, passages, models.reranker) if passages else {}


def _descriptions(question: str) -> Iterator[tuple[str, str]]:
    """The places to cut the question: "Who chairs " and "the body that hears appeals". The reader judges each cut."""
    asked = last_sentence(question).rstrip("?. ")
    cuts = [found.start() for found in _DESCRIPTION.finditer(asked)]
    # After a bare "What is", the description is the whole question.
    for cut in [cut for cut in cuts if not _is_bare(asked[:cut])][:_DESCRIPTIONS_TRIED]:
        yield asked[:cut], asked[cut:]


def _is_bare(opening: str) -> bool:
    words = lower_words(opening)
    return words[:1] in (["what"], ["who"], ["which"]) and not content_words(opening)


def _main_verb(before: str, description: str, evidence: tuple[Fact, ...]) -> str:
    """The end of "How often does the board that hears appeals meet": the words after those that the evidence has."""
    if not word_list("auxiliaries").difference(BE).intersection(lower_words(before)[-1:]):
        return ""
    known = {word.term for word in content_words(Passage(evidence).text)}
    words = description.split()
    shared = [place for place, word in enumerate(words[:-1]) if any(w.term in known for w in content_words(word))]
    return " " + " ".join(words[shared[-1] + 1 :] if shared else words[-1:])


def _overlap(name: str, text: str) -> bool:
    """Whether `text` has every word of `name`."""
    return set(lower_words(name)) - ARTICLES <= set(lower_words(text))


def _answer(question: str, *found: Found) -> Answer:
    hops, evidence = tuple(each.hop for each in found), dict.fromkeys(fact for each in found for fact in each.evidence)
    return Answer(question, hops[-1].answer, hops, evidence=tuple(evidence), score=min(each.score for each in found))
