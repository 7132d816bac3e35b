"""Sharing the cores between checks, so that a long one gives way to others between two windows."""

import threading
import time
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from contextvars import ContextVar

from factrail.guard.llm import Llm
from factrail.models.generators.protocol import DEFAULT_MAX_TOKENS
from factrail.models.protocols import ModelInput, NLIModel, Pair, Prediction

# Most checks end within their first turn, so they are served in order. Each further turn means a wait behind the queue.
_SECONDS_A_FIRST_TURN = 1.0
_SECONDS_A_TURN = 0.25


class AbandonedError(Exception):
    """Nobody waits for this work any more."""


class FifoSemaphore:
    """Lets `width` threads in at once, strictly in the order that they came. `threading.Semaphore` has no order."""

    def __init__(self, width: int) -> None:
        self.free = width
        self._waiting: deque[threading.Event] = deque()
        self._lock = threading.Lock()

    def enter(self) -> None:
        with self._lock:
            if self.free:
                self.free -= 1
                return
            self._waiting.append(called := threading.Event())
        called.wait()

    def leave(self) -> None:
        with self._lock:
            if self._waiting:
                self._waiting.popleft().set()
            else:
                self.free += 1


class Turn:
    """A thread's place in a semaphore."""

    def __init__(self, semaphore: FifoSemaphore, abandoned: threading.Event) -> None:
        self.semaphore, self._abandoned = semaphore, abandoned
        self._enter(_SECONDS_A_FIRST_TURN)

    def require_wanted(self) -> None:
        if self._abandoned.is_set():
            raise AbandonedError

    def give_way(self, semaphore: FifoSemaphore) -> None:
        """Go to the back of `semaphore`, unless this turn is in it and has time left."""
        self.require_wanted()
        if semaphore is not self.semaphore or time.monotonic() > self._ends:
            self.semaphore.leave()
            self.semaphore = semaphore
            self._enter(_SECONDS_A_TURN)
            self.require_wanted()

    @contextmanager
    def away(self) -> Iterator[None]:
        """Leave the semaphore for a while, and then join its back."""
        self.require_wanted()
        self.semaphore.leave()
        try:
            yield
        finally:
            self._enter(_SECONDS_A_TURN)

    def _enter(self, seconds: float) -> None:
        self.semaphore.enter()
        self._ends = time.monotonic() + seconds


_current: ContextVar[Turn | None] = ContextVar("turn", default=None)


@contextmanager
def taking_turns(semaphore: FifoSemaphore, abandoned: threading.Event) -> Iterator[Turn]:
    """Wait for a place in `semaphore`, and hold one until the end. Raises `AbandonedError` once `abandoned` is set."""
    turn = Turn(semaphore, abandoned)
    token = _current.set(turn)
    try:
        turn.require_wanted()
        yield turn
    finally:
        _current.reset(token)
        turn.semaphore.leave()


def give_way(semaphore: FifoSemaphore) -> None:
    """Let others use `semaphore`, if this thread is taking turns and its own is up."""
    if turn := _current.get():
        turn.give_way(semaphore)


class PatientLlm:
    """An LLM whose callers give up their place on the cores while they wait for it."""

    def __init__(self, llm: Llm) -> None:
        self._llm, self.settings = llm, llm.settings

    def reply(self, prompt: str, *, max_tokens: int = DEFAULT_MAX_TOKENS) -> str:
        turn = _current.get()
        with turn.away() if turn else nullcontext():
            return self._llm.reply(prompt, max_tokens=max_tokens)


class ScheduledNLIModel(NLIModel):
    """An `NLIModel` whose callers take turns on `cores`. The predictions are `model`'s own."""

    def __init__(self, model: NLIModel, cores: FifoSemaphore) -> None:
        self._model, self._cores = model, cores
        self.name, self.revision, self.max_tokens = model.name, model.revision, model.max_tokens
        self.max_segments, self.is_multilingual = model.max_segments, model.is_multilingual

    def count_tokens(self, item: ModelInput | Pair) -> int:
        return self._model.count_tokens(item)

    def score(self, inputs: Sequence[ModelInput | Pair]) -> list[list[Prediction]]:
        if not inputs:
            return []
        if not (turn := _current.get()):  # Work outside any request, such as an evaluation.
            with taking_turns(self._cores, threading.Event()):
                return self.score(inputs)
        # Inputs that run side by side should be alike in length, so that they end together.
        waiting = sorted(dict.fromkeys(inputs), key=lambda item: len(item.premise) + sum(map(len, item.segments)))
        predictions: dict[ModelInput | Pair, list[Prediction]] = {}
        while waiting:
            turn.give_way(self._cores)
            share = [waiting.pop() for _ in range(min(len(waiting), 1 + self._cores.free))]
            predictions.update(zip(share, self._model.score(share), strict=True))
        return [predictions[item] for item in inputs]
