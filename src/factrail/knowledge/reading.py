"""Reading users' files as statements: documents, lists of sentences, and triples."""

import json
import os
import re
import sys
from bisect import bisect
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice, pairwise
from pathlib import Path

from factrail.errors import InputError
from factrail.files.columns import ColumnFinder
from factrail.files.documents import read_document
from factrail.files.fields import Field, parse_name
from factrail.files.limits import MAX_DEPTH
from factrail.files.opening import kind_of, lines_of, open_text, suffix_of
from factrail.files.rows import read_rows
from factrail.knowledge.facts import Statement
from factrail.knowledge.grammar import with_topics
from factrail.knowledge.record import FILE_NAME
from factrail.knowledge.statements import LONGEST_PLAIN_LINE, as_statement, sentences_of
from factrail.progress import in_steps
from factrail.text.markdown import plain
from factrail.text.pieces import Piece, cut_record, cut_text

_TEXT_SUFFIXES = {".txt", ".text", ".md", ".markdown", ".rst"}
_ROW_SUFFIXES = {".csv", ".tsv", ".xlsx", ".json", ".jsonl", ".ndjson", ".parquet"}
_SUFFIXES = {*_TEXT_SUFFIXES, *_ROW_SUFFIXES, ".html", ".htm", ".xhtml", ".pdf"}
_TRIPLE = (
    Field("subject", ("head", "entity"), parse=parse_name),
    Field("relation", ("predicate", "prompt", "property", "attribute"), parse=parse_name),
    Field("object", ("value", "tail", "target"), parse=parse_name),
)
_SENTENCE = (
    Field("text", ("sentence", "fact")),
    *(Field(name, required=False, parse=parse_name) for name in ("context", "topic", "state", "subject", "value")),
)
_OWN_NAMES = (FILE_NAME, "index", "locks")
_LINES_TO_JUDGE_BY = 300
_STATEMENTS_A_STEP = 1000
_ENDS_SENTENCE = re.compile(r"[.!?][\"'”’)\]]*$")
_ID_HEADERS = {"id", "#", "no", "no.", "key", "uid", "uuid", "index", ""}
# A sheet's name, a header and its rule, with no row under them.
_EMPTY_TABLE = re.compile(r"^(?:## .*\n\n)?\|.*\n\|(?: --- \|)+(?=\n\n|\Z)", re.MULTILINE)
_MARKUP = re.compile(r"#{1,6} |[-*+] |\||[=-]{3}|\d+[.)] ")


def find_files(paths: Iterable[str | os.PathLike[str]], but_not: Path, warn: bool = True) -> list[Path]:
    """The files that `paths` name. In a folder, hidden files and knowledge bases are passed over."""
    files: dict[Path, Path] = {}
    for path in map(Path, paths):
        if not os.path.exists(path):  # noqa: PTH110 - Path.exists fails on a sentence too long to be a name.
            advice = " To add a sentence, use --text (add_facts in Python)." * (" " in str(path))
            raise InputError(f"{path} does not exist.{advice}")
        inside = list(_walk(path, but_not.resolve())) if path.is_dir() else []
        found = [file for file in inside if suffix_of(file) in _SUFFIXES] if path.is_dir() else [path]
        if warn and (others := [file for file in inside if suffix_of(file) not in _SUFFIXES]):
            print(
                f"warning: {len(others):,} files of other kinds were passed over, such as {others[0]}.", file=sys.stderr
            )
        if not found:
            raise InputError(f"{path} holds no file that can be added ({', '.join(sorted(_SUFFIXES))}).")
        files |= {file.resolve(): file for file in found}
    if not files:
        raise InputError("There is nothing to add. Name a file or a folder.")
    return list(files.values())


def _walk(folder: Path, own: Path) -> Iterator[Path]:
    for path in sorted(folder.iterdir()):
        if path.name.startswith((".", "~$")) or (folder.resolve() == own and path.name.startswith(_OWN_NAMES)):
            continue
        if path.is_dir():
            if not path.is_symlink() and not (path / FILE_NAME).exists():
                yield from _walk(path, own)
        else:
            yield path


def read_statements(path: Path, format: str) -> Iterator[Statement]:
    """The statements of a file, which `format` may say how to read."""
    if format not in ("auto", "documents", "sentences", "triples"):
        raise InputError(f"The format is auto, documents, sentences or triples, not {format!r}.")
    step: list[Statement] = []
    for step in in_steps(with_topics(_read(path, format)), f"Reading {path.name}", _STATEMENTS_A_STEP):
        yield from step
    if not step:
        print(f"warning: {path} holds no sentences.", file=sys.stderr)


