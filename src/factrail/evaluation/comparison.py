"""A paired comparison of two runs."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from statistics import fmean
from typing import Any, NamedTuple

from factrail.errors import InputError
from factrail.evaluation.benchmark import find_benchmark
from factrail.evaluation.intervals import Estimate, Resampler
from factrail.evaluation.records import Result, group_results
from factrail.evaluation.store import Run, RunStore


class Paired(NamedTuple):
    """One item's result in each run."""

    first: Result
    second: Result


@dataclass(frozen=True, slots=True)
class Change:
    """A metric in each run, and the second less the first."""

    first: float
    second: float
    difference: Estimate
    lower_is_better: bool


@dataclass(frozen=True, slots=True)
class GroupChange:
    """The accuracy of each run on the `n` items that they share in one group."""

    n: int
    first: float
    second: float


@dataclass(frozen=True, slots=True)
class Comparison:
    """How the second run differs from the first, on the `n` items that both have finished."""

    first: Run
    second: Run
    n: int
    metrics: Mapping[str, Change]
    fixed: Sequence[Paired]
    broken: Sequence[Paired]
    breakdowns: Mapping[str, Mapping[str, GroupChange]]

    def to_dict(self) -> dict[str, Any]:
        """The document that `runs compare --json` prints."""
        runs = {"first": self.first, "second": self.second}
        return {
            **{name: run.id for name, run in runs.items()},
            "benchmark": self.first.definition.plan.benchmark,
            "n": self.n,
            "unpaired": {name: run.total - self.n for name, run in runs.items()},
            "errors": {name: run.errors for name, run in runs.items()},
            "metrics": {name: asdict(change) for name, change in self.metrics.items()},
            "breakdowns": {
                by: {name: asdict(change) for name, change in groups.items()} for by, groups in self.breakdowns.items()
            },
            "fixed": [pair.first.item.id for pair in self.fixed],
            "broken": [pair.first.item.id for pair in self.broken],
        }


def compare(store: RunStore, first_id: str, second_id: str) -> Comparison:
    """Compare two stored runs on the items that they share: the same id, inputs and expected reply."""
    first, second = store.run(first_id), store.run(second_id)
    plan, other_plan = first.definition.plan, second.definition.plan
    if plan.benchmark != other_plan.benchmark:
        raise InputError(f"{first.id} and {second.id} are runs of different benchmarks, so no item can be paired.")
    pairs = _pair(store.results(first), store.results(second))
    if not pairs:
        raise InputError(f"{first.id} and {second.id} share no finished item. Run both on the same data and seed.")

    benchmark = find_benchmark(plan.benchmark)
    before, after = [pair.first for pair in pairs], [pair.second for pair in pairs]
    statistics = {
        name: (old, new)
        for name, metric in benchmark.metrics.items()
        if (old := metric(before)) and (new := metric(after))
    }
    resampler = Resampler([result.item.source for result in before], plan.seed)
    differences = resampler.estimate_differences(list(statistics.values()))
    metrics = {
        name: Change(resampler.value(old), resampler.value(new), difference, name in benchmark.lower_is_better)
        for (name, (old, new)), difference in zip(statistics.items(), differences, strict=True)
    }
    fixed = [pair for pair in pairs if pair.second.credit > pair.first.credit]
    broken = [pair for pair in pairs if pair.second.credit < pair.first.credit]
    return Comparison(first, second, len(pairs), metrics, fixed, broken, _by_group(pairs))


def _by_group(pairs: Sequence[Paired]) -> dict[str, dict[str, GroupChange]]:
    credit_after = {pair.first.item.id: pair.second.credit for pair in pairs}

    def change(before: Sequence[Result]) -> GroupChange:
        first, second = [result.credit for result in before], [credit_after[result.item.id] for result in before]
        return GroupChange(len(before), fmean(first), fmean(second))

    breakdowns = group_results([pair.first for pair in pairs])
    return {by: {name: change(members) for name, members in groups.items()} for by, groups in breakdowns.items()}


def _pair(first: Sequence[Result], second: Sequence[Result]) -> list[Paired]:
    by_id = {result.item.id: result for result in second}
    return [
        Paired(result, other)
        for result in first
        if (other := by_id.get(result.item.id))
        and (result.item.inputs, result.item.expected) == (other.item.inputs, other.item.expected)
    ]
