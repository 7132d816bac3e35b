"""The patterns of patterns.toml."""

import re
from functools import cache

from factrail import bundled


@cache
def pattern(name: str) -> re.Pattern[str]:
    """The pattern of that name, whose notation the file's head explains."""
    written = bundled.read_toml(__package__, "patterns.toml")[name]
    return re.compile("|".join(written.strip().splitlines()), re.IGNORECASE | re.MULTILINE)
