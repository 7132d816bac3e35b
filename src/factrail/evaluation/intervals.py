"""95% intervals: Wilson's for a rate over independent items, a seeded bootstrap over sources for all else."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import NormalDist

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

_Z = NormalDist().inv_cdf(0.975)
_RESAMPLES = 2000
WEIGHTS_AT_ONCE = 1_000_000


@dataclass(frozen=True, slots=True)
class Estimate:
    """A measured value and its 95% interval."""

    value: float
    low: float
    high: float
    n: int
    """Its denominator: how many items, or parts of items, it is about."""


@dataclass(frozen=True, slots=True)
class Statistic:
    """A metric from 0 to 1, as a function of how often each item is drawn."""

    of: Callable[[Floats], Floats]
    """From weights, one row a resample and one column an item, to a value a resample. NaN where it is undefined."""
    n: int
    trials: float | None = None
    """How many independent yes-or-no trials the metric is worth at best, if it behaves like a rate."""
    is_rate: bool = False
    """Whether it is the plain mean of those trials, so that independent items need no resampling."""
    drift: Callable[[Floats], Floats] | None = None
    """For a metric that noise alone inflates: from weights, the most that each resample can have moved it."""


class Resampler:
    """Intervals for statistics of one list of items, given each item's source (None if it shares none)."""

    def __init__(self, sources: Sequence[str | None], seed: int) -> None:
        self._sources = sources
        self._seed = seed
        self._as_observed = np.ones((1, len(sources)))
        self._cluster_count = len(set(sources) - {None}) + sources.count(None)

    def value(self, statistic: Statistic) -> float:
        """The statistic on the items as they are."""
        return float(statistic.of(self._as_observed)[0])

    def estimate(self, statistics: Sequence[Statistic]) -> list[Estimate]:
        """Each statistic's value and interval, all from the same resamples."""
        independent = self._cluster_count == len(self._sources)
        drawn = [statistic for statistic in statistics if not (independent and statistic.is_rate)]
        spreads = dict(zip(drawn, self._spreads([statistic.of for statistic in drawn]), strict=True))
        biased = {statistic: statistic.drift for statistic in statistics if statistic.drift}
        drifts = dict(zip(biased, self._spreads(list(biased.values())), strict=True))
        estimates = []
        for statistic in statistics:
            value = self.value(statistic)
            bounds = [value, *spreads.get(statistic, ())]
            # Resampling finds no spread in a sample that is all right or has one source, and too little near that.
            if statistic in spreads and math.isclose(min(bounds), max(bounds), abs_tol=1e-9):
                bounds += wilson(value, self._cluster_count)
            if statistic.trials is not None:
                bounds += wilson(value, statistic.trials)
            if drift := drifts.get(statistic):
                bounds += [max(0.0, value - drift[1]), min(1.0, value + drift[1])]
            estimates.append(Estimate(value, min(bounds), max(bounds), statistic.n))
        return estimates

    def estimate_differences(self, pairs: Sequence[tuple[Statistic, Statistic]]) -> list[Estimate]:
        """The second statistic of each pair less the first, with both computed on each resample."""
        estimates = []
        for (first, second), spread in zip(pairs, self._spreads([_difference(*pair) for pair in pairs]), strict=True):
            value = self.value(second) - self.value(first)
            low, high = min([value, *spread]), max([value, *spread])
            if math.isclose(low, high, abs_tol=1e-9):
                # Every source agreed, yet this share of unseen sources might go all the way against them.
                unseen = wilson(0.0, self._cluster_count)[1]
                low, high = value - unseen * (1 + value), value + unseen * (1 - value)
            elif first.trials and second.trials:
                # Where few items differ, resampling finds too little spread. As Bonett and Price (2012) do, this adds
                # one trial that was fixed and one that was broken.
                trials = min(first.trials, second.trials)
                centre = value * trials / (trials + 2)
                margin = math.hypot((high - low) / 2 * trials / (trials + 2), _Z * math.sqrt(2) / (trials + 2))
                low, high = max(-1.0, min(low, centre - margin)), min(1.0, max(high, centre + margin))
            estimates.append(Estimate(value, low, high, max(first.n, second.n)))
        return estimates

    @cached_property
    def clusters(self) -> NDArray[np.intp]:
        """The number of each item's source."""
        numbers: dict[str | int, int] = {}
        keys = (index if source is None else source for index, source in enumerate(self._sources))
        return np.array([numbers.setdefault(key, len(numbers)) for key in keys], dtype=np.intp)

    def _spreads(self, functions: Sequence[Callable[[Floats], Floats]]) -> list[list[float]]:
        """The bootstrap's lower and upper bound for each function."""
        count = self._cluster_count
        if not functions or count < 2:
            return [[] for _ in functions]
        random = np.random.default_rng(abs(self._seed))
        step = max(1, WEIGHTS_AT_ONCE // len(self._sources))
        batches = []
        for start in range(0, _RESAMPLES, step):
            rows = min(step, _RESAMPLES - start)
            draws = random.integers(count, size=(rows, count)) + count * np.arange(rows)[:, None]
            times_drawn = np.bincount(draws.ravel(), minlength=rows * count).reshape(rows, count).astype(np.float64)
            weights = times_drawn.take(self.clusters, axis=1)
            batches.append([function(weights) for function in functions])
        tail = _tail(count)
        defined = (values[~np.isnan(values)] for values in np.concatenate(batches, axis=1))
        return [np.quantile(values, [tail, 1 - tail]).tolist() for values in defined]


def wilson(rate: float, trials: float) -> tuple[float, float]:
    """Wilson's score interval for `rate` seen in `trials` trials."""
    if trials <= 0:
        return 0.0, 1.0
    centre = rate + _Z**2 / (2 * trials)
    margin = _Z * math.sqrt(max(rate * (1 - rate), 0.0) / trials + _Z**2 / (4 * trials**2))
    scale = 1 + _Z**2 / trials
    return max(0.0, (centre - margin) / scale), min(1.0, (centre + margin) / scale)


def _difference(first: Statistic, second: Statistic) -> Callable[[Floats], Floats]:
    return lambda weights: second.of(weights) - first.of(weights)


def _tail(clusters: int) -> float:
    """The share to cut from each end. Plain percentiles are too narrow with few sources, so widen as Student's t."""
    freedom = clusters - 1
    student = _Z + (_Z**3 + _Z) / (4 * freedom) + (5 * _Z**5 + 16 * _Z**3 + 3 * _Z) / (96 * freedom**2)
    return NormalDist().cdf(-student * math.sqrt(clusters / freedom))
