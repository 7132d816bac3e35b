"""Replies on disk, one small file each, so that any number of processes can share them."""

import hashlib
import json
import sys
import tempfile
from dataclasses import asdict
from pathlib import Path

from factrail.models.generators.backend import Options, Request

_FORMAT = 1


class ReplyCache:
    """The replies of the model that has these `settings`. Only a hash of each prompt is kept."""

    def __init__(self, folder: Path, settings: dict[str, str]) -> None:
        self._folder = folder
        self._settings = settings
        self._warned = False

    def get(self, request: Request | Options) -> tuple[str, bool] | None:
        """The text and whether it was cut, or None if the entry is absent or damaged."""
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
