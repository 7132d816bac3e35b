"""The word lists that are kept in a data file."""

from functools import cache

from factrail import bundled


@cache
def _read() -> dict[str, str]:
    return bundled.read_toml(__package__, "words.toml")


@cache
def word_list(name: str) -> frozenset[str]:
    """The list of that name in words.toml."""
    return frozenset(_read()[name].split())
