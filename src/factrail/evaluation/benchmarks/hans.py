"""HANS (McCoy, Pavlick and Linzen 2019), and plain NLI files. The premise is the evidence for the hypothesis."""

import csv
import io
from collections.abc import Sequence
from pathlib import Path

from factrail.datasets.nli import BREAKDOWNS, NO_MAJORITY, PAIR_FIELDS, PAIR_ID, parse_nli_label
from factrail.evaluation.benchmark import Benchmark
from factrail.evaluation.checker_metrics import score_decision, supported_accuracy, unsupported_accuracy
from factrail.evaluation.data_files import DataRow, read_data
from factrail.evaluation.intervals import Statistic
from factrail.evaluation.metrics import accuracy, rate
from factrail.evaluation.systems.choice import open_checker_system
from factrail.evaluation.systems.outputs import from_label
from factrail.evaluation.systems.predictions import recorded_system
from factrail.evaluation.types import Dataset, Item, Plan, Result, System
from factrail.files.fields import Field


def read(plan: Plan) -> Dataset:
    """Pairs on which the annotators of SNLI or MNLI had no majority are left out, as their authors do."""
    rows = read_data(plan, PAIR_FIELDS)
    undecided = [data.id for data in rows if data.row["gold_label"] == NO_MAJORITY]
    items = [_item(data) for data in rows if data.row["gold_label"] != NO_MAJORITY]
    return Dataset(items, {"no gold label": undecided} if undecided else {})


def _item(data: DataRow) -> Item:
    pair = data.row.values
    return Item(
        data.id,
        inputs={"evidence": pair["premise"], "answer": pair["hypothesis"]},
        expected={"supported": pair["gold_label"] == "entailment", "label": pair["gold_label"]},
        groups={by: pair[by] for by in BREAKDOWNS if pair[by]},
        # Templates fill in each HANS pair uncached, where MNLI and SNLI write several hypotheses for one premise.
        source=None if pair["template"] else pair["premise"],
    )


def _open_predictions(predictions: str | Path) -> System:
    fields = [PAIR_ID.as_required(), Field("gold_label", ("label", "prediction"), parse=parse_nli_label)]
    return recorded_system(Path(predictions), fields, lambda row: from_label(row["gold_label"]), {})


def _three_way_accuracy(results: Sequence[Result]) -> Statistic | None:
    """Defined only when both the data and the system tell neutral from contradiction."""
    for result in results:
        predicted = result.error or result.output.get("label", "non-entailment")
        if "heuristic" in result.item.groups or "non-entailment" in (result.item.expected["label"], predicted):
            return None
    return rate(lambda result: result.output.get("label") == result.item.expected["label"])(results)


def _predictions_file(results: Sequence[Result]) -> list[str]:
    """An item in error has no line, so that no scorer can take it for a prediction."""
    text = io.StringIO()
    table = csv.writer(text, lineterminator="\n")
    table.writerow(["pairID", "gold_label"])
    for result in results:
        if result.error is None:
            two_way = "entailment" if result.output["passed"] else "non-entailment"
            label = two_way if "heuristic" in result.item.groups else result.output.get("label", two_way)
            table.writerow([result.item.id, label])
    return [text.getvalue()]


BENCHMARK = Benchmark(
    read,
    lambda plan: open_checker_system(plan, _open_predictions),
    score_decision,
    metrics={
        "accuracy": accuracy,
        "entailment_accuracy": supported_accuracy,
        "non_entailment_accuracy": unsupported_accuracy,
        "three_way_accuracy": _three_way_accuracy,
    },
    headline=("entailment_accuracy", "non_entailment_accuracy"),
    stratum=lambda item: (item.expected["label"], *item.groups.values()),
    output_paths=lambda plan: [Path(plan.output)] if plan.output else [],
    output_texts=_predictions_file,
)
