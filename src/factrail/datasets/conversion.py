"""Turning MS MARCO and SQuAD into rows of question, evidence and answer."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

from factrail.datasets.catalogue import resolve_data
from factrail.errors import InputError
from factrail.files.fields import ID, Field, parse_any
from factrail.files.row_output import write_rows
from factrail.files.rows import Row, read_rows
from factrail.files.writing import require_distinct

_NO_ANSWER = "no answer present"
_FIELDS = [
    Field("id", ("query_id",), required=False, parse=ID.parse),
    Field("question", ("query",), required=False),
    Field("context", required=False),
    *(Field(name, required=False, parse=parse_any, nested=True) for name in ("answers", "passages", "paragraphs")),
]


@dataclass(frozen=True)
class Conversion:
    """What became of a data set's questions."""

    written: int
    skipped: dict[str, int]
    """How many were left out, by reason."""


@dataclass(frozen=True)
class _Example:
    id: str | int
    question: str
    passages: list[str]
    answers: list[str]


def convert(source: str | Path, output: str | Path, limit: int | None = None) -> Conversion:
    """Write the answered questions of `source`, a file or a data set's name, or the first `limit` of them.

    The layout is told from the columns. The output is JSON, CSV or JSON Lines, by its extension.
    """
    path = resolve_data(source)
    require_distinct(output, path)
    skipped: Counter[str] = Counter()
    examples = (example for row in read_rows(path, _FIELDS) for example in _examples_in(row))
    written = write_rows(output, islice(_usable(examples, skipped, path), limit))
    return Conversion(written, dict(skipped))


def _usable(examples: Iterable[_Example], skipped: Counter[str], path: Path) -> Iterator[dict[str, Any]]:
    seen = 0
    for example in examples:
        seen += 1
        answer = example.answers[0] if example.answers else ""
        if answer.strip(" .").lower() in ("", _NO_ANSWER):
            skipped["no answer"] += 1
        elif len(example.passages) != 1:
            skipped["several selected passages" if example.passages else "no selected passage"] += 1
        else:
            yield {"id": example.id, "question": example.question, "evidence": example.passages[0], "answer": answer}
    if seen == skipped.total():
        raise InputError(f"No question in {path} has both an answer and one passage. Is it a test split?")


def _examples_in(row: Row) -> list[_Example]:
    try:
        if row["paragraphs"] is not None:
            return [
                _example(item.get("id", row.id), item["question"], [paragraph["context"]], item["answers"])
                for paragraph in row["paragraphs"]
                for item in paragraph["qas"]
            ]
        if row["context"] is not None and "answers" in row.original:
            return [_example(row.id, row["question"], [row["context"]], row["answers"])]
        selected = [item["passage_text"] for item in _objects(row["passages"]) if int(item.get("is_selected", 0)) == 1]
        return [_example(row.id, row["question"], selected, row["answers"])]
    except (KeyError, TypeError, AttributeError, ValueError) as error:
        raise InputError(
            f"{row.place} is laid out neither as MS MARCO (query, answers, passages) "
            "nor as SQuAD (paragraphs; or question, answers, context)."
        ) from error


def _example(identifier: str | int, text: str, passages: list[str], answers: Any) -> _Example:
    texts = [answer if isinstance(answer, str) else answer["text"] for answer in _objects(answers or [])]
    if not all(isinstance(part, str) for part in (text, *passages, *texts)):
        raise TypeError("not text")
    return _Example(identifier, text, passages, texts)


def _objects(value: Any) -> list[Any]:
    """Hugging Face keeps a list of objects as an object of lists."""
    if isinstance(value, dict):
        return [dict(zip(value, parts, strict=True)) for parts in zip(*value.values(), strict=True)]
    if not isinstance(value, list):
        raise TypeError("not a list")
    return value
