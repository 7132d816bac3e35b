"""The prompts in prompts.toml."""

from functools import cache
from string import Template

from factrail import bundled


@cache
def prompt(name: str) -> Template:
    """The prompt of that name."""
    return Template(bundled.read_toml(__package__, "prompts.toml")[name].strip())
