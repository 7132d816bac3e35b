"""Running a function over rows on Ray Data."""

import logging
import pickle
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping
from itertools import islice
from pathlib import Path
from typing import Any

from factrail.errors import InputError
from factrail.execution.cluster import ClusterError, connected, last_line
from factrail.execution.local import Item, Result
from factrail.execution.worker import AttemptCounter, Job, Worker, WorkerConfig, identity

_log = logging.getLogger(__name__)

# Results come back a block at a time. Small blocks share the work evenly, and large ones spare the scheduler.
_BLOCKS_A_WORKER = 16
_MOST_ITEMS_A_BLOCK = 16


def map_on_ray(
    address: str,
    open_job: Callable[[], Job[Item, Result]],
    settings: Mapping[str, Any],
    items: Iterable[Item],
    total: int,
    cpus_each: int = 1,
) -> Generator[tuple[int, Result], None, None]:
    """Yield the place of each of `total` items with its result, as they finish.

    Each worker calls `open_job` once, and is refused unless the job has `settings`. The items go to Ray's object
    store, which spills to disk, so that no worker needs their file.
    """
    if not total:
        return
    with connected(address):
        import ray

        opener, workers = _pickled(open_job), _workers_that_fit(cpus_each)
        size = max(1, min(_MOST_ITEMS_A_BLOCK, total // (workers * _BLOCKS_A_WORKER)))
        attempts = ray.remote(num_cpus=0, max_restarts=-1, max_task_retries=-1)(AttemptCounter).remote()
        try:
            config = WorkerConfig(opener, identity(settings), str(Path.cwd()), cpus_each, attempts)
            blocks = [ray.put(block) for block in _blocks(items, size)]
            for outcome in _outcomes(blocks, config, workers):
                if isinstance(outcome, ClusterError):
                    raise outcome
                yield from outcome
        except (ray.exceptions.RayError, ray.data.exceptions.SystemException) as error:
            raise ClusterError(f"Ray gave up, and what was done is kept: {last_line(error)}") from error
        finally:
            ray.kill(attempts)


def in_order(placed: Iterable[tuple[int, Result]]) -> Iterator[Result]:
    """The results by their places from 0, each as soon as those before it have come."""
    early: dict[int, Result] = {}
    due = 0
    for place, result in placed:
        early[place] = result
        while due in early:
            yield early.pop(due)
            due += 1


def _outcomes(blocks: list[Any], config: WorkerConfig, workers: int) -> Iterator[Any]:
    import ray

    dataset = ray.data.from_arrow_refs(blocks)
    dataset.context.enable_progress_bars = False
    # The pool starts as large as the cluster, and grows if the cluster does.
    pool = ray.data.ActorPoolStrategy(min_size=1, initial_size=min(workers, len(blocks)), max_size=len(blocks))
    done = dataset.map_batches(
        Worker, fn_constructor_args=[config], batch_size=None, compute=pool, num_cpus=config.cpus
    )
    for batch in done.iter_batches(batch_size=None, prefetch_batches=0):
        yield from map(pickle.loads, batch["block"])


def _blocks(items: Iterable[Item], size: int) -> Iterator[Any]:
    """Pickled, because Arrow would force one type on a column, and could not hold every Python string."""
    import pyarrow

    numbered = enumerate(items)
    while block := list(islice(numbered, size)):
        yield pyarrow.table({"block": [pickle.dumps(block)]})


def _workers_that_fit(cpus_each: int) -> int:
    import ray

    sizes = [int(node["Resources"].get("CPU", 0)) for node in ray.nodes() if node["Alive"]]
    if not any(sizes):
        _log.warning("note: the Ray cluster has no CPUs yet. Waiting for it to grow.")
    elif max(sizes) < cpus_each:
        raise InputError(f"--threads is for each Ray worker, and the cluster's largest machine has {max(sizes)} CPUs.")
    return max(1, sum(size // cpus_each for size in sizes))


def _pickled(open_job: Callable[[], Job[Item, Result]]) -> bytes:
    from ray import cloudpickle

    try:
        return bytes(cloudpickle.dumps(open_job))
    except Exception as error:
        raise InputError(
            f"The system cannot be sent to Ray's workers ({error}). Name its model, or FILE.py:FUNCTION, so that "
            "each can load its own."
        ) from error
