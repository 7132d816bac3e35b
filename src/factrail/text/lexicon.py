"""The word lists and phrase patterns that are kept in data files."""

import re
from functools import cache

from factrail import bundled


@cache
def _read(name: str) -> dict[str, str]:
    return bundled.read_toml("factrail.text", "lists", name)


@cache
def word_list(name: str) -> frozenset[str]:
    """The list of that name in lists/words.toml."""
    return frozenset(_read("words.toml")[name].split())


@cache
def phrase_pattern(name: str) -> re.Pattern[str]:
    """The pattern of that name in lists/phrases.toml, whose head explains the notation."""
    return re.compile(_expand(name), re.IGNORECASE)


def _expand(name: str) -> str:
    alternatives = "|".join(line.strip() for line in _read("phrases.toml")[name].strip().splitlines())
    return "(?:" + re.sub(r"<([a-z_]+)>", lambda part: _expand(part[1]), alternatives.replace("'", "['’]")) + ")"
