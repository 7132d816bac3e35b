"""One proxied call, as the guard sees it: its evidence, and the outcome of each text in its reply."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, Protocol

from factrail.checking.inputs import Evidence
from factrail.checking.pipeline import Session
from factrail.checking.verdict import Verdict
from factrail.guard.guard import Guard, beside
from factrail.guard.messages import Conversation
from factrail.guard.outcome import Outcome
from factrail.guard.streaming import Release
from factrail.server.work import Job

Json = dict[str, Any]


class Exchange:
    """Its methods run in a worker thread. Making one validates the evidence, before the upstream is paid for."""

    def __init__(
        self,
        guard: Guard,
        conversation: Conversation,
        evidence: Evidence | None,
        warnings: Sequence[str],
        job: Job,
        record: Callable[[Outcome], None],
    ) -> None:
        self._guard, self._conversation, self._evidence, self._warnings = guard, conversation, evidence, warnings
        self._job, self._record = job, record
        self._outcomes: list[Outcome] = []
        self._session = self._open()

    def add_item(self, item: Json) -> None:
        """Take in the results of a tool that the provider ran in the course of the reply."""
        before = len(self._conversation.evidence)
        if len(self._conversation.extend([item]).evidence) > before:
            self._session = self._open()

    def check(self, text: str) -> Outcome:
        """Guard a whole text."""
        with self._job.checking():
            return self._kept(self._guard.policy.apply(text, self._session))

    def start(self) -> Release:
        """Begin a text that arrives in pieces."""
        return Release(self._guard.policy, self._session)

    def add(self, release: Release, piece: str) -> str:
        """What may be shown now that `piece` has arrived."""
        if not release.add(piece):
            return ""
        with self._job.checking():
            return release.advance()

    def finish(self, release: Release) -> tuple[str, Outcome]:
        """The rest of what may be shown, and the outcome."""
        with self._job.checking():
            rest, outcome = release.finish()
        return rest, self._kept(outcome)

    def report(self) -> Json:
        """The outcome of the lowest-scoring text so far, and that of each if there are several."""
        # A reply that only calls tools has no text, and claims nothing.
        silence = Verdict("", (), self._session.threshold, self._session.scorer.pipeline.model.name)
        lowest = min(self._outcomes, key=lambda outcome: outcome.verdict.score, default=Outcome(silence, "", "none"))
        return replace(lowest, replies=tuple(self._outcomes) if self._outcomes[1:] else ()).to_dict(redact=True)

    def _open(self) -> Session:
        session = self._guard.session(beside(self._conversation.evidence, self._evidence), self._conversation.turns)
        return replace(session, warnings=[*session.warnings, *self._warnings])

    def _kept(self, outcome: Outcome) -> Outcome:
        self._outcomes.append(outcome)
        self._record(outcome)
        return outcome


class Api(Protocol):
    """The shapes of one of OpenAI's APIs. Making one refuses a request whose reply could not be checked."""

    route: str
    messages: list[Any]
    warnings: list[str]
    is_over: bool
    """Whether the stream has had its last event."""

    def __init__(self, request: Json) -> None: ...

    def guard_body(self, body: Json, exchange: Exchange) -> None:
        """Put the guarded texts into a whole reply."""

    def guard_event(self, event: Json | None, exchange: Exchange) -> list[Json | None]:
        """The events to send in the place of one. None is `[DONE]`."""

    def error_event(self, error: Json) -> Json:
        """The event that ends a stream with `error`."""
