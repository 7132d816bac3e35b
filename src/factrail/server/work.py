"""The bounded queue through which requests reach the models and the knowledge base."""

import asyncio
import copy
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from typing import TypeVar

from fastapi import Request

from factrail.checking.checker import Checker
from factrail.server.problems import ApiError
from factrail.server.settings import Settings
from factrail.server.turns import AbandonedError, FairEntailer, Lane, Turn, taking_turns

Result = TypeVar("Result")

# Up to this many bytes, a check's evidence is cut into units well within one turn.
_SMALL = 16_000
_PENDING_A_THREAD = 16
_LEAST_PENDING = 32
_KNOWLEDGE_WORKERS = 4


@dataclass(frozen=True, slots=True)
class Job:
    """An accepted request, as its worker sees it."""

    size: int
    abandoned: threading.Event
    _queue: "WorkQueue"

    def checking(self, size: int | None = None) -> AbstractContextManager[Turn]:
        """A turn to check `size` bytes, by default the whole request."""
        is_small = (self.size if size is None else size) <= _SMALL
        return taking_turns(self._queue.cores if is_small else self._queue.long_reads, self.abandoned)

    def using_knowledge(self) -> AbstractContextManager[Turn]:
        """A turn at the knowledge base."""
        return taking_turns(self._queue.knowledge, self.abandoned)


class WorkQueue:
    """Accepts a bounded number of requests, and gives each a thread that waits for its turns."""

    def __init__(self, threads: int, settings: Settings) -> None:
        self.capacity = settings.max_pending or max(_LEAST_PENDING, _PENDING_A_THREAD * threads)
        self.pending = 0
        self.cores = Lane(threads)
        # Work that cannot give way has lanes of its own, so that it never holds a core: cutting long evidence into
        # units, and the knowledge base, which may wait for another process's lock.
        self.long_reads = Lane(1)
        self.knowledge = Lane(_KNOWLEDGE_WORKERS)
        self._bytes_left = 2 * settings.max_request_bytes
        self._workers = ThreadPoolExecutor(self.capacity, "factrail-request")

    def sharing(self, checker: Checker) -> Checker:
        """`checker`, with the same loaded models, but taking turns on the cores."""
        shared = copy.copy(checker)
        shared._model = FairEntailer(checker._model, self.cores)
        return shared

    async def run(self, request: Request, work: Callable[[Job], Result]) -> Result:
        """The result of `work`, from a worker thread. If the client goes, the work stops at its next turn."""
        job = Job(len(await request.body()), threading.Event(), self)
        with self._place(job.size if job.size > _SMALL else 0):
            watch = asyncio.create_task(_until_gone(request))
            watch.add_done_callback(lambda _: job.abandoned.set())
            try:
                return await asyncio.wrap_future(self._workers.submit(work, job))
            except AbandonedError:
                raise ApiError(499, "The client went away.") from None
            finally:
                job.abandoned.set()
                watch.cancel()

    def close(self) -> None:
        """Wait for the workers to end."""
        self._workers.shutdown()

    @contextmanager
    def _place(self, size: int) -> Iterator[None]:
        """Large requests are bounded by their bytes too, because their evidence takes far more memory once parsed."""
        if self.pending >= self.capacity or size > self._bytes_left:
            cause = f"{self.pending} requests (--max-pending)" if size <= self._bytes_left else "large requests"
            raise ApiError(
                429, f"The server is busy: its queue is full, with {cause}. Try again.", {"Retry-After": "1"}
            )
        self.pending += 1
        self._bytes_left -= size
        try:
            yield
        finally:
            self.pending -= 1
            self._bytes_left += size


async def _until_gone(request: Request) -> None:
    while (await request.receive())["type"] != "http.disconnect":
        pass
