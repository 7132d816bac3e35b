"""Opening a user's file: unpacking gzip, telling what kind of file it is, and turning bytes into text."""

import gzip
import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Literal, cast

from factrail.errors import FactrailError, InputError, LimitError
from factrail.files import limits
from factrail.files.encoding import encoding_of

Kind = Literal["text", "xlsx", "docx", "parquet", "pdf", "mail"]

_CHUNK = 1 << 20
_MAIL_HEADERS = re.compile(rb"(?i)(?:[\w-]+:.*\n(?:[ \t].*\n)*)+MIME-Version: 1")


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
    """What the file is by its content, whatever it is called. An Office file must unpack within the limits."""
    with open_bytes(path) as stream:
        head = stream.read(1 << 15)
        if head.startswith((b"\xd0\xcf\x11\xe0", b"{\\rtf")):
            raise InputError(f"{path} is rich text, an old Office file, or has a password. Save it as .docx or .xlsx.")
        if not head.startswith(b"PK\x03\x04"):
            if head.startswith(b"%PDF-") or (suffix_of(path) == ".pdf" and b"%PDF-" in head):
                return "pdf"
            is_mail = suffix_of(path) == ".eml" or _MAIL_HEADERS.match(head)
            return "mail" if is_mail else "parquet" if head.startswith(b"PAR1") else "text"
        require_size(path)
        with damage_errors(path, "Office file"), zipfile.ZipFile(stream) as archive:
            members = archive.infolist()
    limits.Growth(path).add(sum(member.file_size for member in members), limits.WHOLE_FILE)
    folders = {member.filename.partition("/")[0] for member in members}
    if folders.isdisjoint(("xl", "word")):
        raise InputError(f"{path} is an archive or an office file, but not .docx or .xlsx. Save it as one, or as PDF.")
    return "docx" if "word" in folders else "xlsx"


@contextmanager
def damage_errors(path: Path, kind: str) -> Iterator[None]:
    """Turn whatever a parser raises into one line that names `path`."""
    try:
        yield
    except (FactrailError, MemoryError):
        raise
    except Exception as error:
        cause = " ".join(str(error).split())[:200].rstrip(".") or type(error).__name__
        raise InputError(f"{path} is a damaged or incomplete {kind} ({cause}). Save it again.") from error


@contextmanager
def open_bytes(path: Path) -> Iterator[IO[bytes]]:
    """Open `path` for reading, unpacked if it is gzip."""
    try:
        require_file(path)
        stream = path.open("rb")
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from error
    with stream:
        try:
            yield cast(IO[bytes], gzip.GzipFile(fileobj=stream) if stream.peek(2).startswith(b"\x1f\x8b") else stream)
        except (gzip.BadGzipFile, EOFError, zlib.error) as error:
            raise InputError(f"{path} is a damaged or incomplete gzip file ({error}).") from error


@contextmanager
def open_text(path: Path) -> Iterator[IO[str]]:
    """Open `path` as text. Every line ends in a plain line feed."""
    with open_bytes(path) as stream, io.TextIOWrapper(stream, encoding_of(_chunks(path), path)) as text:
        yield text


def read_text(path: str | Path) -> str:
    """The whole text of a file."""
    require_size(Path(path))
    with open_text(Path(path)) as text:
        return text.read()


def read_piped_answer(stream: IO[bytes], max_chars: int) -> str:
    """The text on standard input, decoded as a file is and not in the console's code page."""
    most = 4 * (max_chars + 1)
    if len(data := stream.read(most + 1)) > most:
        raise LimitError(f"The answer is longer than the limit of {max_chars:,} characters. Raise --max-answer-chars.")
    return io.TextIOWrapper(io.BytesIO(data), encoding_of(iter([data]), "Standard input")).read()


def require_size(path: Path) -> None:
    """Refuse a file that is too large to hold whole, without holding it to find out."""
    size = 0
    for chunk in _chunks(path):
        if (size := size + len(chunk)) > limits.WHOLE_FILE.size:
            raise limits.WHOLE_FILE.error(str(path))


def bounded_lines(text: IO[str]) -> Iterator[str | None]:
    """The lines of an open file, with None for each that is longer than a row may be."""
    limit = limits.ROW.size
    while line := text.readline(limit + 1):
        # Files that were joined end to end keep their byte-order marks.
        yield line.removeprefix("\ufeff") if len(line) <= limit else None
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
        growth = limits.Growth(path)
        while chunk := stream.read(_CHUNK):
            growth.add(len(chunk))
            yield chunk
