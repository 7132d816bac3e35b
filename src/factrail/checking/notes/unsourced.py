"""Say what is wrong with a value that has no source and no derivation, and whether that is certain."""

import re
from collections.abc import Sequence

from factrail.checking.notes.comparisons import compare
from factrail.checking.notes.mentions import HEDGES, Mention
from factrail.checking.notes.moments import ANY_ZONE
from factrail.checking.notes.note import Mismatch, Note, no_source
from factrail.checking.notes.sources import digits_of
from factrail.checking.notes.window import Window
from factrail.text.quantities import Date, Qualifier, Quantity, fits
from factrail.text.quantities.differences import adds_detail, differs_only_in_unit, wrong_span
from factrail.text.quantities.lexicon import word_after

_NOUNS = {"date": "date", "time": "time", "duration": "duration", "money": "amount"}
# People round this far without a word, and a value this many times larger is seldom the same thing.
_ROUGHLY, _FAR = 0.1, 4
_ALL_THE_TIME = re.compile(r"(?:seven|7)[- ]days?\b|(?:24|twenty-four)[- ]hours?|24/7|100 ?%", re.I)


def report(claimed: Mention, window: Window, derivable: bool) -> Note:
    """The note on `claimed`. If it is `derivable`, some unlikely arithmetic gives it."""
    quantity = claimed.quantity
    stated = [other for other in window.stated if other.meaning is None]
    rival = _rival_of(claimed, stated)
    is_slip = rival is not None and differs_only_in_unit(quantity, rival.quantity)
    is_slip = is_slip and rival is not None and {claimed.kind, rival.kind} != {"percent", "points"}
    certain = is_slip or not (derivable or _could_be_true(claimed, rival, stated, window))
    line = no_source(claimed.spelling)
    if rival and quantity.qualifier not in (None, *HEDGES) and (order := compare(rival, claimed)):
        line = order if fits(quantity, rival.bare) else f"{line} {order}"
    if rival is None or adds_detail(quantity, rival.quantity) or fits(quantity, rival.bare):
        reason = f"the evidence does not give this {_NOUNS.get(claimed.kind, 'figure')}"
        return Note(line, Mismatch(*_unstated_span(quantity, stated), reason, conflict=False, certain=certain))
    is_in_range = rival.whole is not None and rival.whole.qualifier is Qualifier.BETWEEN
    theirs = rival.whole.text if rival.whole and is_in_range else _with_qualifier(rival.quantity)
    return Note(line, Mismatch(*wrong_span(quantity, rival.quantity), f"the evidence says {theirs}", True, certain))


def _with_qualifier(quantity: Quantity) -> str:
    start, end = (offset - quantity.start for offset in quantity.body_span)
    return quantity.text[:start] + quantity.spelling + quantity.text[end:]


def _rival_of(claimed: Mention, stated: Sequence[Mention]) -> Mention | None:
    """The stated value that looks like the same thing."""
    slips = [other for other in stated if differs_only_in_unit(claimed.quantity, other.quantity)]
    alike = [other for other in stated if other in slips or _could_be_same_thing(claimed, other)]
    rival = max(
        alike, key=lambda other: claimed.likeness(other) + (other in slips) - _is_far(claimed, other), default=None
    )
    if rival in slips or (len(alike) == 1 and not claimed.neighbours):
        return rival
    # A unit says much of what a value is. A plain number has only its neighbours.
    needed = 2 if rival and {claimed.kind, rival.kind} & {"number", "ordinal", "date"} else 1
    return rival if rival and claimed.likeness(rival) >= needed else None


def _could_be_same_thing(claimed: Mention, stated: Mention) -> bool:
    if claimed.kind != stated.kind:
        is_field = stated.chunk is not None and (stated.chunk.citation.path is not None or bool(stated.chunk.cells))
        return is_field and stated.kind == "number" and claimed.kind not in ("date", "time", "ordinal")
    # "80 countries" is not "110 readers".
    counts_things = claimed.kind == "number" and word_after(claimed.text, claimed.quantity.end).endswith("s")
    return not (counts_things and claimed.noun and stated.noun) or bool(claimed.noun & stated.noun)


def _is_far(claimed: Mention, stated: Mention) -> bool:
    ours, theirs = claimed.quantity.value, stated.quantity.value
    if isinstance(ours, Date) or isinstance(theirs, Date):
        return False
    return max(abs(ours), abs(theirs)) > _FAR * min(abs(ours), abs(theirs))


