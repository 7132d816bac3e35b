"""Printing JSON, warnings and a user's text. It does not import rich, so every command can import it at once."""

import json
import re
import sys
from collections.abc import Iterable
from typing import Any

# Control characters, halves of surrogate pairs, and the marks that reorder a line.
_UNPRINTABLE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\u202a-\u202e\u2066-\u2069]")


def print_json(document: Any) -> None:
    """Print one JSON document."""
    print(json.dumps(document, indent=2))


def print_warnings(warnings: Iterable[str]) -> None:
    """Print each on standard error."""
    for warning in warnings:
        print(f"warning: {warning}", file=sys.stderr)


def counted(count: int, noun: str) -> str:
    """Such as `1 row` or `1,200 rows`."""
    return f"{count:,} {noun}" if count == 1 else f"{count:,} {noun}s"


def printable(text: str) -> str:
    """A user's text with its lines and tabs, and an escape in place of anything else that a terminal would act on."""
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], text.replace("\r\n", "\n"))


def plain(text: object, limit: int | None = None) -> str:
    """A user's text, printable and on one line."""
    line = " ".join(str(text).split())
    if limit and len(line) > limit:
        line = line[: limit - 3] + "..."
    return printable(line)
