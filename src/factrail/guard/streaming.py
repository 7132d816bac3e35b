"""Guarding an answer while it is written: text is released window by window, once it has passed."""

import asyncio
from collections.abc import AsyncIterator, Iterator
from dataclasses import replace

from factrail.checking.pipeline import Session
from factrail.checking.streaming import Chunks, ChunkSource, Transcript
from factrail.errors import InputError
from factrail.guard.outcome import Outcome
from factrail.guard.policy import Policy


class Release:
    """The steps of a guarded stream, for a caller that runs them itself. Only `add` is quick."""

    def __init__(self, policy: Policy, session: Session) -> None:
        self._policy, self._session = policy, replace(session, eager=True)
        self._transcript = Transcript(session.case.limits)
        self._is_held = False
        self.shown = ""
        """All that has been released."""

    @property
    def text(self) -> str:
        """The answer as far as it has arrived."""
        return self._transcript.text

    def add(self, chunk: object) -> bool:
        """Take in a chunk, and say whether `advance` may now have something to release."""
        return self._transcript.add(chunk) and not self._is_held

    def advance(self) -> str:
        """The text that has passed since the last call. From the first window that fails, all waits for the end."""
        start = end = len(self.shown)
        for window in self._session.check_draft(self._transcript.draft, start):
            self._is_held = self._is_held or not all(map(self._policy.is_cleared, window.claims))
            end = end if self._is_held else window.end
        self.shown = self.text[:end]
        return self.shown[start:]

    def finish(self) -> tuple[str, Outcome]:
        """The rest of the text, and the outcome, whose `text` is all that was released."""
        outcome = self._policy.apply(self.text, self._session)
        rest = None if outcome.action == "replace" else _after(self.shown, outcome.text)
        if rest is None:
            # What has been shown cannot be taken back.
            rest = "\n\n" * bool(self.shown) + self._policy.fallback
            outcome = replace(outcome, action="replace", repairs=())
        self.shown += rest
        return rest, replace(outcome, text=self.shown)


class GuardedStream:
    """The pieces of text to show while an answer arrives. Read it once, with `for` or `async for`."""

    def __init__(self, chunks: Chunks, release: Release) -> None:
        self._chunks = ChunkSource(chunks)
        self._release = release
        self._outcome: Outcome | None = None

    @property
    def outcome(self) -> Outcome:
        """The verdict, and all the text that was given."""
        if self._outcome is None:
            raise InputError("The stream has no outcome, because it has not been read to its end.")
        return self._outcome

    def __iter__(self) -> Iterator[str]:
        for chunk in self._chunks.take():
            if self._release.add(chunk) and (text := self._release.advance()):
                yield text
        text, self._outcome = self._release.finish()
        if text:
            yield text

    async def __aiter__(self) -> AsyncIterator[str]:
        async for chunk in self._chunks.take_async():
            if self._release.add(chunk) and (text := await asyncio.to_thread(self._release.advance)):
                yield text
        text, self._outcome = await asyncio.to_thread(self._release.finish)
        if text:
            yield text


def _after(shown: str, text: str) -> str | None:
    """What `text` adds to `shown`, or None if it begins otherwise. Trimming may have tidied its white space."""
    if text.startswith(shown):
        return text[len(shown) :]
    position = 0
    for word in shown.split():
        position = len(text) - len(text[position:].lstrip())
        if not text.startswith(word, position):
            return None
        position += len(word)
    return text[position:]
