"""The rows of a batch, from one file or several, each with what its line of output keeps of it."""

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from factrail.errors import InputError
from factrail.files.fields import ANSWER, EVIDENCE, ID, QUESTION, Field, parse_any
from factrail.files.row_ids import file_names, id_among_files
from factrail.files.rows import Row, read_rows

_CHAT_FIELDS = [
    ID,
    Field("messages", ("conversation", "conversations", "chat"), parse=parse_any, nested=True),
    replace(EVIDENCE, aliases=(*EVIDENCE.aliases, "system", "instructions"), required=False),
    ANSWER.as_optional(),
]


class BatchRow(NamedTuple):
    """A row to check."""

    id: str | int
    row: Row
    kept: dict[str, Any]
    """Those that it has of `file`, `question`, `answer` and `columns`, which holds the user's other columns."""


def read_batch(
    sources: Sequence[str | Path], columns: Mapping[str, str] | None, *, needs_evidence: bool
) -> Iterator[BatchRow]:
    """The rows of each file in turn."""
    for name, source in zip(file_names(sources), sources, strict=True):
        for row in _rows_or_chats(source, columns, needs_evidence):
            others = {column: value for column, value in row.original.items() if column not in row.columns_read}
            kept = {
                "file": name if len(sources) > 1 else None,
                "question": row.values.get("question"),
                "answer": row.values["answer"],
                "columns": others or None,
            }
            present = _as_json({key: value for key, value in kept.items() if value is not None})
            yield BatchRow(id_among_files(row, name, len(sources)), replace(row, original={}), present)


def _rows_or_chats(source: str | Path, columns: Mapping[str, str] | None, needs_evidence: bool) -> Iterator[Row]:
    """A file that lacks answers or evidence may have `messages`, which hold both."""
    try:
        return read_rows(source, [ID, QUESTION, EVIDENCE, ANSWER], columns)
    except InputError:
        with suppress(InputError):
            return read_rows(source, _CHAT_FIELDS, columns)
        if needs_evidence:
            raise
    return read_rows(source, [ID, QUESTION, EVIDENCE.as_optional(), ANSWER], columns)


def _as_json(values: dict[str, Any]) -> dict[str, Any]:
    """Parquet has dates, bytes and NaN, which JSON lacks."""
    plain: dict[str, Any] = json.loads(json.dumps(values, default=str, skipkeys=True), parse_constant=lambda _: None)
    return plain
