"""The pieces that every report is drawn with."""

import json
import re
import sys
from typing import Any

from rich.console import Console
from rich.table import Table
from rich.text import Text

from factrail.evaluation import tables

_WIDTH_IN_A_FILE = 120
_BAR_WIDTH = 20
# Control characters, halves of surrogate pairs, and the marks that reorder a line.
_UNPRINTABLE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\u202a-\u202e\u2066-\u2069]")
_COLOURS = {"better": "green", "worse": "red", "unclear": "dim"}


def new_console() -> Console:
    """A console on standard output that reads no markup in what it prints."""
    return Console(markup=False, emoji=False, highlight=False, width=None if sys.stdout.isatty() else _WIDTH_IN_A_FILE)


def print_json(document: Any) -> None:
    """Print one JSON document."""
    print(json.dumps(document, indent=2))


def new_table(*headers: str, left: int = 1) -> Table:
    """A table without lines. Columns after the first `left` hold figures."""
    table = Table(box=None, pad_edge=False, header_style="bold")
    for index, header in enumerate(headers):
        table.add_column(header, justify="left" if index < left else "right", overflow="fold")
    return table


def drawn(table: tables.Table) -> Table:
    """One of the library's tables, for the terminal."""
    header, *rows = table.cells(plain)
    shown = new_table(*header, left=table.left)
    for row in rows:
        shown.add_row(*(Text(cell, _COLOURS.get(cell, "")) for cell in row))
    return shown


def printable(text: str) -> str:
    """A user's text with its lines and tabs, and an escape in place of anything else that a terminal would act on."""
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], text.replace("\r\n", "\n"))


def plain(text: object, limit: int | None = None) -> str:
    """A user's text, printable and on one line."""
    line = " ".join(str(text).split())
    if limit and len(line) > limit:
        line = line[: limit - 3] + "..."
    return printable(line)


def bar(share: float, console: Console) -> Text:
    """A share from 0 to 1, drawn."""
    filled = round(share * _BAR_WIDTH)
    full, empty = "#." if console.options.ascii_only else "█·"
    return Text.assemble((full * filled, "cyan"), (empty * (_BAR_WIDTH - filled), "dim"))


def duration(seconds: float) -> str:
    """A latency, in a unit that suits it."""
    if seconds >= 1:
        return f"{seconds:.2f} s"
    return f"{seconds * 1000:.{2 if seconds < 0.01 else 0}f} ms"
