"""A paired comparison of two runs."""

import json
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from statistics import fmean
from typing import Any, NamedTuple

from factrail.errors import InputError
from factrail.evaluation.benchmark import find_benchmark
from factrail.evaluation.paired import MetricChange, measure_changes
from factrail.evaluation.report import warnings_about
from factrail.evaluation.store import Run, RunStore
from factrail.evaluation.types import Result, group_results
from factrail.files.row_ids import file_names


class Paired(NamedTuple):
    """One item's result in each run."""

    first: Result
    second: Result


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
    metrics: Mapping[str, MetricChange]
    fixed: Sequence[Paired]
    broken: Sequence[Paired]
    breakdowns: Mapping[str, Mapping[str, GroupChange]]

    @property
    def warnings(self) -> list[str]:
        """What a reader must know before trusting the metrics."""
        return [f"{run.id}: {warning}" for run in (self.first, self.second) for warning in warnings_about(run)]

    def to_dict(self) -> dict[str, Any]:
        """The document that `runs compare --json` prints."""
        runs = {"first": self.first, "second": self.second}
        return {
            **{name: run.id for name, run in runs.items()},
            "benchmark": self.first.definition.plan.benchmark,
            "n": self.n,
            "unpaired": {name: run.total - self.n for name, run in runs.items()},
            "errors": {name: run.errors for name, run in runs.items()},
            "warnings": self.warnings,
            "metrics": {name: asdict(change) for name, change in self.metrics.items()},
            "breakdowns": {
                by: {name: asdict(change) for name, change in groups.items()} for by, groups in self.breakdowns.items()
            },
            "fixed": [pair.first.item.id for pair in self.fixed],
            "broken": [pair.first.item.id for pair in self.broken],
        }


def compare_runs(first: str, second: str) -> Comparison:
    """How the stored run `second` differs from `first`, on the items that they share."""
    with RunStore() as store:
        return compare(store, first, second)


def compare(store: RunStore, first_id: str, second_id: str) -> Comparison:
    """Compare two stored runs on the items that they share: the same id and the same content."""
    first, second = store.run(first_id), store.run(second_id)
    plan, other_plan = first.definition.plan, second.definition.plan
    if plan.benchmark != other_plan.benchmark:
        raise InputError(f"{first.id} and {second.id} are runs of different benchmarks, so no item can be paired.")
    benchmark = find_benchmark(plan.benchmark)
    earlier, later = (by_identity(run, store.results(run)) for run in (first, second))
    pairs = [Paired(result, later[identity]) for identity, result in earlier.items() if identity in later]
    if not pairs:
        raise InputError(f"{first.id} and {second.id} share no finished item. Run both on the same data and seed.")

    before = [pair.first for pair in pairs]
    # The same item can be in other groups in the other run, as when its set is named after its file.
    after = [replace(pair.second, item=replace(pair.second.item, groups=pair.first.item.groups)) for pair in pairs]
    metrics = measure_changes(benchmark.metrics, benchmark.lower_is_better, before, after, plan.seed)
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


def by_identity(run: Run, results: Sequence[Result]) -> dict[tuple[str, str, int], Result]:
    """Each result, under what its item has in common with the same item of any other run.

    That is its content, and its id without the `FILE:` and the `#2` that depend on which other files the run had.
    """
    plan = run.definition.plan
    content = find_benchmark(plan.benchmark).content
    added = re.compile(rf"^(?:{'|'.join(map(re.escape, file_names(plan.files)))}):(?=\d)|#\d+(?=:|$)")
    times_seen: Counter[tuple[str, str]] = Counter()
    found = {}
    for result in results:
        key = added.sub("", result.item.id), json.dumps(content(result.item), sort_keys=True)
        times_seen[key] += 1
        found[*key, times_seen[key]] = result
    return found
