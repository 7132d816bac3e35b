"""How much of a file is held in memory at once."""

import os
from dataclasses import dataclass
from pathlib import Path

from factrail.errors import InputError, LimitError

MAX_DEPTH = 128
"""What is safe to walk recursively. The checker has a lower limit of its own, which users can raise up to this."""

MAX_COLUMNS = 16_384
"""As in Excel."""


@dataclass(frozen=True)
class SizeLimit:
    """A size in MiB that an environment variable can raise."""

    setting: str
    default: int

    @property
    def size(self) -> int:
        """The limit in bytes."""
        value = os.environ.get(self.setting, "").strip() or str(self.default)
        if not value.isdecimal() or len(value) > 9 or not int(value):
            raise InputError(f"{self.setting} must be a whole number of MiB above 0, not {value!r}.")
        return int(value) << 20

    def error(self, subject: str) -> LimitError:
        """The refusal of `subject`, which is past the limit."""
        return LimitError(f"{subject} is larger than the limit of {self.size >> 20} MiB. Raise it with {self.setting}.")


ROW = SizeLimit("FACTRAIL_MAX_ROW_MB", 16)
"""One row of a file that is streamed."""

WHOLE_FILE = SizeLimit("FACTRAIL_MAX_FILE_MB", 512)
"""A file that cannot be streamed, once it is unpacked."""


def require_short_evidence(path: Path, size: int, max_chars: int | None) -> None:
    """Refuse a file of which `size` characters of evidence have been read, if that is too many."""
    if max_chars is not None and size > max_chars:
        raise LimitError(
            f"{path} holds more than the limit of {max_chars:,} characters of evidence. "
            "Raise it with --max-evidence-chars (max_evidence_chars in Python)."
        )


class Growth:
    """Counts what a file unpacks to, by compression or by sharing. Real text packs about five to one."""

    def __init__(self, path: Path, times: int = 200) -> None:
        self._path, self._times, self._total = path, times, 0
        self.room = max(path.stat().st_size * times, ROW.size)

    def add(self, size: int, most: SizeLimit | None = None) -> None:
        """Refuse the file once it has grown out of all proportion, or past `most`."""
        self._total, self.room = self._total + size, self.room - size
        if self.room < 0:
            raise ROW.error(f"{self._path} unpacks to over {self._times} times its size, and")
        if most and self._total > most.size:
            raise most.error(f"{self._path}, unpacked,")
