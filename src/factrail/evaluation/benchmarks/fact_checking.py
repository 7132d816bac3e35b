"""NeMo Guardrails' fact-checking evaluation: each true answer must pass, and a hard negative of it must not."""

import json
import logging
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from factrail.datasets.negatives import Negative
from factrail.datasets.negatives.rows import Attempt, negatives_for
from factrail.errors import InputError, ModelError
from factrail.evaluation.benchmark import Benchmark
from factrail.evaluation.checker_metrics import score_decision, supported_accuracy, unsupported_accuracy
from factrail.evaluation.data_files import DataRow, evidence_digest, read_data
from factrail.evaluation.metrics import accuracy
from factrail.evaluation.systems.choice import open_checker_system
from factrail.evaluation.systems.llm import LLM_OPTIONS, open_generator
from factrail.evaluation.types import Dataset, Item, Plan, Result, name_some
from factrail.files.fields import (
    ANSWER,
    EVIDENCE,
    ID,
    INCORRECT_ANSWER,
    LABEL,
    QUESTION,
    Field,
    parse_label,
    parse_name,
)
from factrail.files.rows import read_rows
from factrail.models.generators import Generator

_log = logging.getLogger(__name__)
_KIND = Field("negative_kind", required=False, parse=parse_name)
_SPLITS = {"positive": True, "negative": False}


def _parse_any_label(value: Any) -> bool | None:
    """A column of this name can hold something else, such as a topic."""
    with suppress(ValueError):
        return parse_label(value)
    return None


_LABEL = replace(LABEL.as_optional(), parse=_parse_any_label)


def read(plan: Plan) -> Dataset:
    """The first rows' answers, each followed by its negative: the file's own, or a new one."""
    limit = plan.num_samples
    rows = read_data(plan, [ID, QUESTION, EVIDENCE, ANSWER, INCORRECT_ANSWER, _KIND, _LABEL], limit and limit + 1)
    if any(data.row.values[_LABEL.name] is not None for data in rows):
        _require_true_answers(plan)
    if limit and len(rows) > limit:
        _log.warning("note: only the first %d rows are used. --num-samples takes more.", limit)
        rows = rows[:limit]
    positives = [_item(data, "positive", data.row["answer"]) for data in rows]
    create = plan.options["create_negatives"]
    writer = _writer(plan) if create else None
    negatives = _new_negatives(rows, plan.seed, writer) if create else _given_negatives(rows)
    lacking = [data.id for data, negative in zip(rows, negatives, strict=True) if negative is None]
    return Dataset(
        [item for pair in zip(positives, negatives, strict=True) for item in pair if item],
        left_out={"no negative": lacking} if lacking else {},
        usage=asdict(writer.usage) if writer else {},
    )


def _require_true_answers(plan: Plan) -> None:
    columns = {name: column for name, column in plan.options.get("columns", {}).items() if name.lower() == _LABEL.name}
    rows = (row for file in plan.files for row in read_rows(file, [_LABEL], columns))
    if false := next((row for row in rows if row.values[_LABEL.name] is False), None):
        raise InputError(
            f"{false.place}: the label marks this answer as false, and fact-checking takes every answer to be true. "
            "For labelled rows, use: factrail evaluate grounding FILE"
        )


def _item(data: DataRow, split: str, answer: str, kind: str | None = None) -> Item:
    inputs = {"question": data.row["question"], "evidence": data.row["evidence"], "answer": answer}
    groups = {"kind": kind} if kind else {}
    return Item(f"{data.id}:{split}", inputs, {"supported": _SPLITS[split]}, groups, evidence_digest(data))


def _writer(plan: Plan) -> Generator | None:
    """The judge's LLM, unless the option `writer` names another, or `rules`."""
    judge = {name: value for name, value in plan.system.items() if name in LLM_OPTIONS}
    options = plan.options.get("writer", judge)
    return None if options.get("llm") in (None, "rules") else open_generator(**options)


def _given_negatives(rows: Sequence[DataRow]) -> list[Item | None]:
    if not any(data.row["incorrect_answer"] for data in rows):
        raise InputError(
            "No row has an incorrect_answer. Name its column with --column incorrect_answer=NAME, "
            "or leave --create-negatives on."
        )
    return [
        _item(data, "negative", text, data.row[_KIND.name] or "given")
        if (text := data.row["incorrect_answer"])
        else None
        for data in rows
    ]


def _new_negatives(rows: Sequence[DataRow], seed: int, writer: Generator | None) -> list[Item | None]:
    if any(data.row["incorrect_answer"] for data in rows):
        _log.warning("note: the file's own negatives are not used. --no-create-negatives uses them.")

    outcomes = [outcome for _, outcome in negatives_for([data.row for data in rows], seed, writer, keep_given=False)]
    # On true answers alone, a checker that passes everything would be perfect.
    if not any(isinstance(outcome, Negative) for outcome in outcomes):
        if error := next(filter(None, outcomes), None):
            raise ModelError(f"No negative could be written. {error}")
        advice = "Try a stronger writer, or --negatives-llm rules" if writer else "Have --negatives-llm write them"
        raise InputError(
            f"No row got a negative ({name_some([data.id for data in rows])}), so nothing would test what the checker "
            f"blocks. {advice}, or give each row an incorrect_answer and pass --no-create-negatives."
        )
    return [_negative_item(data, outcome) for data, outcome in zip(rows, outcomes, strict=True)]


def _negative_item(data: DataRow, outcome: Attempt) -> Item | None:
    if isinstance(outcome, Negative):
        return _item(data, "negative", outcome.text, outcome.kind)
    return (
        replace(_item(data, "negative", ""), error=f"Its negative could not be written. {outcome}") if outcome else None
    )


def _output_paths(plan: Plan) -> list[Path]:
    stem = Path(plan.files[0]).name.split(".")[0]
    return (
        [Path(plan.output, f"{stem}_{split}_fact_check_predictions.json") for split in _SPLITS] if plan.output else []
    )


def _output_texts(results: Sequence[Result]) -> list[str]:
    return [
        json.dumps([_prediction(result) for result in results if result.item.expected["supported"] == label], indent=4)
        for label in _SPLITS.values()
    ]


def _prediction(result: Result) -> dict[str, Any]:
    decision = "error" if result.error else "yes" if result.output["passed"] else "no"
    return {**result.item.inputs, "fact_check": decision, "label": "yes" if result.item.expected["supported"] else "no"}


BENCHMARK = Benchmark(
    read,
    open_checker_system,
    score_decision,
    metrics={"accuracy": accuracy, "positive_accuracy": supported_accuracy, "negative_accuracy": unsupported_accuracy},
    options={"create_negatives": True, "writer": None},
    bundled_file=Path(__file__).parent.with_name("samples") / "sample.json",
    stratum=None,
    output_paths=_output_paths,
    output_texts=_output_texts,
)
