"""What all back ends share: the cache of replies, the count of tokens, stop strings, and room to reason."""

import hashlib
import json
import sys
import tempfile
import threading
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import asdict, replace
from pathlib import Path

from factrail.errors import InputError
from factrail.models.generators.protocol import (
    DEFAULT_MAX_TOKENS,
    REASONING_TOKENS,
    Backend,
    CutReplyError,
    Options,
    Output,
    Request,
    Usage,
)
from factrail.models.generators.reasoning import has_reasoning, without_reasoning

_FORMAT = 1
_is_asking_again = ContextVar("is_asking_again", default=False)


@contextmanager
def fresh_replies() -> Iterator[None]:
    """Have this thread's prompts go to the model, whose replies then replace those in the cache."""
    token = _is_asking_again.set(True)
    try:
        yield
    finally:
        _is_asking_again.reset(token)


class ReplyCache:
    """The replies of the model that has these `settings`, one small file each, so that processes can share them.

    Only a hash of each prompt is kept.
    """

    def __init__(self, folder: Path, settings: dict[str, str]) -> None:
        self._folder = folder
        self._settings = settings
        self._warned = False

    def get(self, request: Request | Options) -> tuple[str, bool] | None:
        """The text and whether it was cut, or None if the entry is absent, damaged or not wanted."""
        if _is_asking_again.get():
            return None
        try:
            entry = json.loads(self._path(request).read_bytes())
        except (OSError, ValueError, RecursionError):
            return None
        match entry:
            case {"text": str(text), "cut": bool(cut)}:
                return text, cut
        return None

    def put(self, request: Request | Options, text: str, cut: bool) -> None:
        """Keep a reply if the disk allows: one that has been paid for is not lost to a full or read-only cache."""
        path = self._path(request)
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            with tempfile.NamedTemporaryFile("w", dir=path.parent, suffix=".part", delete=False) as file:
                json.dump({"text": text, "cut": cut}, file)
            Path(file.name).replace(path)
        except OSError as error:
            if not self._warned:
                self._warned = True
                print(f"warning: LLM replies are not cached: {error}. Set FACTRAIL_CACHE.", file=sys.stderr)

    def _path(self, request: Request | Options) -> Path:
        identity = json.dumps([_FORMAT, self._settings, asdict(request)], sort_keys=True)
        digest = hashlib.sha256(identity.encode()).hexdigest()
        return self._folder / digest[:2] / f"{digest}.json"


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
            weights = None if self._reasons else self._backend.likelihoods(request)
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
