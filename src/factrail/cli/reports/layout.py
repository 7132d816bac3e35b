"""The pieces that every report is rich_table with."""

import sys

from rich.console import Console
from rich.table import Table
from rich.text import Text

from factrail.cli.output import plain
from factrail.evaluation import tables

_BAR_WIDTH = 20
_COLOURS = {"better": "green", "worse": "red", "unclear": "dim"}


def new_console(width_in_a_file: int | None = 120) -> Console:
    """A console on standard output that reads no markup in what it prints."""
    return Console(markup=False, emoji=False, highlight=False, width=None if sys.stdout.isatty() else width_in_a_file)


def new_table(*headers: str, left: int = 1) -> Table:
    """A table without lines. Columns after the first `left` hold numbers."""
    table = Table(box=None, pad_edge=False, header_style="bold")
    for index, header in enumerate(headers):
        table.add_column(header, justify="left" if index < left else "right", overflow="fold")
    return table


def rich_table(table: tables.Table) -> Table:
    """One of the library's tables, for the terminal."""
    header, *rows = table.cells(plain)
    shown = new_table(*header, left=table.left)
    for row in rows:
        shown.add_row(*(Text(cell, _COLOURS.get(cell, "")) for cell in row))
    return shown


def bar(share: float, console: Console) -> Text:
    """A share from 0 to 1, rich_table."""
    filled = round(share * _BAR_WIDTH)
    full, empty = "#." if console.options.ascii_only else "█·"
    return Text.assemble((full * filled, "cyan"), (empty * (_BAR_WIDTH - filled), "dim"))


def duration(seconds: float) -> str:
    """A latency, in a unit that suits it."""
    if seconds >= 1:
        return f"{seconds:.2f} s"
    return f"{seconds * 1000:.{2 if seconds < 0.01 else 0}f} ms"
