"""What runs in each of Ray's worker processes."""

import json
import os
import pickle
import socket
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Generic

import factrail
from factrail.errors import FactrailError
from factrail.execution.cluster import ClusterError
from factrail.execution.local import Item, Result, map_in_order

# Ray would go on for ever with a row that kills every worker.
_MAX_ATTEMPTS = 3


@dataclass(frozen=True)
class Job(Generic[Item, Result]):
    """A function over items, with its model loaded."""

    run: Callable[[Item], Result]
    settings: Mapping[str, Any]
    """All that decides its results, as JSON data."""
    at_once: int = 1


def identity(settings: Mapping[str, Any]) -> dict[str, Any]:
    """What a worker must have in common with the process that sends it work."""
    return {"factrail version": factrail.__version__, **json.loads(json.dumps(settings))}


@dataclass(frozen=True)
class WorkerConfig:
    """What every worker of a run is given."""

    opener: bytes
    """A pickled function that makes the `Job`."""
    expected: Mapping[str, Any]
    """The `identity` that the job must have."""
    folder: str
    cpus: int
    attempts: Any
    """The handle of an actor of `AttemptCounter`."""


class AttemptCounter:
    """Counts the attempts at each block. A worker cannot do that, since it dies with a failed attempt."""

    def __init__(self) -> None:
        self._attempts: Counter[int] = Counter()

    def begin(self, block: int) -> int:
        self._attempts[block] += 1
        return self._attempts[block]


class Worker:
    """Turns a pickled list of numbered items into one of numbered results, or into the error that prevents that.

    The job is opened at the first block, so that its failure comes back in our own words, and so that Ray replaces a
    worker that dies while it loads.
    """

    def __init__(self, config: WorkerConfig) -> None:
        self._config = config
        self._job: Job[Any, Any] | None = None
        # `usable_cpus` then gives this worker's share of the machine.
        os.environ["LOKY_MAX_CPU_COUNT"] = str(config.cpus)
        # Where the machine has the sender's folder, relative paths mean what they meant there.
        with suppress(OSError):
            os.chdir(config.folder)

    def __call__(self, batch: Mapping[str, Sequence[bytes]]) -> dict[str, list[bytes]]:
        return {"block": [pickle.dumps(self._outcome(block)) for block in batch["block"]]}

    def _outcome(self, block: bytes) -> list[tuple[int, Any]] | ClusterError:
        import ray

        numbers, items = zip(*pickle.loads(block), strict=True)
        if ray.get(self._config.attempts.begin.remote(numbers[0])) > _MAX_ATTEMPTS:
            names = ", ".join(repr(getattr(item, "id", item)) for item in items)
            return ClusterError(
                f"{_MAX_ATTEMPTS} Ray workers in turn died on the rows with the ids {names}, "
                "perhaps for lack of memory. What was done is kept."
            )
        try:
            job = self._job = self._job or self._open()
        except ClusterError as error:
            return error
        results = map_in_order(job.run, items, job.at_once) if job.at_once > 1 else map(job.run, items)
        return list(zip(numbers, results, strict=True))

    def _open(self) -> Job[Any, Any]:
        who = f"The Ray worker on {socket.gethostname()}"
        advice = "Every machine needs the same factrail, and each model, folder and script at the same path as here."
        try:
            job: Job[Any, Any] = pickle.loads(self._config.opener)()
        except (Exception, SystemExit) as error:
            cause = str(error) if isinstance(error, FactrailError) else f"{type(error).__name__}: {error}"
            raise ClusterError(f"{who} cannot start: {cause.rstrip('.')}. {advice}") from None
        found, expected = identity(job.settings), self._config.expected
        for name in {**expected, **found}:
            if (theirs := found.get(name)) != (ours := expected.get(name)):
                raise ClusterError(f"{who} has {name} {theirs!r}, where this process has {ours!r}. {advice}")
        return job
