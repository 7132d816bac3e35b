"""Gather the notes of each segment of a window."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from factrail.checking.chunks import Chunk
from factrail.checking.notes.columns import extremes
from factrail.checking.notes.comparisons import side_by_side, user_against_rules, versions
from factrail.checking.notes.dates import weekdays
from factrail.checking.notes.matching import gives
from factrail.checking.notes.mentions import Mention
from factrail.checking.notes.note import Gloss, Note, Notes, statement
from factrail.checking.notes.sources import NoteContext, Sources
from factrail.checking.notes.tables import Column, label
from factrail.checking.notes.values import account_for, claimed_values
from factrail.checking.notes.verbatim import identifiers, quotations
from factrail.text.sentences import estimate_tokens
from factrail.text.words import content_terms

_MAX_TOKENS = 36
_MAX_EARLIER_CHARS = 600
_MAX_CELL_WORDS = 4


def write_notes(segments: Sequence[str], shown: Sequence[Chunk], sources: Sources, earlier: str = "") -> list[Notes]:
    """The notes of each segment. `shown` are the chunks that the model reads, and `earlier` precedes the window.

    The model reads all the lines of a window, so a line is given only to the first segment that calls for it.
    """
    earlier = earlier[-_MAX_EARLIER_CHARS:]
    context = NoteContext("\n".join([earlier, *segments]), shown, sources)
    values = [claimed_values(segment) for segment in segments]
    accounts = account_for([mention for claimed in values for mention in claimed], earlier, context)
    written: set[str] = set()
    results = []
    for place, (segment, claimed) in enumerate(zip(segments, values, strict=True)):
        is_opening = place == 0 and not earlier
        owned = {mention: _with_owner(mention, accounts[mention], context) for mention in claimed}
        notes = [
            *identifiers(segment, sources),
            *weekdays(segment, claimed, context),
            *(owned[mention] for mention in claimed if accounts[mention] != Note()),
            *quotations(segment, sources),
            *versions(segment, is_opening, context),
            *user_against_rules(claimed, is_opening, context),
            *extremes(segment, claimed, context),
            *(owned[mention] for mention in claimed if accounts[mention] == Note()),
            *side_by_side([mention for mention in claimed if not accounts[mention].line]),
        ]
        mismatches = sorted((note.mismatch for note in notes if note.mismatch), key=lambda found: found.start)
        glosses = (*(gloss for note in notes for gloss in note.glosses), *_blank_cells(segment, claimed, context))
        results.append(Notes(_lines(notes, written), tuple(mismatches), glosses))
    return results


def _lines(notes: list[Note], written: set[str]) -> tuple[str, ...]:
    """The lines that fit a segment's budget, faults first. They are added to `written`."""
    lines, room = [], _MAX_TOKENS
    for note in sorted(notes, key=lambda note: note.mismatch is None):
        if note.line and note.line not in written and (size := estimate_tokens(note.line)) <= room:
            lines.append(note.line)
            written.add(note.line)
            room -= size
    return tuple(lines)


def _blank_cells(segment: str, claimed: Sequence[Mention], context: NoteContext) -> Iterator[Gloss]:
    """The columns that a segment names, where they are blank in a row that it takes a value from.

    A row is worded without its blank cells, so nothing else shows that the value is a neighbouring column's.
    """
    if not context.tables:
        return
    sources = {other.chunk for other in context.stated if any(gives(other, mention) for mention in claimed)}
    for table in context.tables:
        # A row in several chunks, or a record, may have a long value that is in none of the table's columns.
        for row in (chunk for chunk in context.shown if chunk in sources and chunk.citation.path is None):
            if row.row in table.names and [chunk for chunk in table.chunks if chunk.row == row.row] == [row]:
                yield from _blanks_in(row, table.columns, content_terms(segment))


def _blanks_in(row: Chunk, columns: Sequence[Column], terms: set[str]) -> Iterator[Gloss]:
    """Each goes before the next filled cell, so that the columns keep their order."""
    at = len(row.text)
    for column in reversed(columns):
        opening = f"; {column.header}: "
        if row.row in column.cells:
            at = row.text.rindex(opening, 0, at) if opening in row.text[:at] else at
        elif column.terms and column.terms <= terms:
            yield Gloss(row, at, f"{opening}not given")


def _with_owner(claimed: Mention, account: Note, context: NoteContext) -> Note:
    """The `account` of a value, with the row and the column of the only cell that holds it.

    The commonest error gives a real value to the wrong row, year or key.
    """
    is_year = claimed.date is not None and not claimed.date.month
    is_in_words = not any(map(str.isdigit, claimed.spelling))
    if account.mismatch or claimed.is_small_count or is_in_words or is_year:
        return account
    if not any(chunk.cells for chunk in context.shown):
        return account
    found = [other for other in (*context.stated, *context.said, *context.in_other_rows) if gives(other, claimed)]
    cells = {(other.chunk, header) for other in found for header in [*_headers_over(other)] or (None,)}
    if len(cells) != 1:
        return account
    ((chunk, header),) = cells
    if chunk is None or header is None or not (owner := _owner(chunk, header, found[0], context)):
        return account
    if not account.line:
        return Note(statement(claimed.spelling, "is", owner))
    is_conversion = found[0].quantity.number_text in account.line
    return replace(account, line=f"{account.line.removesuffix('.')} ({owner}).") if is_conversion else account


def _headers_over(mention: Mention) -> list[str]:
    """The headers of the short cells that have its number."""
    number = re.compile(rf"(?<![\d.,]){re.escape(mention.quantity.number_text)}(?![.,]?\d)")
    cells = mention.chunk.cells if mention.chunk else ()
    if mention.kind in ("date", "time") and not mention.implied:
        cells = tuple(cell for cell in cells if mention.quantity.body in cell[1])
    return [header for header, value in cells if len(value.split()) <= _MAX_CELL_WORDS and number.search(value)]


def _owner(chunk: Chunk, header: str, source: Mention, context: NoteContext) -> str:
    """The name of a cell, if there are others that it could be taken for."""
    table = next((table for table in context.tables if chunk in table.chunks), None)
    if table is None:
        alike = {other.quantity.value for other in context.sources.mentions_in(chunk) if other.kind == source.kind}
        return label(header) if len(alike) > 1 else ""
    column = next((column for column in table.columns if column.header == header), None)
    if column is None or column is table.key or table.key.numbers or chunk.row is None:
        return ""
    name = table.names.get(chunk.row) or label(chunk.cells[0][1])
    is_shared = len(column.groups.get(column.cells.get(chunk.row, ""), ())) > 1
    return "" if is_shared or list(table.names.values()).count(name) > 1 else f"{name}, {label(header)}".strip(", ")
