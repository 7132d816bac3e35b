"""The data files that ship beside the code that reads them."""

import tomllib
from importlib import resources
from typing import Any


def read_text(package: str, *path: str) -> str:
    """The text of a file in a package."""
    return resources.files(package).joinpath(*path).read_text("utf-8")


def read_toml(package: str, *path: str) -> dict[str, Any]:
    """The tables of a TOML file in a package."""
    return tomllib.loads(read_text(package, *path))
