"""Running any benchmark: every item is asked once, and its result is stored as it finishes."""

import logging
import os
import random
import threading
import time
from collections import Counter
from collections.abc import Callable, Collection, Generator, Iterable, Mapping, Sequence
from concurrent.futures import CancelledError
from contextlib import closing, nullcontext, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, Self

import factrail
from factrail.datasets.catalogue import resolve_data
from factrail.errors import FactrailError, InputError
from factrail.evaluation.benchmark import Benchmark, find_benchmark
from factrail.evaluation.definition import PYTHON_OBJECT, Definition, describe_change, named_files, storable
from factrail.evaluation.report import Report, build_report, cache_metrics
from factrail.evaluation.store import Run, RunStore
from factrail.evaluation.types import Item, Plan, Result, System
from factrail.execution.cluster import require_cluster
from factrail.execution.local import map_in_order, unless_cancelled
from factrail.files.writing import atomic_write, file_sha256, require_distinct, require_writable
from factrail.models.generators import fresh_replies, hide_secrets
from factrail.progress import progress

_log = logging.getLogger(__name__)


def evaluate(
    benchmark: str,
    *files: str | Path,
    num_samples: int | None = None,
    seed: int = 0,
    output: str | Path | None = None,
    resume: str | None = None,
    ray: str | None = None,
    name: str | None = None,
    **options: Any,
) -> Report:
    """Run `benchmark` on `files`, store the run in `FACTRAIL_HOME`, and report.

    The remaining keywords choose the system under test and how the data is read, as the command line's options do:
    `model="large"`, `system=my_function`, `edited=100`. `resume` names an earlier run of the same call to go on with.
    `ray` asks the items on a Ray cluster: `local`, `auto` or HOST:PORT. `name` is what reports call the system, and
    works in place of the run's id.
    """
    if ray is not None:
        require_cluster(ray)
    if not all(isinstance(file, str | os.PathLike) for file in files):
        raise InputError("Each file must be a path or a data set's name. Pass a list of them as *files.")
    own = {key: options.pop(key) for key in ("columns", *find_benchmark(benchmark).options) if key in options}
    paths = [str(file) for file in files]
    plan = Plan(benchmark, paths, options, own, num_samples, seed, None if output is None else str(output))
    with RunStore() as store:
        evaluation = Evaluation.resume(store, resume, plan) if resume else Evaluation.start(store, plan, name)
        return evaluation.finish(ray=ray)


