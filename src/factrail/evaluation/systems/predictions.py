"""A file of predictions, made elsewhere, as the system under test."""

import math
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from factrail.errors import InputError, ModelError
from factrail.evaluation.systems.outputs import flagged_spans, from_score, usable_threshold
from factrail.evaluation.types import Dataset, Item, Output, System, name_some
from factrail.files.fields import ID, LABEL, Field, parse_label
from factrail.files.row_ids import distinct_ids
from factrail.files.rows import Row, read_rows
from factrail.files.writing import file_sha256


def recorded_system(
    path: Path,
    fields: Sequence[Field],
    to_output: Callable[[Row], Output],
    settings: Mapping[str, Any],
    fit: Callable[[Item, Output], Output] = lambda item, output: output,
) -> System:
    """The system whose reply to an item is `to_output` of the row with its id. An `error` output is an error.

    `fit` completes an output that can be read only beside its item, and raises InputError if it is not of that item.
    """
    rows = list(read_rows(path, fields))
    given = [str(row.id) for row in rows]
    outputs = dict(zip(distinct_ids(given), map(to_output, rows), strict=True))

    def ask(item: Item) -> Output:
        output = outputs[item.id]
        if "error" in output:
            raise ModelError(output["error"])
        return fit(item, output)

    def require_fit(dataset: Dataset, asked: Sequence[Item]) -> None:
        ids = {item.id for item in dataset.items}.union(*dataset.left_out.values())
        extra = [(original, name) for original, name in zip(given, outputs, strict=True) if name not in ids]
        faults = {
            "missing": [item.id for item in asked if item.id not in outputs],
            "repeated": list(Counter(original for original, name in extra if original != name)),
            "unknown": [name for original, name in extra if original == name],
        }
        if found := [f"{len(names):,} {fault} ({name_some(names)})" for fault, names in faults.items() if names]:
            raise InputError(f"{path} must have one prediction for each id in the data: {'; '.join(found)}.")
        for item in asked:
            try:
                fit(item, outputs[item.id])
            except InputError as error:
                raise InputError(f"{path}, id {item.id}: {error}") from None

    settings = {"system": "predictions", "sha256": file_sha256(path), **settings}
    return System(path.name, settings, ask, recorded=require_fit)


def require_alone(options: Mapping[str, Any], defaults: Mapping[str, Any]) -> None:
    """Refuse an option that would open another system beside the predictions."""
    for name, value in options.items():
        if name not in ("predictions", "threads") and value not in (None, defaults.get(name)):
            raise InputError(f"--{name.replace('_', '-')} does not apply to this predictions file. Leave it out.")


def open_scores(predictions: str | Path, threshold: float | None = None) -> System:
    """Rows of `id` with a `score`, a decision or both. The output of `factrail batch` is one such file."""
    floor = usable_threshold(threshold)

    def to_output(row: Row) -> Output:
        if row["error"]:
            return {"error": row["error"]}
        # Beside a score, a `label` is more likely to be the gold label than the prediction.
        decision = row["label"] if row["passed"] is None and row["score"] is None else row["passed"]
        if decision is None and row["score"] is None:
            raise InputError(f"{row.place} has no prediction. Give a score from 0 to 1, or passed as true or false.")
        output = dict(from_score(decision if row["score"] is None else row["score"], floor))
        if decision is not None and threshold is None:
            output["passed"] = decision
        return output if row["claims"] is None else output | {"spans": row["claims"]}

    return recorded_system(Path(predictions), _SCORE_FIELDS, to_output, {"threshold": threshold})


def _parse_score(value: Any) -> float:
    try:
        score = float(value.replace(",", ".") if isinstance(value, str) else value)
    except (TypeError, ValueError):
        score = math.nan
    if not 0 <= score <= 1:
        raise ValueError(f"must be a number from 0 to 1, not {value!r}")
    return score


def _parse_claims(claims: Any) -> list[list[int]]:
    try:
        return [[int(start), int(end)] for start, end in flagged_spans(claims)]
    except (TypeError, KeyError):
        raise ValueError("must be the claims of a verdict, each with its status and flags") from None


_SCORE_FIELDS = (
    ID,
    Field("score", ("alignscore", "probability", "confidence"), required=False, parse=_parse_score),
    Field("passed", ("prediction", "predicted", "pred", "fact_check"), required=False, parse=parse_label),
    LABEL.as_optional(),
    Field("claims", required=False, parse=_parse_claims, nested=True),
    Field("error", required=False),
)
