"""CSV and its kin: cells parted by commas, tabs, semicolons or bars."""

import csv
import re
from collections.abc import Iterable, Iterator
from itertools import count, dropwhile, islice
from pathlib import Path
from typing import Any

from factrail.files import limits
from factrail.files.cells import FORMULA
from factrail.files.columns import ColumnFinder
from factrail.files.formats.tables import HEADER_WITHIN, Line, Table, find_header
from factrail.files.opening import lines_of, open_text, suffix_of

_LINES_TO_JUDGE_QUOTES = 2000
_SEPARATOR_HINT = re.compile(r'"?sep=(.)"?\s*', re.IGNORECASE)
# Two ways to keep a spreadsheet from computing a cell: '-5 degrees, as factrail writes it, and ="007".
_GUARDED = re.compile(rf"""'((?![^\s']+'(?!\w)){FORMULA.pattern}.*)|="([^"]*)\"""", re.DOTALL)


def read_delimited(path: Path, finder: ColumnFinder) -> Iterator[Table]:
    """The file's one table. Its delimiter is the one under which the wanted columns appear."""
    csv.field_size_limit(min(limits.ROW.size, 2**31 - 1))
    with open_text(path) as text:
        head = list(islice(lines_of(text, path), HEADER_WITHIN))
        hint = _SEPARATOR_HINT.fullmatch(head[0]) if head else None
        candidates = hint[1] if hint else "\t,;|" if suffix_of(path) == ".tsv" else ",\t;|"
        delimiter = max(candidates, key=lambda each: _merit(head, each, finder))
        header = find_header(list(_split(head, delimiter)), finder)
        is_padded = any(header.cells[1:]) and all(cell.startswith(" ") for cell in header.cells[1:] if cell)
        text.seek(0)
        rest = islice(lines_of(text, path), max(header.number - 1, 0), None)
        is_quoted = delimiter != "\t" or _has_quoting(rest, len(header.cells), suffix_of(path))
        text.seek(0)
        quoting = csv.QUOTE_MINIMAL if is_quoted else csv.QUOTE_NONE
        lines = _split(lines_of(text, path), delimiter, skipinitialspace=is_padded, quoting=quoting)
        yield Table(str(path), islice(lines, bool(hint), None), delimiter)


def _merit(head: list[str], delimiter: str, finder: ColumnFinder) -> tuple[bool, int, int, bool, int]:
    lines = list(_split(head, delimiter, skipinitialspace=True))
    cells = find_header(lines, finder).cells
    regular = sum(len(line.cells) == len(cells) > 1 for line in lines)
    # Decimal commas can line up by chance. Semicolons and tabs hardly do.
    return finder.fits(cells), finder.count(cells), regular, regular > 1 and delimiter != ",", len(cells)


def _has_quoting(lines: Iterable[str], width: int, suffix: str) -> bool:
    """Spreadsheets quote the cells of a tab-separated file, but in MNLI and its kin a quote is plain text."""
    sample = list(islice(dropwhile(lambda line: '"' not in line, lines), _LINES_TO_JUDGE_QUOTES))
    plain = list(_split(sample, "\t", quoting=csv.QUOTE_NONE))
    quoted = [cell for line in plain for cell in line.cells if '"' in cell]
    if quoted and all(re.fullmatch(r'"(?:[^"]++|"")*+"', cell) for cell in quoted):
        return suffix != ".txt" or any(re.search(r'[",;]', cell[1:-1]) for cell in quoted) or len(quoted) >= len(plain)

    def faults(table: Iterable[Line]) -> int:
        return sum(bool(line.fault) or (any(line.cells) and len(line.cells) != width) for line in table)

    return faults(_split(sample, "\t")) < faults(plain)


def _split(lines: Iterable[str], delimiter: str, **dialect: Any) -> Iterator[Line]:
    reader = csv.reader(lines, delimiter=delimiter, strict=True, **dialect)
    for number in count(1):
        first = reader.line_num + 1
        try:
            cells = next(reader)
        except StopIteration:
            return
        except csv.Error as error:
            cause = 'a quote is not closed, or text follows it. Write a quote inside a cell as ""'
            cause = str(limits.ROW.error("a quote is not closed, or a cell"))[:-1] if "limit" in str(error) else cause
            yield Line(
                number, [], cause + f". Lines {first} to {reader.line_num} were not read" * (reader.line_num > first)
            )
            continue
        if len(cells) > limits.MAX_COLUMNS:
            yield Line(number, [], f"it has more than {limits.MAX_COLUMNS:,} cells, the most that a table can have")
        elif sum(map(len, cells)) > csv.field_size_limit():
            yield Line(number, [], str(limits.ROW.error("it"))[:-1])
        else:
            yield Line(number, [m[1] or m[2] if (m := _GUARDED.fullmatch(cell)) else cell for cell in cells])
