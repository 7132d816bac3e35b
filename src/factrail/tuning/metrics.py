"""What calibration and training report, by the same definitions as `evaluate grounding`."""

from collections.abc import Sequence

from factrail.evaluation import checker_metrics
from factrail.evaluation.intervals import Estimate
from factrail.evaluation.metrics import estimate_metrics
from factrail.evaluation.types import Item, Result
from factrail.tuning.labelled import LabelledRow

Estimates = dict[str, Estimate]

OPTIMISTIC = (
    "False answers that were made from true ones are easier than real mistakes, so these metrics are optimistic."
)

_METRICS = {
    "auc": checker_metrics.auc,
    "balanced_accuracy": checker_metrics.balanced_accuracy,
    "false_block_rate": checker_metrics.false_block_rate,
    "catch_rate": checker_metrics.unsupported_accuracy,
}


def measure(rows: Sequence[LabelledRow], scores: Sequence[float], thresholds: Sequence[float]) -> Estimates:
    """How well the scores, each against its own threshold, tell the true rows from the false."""
    results = []
    for row, score, threshold in zip(rows, scores, thresholds, strict=True):
        item = Item(row.place, {}, {"supported": row.supported}, source=row.source)
        output = {"score": score, "passed": score >= threshold}
        results.append(Result(item, output, checker_metrics.score_decision(item, output)))
    return estimate_metrics(_METRICS, results)
