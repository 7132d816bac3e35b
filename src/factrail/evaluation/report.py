"""A run's metrics and breakdowns, and their cache, from which a run's page opens at once."""

import json
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np

import factrail
from factrail.errors import InputError, StorageError
from factrail.evaluation.benchmark import Benchmark, find_benchmark
from factrail.evaluation.gates import Gates
from factrail.evaluation.intervals import Estimate
from factrail.evaluation.metrics import estimate_metrics
from factrail.evaluation.store import Run, RunStore
from factrail.evaluation.types import Result, group_results
from factrail.files.writing import atomic_write

_CACHE_FORMAT = 2


@dataclass(frozen=True, slots=True)
class Summary:
    """The metrics of some results. `n` includes the errors. A metric that they do not define is absent."""

    n: int
    errors: int
    metrics: Mapping[str, Estimate]
    latency: Mapping[str, float] | None
    """The `mean`, `median` and `p95` of the seconds that the system took over an item."""


@dataclass(frozen=True, slots=True)
class Report(Summary):
    """The metrics of a whole run, and of each group in each breakdown."""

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
            "warnings": warnings_about(self.run),
            "error_items": [{"id": result.item.id, "error": result.error} for result in self.results if result.error],
            "left_out": definition.left_out,
            "usage": self.run.usage,
            "system": {"name": definition.system_name, "settings": definition.system_settings},
            "data": [
                {"path": path, "sha256": digest}
                for path, digest in zip(definition.plan.files, definition.data_hashes, strict=True)
            ],
            "options": options_of(self.run),
            "seed": definition.plan.seed,
            "version": definition.version,
        }

    def missed_gates(self, gates: Gates) -> list[str]:
        """A sentence for each gate that the run misses."""
        check_gates(self.run.definition.plan.benchmark, gates)
        if gates and self.run.status != "finished":
            raise InputError(f"Run {self.run.id} has not finished, so no gate can judge it.")
        return gates.missed(self.metrics)


def check_gates(benchmark_name: str, gates: Gates) -> None:
    """Refuse gates that make no sense for the benchmark."""
    benchmark = find_benchmark(benchmark_name)
    gates.validate(benchmark.metrics, benchmark.lower_is_better)


def options_of(run: Run) -> dict[str, Any]:
    """The options that the run's data was read and sampled with, defaults included."""
    plan = find_benchmark(run.definition.plan.benchmark).with_defaults(run.definition.plan)
    options = {**plan.options, "num_samples": plan.num_samples}
    return {name: value for name, value in options.items() if value not in (None, {})}


def warnings_about(run: Run) -> list[str]:
    """What a reader must know before trusting the run's metrics."""
    warnings = list(find_benchmark(run.definition.plan.benchmark).warnings(run.definition.system_settings))
    if run.done < run.total:
        warnings.append(
            f"The metrics cover only the start of the data, {run.done:,} of {run.total:,} items. "
            "That is not a random sample, so they may not hold for the rest."
        )
    return warnings


def load_report(run: str) -> Report:
    """The report of a stored run, or of `"latest"`, as far as it has come."""
    with RunStore() as store:
        found = store.run(run)
        return build_report(found, store.results(found))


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


def load_metrics(store: RunStore, run: Run) -> dict[str, Any]:
    """A run's report as JSON, without its items in error. Resampling is slow, so it is done once for each state."""
    with suppress(OSError, ValueError, KeyError, TypeError):
        cached = json.loads(store.metrics_path(run).read_bytes())
        if cached["state"] == _state(run):
            return {**cached["metrics"], "status": run.status}
    return cache_metrics(store, build_report(run, store.results(run)))


def cache_metrics(store: RunStore, report: Report) -> dict[str, Any]:
    """Cache the report for `load_metrics`, if the store can be written, and return what that would."""
    metrics = report.to_dict()
    del metrics["error_items"]
    with suppress(StorageError), atomic_write(store.metrics_path(report.run)) as stream:
        json.dump({"state": _state(report.run), "metrics": metrics}, stream)
    return metrics


def _state(run: Run) -> list[Any]:
    """A result is only ever added, or put in place of an error."""
    return [_CACHE_FORMAT, factrail.__version__, run.done, run.errors, run.accuracy]


def _summarise(benchmark: Benchmark, results: Sequence[Result], seed: int) -> Summary:
    errors = sum(result.error is not None for result in results)
    return Summary(len(results), errors, estimate_metrics(benchmark.metrics, results, seed), _latency(results))


def _latency(results: Sequence[Result]) -> dict[str, float] | None:
    seconds = [result.seconds for result in results if result.seconds is not None]
    if not seconds:
        return None
    median, p95 = np.quantile(seconds, [0.5, 0.95]).tolist()
    return {"mean": float(np.mean(seconds)), "median": median, "p95": p95}
