"""Which facts are graph search's to answer from, and which are the reader's."""

import re

from factrail.answering.multihop.answer import Answer
from factrail.answering.multihop.passages import Passage
from factrail.knowledge.facts import Fact
from factrail.knowledge.grammar import read_triples

_MAX_WORDS = 20
_VALUE = re.compile(r"(?:the )?(?:[A-Z]\S*(?: \S+){0,4}|\d+)")
_NAME = re.compile(r"[^.?!] [\"“]?(?!I\b)[A-Z]")


def keeps_to_short_facts(searched: Answer) -> bool:
    """Whether graph search's result counts. It misreads prose, so there it needs a whole chain of several hops."""
    facts = [hop.fact for hop in searched.hops if hop.fact]
    is_chain = bool(searched) and len(facts) > 1
    return all(_relates_names(fact) or (_is_short(fact) and (is_chain or not fact.source)) for fact in facts)


def is_for_graph_search(question: str, passage: Passage) -> bool:
    """Whether the reader should leave a passage alone: it is mostly triples between names, and the question has a name.

    There the reader takes "owns" for "runs" and a country for a city, and the checker agrees.
    """
    return bool(_NAME.search(question)) and 2 * sum(map(_relates_names, passage.facts)) > len(passage.facts)


def _relates_names(fact: Fact) -> bool:
    """A table's cell or a field does not count, since a header is seldom worded as a relation."""
    if fact.subject:
        return not fact.context
    return (
        _is_short(fact)
        and ": " not in fact.text
        and any(_VALUE.fullmatch(triple.value) for triple in read_triples(fact))
    )


def _is_short(fact: Fact) -> bool:
    return bool(fact.subject) or (len(fact.text.split()) <= _MAX_WORDS and any(read_triples(fact)))
