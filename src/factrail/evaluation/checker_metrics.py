"""Metrics for checkers, on items that expect `supported` and outputs that have `passed` and `score`.

An item in error gets the worst reply there is: the wrong decision, with full confidence, and no spans.
"""

from collections.abc import Iterable, Sequence

import numpy as np

from factrail.evaluation.intervals import Floats, Statistic
from factrail.evaluation.metrics import accuracy_where, divide, mean_of, rate, ratio
from factrail.evaluation.types import Item, Output, Result

_CALIBRATION_BINS = 10
_CURVE_THRESHOLDS = (0.01, 0.02, *(step / 20 for step in range(1, 20)), 0.98, 0.99)

supported_accuracy = accuracy_where(lambda item: item.expected["supported"])
unsupported_accuracy = accuracy_where(lambda item: not item.expected["supported"])
false_block_rate = rate(lambda result: 1 - result.credit if result.item.expected["supported"] else None)


def score_decision(item: Item, output: Output) -> float:
    """Full credit for passing a supported answer or blocking an unsupported one."""
    return float(output["passed"] == item.expected["supported"])


def balanced_accuracy(results: Sequence[Result]) -> Statistic | None:
    """The mean of the accuracies on supported and on unsupported answers. It needs both."""
    return mean_of([supported_accuracy(results), unsupported_accuracy(results)]) if _has_both_labels(results) else None


def precision(results: Sequence[Result]) -> Statistic | None:
    """The share of blocked answers that are unsupported. With one label, it would be 0 or 1 whatever the checker."""
    return (
        rate(lambda result: None if passed(result) else result.credit)(results) if _has_both_labels(results) else None
    )


def auc(results: Sequence[Result]) -> Statistic | None:
    """The chance that a supported answer outscores an unsupported one, a tie counting half."""
    scores, supported = _scores_and_labels(results)
    good, bad = np.flatnonzero(supported), np.flatnonzero(1 - supported)
    if not len(good) or not len(bad):
        return None
    bad = bad[np.argsort(scores[bad])]
    below = np.searchsorted(scores[bad], scores[good], side="left")
    not_above = np.searchsorted(scores[bad], scores[good], side="right")

    def of(weights: Floats) -> Floats:
        of_good, bad_so_far = weights.take(good, axis=1), np.zeros((len(weights), len(bad) + 1))
        np.cumsum(weights.take(bad, axis=1), axis=1, out=bad_so_far[:, 1:])
        wins = np.vecdot(of_good, bad_so_far.take(below, axis=1) + bad_so_far.take(not_above, axis=1))
        return divide(wins / 2, of_good.sum(axis=1) * bad_so_far[:, -1])

    return Statistic(of, len(results), trials=4 / (1 / len(good) + 1 / len(bad)))


def calibration_error(results: Sequence[Result]) -> Statistic:
    """How far scores are from the share of supported answers among those scored alike, in ten equal bins."""
    scores, supported = _scores_and_labels(results)
    bins = np.minimum((scores * _CALIBRATION_BINS).astype(int), _CALIBRATION_BINS - 1)
    gaps = np.eye(_CALIBRATION_BINS)[bins] * (scores - supported)[:, None]

    def mean_gaps(weights: Floats) -> Floats:
        return divide(weights @ gaps, weights.sum(axis=1, keepdims=True))

    return Statistic(
        lambda weights: np.abs(mean_gaps(weights)).sum(axis=1),
        len(results),
        drift=lambda weights: np.abs(mean_gaps(weights) - gaps.mean(axis=0)).sum(axis=1),
    )


def span_f1(results: Sequence[Result]) -> Statistic | None:
    """F1 of flagged characters against those labelled unsupported, if both the data and the system give spans."""
    if not any("spans" in result.output for result in results):
        return None
    shared, marked = np.zeros((2, len(results)))
    for index, result in enumerate(results):
        if "spans" in result.item.expected:
            labelled, flagged = _covered(result.item.expected["spans"]), _covered(result.output.get("spans", ()))
            shared[index], marked[index] = 2 * len(labelled & flagged), len(labelled) + len(flagged)
    count = sum("spans" in result.item.expected for result in results)
    return Statistic(ratio(shared, marked), count) if marked.any() else None


def trade_off(sets: Iterable[Sequence[Result]]) -> list[dict[str, float]]:
    """False blocks against missed hallucinations at each threshold, as the mean over `sets`."""
    false_blocks, misses = [], []
    for results in sets:
        scores, supported = _scores_and_labels(results)
        passes = scores[:, None] >= np.array(_CURVE_THRESHOLDS)
        if supported.any():
            false_blocks.append(1 - passes[supported == 1].mean(axis=0))
        if not supported.all():
            misses.append(passes[supported == 0].mean(axis=0))
    if not false_blocks or not misses:
        return []
    points = zip(_CURVE_THRESHOLDS, np.mean(false_blocks, axis=0), np.mean(misses, axis=0), strict=True)
    return [
        {"threshold": threshold, "false_block_rate": float(blocked), "miss_rate": float(missed)}
        for threshold, blocked, missed in points
    ]


def passed(result: Result) -> bool:
    """The system's decision, or the wrong one for an item in error."""
    return bool(result.output.get("passed", not result.item.expected["supported"]))


def _has_both_labels(results: Sequence[Result]) -> bool:
    return len({result.item.expected["supported"] for result in results}) == 2


def _scores_and_labels(results: Sequence[Result]) -> tuple[Floats, Floats]:
    labels = [result.item.expected["supported"] for result in results]
    scores = [result.output.get("score", not label) for result, label in zip(results, labels, strict=True)]
    return np.array(scores, dtype=np.float64), np.array(labels, dtype=np.float64)


def _covered(spans: Iterable[Sequence[int]]) -> set[int]:
    return {offset for start, end in spans for offset in range(start, end)}
