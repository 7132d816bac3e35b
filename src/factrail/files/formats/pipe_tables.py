"""A grid of cells as a Markdown pipe table."""

from collections.abc import Iterable, Iterator
from itertools import chain, islice

from factrail.errors import InputError
from factrail.files.cells import NOT_CALCULATED, cell_fault
from factrail.files.columns import ColumnFinder
from factrail.files.formats.tables import HEADER_WITHIN, Table, filled_lines, find_header, trimmed


def table_to_markdown(table: Table) -> Iterator[str]:
    """The table piece by piece, under any titles that stand above its header."""
    lines = filled_lines(table)
    head = list(islice(lines, HEADER_WITHIN))
    header = find_header(head, ColumnFinder([], {}))
    width = max((len(trimmed(line.cells)) for line in head), default=0)
    if head and table.title:
        yield f"## {table.title}\n\n"
    for line in chain(head, lines):
        cells = trimmed(line.cells)
        if line.fault:
            raise InputError(f"{table.place}, row {line.number}: {line.fault}.")
        if NOT_CALCULATED in cells:
            raise InputError(f"{table.place}, row {line.number}: a cell {cell_fault(NOT_CALCULATED)}.")
        if line.number < header.number:
            yield " ".join(" ".join(cells).split()) + "\n\n"
        elif table.delimiter and len(cells) > len(header.cells):
            raise InputError(
                f"{table.place}, row {line.number}: it has {len(cells)} cells but the header has {len(header.cells)}. "
                f"Put quotes around a cell that holds {table.delimiter!r}."
            )
        else:
            yield pipe_row(cells, width, is_header=line is header)
    yield "\n"


def pipe_row(cells: Iterable[str], width: int, is_header: bool = False) -> str:
    """One line of a table of `width` columns. A header has the rule under it."""
    texts = [" ".join(cell.split()).replace("|", "\\|") for cell in cells]
    texts += [""] * (width - len(texts))
    # Markdown drops the cells past the header's last, so those join the last.
    texts = [*texts[: width - 1], " ".join(texts[width - 1 :])]
    return f"| {' | '.join(texts)} |\n" + ("|" + " --- |" * width + "\n") * is_header
