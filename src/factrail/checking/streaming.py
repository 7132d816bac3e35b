"""Reading an answer as it arrives, while a worker thread judges its closed windows."""

import re
from collections import deque
from collections.abc import AsyncIterable, AsyncIterator, Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from typing import TypeAlias

from factrail.checking.inputs import Limits, read_answer
from factrail.checking.pipeline import Session
from factrail.checking.verdict import ClaimStatus, ClaimVerdict, Verdict
from factrail.errors import InputError

Chunks: TypeAlias = Iterable[str | None] | AsyncIterable[str | None]
_Job: TypeAlias = Callable[[], list[ClaimVerdict]]

# Only the next whole word shows that a stop ended a sentence. List numbers and citation markers are not words.
_WORD_AFTER_STOP = re.compile(r"[.!?。\r\n](?=(?:\W|\d{1,3}[.,)\]]){0,20}+(\w\S{0,40}+)\s)")
_LOOK_BACK = 128
# Each draft is parsed from its start. Waiting for this much growth keeps the total time linear.
_GROWTH = 1.01


class ChunkSource:
    """The chunks that a caller passed, which can be read once."""

    def __init__(self, chunks: Chunks) -> None:
        if not isinstance(chunks, Iterable | AsyncIterable):
            raise InputError(f"chunks must be an iterable or an async iterable of strings, not {chunks!r}.")
        self._chunks = chunks
        self._is_taken = False

    def take(self) -> Iterable[str | None]:
        if not isinstance(self._chunks, Iterable):
            raise InputError("The chunks are an async iterable, so read the stream with `async for`.")
        self._mark_taken()
        return self._chunks

    def take_async(self) -> AsyncIterable[str | None]:
        if not isinstance(self._chunks, AsyncIterable):
            raise InputError("The chunks are not an async iterable, so read the stream with a plain `for`.")
        self._mark_taken()
        return self._chunks

    def _mark_taken(self) -> None:
        if self._is_taken:
            raise InputError("A stream can be read only once.")
        self._is_taken = True


class Transcript:
    """An answer as far as it has arrived, and its `draft`: the part of it in which sentences can be told apart."""

    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        self.text = self.draft = ""

    def add(self, chunk: object) -> bool:
        """Take in a chunk, and say whether it makes a new draft."""
        if not isinstance(chunk, str | None):
            raise InputError(
                f"The chunk at character {len(self.text)} is of type {type(chunk).__name__}. Pass its text."
            )
        start = max(0, len(self.text) - _LOOK_BACK)
        self.text = read_answer(self.text + (chunk or ""), self._limits)
        end = max((match.end(1) for match in _WORD_AFTER_STOP.finditer(self.text, start)), default=0)
        if end <= len(self.draft) * _GROWTH:
            return False
        self.draft = self.text[:end]
        return True


class ClaimStream:
    """The claims of a streaming answer, each as soon as it is judged. Read it once, with `for` or `async for`.

    If later text changes a claim's extent or status, the claim comes again. `verdict` has the last word.
    """

    def __init__(self, chunks: Chunks, session: Session) -> None:
        self._chunks = ChunkSource(chunks)
        self._session = session
        self._transcript = Transcript(session.case.limits)
        self._judged_to = 0
        self._given: dict[int, tuple[int, ClaimStatus]] = {}
        self._verdict: Verdict | None = None

    @property
    def text(self) -> str:
        """The answer as far as it has arrived. The claims' offsets count in it."""
        return self._transcript.text

    @property
    def verdict(self) -> Verdict:
        """What `check` gives for the whole answer."""
        if self._verdict is None:
            raise InputError("The stream has no verdict, because it has not been read to its end.")
        return self._verdict

    def __iter__(self) -> Iterator[ClaimVerdict]:
        chunks = self._chunks.take()
        with _worker() as submit:
            jobs = deque([submit(self._judge_draft)])
            for chunk in chunks:
                if self._transcript.add(chunk):
                    jobs.append(submit(self._judge_draft))
                while jobs and jobs[0].done():
                    yield from jobs.popleft().result()
            for job in [*jobs, submit(self._judge_answer)]:
                yield from job.result()

    async def __aiter__(self) -> AsyncIterator[ClaimVerdict]:
        import asyncio

        chunks = self._chunks.take_async()
        jobs: asyncio.Queue[Future[list[ClaimVerdict]] | None] = asyncio.Queue()

        async def read() -> None:
            jobs.put_nowait(submit(self._judge_draft))
            async for chunk in chunks:
                if self._transcript.add(chunk):
                    jobs.put_nowait(submit(self._judge_draft))
            jobs.put_nowait(submit(self._judge_answer))

        with _worker() as submit:
            reading = asyncio.create_task(read())
            reading.add_done_callback(lambda _: jobs.put_nowait(None))
            try:
                while job := await jobs.get():
                    for claim in await asyncio.wrap_future(job):
                        yield claim
                await reading
            finally:
                reading.cancel()

    def _judge_draft(self) -> list[ClaimVerdict]:
        # The newest draft, so that a worker that has fallen behind catches up in one step.
        windows = self._session.check_draft(self._transcript.draft, self._judged_to)
        self._judged_to = max((window.end for window in windows), default=self._judged_to)
        return self._changed(claim for window in windows for claim in window.claims)

    def _judge_answer(self) -> list[ClaimVerdict]:
        self._verdict = self._session.check(self.text)
        return self._changed(self._verdict.claims)

    def _changed(self, claims: Iterable[ClaimVerdict]) -> list[ClaimVerdict]:
        changed = [claim for claim in claims if self._given.get(claim.start) != (claim.end, claim.status)]
        self._given |= {claim.start: (claim.end, claim.status) for claim in changed}
        return changed


@contextmanager
def _worker() -> Iterator[Callable[[_Job], Future[list[ClaimVerdict]]]]:
    pool = ThreadPoolExecutor(1, "factrail-stream")
    try:
        yield pool.submit
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
