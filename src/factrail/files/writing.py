"""Writing files so that nothing is lost."""

import gzip
import hashlib
import io
import os
import secrets
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from factrail.errors import InputError, StorageError
from factrail.files.opening import require_file

PRIVATE_FILE, PRIVATE_FOLDER = 0o600, 0o700


@contextmanager
def atomic_path(path: str | Path) -> Iterator[Path]:
    """A new path beside `path`, which takes its place if the block ends well and is removed if not."""
    target = _replaceable(path)
    with storage_errors(path):
        if target is None:
            yield Path(path)
            return
        target.parent.mkdir(parents=True, exist_ok=True)
        draft = target.with_name(f".{target.name[:60]}.{secrets.token_hex(4)}.tmp")
        try:
            yield draft
            with draft.open("rb+") as written:
                os.fsync(written.fileno())
            if target.exists():
                shutil.copymode(target, draft)
            draft.replace(target)
        finally:
            with suppress(OSError):
                draft.unlink()


@contextmanager
def atomic_write(path: str | Path) -> Iterator[IO[str]]:
    """Open a UTF-8 file that appears whole or not at all. Missing folders are made, and a .gz name is gzipped."""
    with atomic_path(path) as draft, draft.open("wb") as file:
        packed = gzip.GzipFile("", "wb", fileobj=file, mtime=0) if str(path).lower().endswith(".gz") else file
        with io.TextIOWrapper(packed, "utf-8", "backslashreplace", newline="") as stream:
            yield stream


@contextmanager
def storage_errors(path: str | Path) -> Iterator[None]:
    """Turn a full disk or a read-only folder into one line that names `path`."""
    try:
        yield
    except OSError as error:
        raise StorageError(f"{path} cannot be written: {error.strerror or error}.") from error


def copy_into(folder: Path, source: Path) -> Path:
    """Copy `source` into `folder`, unless another file of its name is there."""
    target = folder / source.name
    if not target.exists():
        with atomic_path(target) as draft:
            shutil.copyfile(source, draft)
    elif file_sha256(target) != file_sha256(source):
        raise InputError(f"{target} exists, with other content. Move it, or name another folder.")
    return target


def require_distinct(output: str | Path, *inputs: str | Path) -> None:
    """Refuse an output that is one of the inputs, under whatever name or link."""
    for source in inputs:
        if Path(output).exists() and Path(source).exists() and Path(output).samefile(source):
            raise InputError(f"The output {output} is the input {source}. Name another file to write.")


def require_writable(path: str | Path) -> None:
    """Find a read-only folder or a full disk before long work, not after it."""
    if target := _replaceable(path):
        with storage_errors(path):
            folder = next(parent for parent in target.parents if parent.exists())
            with tempfile.TemporaryFile(dir=folder) as trial:
                trial.write(b"\n")


def _replaceable(path: str | Path) -> Path | None:
    """The file that `path` leads to, or None for a pipe or a device, such as /dev/stdout."""
    if Path(path).is_dir():
        raise InputError(f"{path} is a folder. Name a file to write.")
    return Path(os.path.realpath(path)) if Path(path).is_file() or not Path(path).exists() else None


def file_sha256(path: str | Path) -> str:
    """The SHA-256 of a file's bytes, in hexadecimal."""
    require_file(Path(path))
    with Path(path).open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()
