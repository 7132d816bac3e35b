"""The word lists and the table of units, and the words on either side of a place in a text."""

import re
from collections.abc import Iterable

from factrail import bundled
from factrail.text.quantities.quantity import Qualifier, Unit

# No pattern looks further than this from a number, which keeps the work linear in the text.
REACH = 32
SPACE = r"[ \u00a0\u202f\u2009]"
JOINER = r"[- \u00a0\u202f\u2009\u2011]"

_WORD_BEFORE = re.compile(rf"(\w+){JOINER}$")
_WORD_AFTER = re.compile(rf"(?:{JOINER}|['’])(\w{{1,{REACH}}})")


def _phrases(listing: str) -> list[str]:
    return [phrase.strip() for phrase in listing.split(",")]


def _numbered(words: str, start: int, step: int = 1) -> dict[str, int]:
    return {word: start + step * place for place, word in enumerate(words.split())}


def _qualifiers(table: dict[str, str]) -> dict[str, Qualifier]:
    return {phrase: Qualifier(name) for name, listing in table.items() for phrase in _phrases(listing)}


def _units() -> dict[str, list[Unit]]:
    units: dict[str, list[Unit]] = {}
    for kind, table in bundled.read_toml(__package__, "units.toml").items():
        for key, (size, names, *zero) in table.items():
            unit = Unit(kind, size, sum(zero), key.partition("/")[0] if kind == "money" else "")
            for name in _phrases(names):
                takes_plural = len(name) > 1 and name[-1].isalpha() and not name.endswith("s")
                for form in (name, name + "s") if takes_plural else (name,):
                    units.setdefault(form, []).append(unit)
    for name in list(units):
        if len(name) > 1:  # Case is all that tells 5 g from 5G.
            units.setdefault(name.lower(), units[name])
    return units


_words = bundled.read_toml(__package__, "words.toml")
CARDINALS = _numbered(_words["small"], 0) | _numbered(_words["tens"], 20, 10)
ORDINALS = _numbered(_words["small_ordinals"], 0) | _numbered(_words["tens_ordinals"], 20, 10)
MULTIPLES = _numbered(_words["multiples"], 1)
MONTH_NAMES = _numbered(_words["months"], 1)
MONTHS = MONTH_NAMES | {name[:3]: number for name, number in MONTH_NAMES.items()} | {"sept": 9}
SCALES: dict[str, float] = _words["scales"]
SCALE_SUFFIXES: dict[str, float] = _words["scale_suffixes"]
QUALIFIERS_BEFORE = _qualifiers(_words["qualifiers_before"])
QUALIFIERS_BEFORE_MOMENTS = _qualifiers(_words["qualifiers_before_moments"])
QUALIFIERS_AFTER = _qualifiers(_words["qualifiers_after"])
CONTEXT = {name: frozenset(words.split()) for name, words in _words["context"].items()}
UNITS = _units()


def any_of(phrases: Iterable[str]) -> str:
    """A pattern for the longest of `phrases`."""
    return "(?:" + "|".join(map(re.escape, sorted(phrases, key=len, reverse=True))) + ")"


def joins_words(character: str) -> bool:
    """Whether a number that touches this character is part of a name. Chinese, Japanese and Thai have no spaces."""
    return character.isalpha() and not (character >= "\u3000" or "\u0e00" <= character <= "\u0e7f")


def ending_at(pattern: re.Pattern[str], text: str, position: int) -> re.Match[str] | None:
    """Match a pattern that ends in `$` against the text just before `position`."""
    match = pattern.search(text, max(0, position - REACH), position)
    return match if match and match.end() == position else None


def word_before(text: str, position: int) -> str:
    """The word that ends one space or hyphen before `position`, in lower case. Empty after punctuation."""
    match = ending_at(_WORD_BEFORE, text, position)
    return match[1].lower() if match else ""


def word_after(text: str, position: int) -> str:
    """The word that starts one space or hyphen after `position`, in lower case. Empty before punctuation."""
    match = _WORD_AFTER.match(text, position)
    return match[1].lower() if match else ""
