"""Asking a run's items on Ray. Each worker opens the plan's system for itself."""

import os
import threading
from collections import Counter
from collections.abc import Callable, Generator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from factrail.checking.profile import read_profile
from factrail.errors import InputError
from factrail.evaluation.benchmark import Benchmark, find_benchmark
from factrail.evaluation.definition import Definition
from factrail.evaluation.types import Item, Plan, Result, System
from factrail.execution.distributed import map_on_ray
from factrail.execution.worker import Job
from factrail.files.writing import file_sha256

Attempt = Callable[[Benchmark, System, Item], Result]
Asked = tuple[Result, Mapping[str, int]]
"""A result, and what the worker's LLM has spent since its last one."""


def ask_on_ray(
    address: str, plan: Plan, definition: Definition, attempt: Attempt, items: Sequence[Item]
) -> Generator[tuple[int, Asked], None, None]:
    """Each item's place among `items`, and what came of it, as they finish."""
    if isinstance(profile := plan.system.get("profile"), str | os.PathLike):
        plan = replace(plan, system={**plan.system, "profile": read_profile(profile)})
    opener = partial(_open_job, plan, definition, attempt)
    return map_on_ray(address, opener, definition.system_settings, items, len(items), plan.system.get("threads") or 1)


def _open_job(plan: Plan, definition: Definition, attempt: Attempt) -> Job[Item, Asked]:
    # Most systems never read the data, so a worker need not have it. MQuAKE's editors do.
    for file, digest in zip(plan.files, definition.data_hashes, strict=True):
        if Path(file).exists() and file_sha256(file) != digest:
            raise InputError(f"its {file} is not the run's")
    benchmark = find_benchmark(plan.benchmark)
    system = benchmark.open_system(plan)
    reported: Counter[str] = Counter()
    counting = threading.Lock()

    def ask(item: Item) -> Asked:
        result = attempt(benchmark, system, item)
        with counting:
            spent = {name: count - reported[name] for name, count in system.usage().items()}
            reported.update(spent)
        return result, spent

    settings: dict[str, Any] = dict(system.settings)
    if settings.get("code", "") is None:
        # A function with no source here, such as a notebook's, has come whole from the run's own process.
        settings["code"] = definition.system_settings.get("code")
    return Job(ask, settings, system.workers)
