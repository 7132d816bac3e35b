"""Writing a run's results, one row an item."""

from collections.abc import Sequence
from typing import IO, Any

from factrail.evaluation.types import Result
from factrail.files.row_output import json_line, write_csv

# `expected` and `output` may use the same keys, so their columns keep a prefix.
_PREFIXES = {"groups": "", "inputs": "", "expected": "expected_", "output": "output_"}


def export_jsonl(results: Sequence[Result], stream: IO[str]) -> None:
    """Write each result as a line of JSON."""
    stream.writelines(json_line(result.to_dict()) for result in results)


def export_csv(results: Sequence[Result], stream: IO[str]) -> None:
    """Write a table with a column for each group, input and output. Text stays text in a spreadsheet."""
    rows = [_flattened(result) for result in results]
    header = list(dict.fromkeys(name for row in rows for name in row))
    write_csv(stream, header, ([row.get(name) for name in header] for row in rows))


def _flattened(result: Result) -> dict[str, Any]:
    row = result.to_dict()
    for part, prefix in _PREFIXES.items():
        for name, value in row.pop(part).items():
            row[f"{part}_{name}" if prefix + name in row else prefix + name] = value
    return row
