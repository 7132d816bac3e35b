"""The little that differs between kinds of generative model. `CachedGenerator` adds the rest."""

from dataclasses import dataclass
from typing import Protocol

# Servers count reasoning against the token limit, while callers size the limit for the reply alone.
REASONING_TOKENS = 8192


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
    @property
    def settings(self) -> dict[str, str]:
        """`llm`, `model_name`, and whatever else decides the outputs."""

    def generate(self, request: Request) -> Output: ...

    def weigh(self, options: Options) -> Likelihoods | None:
        """None if the model is known to be unable to, so that nothing was asked of it."""
