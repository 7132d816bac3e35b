"""Reading users' files as statements: documents, lists of sentences, and triples."""

import json
import logging
import re
from collections.abc import Iterator
from itertools import islice, pairwise
from pathlib import Path

from factrail.errors import InputError, one_line
from factrail.files.columns import ColumnFinder
from factrail.files.documents import read_document
from factrail.files.fields import Field, parse_name
from factrail.files.limits import MAX_DEPTH
from factrail.files.opening import kind_of, lines_of, open_text, suffix_of
from factrail.files.rows import read_rows
from factrail.knowledge.facts import Statement
from factrail.knowledge.grammar import with_topics
from factrail.knowledge.ingest.documents import ID_HEADERS, statements_in
from factrail.knowledge.ingest.headers import require_headers
from factrail.knowledge.ingest.source_files import ROW_SUFFIXES, TEXT_SUFFIXES
from factrail.knowledge.ingest.statements import as_statement, sentences_of
from factrail.progress import in_steps
from factrail.text.pieces import cut_record

_log = logging.getLogger(__name__)

_TRIPLE = (
    Field("subject", ("head", "entity"), parse=parse_name),
    Field("relation", ("predicate", "prompt", "property", "attribute"), parse=parse_name),
    Field("object", ("value", "tail", "target"), parse=parse_name),
)
_SENTENCE = (
    Field("text", ("sentence", "fact")),
    *(Field(name, required=False, parse=parse_name) for name in ("context", "topic", "state", "subject", "value")),
)
_LINES_TO_JUDGE_BY = 300
_STATEMENTS_PER_STEP = 1000
_ENDS_SENTENCE = re.compile(r"[.!?][\"'”’)\]]*$")
# A sheet's name, a header and its rule, with no row under them.
_EMPTY_TABLE = re.compile(r"^(?:## .*\n\n)?\|.*\n\|(?: --- \|)+(?=\n\n|\Z)", re.MULTILINE)
# `kb add` has no --column.
_COLUMN_ADVICE = re.compile(r"(?:Name one|Choose) with --column .*")
_HEADER_ADVICE = "Triples need a header row that names the columns subject, relation and object."
_MARKUP = re.compile(r"#{1,6} |[-*+] |\||[=-]{3}|\d+[.)] ")


def read_statements(path: Path, format: str) -> Iterator[Statement]:
    """The statements of a file, which `format` may say how to read."""
    step: list[Statement] = []
    for step in in_steps(with_topics(_read(path, format)), f"Reading {one_line(path.name)}", _STATEMENTS_PER_STEP):
        yield from step
    if not step:
        _log.warning("warning: %s holds no sentences.", one_line(path))


def _read(path: Path, format: str) -> Iterator[Statement]:
    has_rows, is_guessed = suffix_of(path) in ROW_SUFFIXES, format == "auto"
    if is_guessed and has_rows:
        format = _format_of_rows(path)
    elif is_guessed:
        is_plain = kind_of(path) == "text" and suffix_of(path) in (".txt", ".text", "")
        format = _format_of_plain_text(path) if is_plain else "documents"
    if format == "triples":
        return _triples(path)
    if format == "documents":
        return _document(path, is_guessed)
    return _sentence_rows(path) if has_rows else _lines(path, split=format == "lines")


def _format_of_rows(path: Path) -> str:
    """Rows are sentences only if they have no other column, which would be lost, or are an export."""
    columns = _columns(path, _SENTENCE)
    if "is_edit" in columns or len(columns - ID_HEADERS - {"source"}) == 1:
        return "sentences"
    return "triples" if _columns(path, _TRIPLE) else "documents"


def _format_of_plain_text(path: Path) -> str:
    with open_text(path) as text:
        lines = [line for line in map(str.strip, islice(lines_of(text, path), _LINES_TO_JUDGE_BY)) if line]
    # A spreadsheet saves "Unicode Text" with tabs.
    if lines and "\t" in lines[0] and _columns(path, _TRIPLE):
        return "triples"
    return "lines" if _is_list(lines) else "documents"


