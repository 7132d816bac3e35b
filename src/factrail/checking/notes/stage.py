"""Gather the notes of each segment of a window."""

from collections.abc import Sequence

from factrail.checking.chunks import Chunk
from factrail.checking.notes.columns import extremes
from factrail.checking.notes.comparisons import side_by_side, user_against_rules, versions
from factrail.checking.notes.moments import weekdays
from factrail.checking.notes.note import Note, Notes
from factrail.checking.notes.owners import with_owner
from factrail.checking.notes.sources import Sources
from factrail.checking.notes.values import account_for, claimed_values
from factrail.checking.notes.verbatim import identifiers, quotations
from factrail.checking.notes.window import Window
from factrail.text.sentences import estimate_tokens

_MAX_TOKENS = 36
_MAX_EARLIER_CHARS = 600


def work_out(segments: Sequence[str], shown: Sequence[Chunk], sources: Sources, earlier: str = "") -> list[Notes]:
    """The notes of each segment. `shown` are the chunks that the model reads, and `earlier` precedes the window.

    The model reads all the lines of a window, so a line is given only to the first segment that calls for it.
    """
    earlier = earlier[-_MAX_EARLIER_CHARS:]
    window = Window("\n".join([earlier, *segments]), shown, sources)
    values = [claimed_values(segment) for segment in segments]
    accounts = account_for([mention for claimed in values for mention in claimed], earlier, window)
    written: set[str] = set()
    results = []
    for place, (segment, claimed) in enumerate(zip(segments, values, strict=True)):
        is_opening = place == 0 and not earlier
        owned = {mention: with_owner(mention, accounts[mention], window) for mention in claimed}
        notes = [
            *identifiers(segment, sources),
            *weekdays(segment, claimed, window),
            *(owned[mention] for mention in claimed if accounts[mention] != Note()),
            *quotations(segment, sources),
            *versions(segment, is_opening, window),
            *user_against_rules(claimed, is_opening, window),
            *extremes(segment, claimed, window),
            *(owned[mention] for mention in claimed if accounts[mention] == Note()),
            *side_by_side([mention for mention in claimed if not accounts[mention].line]),
        ]
        mismatches = sorted((note.mismatch for note in notes if note.mismatch), key=lambda found: found.start)
        results.append(Notes(_lines(notes, written), tuple(mismatches)))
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
