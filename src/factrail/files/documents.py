"""Reading a file of evidence: text, Markdown, HTML, PDF, Word, email, a table or JSON."""

import re
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from factrail.errors import InputError, one_line
from factrail.files.columns import ColumnFinder
from factrail.files.encoding import using_encoding
from factrail.files.formats.delimited import read_delimited
from factrail.files.formats.json_rows import LINE_SUFFIXES
from factrail.files.formats.markdown import sheets_to_markdown
from factrail.files.formats.workbook import read_sheets
from factrail.files.json_text import as_typed, read_json
from factrail.files.limits import require_short_evidence
from factrail.files.opening import kind_of, open_text, read_text, require_size, suffix_of
from factrail.text.visible import as_rendered

_HTML_OPENING = re.compile(r"\s*(?:<\?xml[^>]*>\s*)?<(?:!doctype html|html)\b", re.IGNORECASE)
# Indentation and escapes make a JSON file longer than the evidence in it.
_JSON_OVERHEAD = 10


def _print_warning(message: str) -> None:
    print(f"warning: {one_line(message)}", file=sys.stderr)


def read_document(
    path: str | Path,
    *,
    max_chars: int | None = None,
    warn: Callable[[str], None] = _print_warning,
    encoding: str | None = None,
) -> Any:
    """The evidence in a file: the parsed value of JSON or JSON Lines, and Markdown or plain text for any other kind.

    Reading stops with an error as soon as the evidence is sure to pass `max_chars`. `warn` is told of what was not
    read, such as a scanned page or an attachment. `encoding` is that of a text file that is not UTF-8.
    """
    path = Path(path)
    require_size(path)
    require_short = partial(require_short_evidence, path, max_chars=max_chars)
    with using_encoding(encoding):
        content = _read(path, max_chars, require_short, warn)
    require_short(len(content) if isinstance(content, str) else 0)
    return content


def _read(path: Path, max_chars: int | None, require_short: Callable[[int], None], warn: Callable[[str], None]) -> Any:
    """Each reader is imported when it is needed, so that plain text loads no document library."""
    kind, suffix = kind_of(path), suffix_of(path)
    if kind == "parquet":
        raise InputError(f"{path} is a Parquet file, which holds rows to check. As evidence, save it as CSV or JSON.")
    if kind == "text" and suffix in (".pdf", ".docx", ".xlsx"):
        raise InputError(f"{path} is empty or is no real {suffix} file. Download it again, or correct its extension.")
    if kind == "pdf":
        from factrail.files.formats.pdf import read_pdf

        return read_pdf(path, require_short, warn)
    if kind == "docx":
        from factrail.files.formats.word import read_word

        return read_word(path, require_short)
    if kind == "mail":
        from factrail.files.formats.mail import read_mail

        return read_mail(path, require_short, warn)
    if kind == "xlsx":
        return sheets_to_markdown(read_sheets(path, as_seen=True, warn=warn), require_short)
    if suffix in (".csv", ".tsv"):
        return sheets_to_markdown(read_delimited(path, ColumnFinder([], {})), require_short)
    with open_text(path) as stream:
        text = stream.read(-1 if max_chars is None else (max_chars + 100) * _JSON_OVERHEAD)
    if suffix in (".json", *LINE_SUFFIXES):
        require_short(len(text) // _JSON_OVERHEAD)
        return as_typed(read_json(path))
    if suffix in (".html", ".htm", ".xhtml") or _HTML_OPENING.match(text):
        from factrail.files.formats.html import html_to_markdown

        return html_to_markdown(read_text(path), path, require_short)
    return as_rendered(text) if suffix in (".md", ".markdown") else text
