"""Rows in JSON: a list of objects, an object a line, or one object that holds the rows or their columns."""

from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path
from typing import Any

from factrail.errors import InputError
from factrail.files import limits
from factrail.files.columns import ColumnFinder
from factrail.files.formats import RawRow, bad_record
from factrail.files.json_text import parse_values
from factrail.files.opening import bounded_lines, open_text, read_text, suffix_of

LINE_SUFFIXES = (".jsonl", ".ndjson")

_HEAD = 1 << 20
_LINES_TO_JUDGE = 20


def read_json_records(path: Path, finder: ColumnFinder) -> Iterator[RawRow]:
    """The rows of a JSON or JSON Lines file, whichever of the two it is called."""
    with open_text(path) as text:
        head = text.read(_HEAD).lstrip()
        if _is_line_wise(head, suffix_of(path)):
            text.seek(0)
            yield from _line_records(bounded_lines(text), path)
            return
    yield from _document_records(path, finder, is_list=head.startswith("["))


def _is_line_wise(head: str, suffix: str) -> bool:
    lines = [line.rstrip(", \t") for line in head.split("\n", _LINES_TO_JUDGE)[:_LINES_TO_JUDGE] if line.strip()]
    is_object = [line.startswith("{") and line.endswith("}") for line in lines]
    if head.startswith("["):
        return False
    if suffix in LINE_SUFFIXES:
        return any(is_object) or len(lines) == 1
    return len(lines) > 1 and is_object[0] and lines[1].startswith("{")


def _line_records(lines: Iterator[str | None], path: Path) -> Iterator[RawRow]:
    for number, line in enumerate(lines, 1):
        place = f"{path}, row {number}"
        if line is None:
            yield RawRow(place, {}, limits.ROW.error(place))
            continue
        try:
            values = list(parse_values(line.rstrip("\n")))
        except InputError as error:
            yield bad_record(place, error)
        else:
            yield from (_record(place, value) for value in values)


def _document_records(path: Path, finder: ColumnFinder, is_list: bool) -> Iterator[RawRow]:
    values = parse_values(read_text(path), open_lists=True)
    try:
        first = list(islice(values, 2))
        is_one_object = not is_list and len(first) == 1 and isinstance(first[0], dict)
        for number, value in enumerate(_rows_within(first[0], finder) if is_one_object else chain(first, values), 1):
            yield _record(f"{path}, row {number}", value)
    except InputError as error:
        raise type(error)(f"{path}: {error}.") from error


def _rows_within(document: dict[str, Any], finder: ColumnFinder) -> Iterator[Any]:
    parts = list(document.values())
    if finder.fits(document):
        return _transposed(document)
    match document:
        case {"columns": list(names), "data": list(rows)} if all(isinstance(name, str) for name in names):
            # What pandas calls "split". A row of another length stays a list, which is a bad row.
            return (
                dict(zip(names, row, strict=True)) if isinstance(row, list) and len(row) == len(names) else row
                for row in rows
            )
    lists = [part for part in parts if isinstance(part, list) and part and isinstance(part[0], dict)]
    if len(lists) == 1 and finder.count(list(lists[0][0])) >= finder.count(list(document)):
        return iter(lists[0])
    if parts and all(isinstance(part, dict) for part in parts) and finder.fits(parts[0]):
        return ({"id": key, **row} for key, row in document.items())
    return iter([document])


def _transposed(document: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """The rows of an object that holds columns, as pandas and Hugging Face write them; else the object itself."""
    columns = list(document.values())
    if all(isinstance(column, dict) for column in columns):
        keys = dict.fromkeys(key for column in columns for key in column)
        is_shared = len(columns) > 1 and all(len(column) == len(keys) for column in columns)
        if not (is_shared or all(key.isdecimal() for key in keys)):
            return iter([document])
        return ({name: column[key] for name, column in document.items() if key in column} for key in keys)
    if not all(isinstance(column, list) for column in columns):
        return iter([document])
    if len({len(column) for column in columns}) > 1:
        lengths = ", ".join(f"{name!r} has {len(column)}" for name, column in document.items())
        raise InputError(f"its columns differ in length ({lengths})")
    return (dict(zip(document, values, strict=True)) for values in zip(*columns, strict=True))


def _record(place: str, value: Any) -> RawRow:
    return RawRow(place, value) if isinstance(value, dict) else bad_record(place, "it is not a JSON object")
