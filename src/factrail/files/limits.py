"""How much of a file is held in memory at once."""

import os
from dataclasses import dataclass
from pathlib import Path

from factrail.errors import InputError, LimitError

MAX_DEPTH = 128
"""What is safe to walk recursively. The checker has a lower limit of its own, which users can raise up to this."""

MAX_COLUMNS = 16_384
"""As in Excel."""

# Real text packs about five to one, and a file made to fill memory a thousand to one.
_MAX_PACKING = 200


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


def require_usual_packing(path: Path, packed: int, unpacked: int) -> None:
    """Refuse a compressed file that grows out of all proportion. One that stays as small as a row is harmless."""
    if unpacked > max(packed * _MAX_PACKING, ROW.size):
        raise ROW.error(f"{path} unpacks to over {_MAX_PACKING} times its size, and")
