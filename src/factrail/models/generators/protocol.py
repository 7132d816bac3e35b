"""What the rest of factrail needs from a generative model."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from factrail.errors import ModelError

DEFAULT_MAX_TOKENS = 256


@dataclass(frozen=True, slots=True)
class Usage:
    """What a generator has spent so far. A reply from the cache is no call, and uses no tokens."""

    calls: int = 0
    cached: int = 0
    prompt_tokens: int = 0
    completion_tokens: int = 0

    def __str__(self) -> str:
        return (
            f"{self.prompt_tokens:,} prompt and {self.completion_tokens:,} completion tokens "
            f"(calls: {self.calls:,}, replies from the cache: {self.cached:,})"
        )


class CutReplyError(ModelError):
    """The model reached its token limit before it finished."""


class Generator(Protocol):
    """A thread-safe generative model that decodes greedily where it can. Every failure is a `FactrailError`."""

    @property
    def name(self) -> str: ...

    @property
    def concurrency(self) -> int:
        """How many calls it wants at once."""

    @property
    def settings(self) -> dict[str, str]:
        """What decides its replies, fit to store: never a key, nor the credentials in a URL."""

    @property
    def usage(self) -> Usage: ...

    def reply(self, prompt: str, *, max_tokens: int = DEFAULT_MAX_TOKENS) -> str:
        """Follow the instruction `prompt`. A reply that needs more than `max_tokens` is a `CutReplyError`."""

    def complete(self, prompt: str, *, stop: Sequence[str] = (), max_tokens: int = DEFAULT_MAX_TOKENS) -> str:
        """Continue the text `prompt`, up to but not including the first of `stop`."""

    def likelihoods(self, prompt: str, options: Sequence[str], *, chat: bool) -> list[float] | None:
        """The log-probability that each option opens the reply to `prompt`, or if not `chat`, continues its text.

        None if this model cannot say. A server can weigh only options of one token, and only in a chat.
        """
