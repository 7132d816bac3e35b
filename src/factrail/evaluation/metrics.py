"""Metrics that any benchmark can use, and the parts to build others from."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from factrail.evaluation.intervals import Estimate, Floats, Resampler, Statistic
from factrail.evaluation.types import Item, Result

Metric = Callable[[Sequence[Result]], Statistic | None]
"""From some results to a statistic of them, or to None if they do not define it."""


def estimate_metrics(metrics: Mapping[str, Metric], results: Sequence[Result], seed: int = 0) -> dict[str, Estimate]:
    """Each of `metrics` that `results` define, with its interval."""
    statistics = {name: statistic for name, metric in metrics.items() if results and (statistic := metric(results))}
    estimates = Resampler([result.item.source for result in results], seed).estimate(list(statistics.values()))
    return dict(zip(statistics, estimates, strict=True))


def rate(outcome: Callable[[Result], float | None]) -> Metric:
    """The mean of `outcome`, from 0 to 1, over the results for which it is not None."""

    def metric(results: Sequence[Result]) -> Statistic | None:
        outcomes = np.array([outcome(result) for result in results], dtype=np.float64)
        counted = ~np.isnan(outcomes)
        if not counted.any():
            return None
        count = int(counted.sum())
        return Statistic(ratio(np.where(counted, outcomes, 0), counted * 1.0), count, trials=count, is_rate=True)

    return metric


def accuracy_where(condition: Callable[[Item], bool]) -> Metric:
    """The mean credit of the items that meet `condition`."""
    return rate(lambda result: result.credit if condition(result.item) else None)


accuracy = rate(lambda result: result.credit)


def mean_over(by: str, metric: Metric) -> Metric:
    """The mean of `metric` over the groups of the breakdown `by` that define it, each group counting the same."""

    def mean(results: Sequence[Result]) -> Statistic | None:
        members = defaultdict(list)
        for index, result in enumerate(results):
            members[result.item.groups[by]].append(index)
        parts = (_restricted(metric([results[i] for i in indexes]), indexes) for indexes in members.values())
        return mean_of(list(parts))

    return mean


def mean_of(statistics: Sequence[Statistic | None]) -> Statistic | None:
    """The mean of those of `statistics` that are defined."""
    parts = [statistic for statistic in statistics if statistic is not None]
    if len(parts) < 2:
        return parts[0] if parts else None

    sizes = [part.trials for part in parts if part.trials]
    drifts = [part.drift for part in parts if part.drift]
    return Statistic(
        _mean([part.of for part in parts]),
        n=sum(part.n for part in parts),
        trials=len(sizes) ** 2 / sum(1 / size for size in sizes) if len(sizes) == len(parts) else None,
        drift=_mean(drifts) if drifts else None,
    )


def ratio(numerators: Floats, denominators: Floats) -> Callable[[Floats], Floats]:
    """The weighted sum of `numerators` over that of `denominators`."""
    return lambda weights: divide(weights @ numerators, weights @ denominators)


def divide(numerators: Floats, denominators: Floats) -> Floats:
    """Each quotient, or NaN where the denominator is 0."""
    return numerators / np.where(denominators > 0, denominators, np.nan)


def _restricted(statistic: Statistic | None, indexes: list[int]) -> Statistic | None:
    if statistic is None:
        return None
    columns = np.array(indexes)

    def on_columns(function: Callable[[Floats], Floats]) -> Callable[[Floats], Floats]:
        return lambda weights: function(weights.take(columns, axis=1))

    return replace(statistic, of=on_columns(statistic.of), drift=statistic.drift and on_columns(statistic.drift))


def _mean(functions: Sequence[Callable[[Floats], Floats]]) -> Callable[[Floats], Floats]:
    def of(weights: Floats) -> Floats:
        values = np.array([function(weights) for function in functions])
        return divide(np.nansum(values, axis=0), np.sum(~np.isnan(values), axis=0) * 1.0)

    return of
