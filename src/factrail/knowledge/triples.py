"""Triples: a subject, a relation and a value."""

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

from factrail.text.lexicon import word_list
from factrail.text.words import content_words

SUBJECT, VALUE = "⟨subject⟩", "⟨value⟩"
ARTICLES = frozenset({"the", "a", "an"})
RELATIVES = frozenset({"that", "which", "who", "whom", "whose", "where"})

_NOT_IN_KEY = re.compile(r"['’]|[\u0300-\u036f]|(?<=\b\w)\.(?=\w\b)")
_OWN = re.compile(r"\b(?:(its|his|her|their|our|your|my|s) )?own\b")
_KEY_WORD = re.compile(r"\w+(?:[+#]+)?")


class Triple(NamedTuple):
    """`relation` is the sentence with SUBJECT and VALUE in place of the two."""

    subject: str
    relation: str
    value: str
    is_part: bool = False
    """Whether the value is one item of a list, which has a triple of its own as a whole."""


def fill(relation: str, subject: str, value: str) -> str:
    """The sentence that a relation makes of two names."""
    return value.join(part.replace(SUBJECT, subject) for part in relation.split(VALUE))


def turned(triple: Triple) -> Triple:
    """The same triple, read from its value."""
    return Triple(triple.value, fill(triple.relation, VALUE, SUBJECT), triple.subject)


def relation_terms(text: str) -> list[str]:
    """The terms that may name a relation. "Own" is among them, and a function word only in "its own"."""
    return [word.term for word in content_words(_OWN.sub(lambda own: own[0] if own[1] else "owns", text))]


@lru_cache(maxsize=4096)
def terms_of(relation: str) -> frozenset[str]:
    """The terms of a relation's own words."""
    return frozenset(relation_terms(fill(relation, "", "")))


@lru_cache(maxsize=1 << 14)
def name_key(name: str) -> str:
    """What the ways of writing one name have in common: no case, accents, article or "Ltd"."""
    words = _KEY_WORD.findall(_NOT_IN_KEY.sub("", unicodedata.normalize("NFKD", name.casefold())))
    first = len(words) > 1 and words[0] in ARTICLES
    last = len(words) - (len(words) > 1 + first and words[-1] in word_list("company_suffixes"))
    return " ".join(words[first:last]) or name