class Evaluation:
    """A stored run with its system open. `start` or `resume` one, then `finish` it."""

    def __init__(self, store: RunStore, run: Run, plan: Plan, system: System, items: Sequence[Item]) -> None:
        self.run = run
        self._store = store
        self._plan = plan
        self._benchmark = find_benchmark(plan.benchmark)
        self._system = system
        self._items = items
        self._results: dict[int, Result] = {}
        self._worker_usage: Counter[str] = Counter()
        self._saving = threading.Lock()
        self._attempt: Callable[[Benchmark, System, Item], Result] = attempt
        self._observed = dict(run.definition.system_settings)
        self.output_paths = self._benchmark.output_paths(plan)

    @classmethod
    def start(cls, store: RunStore, plan: Plan, name: str | None = None) -> Self:
        """Read the data, open the system and store a new run. Nothing is stored if any of that fails."""
        if name is not None and (not name.strip() or not name.isprintable() or name == "latest"):
            raise InputError(f"--name takes one line of text, other than `latest`; not {name!r}.")
        benchmark = find_benchmark(plan.benchmark)
        plan, data_hashes = _locate(benchmark, plan)
        _prepare_outputs(benchmark, plan, store)
        dataset = benchmark.read(plan)
        items = dataset.items
        if not items:
            raise InputError(f"{', '.join(plan.files)} has no row that can be scored.")
        if plan.num_samples and benchmark.stratum:
            items = stratified_sample(items, plan.num_samples, benchmark.stratum, plan.seed)
        items = sorted(items, key=benchmark.order)
        system = (dataset.open_system or benchmark.open_system)(plan)
        if system.recorded:
            system.recorded(dataset, items)
        definition = Definition(
            plan=storable(plan),
            data_hashes=data_hashes,
            system_name=name or system.name,
            system_settings=system.settings,
            left_out=dataset.left_out,
            version=factrail.__version__,
            working_folder=str(Path.cwd()),
        )
        return cls(store, store.create(definition, items, dataset.usage), plan, system, items)

    @classmethod
    def resume(cls, store: RunStore, run_id: str, plan: Plan | None = None) -> Self:
        """Reopen a run, to ask the items that it lacks or has no clear reply to. Other data or settings are refused.

        `plan` is needed only for what a run does not store: a Python object, credentials, a moved file.
        """
        run = store.run(run_id)
        plan = plan or run.definition.plan
        if PYTHON_OBJECT in plan.system.values():
            raise InputError(f"Run {run.id} tests a Python object. Repeat the call to evaluate with resume={run.id!r}.")
        benchmark = find_benchmark(plan.benchmark)
        plan, data_hashes = _locate(benchmark, plan)
        run.definition.require_same_data(plan, data_hashes)
        _prepare_outputs(benchmark, plan, store)
        system = benchmark.open_system(plan)
        run.definition.require_same_system(system)
        return cls(store, run, plan, system, store.items(run))

    def finish(self, cancel: threading.Event | None = None, *, ray: str | None = None) -> Report:
        """Ask the remaining items, write the benchmark's files and report. Setting `cancel` stops it, resumably.

        `ray` is the address of a cluster to ask them on. Recorded replies are scored here all the same.
        """
        with closing(self._system), self._store.claim(self.run):
            self.run = self._store.run(self.run.id)
            earlier = self._store.results(self.run)
            unclear = frozenset(result.item.id for result in earlier if result.error or result.output.get("unparsed"))
            self._attempt = partial(attempt, uncached=unclear)
            if cancel and self._system.is_remote:
                self._attempt = partial(unless_cancelled, cancel, self._attempt)
            stored = {result.item.id: result for result in earlier if result.item.id not in unclear}
            self._require_same_system(list(stored.values())[:1])
            self._results = {at: stored[item.id] for at, item in enumerate(self._items) if item.id in stored}
            pending = [position for position in range(len(self._items)) if position not in self._results]
            if self._system.recorded:
                self._ask(pending)
            else:
                self._track_progress(
                    self._ask_locally(pending) if ray is None else self._ask_on_ray(pending, ray), cancel
                )
        run = self._store.run(self.run.id)
        if len(self._results) < run.total:
            results = self._store.results(run)
        else:
            results = [self._results[position] for position in range(run.total)]
            self._write_outputs(results)
        report = build_report(run, results)
        cache_metrics(self._store, report)
        return report

    def _ask_locally(self, positions: Sequence[int]) -> Generator[list[Result], None, None]:
        # Each worker stores its own result, so that none waits in memory behind a slower item.
        singles, workers = ([position] for position in positions), self._system.workers
        return map_in_order(self._ask, singles, workers) if workers > 1 else (self._ask(one) for one in singles)

    def _ask_on_ray(self, positions: Sequence[int], address: str) -> Generator[list[Result], None, None]:
        from factrail.evaluation.on_ray import ask_on_ray

        items = [self._items[position] for position in positions]
        with closing(ask_on_ray(address, self._plan, self.run.definition, self._attempt, items)) as finished:
            for place, (result, spent) in finished:
                self._worker_usage.update(spent)
                yield self._save({positions[place]: replace(result, item=items[place])})

    def _track_progress(self, finished: Generator[list[Result], None, None], cancel: threading.Event | None) -> None:
        warned = False
        with (
            progress(self.run.id, self.run.total, len(self._results)) as advance,
            closing(finished),
            suppress(CancelledError),
        ):
            for (result,) in finished:
                advance(1)
                if result.error and not warned:
                    warned = True
                    _log.warning("warning: the run goes on, but item %r failed: %r", result.item.id, result.error)
                if cancel and cancel.is_set():
                    break

    def _ask(self, positions: Sequence[int]) -> list[Result]:
        return self._save({at: self._attempt(self._benchmark, self._system, self._items[at]) for at in positions})

    def _save(self, results: Mapping[int, Result]) -> list[Result]:
        with self._saving:
            self._require_same_system(results.values())
            usage = Counter(self.run.usage)
            usage.update(self._system.usage())
            usage.update(self._worker_usage)
            self._store.save(self.run, results, usage)
            self._results.update(results)
        return list(results.values())

    def _require_same_system(self, results: Iterable[Result]) -> None:
        """Stop before a result of another system is stored among this one's."""
        for result in results:
            now = self._system.observe(result.output)
            if change := describe_change({name: self._observed.setdefault(name, now[name]) for name in now}, now):
                raise InputError(
                    f"Run {self.run.id} was stopped, because {change}. Its earlier results are kept. "
                    "Put that back and resume the run, or start a new one."
                )

    def _write_outputs(self, results: Sequence[Result]) -> None:
        if self.output_paths:
            for path, text in zip(self.output_paths, self._benchmark.output_texts(results), strict=True):
                with atomic_write(path) as stream:
                    stream.write(text)


