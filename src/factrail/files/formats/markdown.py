"""Writing what a document shows as Markdown, in the same way for every format."""

import re
from collections.abc import Callable, Iterable, Sequence
from itertools import accumulate

from factrail.errors import InputError
from factrail.files.cells import NOT_CALCULATED, cell_fault
from factrail.files.columns import ColumnFinder
from factrail.files.formats.tables import HEADER_WITHIN, NUMBER, Line, Merged, Table, filled_lines, find_header, trimmed

CHECKBOX = {True: "(checked)", False: "(not checked)"}
RAISED = "\ue000{}\ue001"
"""Holds a superscript until `tidy` can see what it follows."""

# What can take an exponent: ten, one digit that is no price, or a unit or a variable of up to three letters.
_BASE = r"(?<=(?<![\d.,$£€])10)|(?<=(?<![\d.,$£€])\d)|(?<=[^\W\d_])(?<![^\W\d_]{4})|(?=\ue000[-−+])"
_RAISED = re.compile(rf"({_BASE})?\ue000([^\ue000\ue001]*)\ue001")


def tidy(text: str) -> str:
    """`text` on one line. A raised number is an exponent after what can take one, or else a footnote mark."""

    def raised(match: re.Match[str]) -> str:
        if not re.match(r"\s*[-−+]?\d", match[2]):
            return match[2]
        return f" [{match[2].strip()}] " if match[1] is None else f"^{match[2].lstrip()}"

    if "\ue000" in text:
        text = _RAISED.sub(raised, re.sub("\ue000(?=\ue000)|\ue001(?=\ue001)|\ue001\ue000", "", text))
        text = re.sub(r"(?<=\d\]) (?=[.,;:)])|[\ue000\ue001]", "", text)
    return " ".join(text.replace("\xad", "").split())


def grid_to_markdown(grid: Sequence[Sequence[str]], has_header: bool = True, is_sheet: bool = False) -> str:
    """A table with one row of headers. Two columns with no header are a list of labels and values.

    One row or one column is only layout, unless it is a sheet.
    """
    rows = [list(row) for row in grid if any(row)]
    width = max(map(len, rows), default=0)
    margin = min((next(n for n, cell in enumerate(row) if cell) for row in rows), default=0)
    rows, width, above = [(row + [""] * (width - len(row)))[margin:] for row in rows], width - margin, ""
    while len(rows) > 1 and _is_one_cell(rows[0]):
        above += rows.pop(0)[0] + "\n\n"
    if width == 2 and not has_header and not _heads_numbers([value for _, value in rows]):
        facts = (
            filter(None, [label.rstrip(": "), "" if isinstance(value, Merged) else value]) for label, value in rows
        )
        return above + "\n".join(f"- {': '.join(fact)}" for fact in facts)
    if not rows or (min(len(rows), width) < 2 and not is_sheet):
        return above + "\n\n".join(" ".join(dict.fromkeys(filter(None, row))) for row in rows)
    depth = 1
    while depth < len(rows) - 1 and _is_divided(rows[depth - 1], rows[depth]):
        depth += 1
    header = [" ".join(dict.fromkeys(filter(None, column))) for column in zip(*rows[:depth], strict=True)]
    body = ([row[0], *[""] * (width - 1)] if _is_one_cell(row) else row for row in rows[depth:])
    lines = (" | ".join(cell.replace("|", "\\|") for cell in row) for row in [header, ["---"] * width, *body])
    return above + "\n".join(f"| {line} |" for line in lines)


def _is_one_cell(row: list[str]) -> bool:
    return len(row) > 1 and all(isinstance(cell, Merged) and cell == row[0] for cell in row[1:])


def _heads_numbers(column: list[str]) -> bool:
    return len(column) > 2 and [bool(NUMBER.fullmatch(cell)) for cell in column] == [False] + [True] * len(column[1:])


def _is_divided(header: list[str], row: list[str]) -> bool:
    """Whether `row` names the columns under a header that spans several."""
    spans = (n for n in range(1, len(row)) if isinstance(header[n], Merged) and header[n] == header[n - 1] != "")
    return any(row[n] != row[n - 1] for n in spans if n > 1 or row[0] == "") and not any(map(NUMBER.fullmatch, row[1:]))


def sheets_to_markdown(tables: Iterable[Table], require_short: Callable[[int], None]) -> str:
    """Each sheet as a table, under its name and any titles that stand above its header."""
    blocks, size = [], 0
    for table in tables:
        lines = []
        for line in filled_lines(table):
            if line.fault or NOT_CALCULATED in line.cells:
                cause = line.fault or f"a cell {cell_fault(NOT_CALCULATED)}"
                raise InputError(f"{table.place}, row {line.number}: {cause}.")
            require_short(size := size + sum(len(cell) + 3 for cell in trimmed(line.cells)))
            lines.append(line._replace(cells=[type(cell)(" ".join(cell.split())) for cell in line.cells]))
        header = find_header(lines[:HEADER_WITHIN], ColumnFinder([], {}))
        body = [line._replace(cells=trimmed(line.cells)) for line in lines if line.number >= header.number]
        if long := next((line for line in body if table.delimiter and len(line.cells) > len(header.cells)), None):
            raise InputError(f"{table.place}, row {long.number}: {table.misfit(long.cells, header.cells)}.")
        titles = [line.cells for line in lines if line.number < header.number]
        grid, *further = _stacked(body) if not table.delimiter else [[line.cells for line in body]]
        if titles and _names_groups(titles[-1]):
            cells = titles.pop() + [""] * len(header.cells)
            grid.insert(0, list(accumulate(cells[: len(header.cells)], lambda left, cell: cell or Merged(left))))
        blocks += [f"## {table.title}"] * bool(lines and table.title)
        blocks += [*(tidy(" ".join(dict.fromkeys(cells))) for cells in titles), grid_to_markdown(grid, is_sheet=True)]
        for grid in further:
            blocks += [grid.pop(0)[0]] if len(set(grid[0])) == 1 else []
            blocks.append(grid_to_markdown(grid, is_sheet=True))
    return "\n\n".join(filter(None, blocks))


def _stacked(lines: list[Line]) -> list[list[list[str]]]:
    """The tables of a sheet. Another begins after a blank row, at a row of names that has numbers beside it."""
    grids: list[list[list[str]]] = [[]]
    for place, line in enumerate(lines):
        if place > 1 and line.number > lines[place - 1].number + 1:
            start = place + (len(set(line.cells)) == 1)  # It may have a title.
            names, values = ([each.cells for each in lines[start : start + 2]] + [[], []])[:2]
            is_names = len(set(names)) == len(names) == len(values) > 1 and not any(map(NUMBER.fullmatch, names))
            is_close = is_names and lines[start + 1].number == lines[start].number + 1
            has_numbers = any(map(NUMBER.fullmatch, [*lines[place - 1].cells[1:], *values]))
            grids += [[]] if is_close and all(names) and has_numbers else []
        grids[-1].append(line.cells)
    return grids


def _names_groups(cells: list[str]) -> bool:
    """Whether a line above the header names groups of columns, as merged headers do once they are saved as CSV."""
    return len(set(cells) - {""}) > 1 and any(not cell or isinstance(cell, Merged) for cell in trimmed(cells))
