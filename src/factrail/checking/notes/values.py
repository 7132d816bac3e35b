"""Account for each value of a window: by a source, by a derivation, or not at all."""

import re
from collections.abc import Sequence

from factrail.checking.notes.arithmetic import Derivation, Target, derive
from factrail.checking.notes.columns import aggregates, counts
from factrail.checking.notes.matching import find_source
from factrail.checking.notes.mentions import Mention, find_mentions, parts_of
from factrail.checking.notes.moments import convert_zone, derive_moment
from factrail.checking.notes.note import Note
from factrail.checking.notes.unsourced import report
from factrail.checking.notes.verbatim import IDENTIFIER
from factrail.checking.notes.window import Window
from factrail.text.spans import overlaps_any

# A derivation is told to the model up to the first chance, and spares the claim up to the second.
_PLAUSIBLE, _POSSIBLE = 0.6, 2.0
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
    exempt += [match.span() for match in IDENTIFIER.finditer(segment) if match.lastgroup in ("link", "number")]
    return [mention for mention in mentions if not overlaps_any(mention.quantity.number_span, exempt)]


def account_for(claimed: Sequence[Mention], earlier: str, window: Window) -> dict[Mention, list[Note]]:
    """The notes on each claimed value. One that is accounted for becomes an operand for the others."""
    notes = {mention: note for mention in claimed if (note := _sourced(mention, window))}
    pending = [mention for mention in claimed if mention not in notes]
    if not pending:
        return {mention: [note] for mention, note in notes.items()}
    before = claimed_values(earlier)[-8:]
    sourced = [mention for mention in before if _sourced(mention, window)]
    window.accounted.extend(sourced + [mention for mention, note in notes.items() if not note.mismatch])
    # A small count may come from counting, which is the model's to judge.
    window.accounted.extend(mention for mention in pending if mention.is_small_count and mention.quantity.value != 1)
    best = _derive_all([mention for mention in before if mention not in sourced] + pending, window)
    found = {mention: [note] for mention, note in notes.items()}
    return found | {mention: _explain(mention, best.get(mention), window) for mention in pending}


def _sourced(claimed: Mention, window: Window) -> Note | None:
    if claimed.kind == "time" and (converted := convert_zone(claimed, window)):
        return converted
    note = find_source(claimed, [*window.stated, *window.said], window)
    parts = parts_of(claimed)
    return Note() if note is None and parts and all(_sourced(part, window) for part in parts) else note


def _derive_all(pending: list[Mention], window: Window) -> dict[Mention, Derivation]:
    """The best derivation of each value. A total may come before its parts, so there is a second round."""
    best: dict[Mention, Derivation] = {}
    for _ in range(2):
        known = len(window.accounted)
        for mention in pending:
            if derivation := _best_derivation(mention, window):
                best[mention] = derivation
                if derivation.chance <= _PLAUSIBLE and mention not in window.accounted:
                    window.accounted.append(mention)
        pending = [mention for mention in pending if mention not in window.accounted]
        if len(window.accounted) == known:
            break
    return best


def _best_derivation(claimed: Mention, window: Window) -> Derivation | None:
    if claimed.kind != "duration" and claimed.amount and claimed.amount.number == 1:
        return None
    operands = [other for other in window.operands(claimed) if other.quantity.value != claimed.quantity.value]
    derivations = list(derive_moment(claimed, operands))
    if claimed.amount and claimed.kind not in ("time", "ordinal"):
        derivations += derive(claimed, operands, window.terms)
        derivations += aggregates(Target.of(claimed.amount, claimed.quantity.qualifier), claimed, window)
    return min(derivations, default=None)


def _explain(claimed: Mention, derivation: Derivation | None, window: Window) -> list[Note]:
    is_count = claimed.kind == "number" and claimed.quantity.amounts[0].step == 1
    counted = counts(claimed, window) if is_count else []
    if lines := [line for count, line in counted if count == claimed.quantity.value]:
        return [Note(lines[0])]
    if derivation and derivation.chance <= _PLAUSIBLE:
        return [Note(f"{claimed.spelling} {derivation.text.removesuffix('.')}.")]
    if _is_stated_elsewhere(claimed, window):
        return []
    note = report(claimed, window, derivable=derivation is not None and derivation.chance <= _POSSIBLE)
    if (
        claimed.amount
        and (claimed.kind == "ordinal" or claimed.amount.number == 1)
        and note.mismatch
        and not note.mismatch.conflict
        and not claimed.spelling[0].isdigit()
    ):
        return [Note(mismatch=note.mismatch)]
    return [note, *(Note(line) for _, line in counted[:1] if claimed.is_small_count)]


def _is_stated_elsewhere(claimed: Mention, window: Window) -> bool:
    """Whether a chunk that is not shown has the value. It must share a word, or an unrelated passage could excuse it."""
    if claimed.is_small_count:
        return False
    near = [other for other in window.sources.mentions_near(claimed.quantity) if other.chunk not in window.shown]
    related = [other for other in near if other.chunk and not window.terms.isdisjoint(other.chunk.terms)]
    return find_source(claimed, related + window.sources.user_mentions[len(window.said) :], window) is not None
