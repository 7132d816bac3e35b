"""Replies on disk, one small file each, so that any number of processes can share them."""

import hashlib
import json
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import asdict
from pathlib import Path

from factrail.models.generators.backend import Options, Request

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
    """The replies of the model that has these `settings`. Only a hash of each prompt is kept."""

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
