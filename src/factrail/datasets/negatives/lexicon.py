"""The word lists of the rules, from the files in words/."""

import re
from collections.abc import Iterable
from functools import cache
from itertools import pairwise
from typing import Any, NamedTuple

from factrail import bundled
from factrail.text.words import count_negations, lower_words


class Verb(NamedTuple):
    base: str
    third_person: str
    past: str


def _lines(name: str) -> list[str]:
    return [
        line for line in bundled.read_text(__package__, "words", name).splitlines() if line and not line.startswith("#")
    ]


@cache
def table(name: str) -> dict[str, Any]:
    """The TOML file of that name."""
    return bundled.read_toml(__package__, "words", f"{name}.toml")


@cache
def listed(name: str) -> frozenset[str]:
    """The list of that name in lists.toml."""
    return frozenset(table("lists")[name])


@cache
def antonyms() -> dict[str, str]:
    opposites: dict[str, str] = {}
    for line in _lines("antonyms.txt"):
        word, opposite = re.split(", | > ", line)
        opposites.setdefault(word, opposite)
        if ">" not in line:
            opposites.setdefault(opposite, word)
    return opposites


@cache
def categories() -> dict[str, tuple[str, ...]]:
    """For each member in lower case, all the members of its category."""
    groups = [tuple(line.split(", ")) for line in _lines("categories.txt")]
    return {member.lower(): group for group in groups for member in group}


@cache
def neighbouring_units() -> dict[str, list[str]]:
    neighbours: dict[str, list[str]] = {}
    for line in _lines("units.txt"):
        for unit, following in pairwise(line.split(", ")):
            neighbours.setdefault(unit, []).append(following)
            neighbours.setdefault(following, []).append(unit)
    return neighbours


@cache
def verbs() -> dict[str, Verb]:
    """Each verb under each of its forms."""
    rows = [Verb(*line.split()) for line in _lines("verbs.txt")]
    return {form: verb for verb in rows for form in verb}


def any_of(phrases: Iterable[str]) -> re.Pattern[str]:
    """A pattern for any of `phrases` as whole words, in any case, and the longest first."""
    alternatives = "|".join(map(re.escape, sorted(phrases, key=lambda phrase: (-len(phrase), phrase))))
    return re.compile(rf"(?<![\w'’/-])(?:{alternatives})(?![\w/-])", re.IGNORECASE | re.ASCII)


def count_reversals(text: str) -> int:
    """How many words turn `text` round: its negations, and those such as "without"."""
    return count_negations(text) + sum(word in listed("implicit_negations") for word in lower_words(text))


def is_negated(statement: str, place: int) -> bool:
    """Whether a negation earlier in the clause covers `place`."""
    return count_reversals(re.split(r"[,;] | but ", statement[:place])[-1]) > 0