def _read(path: Path, format: str) -> Iterator[Statement]:
    has_rows = suffix_of(path) in _ROW_SUFFIXES
    if format == "auto" and has_rows:
        format = _format_of_rows(path)
    elif format == "auto":
        is_plain = kind_of(path) == "text" and suffix_of(path) in (".txt", ".text", "")
        format = "lines" if is_plain and _is_list(path) else "documents"
    if format == "triples":
        return _triples(path)
    if format == "documents":
        return _document(path)
    return _sentence_rows(path) if has_rows else _lines(path, split=format == "lines")


def _format_of_rows(path: Path) -> str:
    """Rows are sentences only if they have no other column, which would be lost, or are an export."""
    columns = _columns(path, _SENTENCE)
    if "is_edit" in columns or len(columns - _ID_HEADERS - {"source"}) == 1:
        return "sentences"
    return "triples" if _columns(path, _TRIPLE) else "documents"


def _columns(path: Path, fields: tuple[Field, ...]) -> set[str]:
    """The file's columns, if it has those of `fields`."""
    try:
        return {name.strip().lower() for name in next(read_rows(path, fields)).original}
    except InputError:
        return set()  # Any fault but a missing column is found again when the file is read as a document.


def _triples(path: Path) -> Iterator[Statement]:
    """Further columns, such as a year, become the fact's context."""
    finder = ColumnFinder(_TRIPLE, {})
    for row in read_rows(path, _TRIPLE):
        statement = _placed(tuple(row[field.name] for field in _TRIPLE), path, row.place)
        used = (
            finder.match(list(row.original), row.place).values() if len(row.original) > len(_TRIPLE) else row.original
        )
        rest = {name: value for name, value in row.original.items() if name not in used and value not in ("", None)}
        context = ", ".join(f"{name} {value}" for name, value in rest.items() if name.lower() not in _ID_HEADERS)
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


def _is_list(path: Path) -> bool:
    """Whether each line stands alone: nearly all end a sentence, or the file has no sentence ends at all."""
    with open_text(path) as text:
        lines = [line for line in map(str.strip, islice(lines_of(text, path), _LINES_TO_JUDGE_BY)) if line]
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


def _document(path: Path) -> Iterator[Statement]:
    content = read_document(path)
    if not isinstance(content, str):
        for piece in cut_record(json.dumps(content, ensure_ascii=False), MAX_DEPTH):
            context = ": ".join(filter(None, dict.fromkeys([piece.title, piece.context])))
            if piece.text:
                yield _placed(piece.text, path, f"{path}, {piece.pointer}")._replace(context=context)
        return
    if suffix_of(path) in _ROW_SUFFIXES:
        content = _EMPTY_TABLE.sub("", content)
    pieces = [piece for piece in cut_text(content) if any(map(str.isalnum, piece.text))]
    line_starts = [match.end() for match in re.finditer("\n", content)]
    keyed = _keyed_tables(pieces)
    # Other formats come as text that has lines of its own, which would mislead.
    has_lines = suffix_of(path) in (*_TEXT_SUFFIXES, "")
    blocks = 0
    for piece, previous in zip(pieces, [None, *pieces], strict=False):
        continues = previous is not None and previous.block is piece.block
        blocks += not continues
        position = f"line {bisect(line_starts, piece.start) + 1}" if has_lines else f"paragraph {blocks}"
        cells = _cells(piece)
        if _table(piece) not in keyed or max(len(cell) for _, cell in cells) > LONGEST_PLAIN_LINE:
            yield Statement(piece.text, position, piece.context, continues)
        elif not continues:
            # A fact for each cell, so that one can be corrected alone.
            (_, subject), *others = cells
            triples = ((subject, f"The {header} of {{}} is", cell) for header, cell in others if cell)
            yield from (as_statement(triple, position, piece.context) for triple in triples)


def _cells(piece: Piece) -> list[tuple[str, str]]:
    """A row's headers and cells, with a leading column of ids moved to the end."""
    cells = [(plain(header).text, plain(cell).text) for header, cell in piece.block.cells] if piece.block else []
    has_id = len(cells) > 2 and cells[0][0].lower() in _ID_HEADERS and cells[0][1].isdecimal()
    return [*cells[1:], (cells[0][0] or "id", cells[0][1])] if has_id else cells


def _table(piece: Piece) -> tuple[str, ...]:
    return piece.context, *(header for header, _ in _cells(piece))


def _keyed_tables(pieces: list[Piece]) -> set[tuple[str, ...]]:
    """The tables whose first column names each row: no two rows share it, and it is no mere number."""
    rows = {id(piece.block): piece for piece in pieces if piece.block and len(piece.block.cells) > 1}.values()
    keys = Counter((_table(row), _cells(row)[0][1]) for row in rows)
    spoiled = {table for (table, key), count in keys.items() if count > 1 or not any(map(str.isalpha, key))}
    return {table for table, _ in keys if all(table[1:])} - spoiled
