"""Words, their stems, and how much each says about a text's subject."""

import re
import threading
import unicodedata
from functools import cache, lru_cache
from itertools import pairwise
from typing import NamedTuple

import Stemmer

from factrail.text.lexicon import word_list

# Scripts without spaces count a character as a word.
_WORD = re.compile(r"\d+(?:[.,:]\d+)*|[\u3040-\u30ff\u3400-\u9fff]|[^\W\d_\u3040-\u30ff\u3400-\u9fff]+")
_SPOKEN_WORD = re.compile(r"\w+(?:['’.,&-]\w+)*")
_HYPHENATED = re.compile(r"\b([^\W\d_]{1,8})-([^\W\d_]{1,8})\b")
_CONTRACTED_NOT = re.compile(r"n ?['’] ?t\b")
_KINDS = {
    "#clock": re.compile(
        r"\d:\d\d|\d ?[ap]\.?m\b|\b(?:noon|midnight|24/7|hours of|(?:opening|operating) hours)\b", re.I
    ),
    "#weekday": re.compile(
        r"\b(?:(?:mon|tues|wednes|thurs|fri|satur|sun|week)day|weekend|daily|every day|days a week)", re.I
    ),
}
_COMMON_WORD_WEIGHT = 0.4

_stemmer = Stemmer.Stemmer("english")
_stemmer_lock = threading.Lock()


class Word(NamedTuple):
    """A word at its place in a text, with the term that it is matched by."""

    start: int
    end: int
    term: str


def content_words(text: str) -> list[Word]:
    """The words and numbers of `text`, less function words."""
    return [Word(*match.span(), term) for match in _WORD.finditer(text) if (term := _term(match[0]))]


def content_terms(text: str) -> set[str]:
    """The distinct stems and numbers of `text`, less function words."""
    return set(map(_term, _WORD.findall(text))) - {""}


def hidden_terms(text: str) -> set[str]:
    """Terms that `text` answers to without spelling them: "wifi" for "Wi-Fi", and "#clock" for any time of day."""
    joined = content_terms(" ".join(map("".join, _HYPHENATED.findall(text)))) if "-" in text else set()
    return joined | {kind for kind, pattern in _KINDS.items() if pattern.search(text)}


def term_weight(term: str) -> float:
    """How much it means to find `term`. It does not depend on the evidence, so unrelated passages cannot shift it."""
    return _COMMON_WORD_WEIGHT if term in _common_terms() else 1.0


def spoken_words(text: str) -> list[re.Match[str]]:
    """The words of `text` as a reader counts them: "isn't", "follow-up" and "3.5" are one each."""
    return list(_SPOKEN_WORD.finditer(text))


def lower_words(text: str) -> list[str]:
    """The spoken words of `text` in the spelling of the word lists."""
    return _SPOKEN_WORD.findall(text.lower().replace("’", "'"))


def count_negations(text: str) -> int:
    """How many words of `text` negate, in any case."""
    contractions = _CONTRACTED_NOT.findall(text.lower())
    return len(contractions) + sum(word in word_list("negations") for word in lower_words(text))


def is_verb(word: str) -> bool:
    """Whether a word is very likely a finite verb. Many verbs are missed, and few other words taken."""
    word = word.replace("’", "'")
    if word in word_list("auxiliaries") or word in word_list("verbs"):
        return True
    return word.islower() and word.isalpha() and len(word) > 4 and word.endswith("ed") and not word.endswith("eed")


def has_verb(text: str) -> bool:
    """Whether `text` seems to be a clause rather than a fragment."""
    words = [word[0] for word in spoken_words(text)]
    return any(
        is_verb(word) and before.lower() not in word_list("determiners") - {"this", "that", "these", "those"}
        for before, word in pairwise(words)
    )


@lru_cache(maxsize=1 << 16)
def _term(word: str) -> str:
    if word[0].isdigit():
        return re.sub(r"\.0+$", "", word.replace(",", ""))
    lower = word.casefold()
    # "US" and "IT" are names, though "us" and "it" are not.
    if lower in word_list("function") and not (len(word) == 2 and word.isupper()):
        return ""
    plain = "".join(letter for letter in unicodedata.normalize("NFKD", lower) if not unicodedata.combining(letter))
    with _stemmer_lock:
        return str(_stemmer.stemWord(plain))


@cache
def _common_terms() -> frozenset[str]:
    return frozenset(map(_term, word_list("common")))
