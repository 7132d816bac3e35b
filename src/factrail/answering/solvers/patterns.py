"""The patterns of patterns.toml."""

import re
import tomllib
from functools import cache
from importlib import resources


@cache
def pattern(name: str) -> re.Pattern[str]:
    """The pattern of that name, whose notation the file's head explains."""
    written = tomllib.loads(resources.files(__package__).joinpath("patterns.toml").read_text("utf-8"))[name]
    return re.compile("|".join(written.strip().splitlines()), re.IGNORECASE | re.MULTILINE)
