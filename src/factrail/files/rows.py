"""The one reader of users' rows: JSON, JSON Lines, CSV, TSV, xlsx and Parquet, gzipped or not.

for row in read_rows("rows.csv", [ID, QUESTION, EVIDENCE, ANSWER], columns={"evidence": "docs"}):
    print(row.id, row["answer"])

`row[...]` raises a bad row's error, so a caller that never looks at `row.error` stops at the first one.
"""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import Any

from factrail.errors import InputError
from factrail.files.cells import cell_fault, parse_cell
from factrail.files.columns import ColumnFinder
from factrail.files.fields import Field
from factrail.files.formats import RawRow
from factrail.files.formats.delimited import read_delimited
from factrail.files.formats.json_rows import LINE_SUFFIXES, read_json_records
from factrail.files.formats.parquet import read_parquet_records
from factrail.files.formats.tables import table_records
from factrail.files.formats.workbook import read_sheets
from factrail.files.opening import kind_of, open_bytes, suffix_of

# A column that none of the first rows has is missing from the file; otherwise it is missing from a row.
_ROWS_TO_FIND_COLUMNS = 20
_EMPTY: tuple[object, ...] = (None, "", [], "[]")
# DeepEval joins passages with a bare bar. Those of a Markdown table have spaces or dashes beside them.
_JOINING_BAR = re.compile(r"(?<=[^\s|:-])\|(?=[^\s|:-])")
_JSON_OPENING = re.compile(rb'[\s\xef\xbb\xbf\xfe\xff]*(?:\{\s*["}]|\[\s*[{\]])')


@dataclass(frozen=True)
class Row:
    """One row of a file."""

    number: int
    """Its position among the rows, from 1. Headers and blank rows do not count."""
    place: str
    """Where a user finds it, for messages: "rows.csv, row 7", numbered as a spreadsheet or an editor does."""
    values: Mapping[str, Any]
    """The parsed value of every field, by the field's name; None where it is absent or bad."""
    original: Mapping[str, Any]
    """Every column as the file has it, under the file's own names."""
    error: InputError | None = None
    """Why the row cannot be used. The message begins with its place."""
    columns_read: Collection[str] = ()
    """The names in `original` that `values` come from."""

    @property
    def id(self) -> str | int:
        """The `id` field where there is one, else the row's number."""
        value: str | int | None = self.values.get("id")
        return self.number if value is None else value

    def __getitem__(self, field: str) -> Any:
        """The value of a field. Raises the error of a bad row."""
        if self.error:
            raise self.error
        return self.values[field]


def read_rows(path: str | Path, fields: Sequence[Field], columns: Mapping[str, str] | None = None) -> Iterator[Row]:
    """Read `fields` from each row of a file. `columns` names the column of a field, as `--column` does.

    A fault of the whole file (it is missing, has no rows or lacks a column) raises InputError from this call.
    A bad row is yielded with its `error`. Damage past which nothing can be read raises when it is reached.
    All formats but a JSON document are streamed.
    """
    path = Path(path)
    finder = ColumnFinder(fields, columns or {})
    records = _records(path, finder)
    head = list(islice(records, _ROWS_TO_FIND_COLUMNS))
    if not head:
        raise InputError(f"{path} has no rows.")
    readable = [record for record in head if not record.error]
    names = list(dict.fromkeys(name for record in readable for name in record.columns))
    empty = [name for name in names if all(record.columns.get(name) in _EMPTY for record in readable)]
    if readable:
        finder.require(names, str(path))
        finder.match(list(readable[0].columns), str(path), empty)
    return _rows(chain(head, records), finder, empty)


def _records(path: Path, finder: ColumnFinder) -> Iterator[RawRow]:
    kind = kind_of(path)
    if kind in ("pdf", "docx", "mail"):
        raise InputError(f"{path} is a document. Rows come from JSON, JSON Lines, CSV, TSV, xlsx or Parquet.")
    if kind == "parquet":
        return read_parquet_records(path)
    if kind == "xlsx":
        return table_records(read_sheets(path), finder)
    with open_bytes(path) as stream:
        head = stream.read(4096).replace(b"\0", b"")
    if suffix_of(path) in (".json", *LINE_SUFFIXES) or _JSON_OPENING.match(head):
        return read_json_records(path, finder)
    return table_records(read_delimited(path, finder), finder)


def _rows(records: Iterator[RawRow], finder: ColumnFinder, empty: list[str]) -> Iterator[Row]:
    """A column that the first rows leave `empty` is no rival to another, in the rows that leave it empty too."""
    known, matched = None, {}
    for number, record in enumerate(records, 1):
        error = record.error
        shape = list(record.columns), [name for name in empty if record.columns.get(name) in _EMPTY]
        if shape != known:
            try:
                matched, known = finder.match(shape[0], record.place, shape[1]), shape
            except InputError as ambiguity:
                matched, known, error = {}, None, ambiguity
        values = {}
        for field in finder.fields:
            try:
                values[field.name] = _value(field, record, matched.get(field.name))
            except (ValueError, InputError) as cause:
                values[field.name] = None
                error = error or _field_error(record.place, field, cause)
        yield Row(number, record.place, values, record.columns, error, tuple(matched.values()))


def _value(field: Field, record: RawRow, column: str | None) -> Any:
    value = None if column is None else record.columns[column]
    is_blank = isinstance(value, str) and not value.strip()
    if value is None or is_blank:
        if not field.required:
            return None
        if not (is_blank and field.may_be_blank):
            raise ValueError("is missing" if column is None else "is empty" if is_blank else "is null")
    if record.is_cells and isinstance(value, str):
        if fault := cell_fault(value):
            raise ValueError(fault)
        value = parse_cell(value) if field.nested else value
    if column in ("context", "retrieval_context") and "actual_output" in record.columns and isinstance(value, str):
        value = _JOINING_BAR.split(value) if _JOINING_BAR.search(value) else value
    return field.parse(value)


def _field_error(place: str, field: Field, cause: Exception) -> InputError:
    reason = str(cause).rstrip(".")
    if isinstance(cause, InputError):
        return type(cause)(f"{place}, {field.name}: {reason}.")
    return InputError(f"{place}: {field.name} {reason}.")
