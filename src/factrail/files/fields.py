"""What to read from each row of a file, and the fields that most commands share.

Declare your own with `Field("premise", ("sentence1",))`, or vary one with `QUESTION.as_required()`.
"""

import re
import reprlib
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from factrail.files.json_text import as_typed

_LABELS = {
    **dict.fromkeys(["1", "yes", "y", "true", "supported", "pass"], True),
    **dict.fromkeys(["0", "no", "n", "false", "unsupported", "not supported", "contradicted", "fail"], False),
}


def parse_text(value: Any) -> str:
    """Text as it was typed. A number or a truth value is spelled as in JSON."""
    if isinstance(value, bool):
        return str(value).lower()
    if not isinstance(value, str | int | float):
        raise ValueError(f"must be text, not {reprlib.repr(value)}")
    return str(value)


def parse_name(value: Any) -> str:
    """Text that names something, such as a group, without the spaces around it."""
    return parse_text(value).strip()


def parse_label(value: Any) -> bool:
    """Whether a label says that the answer is supported."""
    label = _LABELS.get(re.sub(r"[.,]0*$", "", str(value).strip().lower().replace("_", " ")))
    if label is None:
        raise ValueError(f"must be 1 or 0, yes or no, or true or false, not {reprlib.repr(value)}")
    return label


def parse_any(value: Any) -> Any:
    """The value as it is, for a caller that looks into it."""
    return value


def _parse_id(value: Any) -> str | int:
    return value if type(value) is int else parse_name(value)


def _parse_question(value: Any) -> str | list[dict[str, Any]] | None:
    if not isinstance(value, list):
        return parse_text(value)
    if not all(isinstance(message, dict) and "role" in message for message in value):
        raise ValueError(f"must be text or chat messages with a role and content, not {reprlib.repr(value)}")
    return value or None


def _parse_evidence(value: Any) -> Any:
    return as_typed(value) if isinstance(value, dict | list) else parse_text(value)


def _parse_spans(value: Any) -> list[list[int]]:
    try:
        spans = [[span["start"], span["end"]] if isinstance(span, dict) else list(span) for span in value]
        if all(type(start) is type(end) is int and 0 <= start <= end for start, end in spans):
            return spans
    except (TypeError, KeyError, ValueError):
        pass
    raise ValueError(f"must be a list of [start, end] offsets into the answer, not {reprlib.repr(value)}")


@dataclass(frozen=True)
class Field:
    """One value to read from each row."""

    name: str
    """The key in `Row.values`, the FIELD of `--column FIELD=NAME`, and the column that is looked for first."""
    aliases: tuple[str, ...] = ()
    """Other usual names of the column. Case, spaces and punctuation are ignored."""
    required: bool = True
    """An optional field is None where it is absent, null or blank."""
    parse: Callable[[Any], Any] = parse_text
    """Never given None. Raises ValueError with the rest of a sentence, such as "must be a number, not 'x'"."""
    nested: bool = False
    """Whether a cell of a table may hold a list or an object, written as JSON or Python. `parse` gets the value."""
    may_be_blank: bool = False
    """Whether a required field may be blank text."""

    def as_required(self) -> "Field":
        """This field, needed in every row."""
        return replace(self, required=True)

    def as_optional(self) -> "Field":
        """This field, read where it is there."""
        return replace(self, required=False)


ID = Field("id", ("uid", "uuid", "row_id", "example_id", "sample_id"), required=False, parse=_parse_id)
"""A string, or an integer where the file has types."""

QUESTION = Field(
    "question",
    ("user_input", "query", "input", "prompt", "messages"),
    required=False,
    parse=_parse_question,
    nested=True,
)
"""A string, or a list of chat messages."""

EVIDENCE = Field(
    "evidence",
    (
        *("context", "contexts", "retrieved_context", "retrieved_contexts", "retrieval_context", "relevant_chunks"),
        *("passage", "passages", "document", "documents", "doc", "knowledge"),
    ),
    parse=_parse_evidence,
    nested=True,
    may_be_blank=True,
)
"""A string, a record, a passage object, or a list of those."""

ANSWER = Field("answer", ("response", "claim", "output", "actual_output", "completion"), may_be_blank=True)

INCORRECT_ANSWER = Field("incorrect_answer", ("wrong_answer", "hallucinated_answer"), required=False)

LABEL = Field("label", ("supported", "is_supported", "grounded", "faithful"), parse=parse_label)
"""True when the answer is supported."""

GROUP = Field("group", ("source_id", "doc_id", "document_id"), required=False, parse=parse_name)
"""The source document, where rows share one."""

SPANS = Field("spans", required=False, parse=_parse_spans, nested=True)
"""The unsupported characters of the answer."""
