"""The cache of compiled models. An entry appears whole or not at all, and is checked each time that it is used."""

import json
import os
import re
import shutil
import sys
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from factrail.errors import StorageError
from factrail.locations import cache_folder

_MANIFEST = "manifest.json"


def entry_folder(model: str, revision: str) -> Path:
    """Where the compiled form of `model` at `revision` lies, or will."""
    readable = re.sub(r"[^\w.-]", "_", Path(model).name, flags=re.ASCII)[:64]
    return cache_folder() / "models" / f"{readable}-{revision}"


def entries() -> list[Path]:
    """The folders of all finished builds."""
    manifests = (cache_folder() / "models").glob(f"*/{_MANIFEST}")
    return [manifest.parent for manifest in manifests if manifest.parent.suffix != ".partial"]


def is_valid(entry: Path) -> bool:
    """Whether the entry holds what was written to it. Only files that have been touched since are read again."""
    try:
        files = json.loads((entry / _MANIFEST).read_bytes())
        return bool(files) and all(_is_unchanged(entry / name, *record) for name, record in files.items())
    except (OSError, ValueError, TypeError, AttributeError):
        return False


def build_once(entry: Path, build: Callable[[Path], None]) -> None:
    """Have `build` fill an empty folder that then becomes `entry`, unless another process gets there first."""
    try:
        with _lock(entry):
            if not is_valid(entry):
                _build(entry, build)
    except OSError as error:
        raise StorageError(
            f"Cannot write a compiled model to {entry.parent} ({error.strerror or error}). "
            "Make room there, or set FACTRAIL_CACHE to another folder."
        ) from error


@contextmanager
def _lock(entry: Path) -> Iterator[None]:
    """The system frees this lock when its holder dies, so a killed build blocks nobody."""
    from filelock import FileLock, Timeout

    entry.parent.mkdir(parents=True, exist_ok=True)
    lock = FileLock(f"{entry}.lock")
    try:
        lock.acquire(blocking=False)
    except Timeout:
        print(f"Waiting for another process that is compiling {entry.name}.", file=sys.stderr, flush=True)
        lock.acquire()
    try:
        yield
    finally:
        lock.release()


def _build(entry: Path, build: Callable[[Path], None]) -> None:
    draft = Path(f"{entry}.partial")
    if entry.exists():
        print(f"warning: the compiled model in {entry} is damaged, so it is being built again.", file=sys.stderr)
    _remove(draft)
    draft.mkdir()
    try:
        build(draft)
        files = {path.name: _seal(path) for path in sorted(draft.iterdir())}
        (draft / _MANIFEST).write_text(json.dumps(files), encoding="utf-8")
        _remove(entry)
        draft.rename(entry)
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def _remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


def _seal(path: Path) -> tuple[int, int, int]:
    """Force a file to disk, so that a power cut cannot hollow it out, and give its size, time and checksum."""
    with path.open("rb+") as file:
        os.fsync(file.fileno())
    return path.stat().st_size, path.stat().st_mtime_ns, _checksum(path)


def _is_unchanged(path: Path, size: int, modified: int, checksum: int) -> bool:
    found = path.stat()
    return found.st_size == size and (found.st_mtime_ns == modified or _checksum(path) == checksum)


def _checksum(path: Path) -> int:
    checksum = 0
    with path.open("rb") as file:
        while block := file.read(1 << 20):
            checksum = zlib.crc32(block, checksum)
    return checksum
