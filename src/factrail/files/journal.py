"""A JSON Lines output that grows a line at a time, and that a later run can take up again.

A hidden note beside the output records the job that it belongs to, and the hash of its first line.
The output alone says how far the job has come, so no crash can leave the two at odds.
"""

import hashlib
import json
import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import IO, Any

from filelock import FileLock, Timeout

from factrail.errors import InputError, StorageError
from factrail.files.row_output import json_line
from factrail.files.writing import atomic_write, storage_errors

_FORMAT = 1
_OTHER_FORMATS = (".csv", ".tsv", ".xlsx", ".parquet", ".gz")
_START_AGAIN = "Name another output, or pass --overwrite to replace it."


@contextmanager
def open_journal(path: str | Path, job: Mapping[str, Any], overwrite: bool = False) -> Iterator["Journal"]:
    """Hold `path` against other processes. It must be new, empty or of the same `job`, unless it is overwritten."""
    path = Path(path)
    if path.suffix.lower() in _OTHER_FORMATS or (path.exists() and not path.is_file()):
        raise InputError(f"{path} cannot be the output, which is a file of JSON Lines. Name a .jsonl file.")
    with sole_writer(path, _beside(path, "lock")), closing(Journal(path, job, overwrite)) as journal:
        yield journal


@contextmanager
def sole_writer(output: Path, lock: Path) -> Iterator[None]:
    """Hold `output` against other processes, or refuse at once if one holds it."""
    with ExitStack() as held:
        with storage_errors(output):
            lock.parent.mkdir(parents=True, exist_ok=True)
            try:
                held.enter_context(FileLock(lock, timeout=0))
            except Timeout:
                raise StorageError(f"Another process is writing {output}. Wait, or name another output.") from None
        yield


class Journal:
    """Read `earlier_lines` to the end, then `begin`, then `append`. Nothing is changed before `begin`."""

    def __init__(self, path: Path, job: Mapping[str, Any], overwrite: bool) -> None:
        self._path = path
        self._job = dict(job)
        self._kept_bytes = 0
        self._stream: IO[bytes] | None = None
        self._note = None if overwrite or not path.exists() or not path.stat().st_size else self._read_note()
        self._require_same(job)

    def earlier_lines(self, ids: Iterable[str | int]) -> Iterator[dict[str, Any]]:
        """The whole lines that earlier runs wrote, which must have these ids. A torn last line is left out."""
        if self._note is None:
            return
        expected = iter(ids)
        with self._path.open("rb") as stream:
            for number, raw in enumerate(stream, 1):
                line, identifier = _parsed(raw), next(expected, None)
                is_torn = line is None and not stream.peek(1)
                if is_torn and (number > 1 or (not raw.endswith(b"\n") and b'{"id": '.startswith(raw[:7]))):
                    return
                is_foreign = number == 1 and _digest(raw) != self._note.get("first_line")
                if line is None or is_foreign or identifier is None or line.get("id") != identifier:
                    raise InputError(f"{self._path}, line {number} is not what factrail wrote there. {_START_AGAIN}")
                self._kept_bytes += len(raw)
                yield line

    def begin(self, settings: Mapping[str, Any]) -> None:
        """Get ready to append. `settings` are the parts of the job that were not known at first."""
        self._require_same(settings)
        self._job.update(settings)
        with storage_errors(self._path):
            self._stream = self._path.open("ab", buffering=0)
            self._stream.truncate(self._kept_bytes)

    def append(self, line: Mapping[str, Any]) -> None:
        """Add a line. Once this returns, it outlives the process."""
        assert self._stream, "begin() comes first"
        raw = json_line(line).encode()
        if not self._kept_bytes:
            with atomic_write(_beside(self._path, "resume")) as note:
                note.write(json_line({"format": _FORMAT, "job": self._job, "first_line": _digest(raw)}))
        self._kept_bytes += len(raw)
        with storage_errors(self._path):
            while raw:
                raw = raw[self._stream.write(raw) :]

    def close(self) -> None:
        """Put what was appended on the disk."""
        if self._stream:
            with storage_errors(self._path), self._stream:
                os.fsync(self._stream.fileno())

    def _read_note(self) -> dict[str, Any]:
        path = _beside(self._path, "resume")
        note = (_parsed(path.read_bytes()) if path.is_file() else None) or {}
        if isinstance(note.get("format"), int) and note["format"] > _FORMAT:
            raise InputError(f"{self._path} was begun by a newer factrail. Upgrade to go on with it. {_START_AGAIN}")
        if not isinstance(note.get("job"), dict):
            raise InputError(f"{self._path} exists, and cannot be resumed without a sound {path.name}. {_START_AGAIN}")
        return note

    def _require_same(self, job: Mapping[str, Any]) -> None:
        if self._note is None:
            return
        changed = [name for name, value in json.loads(json.dumps(job)).items() if self._note["job"].get(name) != value]
        if changed:
            raise InputError(
                f"{self._path} holds the results of another job (changed: {', '.join(changed)}). {_START_AGAIN}"
            )


def _beside(path: Path, kind: str) -> Path:
    target = path.resolve()
    return target.with_name(f".{target.name}.{kind}")


def _parsed(raw: bytes) -> dict[str, Any] | None:
    try:
        value = json.loads(raw) if raw.endswith(b"\n") else None
    except (ValueError, RecursionError):
        return None
    return value if isinstance(value, dict) else None


def _digest(raw: bytes) -> str:
    return hashlib.sha256(raw).hexdigest()
