"""Putting one word for another: its opposite, or another of its category."""

import random
import re
from collections.abc import Iterator
from functools import cache

from factrail.datasets.negatives.edits import Replacement, replacing
from factrail.datasets.negatives.lexicon import antonyms, any_of, categories, listed
from factrail.datasets.negatives.source import TrueAnswer
from factrail.text.spans import overlaps_any
from factrail.text.words import content_terms

_NAME_BEFORE = re.compile(r"\S\s+[A-Z][\w.]* $")
_NAME_AFTER = re.compile(r" [A-Z]")
_DEGREE = re.compile(r"\b(?:most|more|less|least|very|not|n['’]t|no|how|as|too|so|quite|almost) $", re.IGNORECASE)
_ABSOLUTES = frozenset({"always", "usually", "typically", "generally", "often", "frequently", "commonly"})


def antonym(source: TrueAnswer, statement: str, rng: random.Random) -> Iterator[Replacement]:
    for match in _free_words(_patterns()["antonyms"], statement):
        word = match[0].lower()
        opposite = antonyms()[word]
        is_in_a_name = match.start() and match[0][0].isupper()
        degree = _DEGREE.search(statement, 0, match.start())
        # Neither "most rarely" nor "more easy" will do.
        is_graded = degree and (word in _ABSOLUTES or (degree[0].lower() in ("more ", "most ") and len(opposite) < 7))
        if not (is_in_a_name or is_graded or _has(statement, opposite)) and _has(source.evidence, word):
            yield replacing(match, opposite)


def category_members(source: TrueAnswer, statement: str, *, in_evidence: bool) -> Iterator[Replacement]:
    """Edits that put for a word another of its category, one that the evidence has or one that it lacks."""
    known = source.terms_in_use(statement)
    for match in _free_words(_patterns()["categories"], statement):
        if not source.mentions(match[0]):
            continue
        for other in categories()[match[0].lower()]:
            is_wanted = source.mentions(other) == in_evidence and (not in_evidence or _has(source.evidence, other))
            is_in_a_name = other.islower() and match.start() and match[0][0].isupper()
            if is_wanted and not is_in_a_name and known.isdisjoint(content_terms(other)):
                keeps_case = other.startswith("the ") and match[0].startswith("the ") and not match[0].islower()
                yield Replacement(*match.span(), other) if keeps_case else replacing(match, other)


def _free_words(pattern: re.Pattern[str], statement: str) -> Iterator[re.Match[str]]:
    """The matches that are part of no fixed phrase and no longer name."""
    fixed = [match.span() for match in _patterns()["fixed"].finditer(statement)]
    for match in pattern.finditer(statement):
        start, end = match.span()
        is_in_a_name = match[0][0].isupper() and (
            _NAME_BEFORE.search(statement, 0, start) or _NAME_AFTER.match(statement, end)
        )
        if not is_in_a_name and not overlaps_any((start, end), fixed):
            yield match


def _has(text: str, phrase: str) -> bool:
    return bool(re.search(rf"\b{re.escape(phrase)}\b", text, re.IGNORECASE))


@cache
def _patterns() -> dict[str, re.Pattern[str]]:
    return {
        "antonyms": any_of(antonyms()),
        "categories": any_of(categories()),
        "fixed": any_of(listed("fixed_phrases")),
    }
