"""Whether two systems differ on the same items: each metric's difference, and a paired permutation test of it."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from factrail.evaluation.intervals import WEIGHTS_AT_ONCE, Estimate, Floats, Resampler, Statistic
from factrail.evaluation.metrics import Metric
from factrail.evaluation.types import Result

_SIGNIFICANCE = 0.05
_MOST_SOURCES_TO_ENUMERATE = 12
_RANDOM_SWAPS = 1999
_TRIAL_SWAPS = 16
_ROUNDING = 1e-9


@dataclass(frozen=True, slots=True)
class MetricChange:
    """A metric of each system, and the second less the first."""

    first: float
    second: float
    difference: Estimate
    """Its interval includes 0 unless `p_value` is under 0.05."""
    lower_is_better: bool
    p_value: float
    """Two-sided. For an accuracy over independent items, this is McNemar's exact test."""

    @property
    def finding(self) -> Literal["better", "worse", "unclear"]:
        """What can be said of the second system."""
        if self.difference.low <= 0 <= self.difference.high:
            return "unclear"
        return "better" if (self.difference.value < 0) == self.lower_is_better else "worse"


def measure_changes(
    metrics: Mapping[str, Metric],
    lower_is_better: Collection[str],
    before: Sequence[Result],
    after: Sequence[Result],
    seed: int = 0,
) -> dict[str, MetricChange]:
    """The change in each metric that both systems define. `before[i]` and `after[i]` are of the same item."""
    statistics = {
        name: (old, new, pooled)
        for name, metric in metrics.items()
        if (old := metric(before)) and (new := metric(after)) and (pooled := metric([*before, *after]))
    }
    resampler = Resampler([result.item.source for result in before], seed)
    differences = resampler.estimate_differences([(old, new) for old, new, _ in statistics.values()])
    flipped = np.array([old.credit != new.credit for old, new in zip(before, after, strict=True)])
    changes = {}
    for (name, (old, new, pooled)), difference in zip(statistics.items(), differences, strict=True):
        p_value = _p_value(pooled, resampler.clusters, flipped, np.random.default_rng(abs(seed)))
        if p_value >= _SIGNIFICANCE:
            difference = replace(difference, low=min(difference.low, 0.0), high=max(difference.high, 0.0))
        changes[name] = MetricChange(
            resampler.value(old), resampler.value(new), difference, name in lower_is_better, p_value
        )
    return changes


def _p_value(
    pooled: Statistic, clusters: NDArray[np.intp], flipped: NDArray[np.bool_], random: np.random.Generator
) -> float:
    """How often the difference is as large when the two systems' results are swapped, a source at a time."""
    count, deciding = int(clusters.max()) + 1, np.unique(clusters[flipped])

    def gaps(swaps: NDArray[np.bool_]) -> Floats:
        step = max(1, WEIGHTS_AT_ONCE // len(clusters))
        parts = (swaps[start : start + step].take(clusters, axis=1) for start in range(0, len(swaps), step))
        return np.concatenate([_gap(pooled, part) for part in parts])

    def at_random(rows: int) -> NDArray[np.bool_]:
        return random.integers(2, size=(rows, count), dtype=np.bool_)

    (observed,) = gaps(np.zeros((1, count), dtype=np.bool_))
    elsewhere = at_random(_TRIAL_SWAPS)
    elsewhere[:, deciding] = False
    # A metric of scores, such as AUC, also moves where the credit is the same.
    if len(deciding) <= _MOST_SOURCES_TO_ENUMERATE and np.allclose(gaps(elsewhere), observed, rtol=0, atol=_ROUNDING):
        swaps = np.zeros((2 ** len(deciding), count), dtype=np.bool_)
        swaps[:, deciding] = np.arange(len(swaps))[:, None] >> np.arange(len(deciding)) & 1
    else:
        swaps = at_random(_RANDOM_SWAPS + 1)
        swaps[0] = False
    # A swap that leaves the metric undefined counts against a finding.
    return float(np.mean(~(gaps(swaps) < observed - _ROUNDING)))


def _gap(pooled: Statistic, swapped: NDArray[np.bool_]) -> Floats:
    """`pooled` is of the first system's results and then the second's, so weights of 0 and 1 choose between them."""
    weights = np.hstack([~swapped, swapped]).astype(np.float64)
    return np.abs(pooled.of(1 - weights) - pooled.of(weights))
