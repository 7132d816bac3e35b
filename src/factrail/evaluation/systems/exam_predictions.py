"""A file of chosen answers, made elsewhere, as the solver under test."""

import reprlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from factrail.answering.solvers.question import Question, Solution, valid_confidences
from factrail.errors import InputError, ModelError
from factrail.evaluation.exams import QUESTION_ID, label_named
from factrail.evaluation.records import Item, Output, System
from factrail.evaluation.systems.predictions import recorded_system
from factrail.files.fields import Field, parse_name
from factrail.files.rows import Row


def open_choices(predictions: str | Path) -> System:
    """Rows of `id` with a `prediction`, which is a choice or a list of tied ones, or with `confidences` by label."""
    return recorded_system(Path(predictions), _FIELDS, _as_given, {}, _fitted)


def _as_given(row: Row) -> Output:
    if not row["prediction"] and not row["confidences"]:
        raise InputError(f"{row.place} has no prediction. Give the label of a choice, or confidences by label.")
    return row.values


def _fitted(item: Item, given: Output) -> Output:
    question = Question(**item.inputs)
    if given["prediction"]:
        labels = {label_named(choice, question, what="prediction") for choice in given["prediction"]}
        return Solution({label: float(label in labels) for label in question.labels}).to_dict()
    try:
        return Solution(valid_confidences(question, given["confidences"].items())).to_dict()
    except ModelError as error:
        raise InputError(str(error)) from None


def _parse_choices(value: Any) -> list[str]:
    return [parse_name(choice) for choice in (value if isinstance(value, list) else [value])]


def _parse_confidences(value: Any) -> Mapping[str, Any]:
    if not isinstance(value, dict):
        raise ValueError(f"must be an object from labels to numbers, not {reprlib.repr(value)}")
    return value


_FIELDS = (
    QUESTION_ID,
    Field("prediction", ("predicted", "pred", "chosen", "choice"), required=False, parse=_parse_choices, nested=True),
    Field("confidences", required=False, parse=_parse_confidences, nested=True),
)
