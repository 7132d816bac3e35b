"""Excel workbooks, with each cell as the text that it shows."""

import re
import warnings
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from factrail.errors import InputError
from factrail.files import limits
from factrail.files.cells import NOT_CALCULATED
from factrail.files.formats.markdown import RAISED, tidy
from factrail.files.formats.number_formats import shown_text
from factrail.files.formats.tables import Line, Merged, Table
from factrail.files.opening import damage_errors, open_bytes

_LAST_ROW = 1 << 20
# The built-in date formats of Chinese, Japanese and Korean Excel, which openpyxl takes for numbers.
_ASIAN_DATES = {*range(27, 37), *range(50, 59)}


def read_sheets(path: Path, as_seen: bool = False, warn: Callable[[str], None] | None = None) -> Iterator[Table]:
    """The visible sheets, in order. `as_seen` also fills cells that are merged across, and empties struck-out ones."""
    import openpyxl

    with open_bytes(path) as stream, damage_errors(path, "workbook"):
        # It warns of styles and extensions that it would lose on saving, and of a sheet's only as its rows are read.
        warnings.filterwarnings("ignore", ".* extension is not supported", module="openpyxl")
        with warnings.catch_warnings(action="ignore"):
            book = openpyxl.load_workbook(stream, read_only=True, data_only=True, rich_text=True)
        if not book.sheetnames:
            raise InputError(
                f"{path} has no sheet that can be read. If it is Strict Open XML, save it as a usual .xlsx."
            )
        drawings = (book._archive.read(name) for name in book._archive.namelist() if name.startswith("xl/drawings/"))
        if warn and any(b"<a:t>" in drawing for drawing in drawings):
            warn(f"{path} has a text box that was not read. Copy its text into a cell.")
        book._date_formats = {*book._date_formats} | {
            number for number, style in enumerate(book._cell_styles) if style.numFmtId in _ASIAN_DATES
        }
        # A library that cannot calculate stores 0 for each formula, and asks the spreadsheet to calculate on opening.
        is_stale = bool(re.search(rb"""fullCalcOnLoad=["'](?:1|true)""", book._archive.read("xl/workbook.xml")))
        sheets, growth = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"], limits.Growth(path)
        for sheet in sheets:
            title = sheet.title if len(sheets) > 1 else ""
            lines = _lines(sheet, path, is_stale, as_seen, growth)
            yield Table(f"{path}, sheet {title!r}" if title else str(path), lines, title=title)


def _lines(sheet: Any, path: Path, is_stale: bool, as_seen: bool, growth: limits.Growth) -> Iterator[Line]:
    with damage_errors(path, "workbook"):
        replaced, merged = _survey(sheet, is_stale, growth)
        # Some programs record a wrong size, and rows past it would be dropped.
        sheet.reset_dimensions()
        spans: list[tuple[range, int, str]] = []
        for number, row in zip(range(1, _LAST_ROW + 1), sheet.iter_rows(), strict=False):
            filled = ((column, cell) for column, cell in enumerate(row) if cell.value is not None)
            found = replaced.get(number, {})
            cells = {column: _text(cell, found.get(column, cell.value), as_seen) for column, cell in filled}
            cells = {column: text for column, text in cells.items() if text}
            cells |= {column: value for column, value in found.items() if value is NOT_CALCULATED}
            spans = [span for span in spans if span[1] >= number]
            spans += [(columns, last, cells.get(columns[0], "")) for columns, last in merged.get(number, [])]
            if cells:
                for columns, _, text in spans:
                    cells |= dict.fromkeys(columns[1:] if as_seen else (), Merged(text)) | {columns[0]: text}
                    growth.add(len(text) * (len(columns) if as_seen else 1))
                growth.add(max(cells))
                yield Line(number, [cells.get(column, "") for column in range(max(cells) + 1)])


def _text(cell: Any, value: Any, as_seen: bool) -> str:
    """`value` is a list if the cell has runs in several fonts. Of those, the struck-out ones are left out."""
    if not isinstance(value, list):
        return "" if as_seen and cell.font.strike else shown_text(value, cell.number_format)
    runs = [(str(run), getattr(run, "font", cell.font)) for run in value]
    kept = [(text, font) for text, font in runs if not font.strike] or runs * (not as_seen)
    text = shown_text("".join(RAISED.format(text) if font.vertAlign == "superscript" else text for text, font in kept))
    return "\n".join(map(tidy, text.split("\n"))) if RAISED[0] in text else text


def _survey(sheet: Any, is_stale: bool, growth: limits.Growth) -> tuple[dict[int, Any], dict[int, list[Any]]]:
    """By row, the values that openpyxl misses and the merged cells. A shared string counts once for each use."""
    from openpyxl.cell.rich_text import CellRichText
    from openpyxl.utils import range_boundaries

    replaced: dict[int, dict[int, Any]] = defaultdict(dict)
    merged = defaultdict(list)
    with sheet._get_source() as source:
        for _, element in ElementTree.iterparse(source):
            tag = element.tag.rpartition("}")[2]
            if tag == "c" and element.get("t") == "s":
                growth.add(len(str(sheet._shared_strings[int(element.findtext("{*}v") or 0)])))
            elif tag == "c" and element.get("r") and element.find("{*}is/{*}r") is not None:
                column, row, _, _ = range_boundaries(element.get("r"))
                replaced[row][column - 1] = CellRichText.from_tree(element.find("{*}is"))
            elif tag == "c" and element.find("{*}f") is not None:
                result = element.findtext("{*}v")
                if (not result and element.get("t") != "str") or (is_stale and result == "0"):
                    column, row, _, _ = range_boundaries(element.get("r"))
                    replaced[row][column - 1] = NOT_CALCULATED
            elif tag == "mergeCell":
                column, row, last_column, last_row = range_boundaries(element.get("ref"))
                merged[row].append((range(column - 1, last_column), last_row))
            elif tag == "row":
                element.clear()
    return replaced, merged
