"""What the rest of factrail needs from a generative model, and the little that each back end must provide."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from factrail.errors import ModelError

DEFAULT_MAX_TOKENS = 256

# Servers count reasoning against the token limit, while callers size the limit for the reply alone.
REASONING_TOKENS = 8192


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

        None if this model cannot say. A server can score only options of one token, and only in a chat.
        """


@dataclass(frozen=True, slots=True)
class Request:
    prompt: str
    chat: bool
    """Whether `prompt` is a user's message, rather than a text to continue."""
    max_tokens: int
    stop: tuple[str, ...] = ()
    """A hint that saves tokens: the output may run past these."""


@dataclass(frozen=True, slots=True)
class Output:
    text: str
    cut: bool
    prompt_tokens: int = 0
    completion_tokens: int = 0
    reasoned: bool = False
    """Whether tokens went on reasoning that is not in `text`."""


@dataclass(frozen=True, slots=True)
class Options:
    """Texts that could come after a prompt."""

    prompt: str
    chat: bool
    texts: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Likelihoods:
    log_probabilities: list[float] | None
    prompt_tokens: int = 0
    completion_tokens: int = 0


class Backend(Protocol):
    """What differs between kinds of generative model. `CachedGenerator` makes a `Generator` of it."""

    @property
    def settings(self) -> dict[str, str]:
        """`llm`, `model_name`, and whatever else decides the outputs."""

    def generate(self, request: Request) -> Output: ...

    def likelihoods(self, options: Options) -> Likelihoods | None:
        """None if the model is known to be unable to, so that nothing was asked of it."""
