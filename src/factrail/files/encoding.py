"""Which encoding a text is in: the one that it or the user names, or else UTF-8. Detectors misread short files."""

import codecs
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from itertools import chain

from factrail.errors import InputError

chosen_encoding: ContextVar[str | None] = ContextVar("encoding", default=None)
# UTF-32 comes first, because its little-endian mark begins with UTF-16's.
_MARKS = {
    "utf-32": (b"\xff\xfe\0\0", b"\0\0\xfe\xff"),
    "utf-16": (b"\xff\xfe", b"\xfe\xff"),
    "utf-8": (b"\xef\xbb\xbf",),
}
_DECLARED = re.compile(rb"""(?is)\s*(?=<).{0,4096}?<(?:meta[^>]+charset|\?xml[^>]+encoding)=["']?(?!utf)([\w-]+)""")
_NULS = re.compile("\0.?\0")


@contextmanager
def using_encoding(encoding: str | None) -> Iterator[None]:
    """Within the block, read text files that have no byte-order mark in `encoding`, as `--encoding` does."""
    token = chosen_encoding.set(codec(encoding) if encoding else chosen_encoding.get())
    try:
        yield
    finally:
        chosen_encoding.reset(token)


def codec(label: str) -> str:
    """Python's name for an encoding. Browsers and mail programs read Latin-1 as Windows-1252, which extends it."""
    try:
        "text".encode(label)
    except (LookupError, ValueError):
        raise InputError(f"{label!r} is not a known encoding. Usual ones are utf-8, cp1252 and cp1250.") from None
    name = codecs.lookup(label).name
    return "cp1252" if name == "iso8859-1" else name


def encoding_of(chunks: Iterator[bytes], source: object, declared: str | None = None) -> str:
    """The encoding of a text, once all of it has been found valid in that encoding."""
    head = next(chunks, b"")
    if not declared and (header := _DECLARED.match(head)):
        declared = header[1].decode()
    name = next((name for name, marks in _MARKS.items() if head.startswith(marks)), chosen_encoding.get())
    with suppress(InputError):
        name = name or codec(declared or "utf-8")
    name = "utf-8" if name in (None, "ascii") else str(name)
    decoder, line = codecs.getincrementaldecoder(name)(), 1
    for chunk in chain([head], chunks, [b""]):
        try:
            text = decoder.decode(chunk, final=not chunk)
        except UnicodeError as error:
            data, start = getattr(error, "object", chunk), getattr(error, "start", 0)
            line += data.count(b"\n", 0, start)
            raise InputError(f"{source}, line {line} is not {name.upper()}. {_advice(data, start)}") from error
        if nuls := _NULS.search(text):
            line += text.count("\n", 0, nuls.start())
            raise InputError(f"{source}, line {line} is not {name.upper()} text. {_advice(chunk, 0)}")
        line += text.count("\n")
    return "utf-8-sig" if name == "utf-8" else name


def _advice(data: bytes, start: int) -> str:
    """The likely encodings, each with its reading of the place, so that the user can tell which is right."""
    if b"\0" in data:
        order = "be" if data.startswith(b"\0") else "le"
        return f"If it is text, save all of it as UTF-8. If all of it is UTF-16, pass --encoding utf-16-{order}."
    place = data[max(start - 12, 0) : start].split(b"\n")[-1] + data[start : start + 12].splitlines()[0]
    first, *others = (f"{name} ({place.decode(name, 'replace')!r})" for name in ("cp1252", "cp1250", "cp1251"))
    return f"Save it as UTF-8, or name its encoding: probably --encoding {first}, or else {' or '.join(others)}."
