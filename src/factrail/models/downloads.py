"""Downloads from the Hugging Face hub. Its client is slow to import, so that waits until a file is wanted."""

import errno
import hashlib
import os
import re
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from factrail.errors import ModelError, StorageError, first_line

_DISK_FAULTS = (errno.ENOSPC, errno.EDQUOT, errno.EROFS, errno.EACCES, errno.ENOTDIR)
# The client's Rust downloader gives the system's error only as text.
_RUST_ERRNO = re.compile(r"\(os error (\d+)\)")


def download_config(hub_name: str, revision: str) -> Path:
    """The client keeps the file in a folder named for its commit, and falls back on that cache when offline."""
    with _client(hub_name) as client:
        return Path(client.hf_hub_download(hub_name, "config.json", revision=revision)).parent


def download(hub_name: str, commit: str, patterns: list[str], *, again: bool = False) -> Path:
    """The folder in the client's cache that has the files that match `patterns`."""
    with _client(hub_name) as client:
        folder = client.snapshot_download(
            hub_name,
            revision=commit,
            allow_patterns=patterns,
            ignore_patterns="*/*",
            force_download=again,
        )
    return Path(folder)


def repair_damaged(hub_name: str, commit: str, files: list[Path]) -> None:
    """Download again whichever of `files` has changed in the client's cache, which the client never checks."""
    if damaged := [path for path in files if _is_damaged(path)]:
        print(f"warning: {damaged[0]} is damaged, so it is being downloaded again.", file=sys.stderr)
        download(hub_name, commit, [path.name for path in damaged], again=True)


def _is_damaged(path: Path) -> bool:
    """A cached file links to one that is named for its SHA-256, or for its id in git. A copy cannot be checked."""
    checksum = path.readlink().name if path.is_symlink() else ""
    if len(checksum) == 64:
        digest = hashlib.sha256()
    elif len(checksum) == 40:
        digest = hashlib.sha1(b"blob %d\0" % path.stat().st_size, usedforsecurity=False)
    else:
        return False
    with path.open("rb") as file:
        return hashlib.file_digest(file, lambda: digest).hexdigest() != checksum


@contextmanager
def _client(hub_name: str) -> Iterator[Any]:
    """The hub's client, with its failures put in one line."""
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    warnings.filterwarnings("ignore", "Not enough free disk space", module="huggingface_hub")
    import huggingface_hub

    try:
        yield huggingface_hub
    except Exception as error:  # Its own errors, its HTTP library's and its downloader's share no base.
        if fault := _disk_fault(error):
            raise StorageError(
                f"Cannot download {hub_name} to {huggingface_hub.constants.HF_HUB_CACHE} ({fault}). "
                "Make room there, or set HF_HOME to another folder."
            ) from error
        if isinstance(error, huggingface_hub.errors.GatedRepoError):
            reason = " ".join((error.server_message or "it gave no reason").split()).rstrip(".")
            raise ModelError(
                f"{hub_name} is a gated model, and the Hugging Face hub refused it ({reason}). Ask for access on the "
                "model's page, and set HF_TOKEN to a token of that account."
            ) from error
        raise ModelError(
            f"{hub_name} could not be fetched from the Hugging Face hub ({first_line(error)}). Check the name, the "
            "network and, for a private model, HF_TOKEN. To work offline, run `factrail models pull` beforehand."
        ) from error


def _disk_fault(error: Exception) -> str | None:
    quoted = _RUST_ERRNO.search(str(error))
    number = int(quoted[1]) if quoted else getattr(error, "errno", 0)
    return os.strerror(number) if number in _DISK_FAULTS else None