def attempt(benchmark: Benchmark, system: System, item: Item, uncached: Collection[str] = ()) -> Result:
    """Ask `system` about `item` and score its reply. Whatever goes wrong is this item's error.

    An LLM's cache is not read for the ids in `uncached`, since it would give the same unclear reply again.
    """
    if item.error:
        return Result(item, {}, 0.0, error=item.error)
    started = time.perf_counter()
    try:
        with fresh_replies() if item.id in uncached else nullcontext():
            output = system.ask(item)
        seconds = None if system.recorded else time.perf_counter() - started
        return Result(item, output, benchmark.score(item, output), seconds)
    except (Exception, SystemExit) as error:
        cause = str(error) if isinstance(error, FactrailError) else ""
        return Result(item, {}, 0.0, error=cause or hide_secrets(f"{type(error).__name__}: {error}"))


def _locate(benchmark: Benchmark, plan: Plan) -> tuple[Plan, list[str]]:
    """The plan with its defaults and the absolute path of each data set, and each file's hash."""
    if plan.num_samples is not None and plan.num_samples < 1:
        raise InputError(f"--num-samples must be at least 1, not {plan.num_samples}.")
    paths = [resolve_data(file) for file in plan.files]
    if not paths and not benchmark.bundled_file:
        raise InputError(f"The benchmark {plan.benchmark} needs a file of data.")
    files = [str(path.absolute()) for path in paths] or [str(benchmark.bundled_file)]
    hashes = [file_sha256(file) for file in files]
    for index, digest in enumerate(hashes):
        if digest in hashes[:index]:
            raise InputError(f"{files[index]} repeats {files[hashes.index(digest)]}. Name the same data only once.")
    output = plan.output and str(Path(plan.output).absolute())
    return replace(benchmark.with_defaults(plan), files=files, output=output), hashes


def _prepare_outputs(benchmark: Benchmark, plan: Plan, store: RunStore) -> None:
    """Learn before a long run, and not after it, that its files cannot be written."""
    for path in benchmark.output_paths(plan):
        require_distinct(path, *named_files(plan), store.path)
        require_writable(path)


def stratified_sample(
    items: Sequence[Item], size: int, stratum: Callable[[Item], tuple[str, ...]], seed: int
) -> list[Item]:
    """`size` of `items`, in their own order, with every stratum within one item of its share.

    Evenly spaced picks from the items sorted by stratum also keep each leading part of the strata in proportion.
    """
    if size >= len(items):
        return list(items)
    rng = random.Random(seed)
    ordered = sorted(range(len(items)), key=lambda index: (stratum(items[index]), rng.random()))
    offset = rng.randrange(len(items))
    picks = (ordered[(offset + step * len(items)) // size] for step in range(size))
    return [items[index] for index in sorted(picks)]
