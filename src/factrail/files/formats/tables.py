"""From a grid of cells to records: finding the header under any titles, and lining each row up with it."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from statistics import multimode
from typing import NamedTuple

from factrail.errors import InputError
from factrail.files.columns import ColumnFinder
from factrail.files.formats import RawRow, bad_record

HEADER_WITHIN = 50
# As in "Exported:, 3 May".
_TITLE_CELLS = 2

# A year can name a column. Other numbers are data.
NUMBER = re.compile(r"\W*+(?!(?:19|20)\d\d$)\d[\d.,]*+\W*+")


class Merged(str):
    """The text of a merged cell, in one of the further places that the cell covers."""


class Line(NamedTuple):
    """One row of a grid, numbered as a spreadsheet numbers it."""

    number: int
    cells: list[str]
    fault: str | None = None


class Table(NamedTuple):
    """A delimited file, or one sheet of a workbook."""

    place: str
    lines: Iterator[Line]
    delimiter: str | None = None
    title: str = ""

    def misfit(self, cells: list[str], header: list[str]) -> str:
        """Why a row cannot be lined up with its header."""
        advice = f". Put quotes around a cell that holds {self.delimiter!r}" * (len(cells) > len(header))
        return f"it has {len(cells)} cell{'s' * (len(cells) != 1)} but the header has {len(header)}{advice}"


def find_header(lines: list[Line], finder: ColumnFinder) -> Line:
    """The first line that names the most of the wanted columns, or failing that the first that is no mere title."""
    # One name alone may be a value, such as the label "supported".
    named = [line for line in lines if finder.count(line.cells) > (0 if finder.fits(line.cells) else 1)]
    if named:
        return max(named, key=lambda line: (finder.fits(line.cells), finder.count(line.cells)))
    widths = [len(trimmed(line.cells)) for line in lines]
    usual = max(multimode(filter(None, widths)), default=0)
    first = next((line for line, width in zip(lines, widths, strict=True) if width >= usual), Line(0, []))
    # A header is narrower than its rows if the last column has no name.
    above = next((line for line in lines if line.number == first.number - 1), Line(0, []))
    names = trimmed(above.cells)
    is_names = len(names) > 1 and all(name.strip() and not NUMBER.fullmatch(name) for name in names)
    return above if is_names and any(map(NUMBER.fullmatch, first.cells)) else first


def filled_lines(table: Table) -> Iterator[Line]:
    """The lines that are not blank."""
    return (line for line in table.lines if line.fault or any(map(str.strip, line.cells)))


def table_records(tables: Iterable[Table], finder: ColumnFinder) -> Iterator[RawRow]:
    """The rows of every table that has the wanted columns. It is an error if none has."""
    unfit: list[tuple[list[str], str]] = []
    found = False
    for table in tables:
        lines = filled_lines(table)
        head = list(islice(lines, HEADER_WITHIN))
        header = find_header(head, finder)
        names = trimmed([cell.strip() for cell in header.cells])
        if finder.fits(names):
            found = True
            finder.match(names, table.place, empty=names)
            yield from _rows_above(table, head, header)
            yield from _records(table, names, chain((line for line in head if line.number > header.number), lines))
        elif head:
            unfit.append((names, table.place))
    if unfit and not found:
        names, place = max(unfit, key=lambda candidate: finder.count(candidate[0]))
        finder.require(names, place)
        raise InputError(f"{place} has none of the columns {', '.join(field.name for field in finder.fields)}.")


def _rows_above(table: Table, head: list[Line], header: Line) -> Iterator[RawRow]:
    """A line above the header that fills every column is no title. Sorting a sheet, or joining files, leaves those."""
    width = len(trimmed(header.cells))
    for line in head:
        if line.number < header.number and sum(bool(cell.strip()) for cell in line.cells) == width > _TITLE_CELLS:
            fault = f"it stands above the header, which is row {header.number}. Move the header to the top"
            yield bad_record(f"{table.place}, row {line.number}", fault)


def _records(table: Table, names: list[str], body: Iterable[Line]) -> Iterator[RawRow]:
    """Files that were joined end to end repeat the header, perhaps in another order or case."""
    keys, folded = _distinct(names), sorted(map(str.casefold, names))
    openers = set(folded)
    for line in body:
        if line.cells and line.cells[0].strip().casefold() in openers:
            again = trimmed([cell.strip() for cell in line.cells])
            if sorted(map(str.casefold, again)) == folded:
                keys = _distinct(again)
                continue
        yield _record(table, keys, line)


def _record(table: Table, keys: list[str], line: Line) -> RawRow:
    place, cells = f"{table.place}, row {line.number}", line.cells
    if line.fault:
        return bad_record(place, line.fault)
    if table.delimiter is None:
        cells = cells + [""] * (len(keys) - len(cells))
    # Editors strip the tabs at the end of a line, but never commas.
    elif len(cells) != len(keys) and (
        len(trimmed(cells)) > len(keys) or (len(cells) < len(keys) and table.delimiter != "\t")
    ):
        return bad_record(place, table.misfit(cells, keys))
    return RawRow(place, dict(zip(keys, cells, strict=False)), is_cells=True)


def trimmed(cells: list[str]) -> list[str]:
    """`cells` without the blank ones at the end."""
    end = len(cells)
    while end and not cells[end - 1].strip():
        end -= 1
    return cells[:end]


def _distinct(names: list[str]) -> list[str]:
    """Columns that no field reads may be unnamed or share a name, and are still kept."""
    keys: dict[str, None] = {}
    for number, name in enumerate(names, 1):
        keys[name if name and name not in keys else f"{name} (column {number})".lstrip()] = None
    return list(keys)
