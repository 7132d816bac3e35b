"""Reading a file of evidence: text, Markdown, HTML, PDF, a table or JSON."""

import re
import sys
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

from factrail.errors import InputError
from factrail.files.columns import ColumnFinder
from factrail.files.formats.delimited import read_delimited
from factrail.files.formats.html import html_to_markdown
from factrail.files.formats.json_rows import LINE_SUFFIXES
from factrail.files.formats.pdf import join_lines, read_pages
from factrail.files.formats.pipe_tables import table_to_markdown
from factrail.files.formats.workbook import read_sheets
from factrail.files.json_text import as_typed, read_json
from factrail.files.limits import require_short_evidence
from factrail.files.opening import kind_of, open_text, require_size, suffix_of

_CHUNK = 1 << 20
_HTML_OPENING = re.compile(r"\s*(?:<\?xml[^>]*>\s*)?<(?:!doctype html|html)\b", re.IGNORECASE)
# Indentation and escapes make a JSON file longer than the evidence in it.
_JSON_OVERHEAD = 10


def _print_warning(message: str) -> None:
    print(f"warning: {message}", file=sys.stderr)


def read_document(
    path: str | Path, *, max_chars: int | None = None, warn: Callable[[str], None] = _print_warning
) -> Any:
    """The evidence in a file: the parsed value of JSON or JSON Lines, and text for every other kind.

    Text and Markdown come as they are, HTML and tables as Markdown, and a PDF as paragraphs.
    Reading stops with an error as soon as the evidence is sure to pass `max_chars`.
    `warn` is told of the pages of a PDF that have no text.
    """
    path = Path(path)
    require_size(path)
    kind, suffix = kind_of(path), suffix_of(path)
    limited = partial(_limited, path=path, max_chars=max_chars)
    if kind == "pdf":
        return join_lines(list(limited(read_pages(path, warn))))
    if kind == "xlsx":
        return "".join(limited(part for sheet in read_sheets(path) for part in table_to_markdown(sheet))).strip()
    if kind == "parquet":
        raise InputError(f"{path} is a Parquet file, which holds rows to check. As evidence, save it as CSV or JSON.")
    if suffix in (".csv", ".tsv"):
        tables = read_delimited(path, ColumnFinder([], {}))
        return "".join(limited(part for table in tables for part in table_to_markdown(table))).strip()
    if suffix in (".json", *LINE_SUFFIXES):
        for _ in limited(_chunks(path), allowance=_JSON_OVERHEAD):
            pass
        return as_typed(read_json(path))
    if suffix in (".html", ".htm", ".xhtml") or _HTML_OPENING.match(next(_chunks(path), "")):
        return "".join(limited(html_to_markdown(_chunks(path), path, max_chars))).strip()
    return "".join(limited(_chunks(path)))


def _limited(parts: Iterable[str], path: Path, max_chars: int | None, allowance: int = 1) -> Iterator[str]:
    size = 0
    for part in parts:
        size += len(part)
        require_short_evidence(path, size // allowance, max_chars)
        yield part


def _chunks(path: Path) -> Iterator[str]:
    with open_text(path) as text:
        yield from iter(lambda: text.read(_CHUNK), "")
