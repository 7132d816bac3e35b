"""CSV and its kin: cells parted by commas, tabs, semicolons or bars."""

import csv
import re
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import dropwhile, islice
from pathlib import Path

from factrail.files import limits
from factrail.files.cells import FORMULA
from factrail.files.columns import ColumnFinder
from factrail.files.formats.tables import HEADER_WITHIN, Line, Table, find_header
from factrail.files.opening import lines_of, open_text, suffix_of

_DELIMITERS = ",\t;|"
_LINES_TO_JUDGE_QUOTES = 2000
# Reading many lines again, many times over, would take quadratic time.
_LONG_SWALLOW = 100
_MAX_SECOND_READINGS = 20
_BAD_QUOTE = 'a quote is not closed, or text follows it. Write a quote inside a cell as ""'
_SEPARATOR_HINT = re.compile(r'"?sep=(.)"?\s*', re.IGNORECASE)
# Two ways to keep a spreadsheet from computing a cell: '-5 degrees, as factrail writes it, and ="007".
_GUARDED = re.compile(rf"""'((?![^\s']+'(?!\w)){FORMULA.pattern}.*)|="([^"]*)\"""", re.DOTALL)
_QUOTED_CELL = re.compile(r'"(?:[^"]++|"")*+"')


@dataclass(frozen=True)
class _Dialect:
    delimiter: str
    quoted: bool = True
    padded: bool = False


def read_delimited(path: Path, finder: ColumnFinder) -> Iterator[Table]:
    """The file's one table. Its delimiter is the one under which the wanted columns appear."""
    csv.field_size_limit(max(csv.field_size_limit(), min(limits.ROW.size, 2**31 - 1)))
    with open_text(path) as text:
        head = list(islice(lines_of(text, path), HEADER_WITHIN))
        dialect, header = _dialect_of(head, suffix_of(path), finder)
        if dialect.delimiter == "\t":
            text.seek(0)
            rest = islice(lines_of(text, path), max(header.number - 1, 0), None)
            dialect = replace(dialect, quoted=_has_quoting(rest, len(header.cells), suffix_of(path)))
        text.seek(0)
        lines = _split(lines_of(text, path), dialect)
        if head and _SEPARATOR_HINT.fullmatch(head[0]):
            next(lines)
        yield Table(str(path), lines, dialect.delimiter)


def _dialect_of(head: list[str], suffix: str, finder: ColumnFinder) -> tuple[_Dialect, Line]:
    hint = _SEPARATOR_HINT.fullmatch(head[0]) if head else None
    delimiters = hint[1] if hint else "\t" + _DELIMITERS if suffix == ".tsv" else _DELIMITERS
    tables = {delimiter: list(_split(head, _Dialect(delimiter, padded=delimiter != "\t"))) for delimiter in delimiters}
    headers = {delimiter: find_header(lines, finder) for delimiter, lines in tables.items()}

    def merit(delimiter: str) -> tuple[bool, int, int, bool, int]:
        cells = headers[delimiter].cells
        regular = sum(len(line.cells) == len(cells) > 1 for line in tables[delimiter])
        # Decimal commas can line up by chance. Semicolons and tabs hardly do.
        return finder.fits(cells), finder.count(cells), regular, regular > 1 and delimiter != ",", len(cells)

    best = max(headers, key=merit)
    unpadded = find_header(list(_split(head, _Dialect(best))), finder).cells[1:]
    padded = best != "\t" and any(unpadded) and all(cell.startswith(" ") for cell in unpadded if cell)
    return _Dialect(best, padded=padded), headers[best]


def _has_quoting(lines: Iterable[str], width: int, suffix: str) -> bool:
    """Spreadsheets quote the cells of a tab-separated file, but in MNLI and its kin a quote is plain text."""
    sample = list(islice(dropwhile(lambda line: '"' not in line, lines), _LINES_TO_JUDGE_QUOTES))
    plain = list(_split(sample, _Dialect("\t", quoted=False)))
    with_quotes = [cell for line in plain for cell in line.cells if '"' in cell]
    if with_quotes and all(_QUOTED_CELL.fullmatch(cell) for cell in with_quotes):
        had_reason = any(re.search(r'[",;]', cell[1:-1]) for cell in with_quotes)
        return suffix != ".txt" or had_reason or len(with_quotes) >= len(plain)

    def faults(table: Iterable[Line]) -> int:
        return sum(bool(line.fault) or (any(line.cells) and len(line.cells) != width) for line in table)

    return faults(_split(sample, _Dialect("\t"))) < faults(plain)


def _split(lines: Iterable[str], dialect: _Dialect) -> Iterator[Line]:
    if dialect.quoted:
        return _split_quoted(iter(lines), dialect)
    return (_line(number, line.rstrip("\n").split(dialect.delimiter)) for number, line in enumerate(lines, 1))


def _line(number: int, cells: list[str]) -> Line:
    if len(cells) > limits.MAX_COLUMNS:
        return Line(number, [], f"it has more than {limits.MAX_COLUMNS:,} cells, the most that a table can have")
    return Line(number, [_unguarded(cell) for cell in cells])


def _unguarded(cell: str) -> str:
    guarded = _GUARDED.fullmatch(cell)
    return guarded[1] or guarded[2] if guarded else cell


def _split_quoted(lines: Iterator[str], dialect: _Dialect) -> Iterator[Line]:
    """A quote that is never closed swallows the rows after it, so those lines are read again."""
    taken: list[str] = []
    again: deque[str] = deque()

    limit = limits.ROW.size

    def feed() -> Iterator[str]:
        size = 0
        while line := again.popleft() if again else next(lines, ""):
            size = size + len(line) if taken else len(line)
            taken.append(line)
            if size > limit:
                raise csv.Error
            yield line

    number, second_readings = 0, 0
    while second_readings < _MAX_SECOND_READINGS:
        try:
            for cells in csv.reader(feed(), delimiter=dialect.delimiter, skipinitialspace=dialect.padded, strict=True):
                number += 1
                taken.clear()
                yield _line(number, cells)
            return
        except csv.Error:
            number += 1
            too_long = str(limits.ROW.error("a quote is not closed, or the row")).rstrip(".")
            fault = too_long if sum(map(len, taken)) > limit else _BAD_QUOTE
            second_readings += len(taken) > _LONG_SWALLOW
            again.extendleft(reversed(taken[1:]))
            taken.clear()
            yield Line(number, [], fault)
    yield Line(number + 1, [], "so many quotes are not closed that the rest of the file was not read")