def _columns(path: Path, fields: tuple[Field, ...]) -> set[str]:
    """The file's columns, if it has those of `fields`."""
    try:
        columns = next((row.original for row in read_rows(path, fields) if row.original), {})
    except InputError:
        return set()  # Any fault but a missing column is found again when the file is read as a document.
    return {name.strip().lower() for name in columns}


def _triples(path: Path) -> Iterator[Statement]:
    """Further columns, such as a year, become the fact's context."""
    finder = ColumnFinder(_TRIPLE, {})
    try:
        rows = read_rows(path, _TRIPLE)
    except InputError as error:
        raise type(error)(_COLUMN_ADVICE.sub(_HEADER_ADVICE, str(error))) from None
    for row in rows:
        statement = _placed(tuple(row[field.name] for field in _TRIPLE), path, row.place)
        used = (
            finder.match(list(row.original), row.place).values() if len(row.original) > len(_TRIPLE) else row.original
        )
        rest = {name: value for name, value in row.original.items() if name not in used and value not in ("", None)}
        context = ", ".join(f"{name} {value}" for name, value in rest.items() if name.lower() not in ID_HEADERS)
        yield statement._replace(context=context)


def _sentence_rows(path: Path) -> Iterator[Statement]:
    for row in read_rows(path, _SENTENCE):
        if row["state"] not in ("superseded", "retracted", "removed", "undone"):
            whole = _placed(row["text"], path, row.place)._replace(
                context=row["context"] or "", topic=row["topic"] or ""
            )
            if row["subject"] and row["value"]:
                yield whole._replace(subject=row["subject"], value=row["value"])
            else:
                yield from sentences_of(whole)


def _is_list(lines: list[str]) -> bool:
    """Whether each line stands alone: nearly all end a sentence, or the file has no sentence ends at all."""
    if (
        not lines
        or lines[0].startswith(("<", "{", "["))
        or sum(bool(_MARKUP.match(line)) for line in lines) > len(lines) / 20
    ):
        return False
    ends = sum(bool(_ENDS_SENTENCE.search(line)) for line in lines)
    wraps = sum(not _ENDS_SENTENCE.search(line) and after[0].islower() for line, after in pairwise(lines))
    return ends >= 0.9 * len(lines) or (ends <= 0.1 * len(lines) and wraps < 0.4 * len(lines))


def _lines(path: Path, split: bool) -> Iterator[Statement]:
    with open_text(path) as text:
        for number, line in enumerate(lines_of(text, path), 1):
            if words := " ".join(line.split()):
                whole = Statement(words, f"line {number}")
                yield from sentences_of(whole) if split else [_placed(words, path, f"{path}, line {number}")]


def _placed(given: object, path: Path, place: str) -> Statement:
    try:
        return as_statement(given, place.removeprefix(str(path)).removeprefix(path.name).lstrip(", "))
    except InputError as error:
        raise type(error)(f"{place}: {error}") from None


def _document(path: Path, is_guessed: bool) -> Iterator[Statement]:
    content = read_document(path, warn=lambda message: _log.warning("warning: %s", one_line(message)))
    if not isinstance(content, str):
        for piece in cut_record(json.dumps(content, ensure_ascii=False), MAX_DEPTH):
            context = ": ".join(filter(None, dict.fromkeys([piece.title, piece.context])))
            if piece.text:
                yield _placed(piece.text, path, f"{path}, {piece.pointer}")._replace(context=context)
        return
    if suffix_of(path) in ROW_SUFFIXES:
        if is_guessed:
            require_headers(path, content)
        content = _EMPTY_TABLE.sub("", content)
    # Other formats come as text that has lines of its own, which would mislead.
    yield from statements_in(content, has_lines=suffix_of(path) in (*TEXT_SUFFIXES, ""))
