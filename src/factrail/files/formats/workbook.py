"""Excel workbooks, with each cell as the text that it shows."""

import re
import warnings
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from factrail.files import limits
from factrail.files.cells import NOT_CALCULATED
from factrail.files.formats.number_formats import shown_text
from factrail.files.formats.tables import Line, Merged, Table
from factrail.files.opening import damage_errors, open_bytes

_LAST_ROW = 1 << 20


def read_sheets(path: Path, as_seen: bool = False) -> Iterator[Table]:
    """The visible sheets, in order. `as_seen` also fills cells that are merged across, and empties struck-out ones."""
    import openpyxl

    with open_bytes(path) as stream, damage_errors(path, "workbook"):
        with warnings.catch_warnings(action="ignore"):  # Of styles and extensions that it would lose on saving.
            book = openpyxl.load_workbook(stream, read_only=True, data_only=True)
        # A library that cannot calculate stores 0 for each formula, and asks the spreadsheet to calculate on opening.
        is_stale = bool(re.search(rb"""fullCalcOnLoad=["'](?:1|true)""", book._archive.read("xl/workbook.xml")))
        sheets, growth = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"], limits.Growth(path)
        for sheet in sheets:
            title = sheet.title if len(sheets) > 1 else ""
            lines = _lines(sheet, path, is_stale, as_seen, growth)
            yield Table(f"{path}, sheet {title!r}" if title else str(path), lines, title=title)


def _lines(sheet: Any, path: Path, is_stale: bool, as_seen: bool, growth: limits.Growth) -> Iterator[Line]:
    with damage_errors(path, "workbook"):
        uncalculated, merged = _survey(sheet, is_stale, growth)
        # Some programs record a wrong size, and rows past it would be dropped.
        sheet.reset_dimensions()
        spans: list[tuple[range, int, str]] = []
        for number, row in zip(range(1, _LAST_ROW + 1), sheet.iter_rows(), strict=False):
            filled = ((column, cell) for column, cell in enumerate(row) if cell.value is not None)
            cells = {column: shown_text(cell) for column, cell in filled if not (as_seen and cell.font.strike)}
            cells.update(dict.fromkeys(uncalculated.get(number, []), NOT_CALCULATED))
            spans = [span for span in spans if span[1] >= number]
            spans += [(columns, last, cells.get(columns[0], "")) for columns, last in merged.get(number, [])]
            if cells:
                for columns, _, text in spans:
                    cells |= dict.fromkeys(columns[1:] if as_seen else (), Merged(text)) | {columns[0]: text}
                    growth.add(len(text) * (len(columns) if as_seen else 1))
                growth.add(max(cells))
                yield Line(number, [cells.get(column, "") for column in range(max(cells) + 1)])


def _survey(sheet: Any, is_stale: bool, growth: limits.Growth) -> tuple[dict[int, list[int]], dict[int, list[Any]]]:
    """By row, the formulas with no result and the merged cells. A shared string counts once for each use."""
    from openpyxl.utils import range_boundaries

    uncalculated, merged = defaultdict(list), defaultdict(list)
    with sheet._get_source() as source:
        for _, element in ElementTree.iterparse(source):
            tag = element.tag.rpartition("}")[2]
            if tag == "c" and element.get("t") == "s":
                growth.add(len(sheet._shared_strings[int(element.findtext("{*}v") or 0)]))
            elif tag == "c" and element.find("{*}f") is not None:
                result = element.findtext("{*}v")
                if (not result and element.get("t") != "str") or (is_stale and result == "0"):
                    column, row, _, _ = range_boundaries(element.get("r"))
                    uncalculated[row].append(column - 1)
            elif tag == "mergeCell":
                column, row, last_column, last_row = range_boundaries(element.get("ref"))
                merged[row].append((range(column - 1, last_column), last_row))
            elif tag == "row":
                element.clear()
    return uncalculated, merged
