"""Labelled rows of evidence and answer. Accuracy is over all rows; every other metric is the mean over sets."""

from collections.abc import Mapping, Sequence
from typing import Any

from factrail.errors import InputError
from factrail.evaluation import checker_metrics
from factrail.evaluation.benchmark import Benchmark
from factrail.evaluation.data_files import DataRow, evidence_digest, read_data
from factrail.evaluation.metrics import accuracy, mean_over
from factrail.evaluation.systems.choice import open_checker_system
from factrail.evaluation.types import Dataset, Item, Plan, Result, group_results
from factrail.files.fields import ANSWER, EVIDENCE, GROUP, ID, LABEL, QUESTION, SPANS, Field, parse_name

_SET = Field("set", ("dataset",), required=False, parse=parse_name)


def read(plan: Plan) -> Dataset:
    """Rows without a `set` are grouped by file, and rows without a `group` by their evidence."""
    rows = read_data(plan, [ID, QUESTION, EVIDENCE, ANSWER, LABEL, _SET, GROUP, SPANS])
    # A spreadsheet's line of totals looks like this.
    empty = [data.id for data in rows if not (data.row["evidence"] or data.row["answer"])]
    items = [_item(data) for data in rows if data.row["evidence"] or data.row["answer"]]
    return Dataset(items, {"no evidence and no answer": empty} if empty else {})


def _item(data: DataRow) -> Item:
    row = data.row
    expected = {"supported": row["label"]}
    if row["spans"] is not None:
        if any(end > len(row["answer"]) for _, end in row["spans"]):
            raise InputError(f"{row.place}: a span ends after the answer's {len(row['answer']):,} characters.")
        expected["spans"] = row["spans"]
    name = row["set"] or data.file
    source = row["group"] or evidence_digest(data)
    inputs = {field: row[field] for field in ("question", "evidence", "answer")}
    return Item(data.id, inputs, expected, {"set": name}, f"{name}/{source}")


def _curves(results: Sequence[Result]) -> Mapping[str, Any]:
    sets = group_results(results).get("set", {})
    return {
        "curve": checker_metrics.trade_off(sets.values()),
        "curve_by_set": {name: checker_metrics.trade_off([members]) for name, members in sets.items()},
    }


BENCHMARK = Benchmark(
    read,
    open_checker_system,
    checker_metrics.score_decision,
    metrics={
        "accuracy": accuracy,
        "balanced_accuracy": mean_over("set", checker_metrics.balanced_accuracy),
        "auc": mean_over("set", checker_metrics.auc),
        "precision": mean_over("set", checker_metrics.precision),
        "recall": mean_over("set", checker_metrics.unsupported_accuracy),
        "false_block_rate": mean_over("set", checker_metrics.false_block_rate),
        "span_f1": mean_over("set", checker_metrics.span_f1),
        "calibration_error": mean_over("set", checker_metrics.calibration_error),
    },
    lower_is_better=frozenset({"false_block_rate", "calibration_error"}),
    headline=("balanced_accuracy",),
    stratum=lambda item: (item.groups["set"], str(item.expected["supported"])),
    details=_curves,
)
