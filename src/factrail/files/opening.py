"""Opening a user's file: unpacking gzip, telling what kind of file it is, and turning bytes into text."""

import gzip
import io
import os
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Literal, cast

from factrail.errors import InputError
from factrail.files import limits
from factrail.files.encoding import encoding_of

Kind = Literal["text", "xlsx", "parquet", "pdf"]

_CHUNK = 1 << 20
_SIGNATURES: dict[bytes, Kind] = {b"PK\x03\x04": "xlsx", b"PAR1": "parquet", b"%PDF-": "pdf"}
_OLD_OFFICE = b"\xd0\xcf\x11\xe0"


def require_file(path: Path) -> None:
    """Refuse what is missing, a folder or a pipe. Readers pass over a file more than once."""
    if path.is_dir():
        raise InputError(f"{path} is a folder. Name a file.")
    if not path.exists():
        raise InputError(f"{path} does not exist.")
    if not path.is_file():
        raise InputError(f"{path} is a pipe or a device. Save its content to a file, and name that.")


def suffix_of(path: Path) -> str:
    """The extension in lower case, without a final `.gz`."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


def kind_of(path: Path) -> Kind:
    """What the file is by its first bytes, whatever it is called."""
    with open_bytes(path) as stream:
        head = stream.read(8)
    if head.startswith(_OLD_OFFICE):
        raise InputError(f"{path} is an old Office file, or has a password. Save it as plain .xlsx, CSV or PDF.")
    if head.startswith(b"{\\rtf"):
        raise InputError(f"{path} is rich text (RTF). Save it as plain text, HTML or PDF.")
    return next((kind for signature, kind in _SIGNATURES.items() if head.startswith(signature)), "text")


@contextmanager
def open_bytes(path: Path) -> Iterator[IO[bytes]]:
    """Open `path` for reading, unpacked if it is gzip."""
    try:
        require_file(path)
        stream = path.open("rb")
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from error
    with stream:
        if not stream.peek(2).startswith(b"\x1f\x8b"):
            yield stream
            return
        try:
            with gzip.GzipFile(fileobj=stream) as unpacked:
                yield cast(IO[bytes], unpacked)
        except (gzip.BadGzipFile, EOFError, zlib.error) as error:
            raise InputError(f"{path} is a damaged or incomplete gzip file ({error}).") from error


@contextmanager
def open_text(path: Path) -> Iterator[IO[str]]:
    """Open `path` as text, in whichever encoding it was saved. Every line ends in a plain line feed."""
    encoding = encoding_of(lambda: _chunks(path), path)
    with open_bytes(path) as stream, io.TextIOWrapper(stream, encoding) as text:
        try:
            yield text
        except UnicodeDecodeError as error:
            raise InputError(f"{path} is not valid {encoding} ({error.reason}). Save it as UTF-8.") from error


def read_text(path: str | Path) -> str:
    """The whole text of a file."""
    path = Path(path)
    require_size(path)
    with open_text(path) as text:
        return text.read()


def require_size(path: Path) -> None:
    """Refuse a file that is too large to hold whole, without holding it to find out."""
    size, limit = 0, limits.WHOLE_FILE.size
    for chunk in _chunks(path):
        size += len(chunk)
        if size > limit:
            raise limits.WHOLE_FILE.error(str(path))


def bounded_lines(text: IO[str]) -> Iterator[str | None]:
    """The lines of an open file, with None for each that is longer than a row may be."""
    limit = limits.ROW.size
    while line := text.readline(limit + 1):
        if len(line) <= limit:
            # Files that were joined end to end keep their byte-order marks.
            yield line.removeprefix("\ufeff")
            continue
        yield None
        while line and not line.endswith("\n"):
            line = text.readline(_CHUNK)


def lines_of(text: IO[str], path: Path) -> Iterator[str]:
    """The lines of an open file. One that is longer than a row may be is an error."""
    for number, line in enumerate(bounded_lines(text), 1):
        if line is None:
            raise limits.ROW.error(f"{path}, line {number}")
        yield line


def _chunks(path: Path) -> Iterator[bytes]:
    with open_bytes(path) as stream:
        while chunk := stream.read(_CHUNK):
            packed = os.lseek(stream.fileno(), 0, os.SEEK_CUR)
            limits.require_usual_packing(path, packed, stream.tell())
            yield chunk