def _could_be_true(claimed: Mention, rival: Mention | None, stated: Sequence[Mention], window: Window) -> bool:
    """Whether a true answer could hold this value although nothing here accounts for it."""
    quantity = claimed.quantity
    if _is_figure_of_speech(claimed, rival) or _is_spelled_otherwise(claimed, stated, window):
        return True
    if any(
        other.whole and other.whole.qualifier is Qualifier.BETWEEN and fits(other.whole, claimed.bare)
        for other in stated
    ):
        return True
    if claimed.date:
        return _is_implied_date(claimed.date, [*stated, *window.said])
    if claimed.kind == "time":
        hour, minute = divmod(quantity.amounts[0].number, 60)
        hours = {other.quantity.value for other in (*stated, *window.said) if other.kind == "number"}
        texts = (window.text, window.shown_text, window.sources.question)
        return (not minute and not hours.isdisjoint({hour, hour % 12 or 12})) or any(map(ANY_ZONE.search, texts))
    if quantity.qualifier not in (None, *HEDGES):
        return any(fits(quantity, other.bare) for other in stated if not _is_far(claimed, other) or rival is None)
    if claimed.whole and claimed.whole.qualifier is Qualifier.BETWEEN:
        inside = [other for other in stated if not other.whole and other.kind == claimed.kind]
        if any(fits(claimed.whole, other.bare) for other in inside):
            return True
    return any(_is_rough(claimed, other) for other in stated)


def _is_figure_of_speech(claimed: Mention, rival: Mention | None) -> bool:
    """Small counts, positions, "half", "a day" and "out of 5" sum up what evidence says in other words."""
    if claimed.is_small_count:
        return not (rival and claimed.kind == rival.kind == "times")
    is_worded = claimed.spelling.lower().startswith(("a ", "an ", "half", "one ", "one-", "once"))
    is_share = claimed.kind == "percent" and not any(sign in claimed.spelling for sign in ("%", "cent"))
    is_top_of_scale = claimed.before.endswith(("out of ", "/")) and claimed.quantity.value in (5, 10, 100)
    is_zero = claimed.quantity.value == 0 and claimed.kind != "time"
    is_position = claimed.kind == "ordinal" and not (rival and claimed.noun & rival.noun)
    is_always = _ALL_THE_TIME.match(claimed.text, claimed.quantity.body_span[0]) is not None
    return is_worded or is_share or is_top_of_scale or is_zero or is_position or is_always


def _is_spelled_otherwise(claimed: Mention, stated: Sequence[Mention], window: Window) -> bool:
    """Whether the evidence has the digits in a form that was not read as a value, or in a table with no scale."""
    digits = digits_of(claimed.spelling)
    readings = [other for other in stated if digits_of(other.spelling) == digits]
    if readings:
        return any(
            other.chunk
            and other.kind in ("number", "money")
            and not other.implied
            and other.quantity.amounts[0].step <= 1
            for other in readings
        )
    return bool(digits) and not claimed.date and window.sources.digit_runs.issuperset(digits)


def _is_implied_date(ours: Date, known: Sequence[Mention]) -> bool:
    """Whether it joins a stated day to a stated year, or is a neighbour of a stated day."""
    dates = [date for other in known for date in other.quantity.dates]
    has_year = ours.year is None or any(date.year == ours.year for date in dates)
    return has_year and any(
        date.year is None and date.month == ours.month and ours.day in (None, date.day) for date in dates
    )


def _is_rough(claimed: Mention, stated: Mention) -> bool:
    """Whether the two differ only as a hedge, a large round number or a conversion allows."""
    ours, theirs = claimed.amount, stated.amount
    if ours is None or theirs is None or ours.kind != theirs.kind:
        return False
    is_hedged = claimed.quantity.qualifier is not None or stated.quantity.qualifier in HEDGES
    is_converted = ours.unit != theirs.unit and ours.number != theirs.number
    return (is_hedged or is_converted) and abs(theirs.number_in(ours.unit) - ours.number) <= _ROUGHLY * abs(ours.number)


def _unstated_span(claimed: Quantity, stated: Sequence[Mention]) -> tuple[int, int]:
    """All of the quantity, or only the year of a date whose day is stated."""
    days = {(date.month, date.day) for other in stated for date in other.quantity.dates}
    if any(date.year and date.month and (date.month, date.day) in days for date in claimed.dates):
        return claimed.number_span
    return claimed.body_span
