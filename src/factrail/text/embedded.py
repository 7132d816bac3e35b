"""The JSON records in an answer: the whole of it, or what stands in its fences."""

import re
from typing import NamedTuple

from factrail.text.excerpt import Excerpt
from factrail.text.records import Field, fields_within, is_record
from factrail.text.spans import Span

_FENCE = r"(?:```|~~~)[ \t]*+(?:json)?"
# Not the "[1]" of a citation or the "[" of a link.
_OPENING = r'\s*+(?=\{\s*+"|\[\s*+(?:["{\[]|[-\d.]++\s*+,|true|false|null))'
_FENCED = re.compile(rf"{_FENCE}{_OPENING}((?:(?!```|~~~).)*+)", re.IGNORECASE | re.DOTALL)
_START = re.compile(rf"(?:\A|{_FENCE}){_OPENING}", re.IGNORECASE)


class EmbeddedRecord(NamedTuple):
    """Where a record stands in an answer, and its fields."""

    span: Span
    fields: list[Field]


def records_in(answer: str, max_depth: int) -> list[EmbeddedRecord]:
    """The answer's records, in order. JSON that is broken is no record."""
    spans = [(0, len(answer))]
    if not is_record(answer):
        spans = [match.span(1) for match in _FENCED.finditer(answer) if is_record(match[1])]
    source = Excerpt.of(answer if spans else "")
    return [EmbeddedRecord(span, list(fields_within(source, span, max_depth, "answer"))) for span in spans]


def before_records(draft: str) -> str:
    """An unfinished answer, up to the first thing that may turn out to be a record."""
    start = _START.search(draft)
    return draft[: start.start()] if start else draft
