"""Telling which encoding a file was saved in.

Statistical detectors are no help here: on English text with a few accents or signs they choose among the
look-alike code pages at random. So Windows-1252 is the one legacy encoding that is read, and others are refused.
"""

import codecs
import re
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from pathlib import Path

from factrail.errors import InputError

_HEAD = 4096
_RUNS_TO_JUDGE = 2000
_HIGH_BYTES = re.compile(rb"[\x80-\xff]+")
_WIDE_TEXT = re.compile(rb"\0(?:[\t-~]\0){4}")
_PUNCTUATION = "“”„‘’«»–—…¿¡´·\xa0\xad"
_HTML_CHARSET = re.compile(rb"""<meta[^>]+charset=["']?([\w-]+)""", re.IGNORECASE)
# UTF-32 comes first, because its little-endian mark begins with UTF-16's.
_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}


def encoding_of(chunks: Callable[[], Iterator[bytes]], path: Path) -> str:
    """Decided on the whole file, because the first accented letter can be in the last row."""
    head = next(chunks(), b"")[:_HEAD]
    wide = next((name for mark, name in _MARKS.items() if head.startswith(mark)), None) or _unmarked_utf16(head, path)
    # Run for wide encodings too, because this pass is what refuses a gzip file that grows without end.
    is_utf8 = _is_utf8(chunks() if wide else _narrow(chunks(), path))
    return wide or ("utf-8-sig" if is_utf8 else _declared_encoding(head) or _legacy_encoding(chunks(), path))


def _narrow(chunks: Iterable[bytes], path: Path) -> Iterator[bytes]:
    """PowerShell's >> appends UTF-16 to a file of any encoding, and that can pass for UTF-8."""
    line = 1
    for chunk in chunks:
        if wide := _WIDE_TEXT.search(chunk):
            line += chunk.count(b"\n", 0, wide.start())
            raise InputError(f"{path} turns into UTF-16 at line {line}. Save all of the file as UTF-8.")
        line += chunk.count(b"\n")
        yield chunk


def _is_utf8(chunks: Iterable[bytes]) -> bool:
    decoder, is_valid = codecs.getincrementaldecoder("utf-8")(), True
    for chunk in chunks:
        try:
            decoder.decode(chunk if is_valid else b"")
        except UnicodeDecodeError:
            is_valid = False
    return is_valid and not decoder.getstate()[0]


def _declared_encoding(head: bytes) -> str | None:
    declared = _HTML_CHARSET.search(head) if head.lstrip().startswith(b"<") else None
    try:
        name = codecs.lookup(declared[1].decode()).name if declared else "utf-8"
        b"text".decode(name, "ignore")
    except (LookupError, UnicodeError):
        return None
    # Browsers read these labels as Windows-1252, and a page that is truly UTF never gets here.
    return None if name.startswith(("utf", "ascii")) or name == "iso8859-1" else name


def _unmarked_utf16(head: bytes, path: Path) -> str | None:
    even, odd = head[::2].count(0), head[1::2].count(0)
    if max(even, odd) > len(head) / 4 and min(even, odd) < len(head) / 16:
        return "utf-16-be" if even > odd else "utf-16-le"
    if not _WIDE_TEXT.search(head) and sum(byte < 9 or 13 < byte < 27 for byte in head) > max(len(head) / 50, 3):
        raise InputError(f"{path} is not text, nor any other kind of file that factrail reads.")
    return None


def _legacy_encoding(chunks: Iterable[bytes], path: Path) -> str:
    runs = list(islice(_high_runs(chunks), _RUNS_TO_JUDGE))
    invalid = [(line, run) for line, run in runs if not _is_utf8([run[1:-1]])]
    place = f"{path}, line {invalid[0][0]}" if invalid else f"Part of {path}"
    odd = [line for line, run in runs if not _reads_as_windows_1252(run)]
    # An accented capital before a curly quote is valid UTF-8 by chance; the usual sequences are not chance.
    utf8 = [run for _, run in runs if _is_utf8([run[1:-1]]) and (run[1] in b"\xc2\xc3" or len(run) > 4)]
    if not invalid or len(utf8) > len(runs) / 20:
        raise InputError(f"{place} is not UTF-8, though other parts are. Mend it, and save the file as UTF-8.")
    if len(odd) > len(runs) / 5:
        raise InputError(f"{path}, line {odd[0]} is neither UTF-8 nor Windows-1252. Save the file as UTF-8.")
    return "cp1252"


def _high_runs(chunks: Iterable[bytes]) -> Iterator[tuple[int, bytes]]:
    """Each run of bytes outside ASCII, with its line and with one byte on either side."""
    line = 1
    for chunk in chunks:
        padded, counted = b" " + chunk + b" ", 0
        for run in _HIGH_BYTES.finditer(padded):
            line += padded.count(b"\n", counted, run.start())
            counted = run.start()
            yield line, padded[run.start() - 1 : run.end() + 1]
        line += padded.count(b"\n", counted)


def _reads_as_windows_1252(run: bytes) -> bool:
    """Other encodings give a string of accented letters ("Ìîñêâà"), or a capital or sign inside a word ("itÕs")."""
    text = run.decode("cp1252", "replace")
    before, core, after = text[0], text[1:-1].strip(_PUNCTUATION), text[-1]
    if "\ufffd" in core or (len(core) > 2 and any(map(str.isalpha, core))):
        return False
    if not text[1:].startswith(core) or not core or not before.islower():
        return True
    return core[0].islower() or not (core[0].isupper() or after.isalpha())
