"""Account for each value of a window: by a source, by a derivation, or not at all."""

import re
from collections.abc import Sequence

from factrail.checking.notes.arithmetic import Derivation, derive
from factrail.checking.notes.columns import aggregates, counts
from factrail.checking.notes.comparisons import enclosed
from factrail.checking.notes.dates import convert_zone, derive_date_or_time
from factrail.checking.notes.matching import find_source
from factrail.checking.notes.mentions import Mention, find_mentions
from factrail.checking.notes.note import Note, statement
from factrail.checking.notes.sources import NoteContext, digits_of, spaced_run
from factrail.checking.notes.unsourced import report
from factrail.checking.notes.verbatim import find_identifiers
from factrail.text.quantities.numerals import TRAILING_SCALE
from factrail.text.spans import overlaps_any

# A derivation up to this chance is told to the model.
_PLAUSIBLE = 1.0
# Small counts, and values that the evidence states out of sight, match too much by chance.
_COMPELLING = 0.2
_MAX_EARLIER_VALUES = 6
# Numbering, references to the prompt's passages, the answer's own length, and offsets of time zones.
_NOT_A_VALUE = re.compile(
    r"^\W*\d{1,3}[.)] |\b(?:step|passage|source|document|option)s? #?\d\d?\b(?:(?:,|,? and| &|-) ?\d\d?\b)*"
    r"|\b\d{1,4}[- ]words?\b|\bword count\W+\d+|\b(?:UTC|GMT) ?[-+−][\d:]+",
    re.I,
)


def claimed_values(segment: str) -> list[Mention]:
    """The values of a segment that need a source."""
    mentions = find_mentions(segment)
    if not mentions:
        return []
    exempt = [match.span() for match in _NOT_A_VALUE.finditer(segment)]
    exempt += [match.span() for match in find_identifiers(segment)]
    return [mention for mention in mentions if not overlaps_any(mention.quantity.number_span, exempt)]


def account_for(claimed: Sequence[Mention], earlier: str, context: NoteContext) -> dict[Mention, Note]:
    """The note on each claimed value. One that is accounted for becomes an operand for the others."""
    notes = {mention: note for mention in claimed if (note := _sourced(mention, context))}
    pending = [mention for mention in claimed if mention not in notes]
    if not pending:
        return notes
    before = claimed_values(earlier)[-_MAX_EARLIER_VALUES:]
    sourced = [mention for mention in before if _sourced(mention, context)]
    context.accounted.extend(sourced + [mention for mention, note in notes.items() if not note.mismatch])
    # A small count may come from counting, which is the model's to judge.
    context.accounted.extend(mention for mention in pending if mention.is_small_count and not mention.is_worded)
    best = _derive_all([mention for mention in before if mention not in sourced] + pending, context)
    return notes | {mention: _explain(mention, best.get(mention), context) for mention in pending}


def _sourced(claimed: Mention, context: NoteContext) -> Note | None:
    if claimed.kind == "time" and (converted := convert_zone(claimed, context)):
        return converted
    if note := find_source(claimed, [*context.stated, *context.said], context):
        return note
    parts = claimed.parts()
    return Note() if parts and all(_sourced(part, context) for part in parts) else None


def _derive_all(pending: list[Mention], context: NoteContext) -> dict[Mention, Derivation]:
    """The best derivation of each value. A total may come before its parts, so there is a second round."""
    best: dict[Mention, Derivation] = {}
    for _ in range(2):
        known = len(context.accounted)
        for mention in pending:
            if derivation := _best_derivation(mention, context):
                best[mention] = derivation
                if derivation.chance <= _PLAUSIBLE and mention not in context.accounted:
                    context.accounted.append(mention)
        pending = [mention for mention in pending if mention not in context.accounted]
        if len(context.accounted) == known:
            break
    return best


def _best_derivation(claimed: Mention, context: NoteContext) -> Derivation | None:
    is_trivial = claimed.amount is not None and claimed.amount.number == 1 and claimed.kind != "duration"
    if is_trivial or (claimed.is_worded and claimed.kind == "ordinal"):
        return None
    operands = [other for other in context.operands(claimed) if other.quantity.readings != claimed.quantity.readings]
    derivations = list(derive_date_or_time(claimed, operands))
    if claimed.amount and claimed.kind not in ("time", "ordinal"):
        derivations += [*derive(claimed, operands, context.terms), *aggregates(claimed, context)]
    return min(derivations, default=None)


def _without_scale(claimed: Mention, context: NoteContext) -> Mention | None:
    """The 4.3 of "4.3 million", if it may come from a table that has lost its caption."""
    scale = TRAILING_SCALE.search(claimed.quantity.number_text)
    rows = [chunk for chunk in context.shown if chunk.cells] if scale else []
    if not scale or all(map(context.sources.conventions.scale_of, rows)):
        return None
    found = find_mentions(claimed.quantity.number_text[: scale.start()])
    return Mention(found[0].quantity, claimed.text) if found and found[0].amount else None


def _explain(claimed: Mention, derivation: Derivation | None, context: NoteContext) -> Note:
    """The note on a value that no shown chunk states."""
    if summary := enclosed(claimed, context):
        return summary
    is_count = claimed.kind == "number" and claimed.measure.step == 1 and not claimed.is_worded
    counted = counts(claimed, context) if is_count else None
    if counted and not counted.mismatch:
        return counted
    is_stated = _is_stated_otherwise(claimed, context)
    # The figures of a table add up among themselves, so only the user's amounts make a calculation worth showing.
    if is_stated and context.tables and not any(other.amount for other in context.said):
        return counted or Note()
    is_told = derivation is not None and (derivation.text.startswith("=") or not is_stated)
    if derivation and is_told and derivation.chance <= (_COMPELLING if is_stated else _PLAUSIBLE):
        is_idle = (claimed.is_small_count or claimed.is_worded) and derivation.chance > 2 * _COMPELLING
        return Note("" if is_idle else statement(claimed.spelling, derivation.text))
    if is_stated:
        return counted or Note()
    if (unscaled := _without_scale(claimed, context)) and (guess := _best_derivation(unscaled, context)):
        if guess.chance <= _PLAUSIBLE:
            return Note(statement(unscaled.spelling, guess.text), report(claimed, context, guess).mismatch)
        derivation = min(guess, derivation or guess)
    return counted or report(claimed, context, derivation)


def _is_stated_otherwise(claimed: Mention, context: NoteContext) -> bool:
    """Whether it is part of a name, or in a chunk that is not shown.

    That chunk must be related to the window, or any unrelated passage could excuse a value.
    """
    digits = digits_of(claimed.spelling)
    if digits and context.unread_digits.issuperset(digits):
        return True
    if (run := spaced_run(claimed)) and re.search(run.replace(" ", r"\W?"), context.sources.text):
        return True
    if claimed.is_small_count or claimed.is_worded:
        return False
    near = context.sources.mentions_near(claimed)
    related = [other for other in near if other.chunk is None or context.is_related(other.chunk)]
    return find_source(claimed, [*related, *context.in_other_rows], context) is not None
