"""What all back ends share: the cache, the count of tokens, stop strings, and room to reason."""

import json
import threading
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from factrail.errors import InputError
from factrail.models.generators.backend import REASONING_TOKENS, Backend, Options, Output, Request
from factrail.models.generators.cache import ReplyCache
from factrail.models.generators.protocol import DEFAULT_MAX_TOKENS, CutReplyError, Usage
from factrail.models.generators.reasoning import has_reasoning, without_reasoning


class CachedGenerator:
    """A `Generator` on any back end."""

    def __init__(self, backend: Backend, concurrency: int, cache: ReplyCache | None) -> None:
        self.name = backend.settings["model_name"]
        self.concurrency = concurrency
        self._backend = backend
        self._cache = cache
        self._slots = threading.BoundedSemaphore(concurrency)
        self._counts: Counter[str] = Counter()
        self._counting = threading.Lock()
        self._reasons = False

    @property
    def settings(self) -> dict[str, str]:
        return dict(self._backend.settings)

    @property
    def usage(self) -> Usage:
        with self._counting:
            return Usage(**self._counts)

    def reply(self, prompt: str, *, max_tokens: int = DEFAULT_MAX_TOKENS) -> str:
        return self._whole_text(Request(prompt, True, max_tokens)).strip()

    def complete(self, prompt: str, *, stop: Sequence[str] = (), max_tokens: int = DEFAULT_MAX_TOKENS) -> str:
        return self._whole_text(Request(prompt, False, max_tokens, (stop,) if isinstance(stop, str) else tuple(stop)))

    def likelihoods(self, prompt: str, options: Sequence[str], *, chat: bool) -> list[float] | None:
        request = Options(prompt, chat, tuple(options))
        _validate(Request(prompt + "".join(options), chat, 1))
        if self._cache and (entry := self._cache.get(request)):
            self._count(cached=1)
            known: list[float] | None = json.loads(entry[0])
            return known
        with self._slots:
            weights = None if self._reasons else self._backend.weigh(request)
        if weights is None:
            return None
        self._count(calls=1, prompt_tokens=weights.prompt_tokens, completion_tokens=weights.completion_tokens)
        if self._cache:
            self._cache.put(request, json.dumps(weights.log_probabilities), cut=False)
        return weights.log_probabilities

    def _whole_text(self, request: Request) -> str:
        _validate(request)
        if self._cache and (entry := self._cache.get(request)):
            text, cut = entry
            self._count(cached=1)
        else:
            text, cut = _up_to_stop(self._generate(request), request.stop)
            # An empty reply is more often a server's passing fault than the model's last word.
            if self._cache and (text.strip() or cut):
                self._cache.put(request, text, cut)
        if cut:
            raise CutReplyError(
                f"{self.name} reached its token limit before it finished this reply: {text[:80]!r}... "
                "Use a model that follows instructions more closely."
            )
        return text

    def _generate(self, request: Request) -> Output:
        if not self._reasons:
            output = self._call(request)
            if not (output.reasoned or has_reasoning(output.text)):
                return output
            self._reasons = True
            if not output.cut and not request.stop:
                return output
        # A stop string could end the reasoning, so these are applied afterwards.
        return self._call(replace(request, max_tokens=request.max_tokens + REASONING_TOKENS, stop=()))

    def _call(self, request: Request) -> Output:
        with self._slots:
            output = self._backend.generate(request)
        self._count(calls=1, prompt_tokens=output.prompt_tokens, completion_tokens=output.completion_tokens)
        return output

    def _count(self, **amounts: int) -> None:
        with self._counting:
            self._counts.update(amounts)


def _validate(request: Request) -> None:
    if not request.prompt or not all(request.stop) or request.max_tokens < 1:
        raise InputError("A prompt and its stop strings cannot be empty, and max_tokens must be at least 1.")
    try:
        request.prompt.encode()
    except UnicodeEncodeError as error:
        half = request.prompt[error.start]
        raise InputError(f"The prompt has {half!r}, half of a surrogate pair, which is not text. Remove it.") from None


def _up_to_stop(output: Output, stop: Sequence[str]) -> tuple[str, bool]:
    """The text to return and whether it is cut. One that reached a stop string is whole, whatever came after."""
    text = without_reasoning(output.text).lstrip() if has_reasoning(output.text) else output.text
    ends = [text.index(string) for string in stop if string in text]
    return (text[: min(ends)], False) if ends else (text, output.cut)
