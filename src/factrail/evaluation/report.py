"""A run's metrics and breakdowns, and the gates that a CI job sets on them."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np

from factrail.errors import InputError
from factrail.evaluation.benchmark import Benchmark, find_benchmark
from factrail.evaluation.intervals import Estimate, Resampler
from factrail.evaluation.records import Result, group_results
from factrail.evaluation.store import Run, RunStore


@dataclass(frozen=True, slots=True)
class Summary:
    """The figures of some results. `n` includes the errors. A metric that they do not define is absent."""

    n: int
    errors: int
    metrics: Mapping[str, Estimate]
    latency: Mapping[str, float] | None
    """The `mean`, `median` and `p95` of the seconds that the system took over an item."""


@dataclass(frozen=True, slots=True)
class Report(Summary):
    """The figures of a whole run, and of each group in each breakdown."""

    run: Run
    breakdowns: Mapping[str, Mapping[str, Summary]]
    details: Mapping[str, Any]
    results: Sequence[Result] = field(repr=False)

    def to_dict(self) -> dict[str, Any]:
        """The document that `--json` prints."""
        definition = self.run.definition
        return {
            "run": self.run.id,
            "benchmark": definition.plan.benchmark,
            **asdict(Summary(self.n, self.errors, self.metrics, self.latency)),
            "breakdowns": {
                by: {name: asdict(summary) for name, summary in groups.items()}
                for by, groups in self.breakdowns.items()
            },
            **self.details,
            "status": self.run.status,
            "total": self.run.total,
            "error_items": [{"id": result.item.id, "error": result.error} for result in self.results if result.error],
            "left_out": definition.left_out,
            "usage": self.run.usage,
            "system": {"name": definition.system_name, "settings": definition.system_settings},
            "data": [
                {"path": path, "sha256": digest}
                for path, digest in zip(definition.plan.files, definition.data_hashes, strict=True)
            ],
            "seed": definition.plan.seed,
            "version": definition.version,
        }

    def missed_gates(self, floors: Mapping[str, float]) -> list[str]:
        """The metrics that are under their floors."""
        check_gates(self.run.definition.plan.benchmark, floors)
        if floors and self.run.status != "finished":
            raise InputError(f"Run {self.run.id} has not finished, so --fail-under cannot judge it.")
        if undefined := [name for name in floors if name not in self.metrics]:
            raise InputError(f"--fail-under: this data and system give no {undefined[0]}. Gate on another metric.")
        # A mean of exactly the floor can come out a rounding error short of it.
        return [name for name, floor in floors.items() if self.metrics[name].value < floor - 1e-12]


def check_gates(benchmark_name: str, floors: Mapping[str, float]) -> None:
    """Refuse gates that make no sense, which can be known before a run starts."""
    benchmark = find_benchmark(benchmark_name)
    names = [name for name in benchmark.metrics if name not in benchmark.lower_is_better]
    for name, floor in floors.items():
        if name not in names:
            cause = f"a lower {name} is better" if name in benchmark.metrics else f"there is no metric {name!r}"
            raise InputError(f"--fail-under: {cause}. Choose from: {', '.join(names)}.")
        if not 0 <= floor <= 1:
            raise InputError(f"--fail-under: metrics run from 0 to 1, so write 80% as {name}=0.8 (found {floor:g}).")


def load_report(store: RunStore, run_id: str) -> Report:
    """The report of a stored run, on the items that it has finished so far."""
    run = store.run(run_id)
    return build_report(run, store.results(run))


def build_report(run: Run, results: Sequence[Result]) -> Report:
    """Summarise `results`, as a whole and by group."""
    plan = run.definition.plan
    benchmark = find_benchmark(plan.benchmark)
    whole = _summarise(benchmark, results, plan.seed)
    breakdowns = {
        by: {
            name: whole if len(members) == len(results) else _summarise(benchmark, members, plan.seed)
            for name, members in groups.items()
        }
        for by, groups in group_results(results).items()
    }
    details = benchmark.details(results)
    return Report(whole.n, whole.errors, whole.metrics, whole.latency, run, breakdowns, details, results)


def _summarise(benchmark: Benchmark, results: Sequence[Result], seed: int) -> Summary:
    if not results:
        return Summary(0, 0, {}, None)
    statistics = {name: statistic for name, metric in benchmark.metrics.items() if (statistic := metric(results))}
    estimates = Resampler([result.item.source for result in results], seed).estimate(list(statistics.values()))
    errors = sum(result.error is not None for result in results)
    return Summary(len(results), errors, dict(zip(statistics, estimates, strict=True)), _latency(results))


def _latency(results: Sequence[Result]) -> dict[str, float] | None:
    seconds = [result.seconds for result in results if result.seconds is not None]
    if not seconds:
        return None
    median, p95 = np.quantile(seconds, [0.5, 0.95]).tolist()
    return {"mean": float(np.mean(seconds)), "median": median, "p95": p95}
