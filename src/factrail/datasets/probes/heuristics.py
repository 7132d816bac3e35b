"""Whether a pair fits each of the three heuristics, by our rules and by those of the scripts published with HANS."""

import re
from collections.abc import Iterator

from factrail.text.words import lower_words

HEURISTICS = ("lexical_overlap", "subsequence", "constituent")

_BRACKET_NAME = re.compile(r"-[LR][RSC]B-")
_STOPS = (".", "?", "!")


def fitted_heuristics(premise: str, hypothesis: str, premise_binary_parse: str | None = None) -> list[str]:
    """The heuristics that would call the pair an entailment. Without a parse, `constituent` is never among them.

    Case and punctuation do not count. Raises ValueError if the parse's brackets do not balance.
    """
    premise_words, words = lower_words(premise), lower_words(hypothesis)
    fits = (
        set(words) <= set(premise_words),
        f" {' '.join(words)} " in f" {' '.join(premise_words)} ",
        premise_binary_parse is not None and _letters(hypothesis) in set(_subtree_letters(premise_binary_parse)),
    )
    return [name for name, fit in zip(HEURISTICS, fits, strict=True) if fit and words]


def fitted_as_published(premise: str, hypothesis: str, premise_binary_parse: str | None = None) -> list[str]:
    """The same by HANS's scripts, which split on white space, keep punctuation in words, and match substrings."""
    premise_words, words = _split_as_published(premise), _split_as_published(hypothesis)
    without_stops = " ".join(words).translate(dict.fromkeys(map(ord, _STOPS)))
    fits = (
        set(words) <= set(premise_words),
        " ".join(words) in " ".join(premise_words),
        without_stops in map(" ".join, _phrases(_split_as_published(premise_binary_parse or ""))),
    )
    return [name for name, fit in zip(HEURISTICS, fits, strict=True) if fit]


def _split_as_published(text: str) -> list[str]:
    return [word.lower() for word in text.split() if word not in _STOPS]


def _subtree_letters(parse: str) -> Iterator[str]:
    """The letters of each subtree. Letters, because parsers cut words that sentences do not: "did n't"."""
    tokens = [token if token in ("(", ")") else _letters(token) for token in _BRACKET_NAME.sub("", parse).split()]
    yield from map("".join, _phrases(tokens))
    yield from (token for token in tokens if token not in ("(", ")"))


def _phrases(tokens: list[str]) -> Iterator[list[str]]:
    """The words between each pair of brackets."""
    words: list[str] = []
    starts: list[int] = []
    for token in tokens:
        if token == "(":
            starts.append(len(words))
        elif token != ")":
            words.append(token)
        elif starts:
            yield words[starts.pop() :]
        else:
            raise ValueError("closes a bracket that it never opened")
    if starts:
        raise ValueError("leaves a bracket open")


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text.lower()))
