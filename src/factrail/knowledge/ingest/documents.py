"""Reading plain text or Markdown as statements: its sentences under their headings, and its tables' cells."""

import re
from bisect import bisect
from collections import Counter
from collections.abc import Iterator

from factrail.files.pages import page_at
from factrail.knowledge.facts import Statement
from factrail.knowledge.ingest.statements import MAX_PLAIN_LINE_CHARS, as_statement
from factrail.text.markdown import plain
from factrail.text.pieces import Piece, cut_text

ID_HEADERS = {"id", "#", "no", "no.", "key", "uid", "uuid", "index", ""}


def statements_in(text: str, has_lines: bool = True) -> Iterator[Statement]:
    """Each statement's position is its line, or its paragraph if the lines are not the author's."""
    pieces = [piece for piece in cut_text(text) if any(map(str.isalnum, piece.text))]
    line_starts = [match.end() for match in re.finditer("\n", text)]
    keyed = _keyed_tables(pieces)
    blocks = 0
    for piece, previous in zip(pieces, [None, *pieces], strict=False):
        continues = previous is not None and previous.block is piece.block
        blocks += not continues
        position = f"line {bisect(line_starts, piece.start) + 1}" if has_lines else f"paragraph {blocks}"
        if page := page_at(text, piece.start):
            position = f"page {page}, {position}"
        cells = _cells(piece)
        if _table(piece) not in keyed or max(len(cell) for _, cell in cells) > MAX_PLAIN_LINE_CHARS:
            yield Statement(piece.text, position, piece.context, continues)
        elif not continues:
            # A fact for each cell, so that one can be corrected alone.
            (_, subject), *others = cells
            triples = ((subject, f"The {header} of {{}} is", cell) for header, cell in others if cell)
            yield from (as_statement(triple, position, piece.context) for triple in triples)


def _cells(piece: Piece) -> list[tuple[str, str]]:
    """A row's headers and cells, with a leading column of ids moved to the end."""
    cells = [(plain(header).text, plain(cell).text) for header, cell in piece.block.cells] if piece.block else []
    has_id = len(cells) > 2 and cells[0][0].lower() in ID_HEADERS and cells[0][1].isdecimal()
    return [*cells[1:], (cells[0][0] or "id", cells[0][1])] if has_id else cells


def _table(piece: Piece) -> tuple[str, ...]:
    return piece.context, *(header for header, _ in _cells(piece))


def _keyed_tables(pieces: list[Piece]) -> set[tuple[str, ...]]:
    """The tables whose first column names each row: no two rows share it, and it is no mere number."""
    rows = {id(piece.block): piece for piece in pieces if piece.block and len(piece.block.cells) > 1}.values()
    keys = Counter((_table(row), _cells(row)[0][1]) for row in rows)
    spoiled = {table for (table, key), count in keys.items() if count > 1 or not any(map(str.isalpha, key))}
    return {table for table, _ in keys if all(table[1:])} - spoiled
