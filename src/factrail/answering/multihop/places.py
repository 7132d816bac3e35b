"""Kinds of place. "Acme is based in Leeds" says where, but not in which country."""

from functools import cache, lru_cache
from itertools import takewhile
from typing import NamedTuple

from factrail import bundled
from factrail.answering.multihop.question import ParsedQuestion
from factrail.answering.multihop.words import listed_terms, listed_words
from factrail.knowledge.index.triples import TripleIndex
from factrail.knowledge.triples import SUBJECT, VALUE, Triple, name_key, relation_terms, terms_of
from factrail.text.lexicon import word_list
from factrail.text.words import lower_words

PLACING = frozenset({"in", "at", "from", "on", "near"})

_BY_DEFAULT = "city"


class _Kind(NamedTuple):
    nouns: frozenset[str]
    hints: frozenset[str]
    names: frozenset[str]


@lru_cache(maxsize=8)
def kinds_asked(parsed: ParsedQuestion) -> list[str | None]:
    """For each step, the kind of place that it must end at, if any."""
    before, after = parsed.phrases
    asked: list[str | None] = []
    for start, end in parsed.steps.tolist():
        (left, right), (new_left, new_right) = parsed.states[start], parsed.states[end]
        heads = []
        if new_left > left:
            phrase = before[new_left - 1]
            is_head = parsed.tokens(phrase[-1].place + 1, phrase[-1].place + 2) == ["of"]
            heads = [word for word in phrase if word.is_kind or (is_head and word is phrase[-1])]
        elif new_right > right:
            phrase = after[new_right - 1]
            heads = phrase[-1:] if phrase[0].is_role or phrase[0].is_kind else []
        asked.append(next(filter(None, (kind_named(word.text) for word in heads)), None))
    return asked


def kinds_of_value(triple: Triple, triples: TripleIndex) -> frozenset[str]:
    """What kinds of place a triple's value may be: by the triple, by its name, or by other facts about it.

    There are none if nothing shows that it is a place.
    """
    key, last_key = name_key(triple.value), name_key(triple.value.rpartition(", ")[2])
    kinds = {name for name, kind in _kinds().items() if key in kind.names} | _called(triple)
    kinds = kinds or {name for name, kind in _kinds().items() if (kind.hints | kind.nouns) & set(key.split())}
    kinds = kinds or {kind for _, other in triples.about(triple.value) for kind in _described(other)}
    if kinds or not is_placing(triple):
        return frozenset(kinds)
    # "Leeds, England" answers for both.
    return frozenset({_BY_DEFAULT, *(name for name, kind in _kinds().items() if last_key in kind.names)})


def is_listed(name: str) -> bool:
    """Whether a name is that of a known place."""
    return any(name_key(name) in kind.names for kind in _kinds().values())


def is_placing(triple: Triple) -> bool:
    """Whether a triple's wording puts its subject somewhere."""
    lead_up = lower_words(triple.relation.partition(VALUE)[0])
    return is_location(triple) or not PLACING.isdisjoint(lead_up[-1:]) or is_within(triple) or bool(_called(triple))


def is_location(triple: Triple) -> bool:
    """Whether a triple's value fills a role that only a place can: "The headquarters of Acme is Leeds"."""
    role, _, rest = triple.relation.replace(f"{SUBJECT}'s", "The").partition(" is ")
    return rest.startswith(VALUE) and role.split(" of ")[0].rpartition(" ")[2].lower() in listed_words("locations")


def is_smaller(kinds: frozenset[str], other: str) -> bool:
    """Whether a place of these kinds lies within one of the other kind."""
    order = list(_kinds())
    return bool(kinds) and all(order.index(kind) > order.index(other) for kind in kinds)


def is_within(triple: Triple) -> bool:
    """Whether a triple says no more than that its subject is in its value: "is in", "is a town in", "is part of"."""
    nouns = relation_terms(" ".join(noun for kind in _kinds().values() for noun in kind.nouns))
    is_inside = triple.relation.startswith(f"{SUBJECT} ") and triple.relation.endswith((f" in {VALUE}", f" of {VALUE}"))
    return is_inside and terms_of(triple.relation) <= listed_terms("within").union(nouns)


def _called(triple: Triple) -> set[str]:
    """The kinds that a relation gives its value: "in the city of Leeds", "The country of Acme is Chad"."""
    lead_up = triple.relation.partition(VALUE)[0]
    first = lower_words(lead_up.replace(f"{SUBJECT}'s", "The"))[:2] if lead_up.endswith((" is ", " was ")) else []
    last = lower_words(lead_up)[-2:] if lead_up.endswith(" of ") else []
    # "Leeds is a city of England" tells what Leeds is, where "a citizen of England" tells what England is.
    nouns = {*first, *last} if " is a " not in lead_up else set()
    return {name for name, kind in _kinds().items() if kind.nouns & nouns or kind.hints & {*first, *last}}


def _described(triple: Triple) -> set[str]:
    """The kinds that a triple gives its subject: "Zembla is a small country", "Bavaria is a state of Germany"."""
    words = lower_words(triple.relation.replace(VALUE, triple.value).removeprefix(SUBJECT))
    if words[:2] not in (["is", "a"], ["is", "an"]):
        return set()
    description = list(takewhile(lambda word: word not in word_list("function"), words[2:]))
    return set(filter(None, map(kind_named, description[-1:])))


def kind_named(noun: str) -> str | None:
    """The kind of place that a noun names, if any."""
    singular = noun.removesuffix("ies") + "y" if noun.endswith("ies") else noun.removesuffix("s")
    return next((name for name, kind in _kinds().items() if singular in kind.nouns), None)


@cache
def _kinds() -> dict[str, _Kind]:
    listed = bundled.read_toml(__package__, "places.toml")
    return {
        name: _Kind(
            frozenset(kind["nouns"].split()),
            frozenset(kind["hints"].split()),
            frozenset(map(name_key, kind["names"].split(","))),
        )
        for name, kind in listed.items()
    }
