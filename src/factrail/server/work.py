"""The bounded queue through which requests reach the models and the knowledge base."""

import asyncio
import copy
import inspect
import threading
from collections.abc import Awaitable, Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from functools import partial, wraps
from typing import Annotated, Any, TypeVar

from fastapi import Depends, Request
from starlette.requests import ClientDisconnect

from factrail.checking.checker import Checker
from factrail.checking.pipeline import Pipeline
from factrail.server.bodies import JsonReply, JsonRoute
from factrail.server.errors import ApiError
from factrail.server.scheduler import AbandonedError, FifoSemaphore, ScheduledNLIModel, Turn, give_way, taking_turns

Result = TypeVar("Result")

# Up to this many bytes, a check's evidence is chunked well within one turn.
_SMALL = 64_000
_PENDING_A_THREAD = 16
_LEAST_PENDING = 32
_KNOWLEDGE_READERS = 4


@dataclass(frozen=True, slots=True)
class Job:
    """An accepted request, as its worker sees it."""

    size: int
    abandoned: threading.Event
    _queue: "WorkQueue"

    async def run(self, work: Callable[[], Result]) -> Result:
        """The result of `work`, from a worker thread."""
        return await asyncio.wrap_future(self._queue.workers.submit(work))

    def checking(self, size: int | None = None) -> AbstractContextManager[Turn]:
        """A turn to check `size` bytes, by default the whole request."""
        is_small = (self.size if size is None else size) <= _SMALL
        return taking_turns(self._queue.cores if is_small else self._queue.long_inputs, self.abandoned)

    def unpacking(self) -> AbstractContextManager[Turn]:
        """A turn to read an uploaded file, which may hold far more than its size."""
        return taking_turns(self._queue.long_inputs, self.abandoned)

    def reading_knowledge(self) -> AbstractContextManager[Turn]:
        return taking_turns(self._queue.kb_reads, self.abandoned)

    def writing_knowledge(self) -> AbstractContextManager[Turn]:
        return taking_turns(self._queue.kb_writes, self.abandoned)


class WorkQueue:
    """Accepts a bounded number of requests, and gives each a thread that waits for its turns."""

    def __init__(self, threads: int, max_request_bytes: int, max_pending: int | None = None) -> None:
        self.capacity = max_pending or max(_LEAST_PENDING, _PENDING_A_THREAD * threads)
        self.pending = 0
        self.cores = FifoSemaphore(threads)
        # Work that cannot give way has semaphores of its own, so that it never holds a core: chunking long evidence,
        # and the knowledge base, where a write may wait for another process's lock.
        self.long_inputs = FifoSemaphore(1)
        self.kb_reads = FifoSemaphore(_KNOWLEDGE_READERS)
        self.kb_writes = FifoSemaphore(1)
        self._bytes_left = 2 * max_request_bytes
        self.workers = ThreadPoolExecutor(self.capacity, "factrail-request")

    def sharing(self, checker: Checker) -> Checker:
        """`checker`, with the same loaded models, but taking turns on the cores."""

        def scheduled(own: Pipeline) -> Pipeline:
            model, claim_model = (ScheduledNLIModel(each, self.cores) for each in (own.model, own.claim_model))
            return Pipeline(model, claim_model, pause=partial(give_way, self.cores))

        shared = copy.copy(checker)
        shared.scorers = checker.scorers.with_pipelines(scheduled)
        return shared

    def require_room(self, size: int) -> None:
        """Refuse a request of `size` bytes if the queue could not take it now."""
        if self.pending >= self.capacity:
            raise _busy(f"it has {self.pending:,} pending requests (--max-pending)")
        if _weight(size) > self._bytes_left:
            raise _busy("its large requests add up to twice --max-request-bytes")

    async def run(self, request: Request, work: Callable[[Job], Result]) -> Result:
        """The result of `work`, from a worker thread. If the client goes, the work stops at its next turn."""
        job = Job(len(await request.body()), threading.Event(), self)
        with self._place(job.size):
            watch = asyncio.create_task(_until_gone(request))
            watch.add_done_callback(lambda _: job.abandoned.set())
            try:
                return await job.run(lambda: work(job))
            except AbandonedError:
                raise ApiError(499, "The client went away.") from None
            finally:
                job.abandoned.set()
                watch.cancel()

    async def hold(self, request: Request, work: Callable[[Job], Awaitable[None]]) -> None:
        """Keep a place for `work`, which mostly waits for another server. If the client goes, it is cancelled."""
        job = Job(len(await request.body()), threading.Event(), self)
        with self._place(job.size):
            tasks = asyncio.ensure_future(work(job)), asyncio.ensure_future(_until_gone(request))
            try:
                await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
            finally:
                job.abandoned.set()
                for task in tasks:
                    task.cancel()
                await asyncio.wait(tasks)
        if tasks[0].cancelled():
            raise ClientDisconnect
        tasks[0].result()

    def close(self) -> None:
        """Wait for the workers to end."""
        self.workers.shutdown()

    @contextmanager
    def _place(self, size: int) -> Iterator[None]:
        self.require_room(size)
        self.pending += 1
        self._bytes_left -= _weight(size)
        try:
            yield
        finally:
            self.pending -= 1
            self._bytes_left += _weight(size)


class QueuedRoute(JsonRoute):
    """A route that uses the queue. If that is full, it refuses before it reads or parses the body."""

    def prepare(self, request: Request) -> Request:
        request.app.state.queue.require_room(int(request.headers.get("content-length", 0)))
        return super().prepare(request)


def queued(turn: Callable[[Job], AbstractContextManager[Turn]]) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """Run a route in the queue, during a `turn` such as `Job.checking`. Its worker also encodes the result as JSON."""

    async def runner(request: Request) -> Any:
        return partial(request.app.state.queue.run, request)

    def decorate(route: Callable[..., Any]) -> Callable[..., Any]:
        @wraps(route)
        async def enqueue(run: Any, **arguments: Any) -> Any:
            def work(job: Job) -> JsonReply:
                with turn(job):
                    return JsonReply(route(**arguments))

            return await run(work)

        # FastAPI supplies the parameters that the signature names.
        own = inspect.signature(route)
        run = inspect.Parameter("run", inspect.Parameter.KEYWORD_ONLY, annotation=Annotated[Any, Depends(runner)])
        vars(enqueue)["__signature__"] = own.replace(parameters=[*own.parameters.values(), run])
        return enqueue

    return decorate


def _weight(size: int) -> int:
    """Large requests are bounded by their bytes too, because evidence takes far more memory once it is parsed."""
    return size if size > _SMALL else 0


def _busy(cause: str) -> ApiError:
    return ApiError(429, f"The server is busy: {cause}. Try again.", {"Retry-After": "1"})


async def _until_gone(request: Request) -> None:
    while (await request.receive())["type"] != "http.disconnect":
        pass
