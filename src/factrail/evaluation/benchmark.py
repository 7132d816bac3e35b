"""What a benchmark gives the runner. Each file in `benchmarks/` defines one, as `BENCHMARK`."""

import importlib
import pkgutil
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from factrail.errors import InputError
from factrail.evaluation import benchmarks
from factrail.evaluation.metrics import Metric, accuracy
from factrail.evaluation.types import Dataset, Item, Output, Plan, Result, System


@dataclass(frozen=True, slots=True)
class Benchmark:
    """How to read items, open the system and score a reply. The other fields are optional."""

    read: Callable[[Plan], Dataset]
    open_system: Callable[[Plan], System]
    score: Callable[[Item, Output], float]
    """The credit for a reply, from 0 to 1."""
    metrics: Mapping[str, Metric] = field(default_factory=lambda: {"accuracy": accuracy})
    lower_is_better: frozenset[str] = frozenset()
    options: Mapping[str, Any] = field(default_factory=dict)
    """The names in `Plan.options` that it reads, besides `columns`, with their defaults."""
    headline: tuple[str, ...] = ("accuracy",)
    """The metrics that a table gives for each group."""
    bundled_file: Path | None = None
    """The data to use when the plan names none."""
    stratum: Callable[[Item], tuple[str, ...]] | None = lambda item: tuple(item.groups.values())
    """What a sample keeps in proportion. None if `read` applies `num_samples` itself."""
    order: Callable[[Item], int] = lambda item: 0
    """The key by which the sampled items are sorted before they are asked."""
    content: Callable[[Item], Any] = lambda item: (item.inputs, item.expected)
    """What items with one id must have in common, for their results in two runs to be paired."""
    warnings: Callable[[Mapping[str, Any]], Sequence[str]] = lambda settings: []
    """What a report must say about a system with these settings."""
    details: Callable[[Sequence[Result]], Mapping[str, Any]] = lambda results: {}
    """More JSON for the report, such as a curve."""
    output_paths: Callable[[Plan], Sequence[Path]] = lambda plan: []
    output_texts: Callable[[Sequence[Result]], Sequence[str]] = lambda results: []
    """The content of each of `output_paths`, which the runner writes when a run ends."""

    def with_defaults(self, plan: Plan) -> Plan:
        """`plan` with every option spelled out, as the command line spells it."""
        options = {name: default for name, default in self.options.items() if default is not None}
        for name, value in plan.options.items():
            if value is not None:
                options[name] = str(value) if isinstance(options.get(name), str) else value
        return replace(plan, options=options)


def benchmark_names() -> list[str]:
    """The name of every benchmark: its file's name, with hyphens."""
    return [module.name.replace("_", "-") for module in pkgutil.iter_modules(benchmarks.__path__)]


def find_benchmark(name: str) -> Benchmark:
    """The benchmark called `name`."""
    if name not in benchmark_names():
        raise InputError(f"There is no benchmark called {name!r}. Choose from: {', '.join(benchmark_names())}.")
    found: Benchmark = importlib.import_module(f"{benchmarks.__name__}.{name.replace('-', '_')}").BENCHMARK
    return found
