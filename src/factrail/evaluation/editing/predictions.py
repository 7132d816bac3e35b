"""A file of answers, made elsewhere, as the editor under test."""

from pathlib import Path
from typing import Any

from factrail.errors import InputError
from factrail.evaluation.editing.cases import CASE_ID
from factrail.evaluation.records import Item, Output, System
from factrail.evaluation.systems.predictions import recorded_system
from factrail.files.fields import Field, parse_text


def open_answers(predictions: str | Path) -> System:
    """Rows of `case_id` and `answers`: one for each of the case's questions, or a single one. Null abstains."""
    answers = Field("answers", ("prediction", "predictions"), parse=_parse_answers, nested=True, may_be_blank=True)
    return recorded_system(Path(predictions), [CASE_ID, answers], lambda row: {"answers": row["answers"]}, {}, _fitted)


def _parse_answers(value: Any) -> list[str | None]:
    listed = value if isinstance(value, list) else [value]
    return [None if answer is None else parse_text(answer).strip() or None for answer in listed]


def _fitted(item: Item, given: Output) -> Output:
    answers, count = given["answers"], len(item.inputs["questions"])
    # A case is right if any answer is, so further guesses would raise the score.
    if len(answers) not in (1, count):
        raise InputError(f"It has {len(answers)} answers. Give one, or one for each of the case's {count} questions.")
    return {"answers": [{"answer": answer} for answer in answers], "clozes": [], "single_hops": []}
