"""Writing rows as JSON Lines, JSON or CSV, so that users' text stays text."""

import csv
import json
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import IO, Any

from factrail.errors import InputError
from factrail.files.cells import FORMULA
from factrail.files.opening import suffix_of
from factrail.files.writing import atomic_write

# Line breaks to `str.splitlines`, controls to a terminal, and halves of characters, which UTF-8 cannot hold.
_UNSAFE_IN_JSON = re.compile("[\x7f-\x9f\u2028\u2029\ud800-\udfff]")


def json_line(value: Any) -> str:
    """`value` as one line of JSON Lines, with its line feed."""
    text = json.dumps(value, ensure_ascii=False)
    return _UNSAFE_IN_JSON.sub(lambda match: f"\\u{ord(match[0]):04x}", text) + "\n"


def write_rows(path: str | Path, rows: Iterable[Mapping[str, Any]]) -> int:
    """Write rows as a JSON list, as CSV or else as JSON Lines, by the extension. Returns how many there were."""
    suffix = suffix_of(Path(path))
    if suffix in (".tsv", ".xls", ".xlsx", ".parquet"):
        raise InputError(f"{path}: rows are not written as {suffix}. Name a .jsonl, .json or .csv file.")
    count = 0
    with atomic_write(path) as stream:
        if suffix == ".csv":
            table = list(rows)
            header = list(dict.fromkeys(name for row in table for name in row))
            stream.write("\ufeff")
            write_csv(stream, header, ([row.get(name) for name in header] for row in table))
            return len(table)
        for count, row in enumerate(rows, 1):
            line = json_line(row)
            stream.write(("[\n" if count == 1 else ",\n") + line[:-1] if suffix == ".json" else line)
        if suffix == ".json":
            stream.write("\n]\n" if count else "[]\n")
    return count


def write_csv(stream: IO[str], header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """Write a table that is safe to open in a spreadsheet.

    Text that would run as a formula gets an apostrophe before it. Lists and objects are JSON, and None is empty.
    Excel reads a file as UTF-8 only if it begins with a byte-order mark: write "\\ufeff" first for that.
    """
    writer = csv.writer(stream)
    writer.writerow(map(_cell, header))
    writer.writerows(map(_cell, row) for row in rows)


def _cell(value: Any) -> Any:
    if isinstance(value, dict | list | tuple):
        return json_line(value).rstrip("\n")
    return f"'{value}" if isinstance(value, str) and FORMULA.match(value) else value
