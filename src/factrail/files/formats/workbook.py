"""Excel workbooks, with each cell as the text that it shows."""

import warnings
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any
from xml.etree import ElementTree

from factrail.errors import FactrailError, InputError
from factrail.files import limits
from factrail.files.cells import NOT_CALCULATED
from factrail.files.formats.shown import shown_text
from factrail.files.formats.tables import Line, Table
from factrail.files.opening import open_bytes, require_size

_LAST_ROW = 1 << 20


def read_sheets(path: Path) -> Iterator[Table]:
    """The visible sheets, in order."""
    import openpyxl

    require_size(path)
    with open_bytes(path) as stream:
        try:
            _require_workbook(stream, path)
            with warnings.catch_warnings():
                # It warns of styles and extensions that it would lose on saving.
                warnings.simplefilter("ignore")
                book = openpyxl.load_workbook(stream, read_only=True, data_only=True)
        except FactrailError:
            raise
        except Exception as error:
            raise _damaged(path, error) from error
        sheets = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
        for sheet in sheets:
            title = sheet.title if len(sheets) > 1 else ""
            yield Table(f"{path}, sheet {title!r}" if title else str(path), _lines(sheet, path), title=title)


def _require_workbook(stream: IO[bytes], path: Path) -> None:
    with zipfile.ZipFile(stream) as archive:
        members = archive.infolist()
    if not any(member.filename.startswith("xl/") for member in members):
        raise InputError(f"{path} is an archive or an office file, but no Excel workbook. Save it as text or .xlsx.")
    unpacked = sum(member.file_size for member in members)
    if unpacked > limits.WHOLE_FILE.size:
        raise limits.WHOLE_FILE.error(f"{path}, unpacked,")
    limits.require_usual_packing(path, path.stat().st_size, unpacked)


def _damaged(path: Path, error: Exception) -> InputError:
    return InputError(f"{path} is a damaged workbook ({error}). Open it in a spreadsheet and save it again.")


def _lines(sheet: Any, path: Path) -> Iterator[Line]:
    try:
        uncalculated, merged = _survey(sheet)
        # Some programs record a wrong size, and rows past it would be dropped.
        sheet.reset_dimensions()
        spans: list[tuple[int, int, str]] = []
        for number, row in zip(range(1, _LAST_ROW + 1), sheet.iter_rows(), strict=False):
            cells = {column: shown_text(cell) for column, cell in enumerate(row) if cell.value is not None}
            cells.update(dict.fromkeys(uncalculated.get(number, []), NOT_CALCULATED))
            spans = [(column, last, text) for column, last, text in spans if last >= number]
            spans += [(column, last, cells.get(column, "")) for column, last in merged.get(number, [])]
            if cells:
                cells.update({column: text for column, _, text in spans})
                yield Line(number, [cells.get(column, "") for column in range(max(cells) + 1)])
    except Exception as error:
        raise _damaged(path, error) from error


def _survey(sheet: Any) -> tuple[dict[int, list[int]], dict[int, list[tuple[int, int]]]]:
    """What a streamed sheet shows as empty, by row: formulas with no saved result, and cells merged downwards."""
    from openpyxl.utils import range_boundaries

    uncalculated: dict[int, list[int]] = {}
    merged: dict[int, list[tuple[int, int]]] = {}
    with sheet._get_source() as source:
        for _, element in ElementTree.iterparse(source):
            tag = element.tag.rpartition("}")[2]
            if tag == "c" and element.find("{*}f") is not None and element.get("t") != "str":
                if not element.findtext("{*}v"):
                    column, row, _, _ = range_boundaries(element.get("r"))
                    uncalculated.setdefault(row, []).append(column - 1)
            elif tag == "mergeCell":
                column, row, _, last_row = range_boundaries(element.get("ref"))
                merged.setdefault(row, []).append((column - 1, last_row))
            elif tag == "row":
                element.clear()
    return uncalculated, merged
