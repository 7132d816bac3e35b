"""The words that stand around a name, in a question or in a relation, and the part that the name plays for each."""

import re
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from factrail import bundled
from factrail.knowledge.triples import RELATIVES, relation_terms
from factrail.text.lexicon import word_list
from factrail.text.words import is_verb, term_weight

TOKEN = re.compile(r"['’]s\b|(?<=s)['’](?= \w)|\w+(?:[&.-]\w+)*[+#]*")
POSSESSIVES = frozenset({"'s", "’s", "'", "’"})
BE = frozenset({"is", "was", "are", "were", "be", "been"})

_DOERS = ("er", "or", "ers", "ors")


class Word(NamedTuple):
    """A word that may name a relation.

    As a verb ("owns", "owner") or as a noun ("capital"), it has a side: 1 if the name owns, or is the capital;
    -1 if the name is owned, or has the capital; 0 if the grammar does not tell.
    """

    text: str
    term: str
    weight: float
    place: int
    """Among the tokens, negative before the name and from 1 after it."""
    is_kind: bool
    """Whether it says what kind of thing is meant, as in "which city" and "the city where"."""
    is_role: bool
    """Whether it is something that another has, as in "the spouse of the CEO" and "the CEO's spouse"."""
    verb_side: int
    noun_side: int


@cache
def listed_words(name: str) -> frozenset[str]:
    """The list of that name in words.toml."""
    return frozenset(bundled.read_toml(__package__, "words.toml")[name].split())


@cache
def listed_terms(name: str) -> frozenset[str]:
    """The terms of that list's words."""
    return frozenset(relation_terms(" ".join(listed_words(name))))


def words_around(before: Sequence[str], after: Sequence[str]) -> list[Word]:
    """The content words of the tokens before and after a name."""
    tokens = [token.lower() for token in (*before, "", *after)]
    words = []
    for index, token in enumerate((*before, "", *after)):
        term = " ".join(relation_terms(token))
        if term and tokens[index] not in word_list("pointing"):
            place = index - len(before)
            sides = _sides_before(tokens, index) if place < 0 else _sides_after(tokens, index, len(before))
            text = token if token.isupper() else tokens[index]
            is_kind, is_role = _is_kind(tokens, index), _is_role(tokens, index)
            words.append(Word(text, term, term_weight(term), place, is_kind, is_role, *sides))
    return words


def _is_kind(tokens: list[str], index: int) -> bool:
    following = tokens[index + 1 : index + 3]
    is_head = bool(RELATIVES.intersection(following[:1])) or following[1:] == ["which"]
    return is_head or (index > 0 and tokens[index - 1] in ("which", "what"))


def _is_role(tokens: list[str], index: int) -> bool:
    is_possessed = index > 0 and tokens[index - 1] in POSSESSIVES
    return is_possessed or tokens[index + 1 : index + 3] in (["of", "the"], ["of", ""])


def _sides_before(tokens: list[str], index: int) -> tuple[int, int]:
    word, following = tokens[index], tokens[index + 1]
    if following == "by":
        return 1, 0
    if following == "of":
        # In a relation, "it" stands for the other end: "the mother of it is X".
        side = 1 if tokens[index + 2] == "it" else -1
        return side * word.endswith(_DOERS), side * (not word.endswith("ship"))
    if following and tokens[index + 2 : index + 3] == ["of"] and tokens[index - 1] == "the" and not may_be_verb(word):
        return 0, _sides_before(tokens, index + 1)[1]  # "Parent" in "the parent company of".
    if following in BE and not _is_kind(tokens, index):
        return word.endswith(_DOERS), 1
    acts_on_it = following in ("", "the", "a", "an") or following in word_list("prepositions")
    follows_plural = index > 1 and _is_kind(tokens, index - 1) and tokens[index - 1].endswith("s")
    return -(acts_on_it and (may_be_verb(word) or follows_plural)), 0


def _sides_after(tokens: list[str], index: int, name: int) -> tuple[int, int]:
    word, previous = tokens[index], tokens[index - 1]
    if previous in POSSESSIVES or (tokens[index - 2] in POSSESSIVES and word.endswith(_DOERS)):
        return -word.endswith(_DOERS), -(not word.endswith("ship"))
    if previous in ("a", "an", "the"):
        is_what_it_is = tokens[index - 2] in BE or index - 2 == name
        return is_what_it_is and word.endswith(_DOERS), is_what_it_is
    if previous in word_list("prepositions"):
        return 0, 0
    is_participle = word.endswith("ed") or word in word_list("participles")
    if is_participle and previous in BE:
        return -1, 0
    if not is_participle or BE.isdisjoint(tokens[:name]) or tokens[name - 1] in RELATIVES:
        return 1, 0
    # "When was X founded?" is passive. "What is the firm X founded?" is not, and longer questions may be either.
    return -(tokens[name - 1] in BE), 0


def may_be_verb(word: str) -> bool:
    return is_verb(word) or word.endswith(("s", "ing"))
