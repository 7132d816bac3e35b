"""Say what is wrong with a value that has no source and no derivation, and whether that is certain."""

import re
from collections.abc import Sequence

from factrail.checking.notes.arithmetic import Derivation
from factrail.checking.notes.comparisons import compare
from factrail.checking.notes.dates import ANY_ZONE
from factrail.checking.notes.mentions import HEDGES, Mention, is_far
from factrail.checking.notes.note import Mismatch, Note, conflict, no_source
from factrail.checking.notes.sources import NoteContext, digits_of, spaced_run
from factrail.text.language import ENGLISH, language_of
from factrail.text.quantities import Date, Quantity, fits
from factrail.text.quantities.fitting import adds_detail, differs_only_in_unit, wrong_span
from factrail.text.quantities.lexicon import word_after
from factrail.text.spans import Span

_NOUNS = {"date": "date", "time": "time", "duration": "duration", "money": "amount"}
# People round this far without a word, and a value this many times larger is seldom the same thing.
_ROUGHLY, _FAR = 0.1, 4
_FEW = 12
# A rule of several steps may lead this far from a date in play.
_NEAR_MONTHS = 2
# A derivation up to this chance spares the claim.
_POSSIBLE = 3.0
_ALL_THE_TIME = re.compile(r"(?:seven|7)[- ]days? a week|(?:24|twenty-four)[- ]hours?|24/7|100 ?%", re.I)


def report(claimed: Mention, context: NoteContext, derivation: Derivation | None) -> Note:
    """The note on `claimed`, whose best `derivation` is too unlikely to tell the model."""
    quantity = claimed.quantity
    stated = [other for other in context.stated if other.meaning is None]
    rival = _rival_of(claimed, stated, context)
    is_loose = _is_figure_of_speech(claimed, rival)
    is_excused = is_loose or (derivation is not None and _is_possible(derivation, claimed, rival, context))
    certain = _is_slip(claimed, rival) or not (is_excused or _could_be_true(claimed, rival, stated, context))
    # Most true answers have a "one" or a "two" that nothing states, so a line would be noise.
    is_contested = rival is not None and bool(claimed.noun & rival.noun) and not claimed.is_worded
    is_quiet = (is_loose and not is_contested and not _is_new_number(claimed, context)) or _has_same_digits(
        claimed, stated, context
    )
    line = "" if is_quiet else no_source(claimed.spelling)
    if rival and quantity.qualifier not in (None, *HEDGES) and (order := compare(rival, claimed)):
        line = order if fits(quantity, rival.bare) else f"{line} {order}".strip()
    if rival is None or adds_detail(quantity, rival.quantity) or fits(quantity, rival.bare):
        reason = f"the evidence does not give this {_NOUNS.get(claimed.kind, 'figure')}"
        return Note(line, Mismatch(*_unstated_span(quantity, stated), reason, conflict=False, certain=certain))
    theirs = rival.range.text if rival.range else _with_qualifier(rival.quantity)
    return conflict(line, wrong_span(quantity, rival.quantity), theirs, certain)


def _is_new_number(claimed: Mention, context: NoteContext) -> bool:
    """Whether it is like "three days" or "five wards", with no such number in sight."""
    if claimed.is_worded or claimed.kind in ("ordinal", "percent") or claimed.before.endswith(("out of ", "/")):
        return False
    number = claimed.measure.number
    # A bare count mostly sums up a list.
    if number < (5 if claimed.kind == "number" else 2) or _ALL_THE_TIME.match(claimed.text, claimed.quantity.start):
        return False
    return all(other.measure.number != number for other in (*context.stated, *context.said) if other.amount)


def _with_qualifier(quantity: Quantity) -> str:
    start, end = (offset - quantity.start for offset in quantity.body_span)
    return quantity.text[:start] + quantity.spelling + quantity.text[end:]


def _rival_of(claimed: Mention, stated: Sequence[Mention], context: NoteContext) -> Mention | None:
    """The stated value that looks like the same thing."""
    slips = {other for other in stated if differs_only_in_unit(claimed.quantity, other.quantity)}
    alike = [other for other in stated if other in slips or _could_be_same_thing(claimed, other)]
    if not claimed.neighbours and not slips:
        # A bare value is of whatever was asked.
        alike = [other for other in alike if other.neighbours & context.question_terms] or alike

    def standing(other: Mention) -> tuple[float, bool]:
        bonus = 1 if other in slips else -is_far(claimed, other, _FAR)
        return claimed.likeness(other) + bonus, other.kind == claimed.kind

    rival = max(alike, key=standing, default=None)
    if rival is None or rival in slips or (len(alike) == 1 and not claimed.neighbours):
        return rival
    # A unit says much of what a value is. A plain number has only its neighbours.
    needed = 2 if {claimed.kind, rival.kind} & {"number", "ordinal", "date"} else 1
    return rival if claimed.likeness(rival) >= needed else None


def _could_be_same_thing(claimed: Mention, stated: Mention) -> bool:
    if claimed.kind != stated.kind:
        is_unitless = stated.is_field and stated.kind == "number" and claimed.kind not in ("date", "time", "ordinal")
        return is_unitless and not is_far(claimed, stated, _FAR)
    if claimed.kind != "number" or claimed.noun & stated.noun:
        return True
    # "80 countries" is not "110 readers", and "three reviews" is not a rating of 3.5.
    counts_things = claimed.noun and word_after(claimed.text, claimed.quantity.end).endswith("s")
    return not (counts_things and stated.noun) and not (claimed.is_small_count and stated.measure.number > _FEW * _FAR)


def _is_possible(derivation: Derivation, claimed: Mention, rival: Mention | None, context: NoteContext) -> bool:
    """Answers calculate with the user's values and with tables, unless the evidence plainly gives the same thing."""
    may_calculate = any(other.is_field for other in context.stated) or not all(
        other.is_worded for other in context.said
    )
    return derivation.chance <= _POSSIBLE or (may_calculate and not (rival and claimed.likeness(rival) >= 3))


def _is_slip(claimed: Mention, rival: Mention | None) -> bool:
    """Whether it is like 5 g for 5 mg. A rise of two percentage points is often called a rise of 2%."""
    if rival is None or claimed.is_worded or {claimed.kind, rival.kind} == {"percent", "points"}:
        return False
    return differs_only_in_unit(claimed.quantity, rival.quantity) and claimed.likeness(rival) >= 2


def _is_figure_of_speech(claimed: Mention, rival: Mention | None) -> bool:
    """Small counts, positions, "half", "a day" and "out of 5" sum up what evidence says in other words."""
    if claimed.amount is None or claimed.kind == "time":
        return False
    number = claimed.amount.number
    is_contested = rival is not None and rival.kind == claimed.kind and rival.measure.unit == claimed.measure.unit
    if claimed.kind in ("times", "duration") and number in range(_FEW + 1) and not claimed.is_worded:
        return not is_contested and claimed.spelling[0].isalpha()
    is_share = claimed.kind == "percent" and not any(sign in claimed.spelling for sign in ("%", "cent"))
    is_top_of_scale = claimed.before.endswith(("out of ", "/")) and number in (5, 10, 100)
    is_position = claimed.kind == "ordinal" and not (rival and claimed.noun & rival.noun)
    is_always = _ALL_THE_TIME.match(claimed.text, claimed.quantity.body_span[0]) is not None
    is_small = claimed.is_small_count or claimed.is_worded or number == 0
    return is_small or is_share or is_top_of_scale or is_position or is_always


def _could_be_true(claimed: Mention, rival: Mention | None, stated: Sequence[Mention], context: NoteContext) -> bool:
    """Whether a true answer could hold this value although nothing here accounts for it."""
    if any(other.range and fits(other.range, claimed.bare) for other in stated):
        return True
    if claimed.kind == "number" and _is_setting(claimed, stated, context):
        return True
    # The parser reads English, so elsewhere it misses number words, months and units.
    if _has_same_digits(claimed, stated, context) or spaced_run(claimed) or language_of(context.text) != ENGLISH:
        return True
    if claimed.date:
        known = [*stated, *context.said]
        return _is_implied_date(claimed, claimed.date, known, context) or _may_follow(claimed, rival, known)
    if claimed.kind == "time":
        return _is_implied_time(claimed, [*stated, *context.said], context)
    if claimed.quantity.qualifier not in (None, *HEDGES):
        return any(
            fits(claimed.quantity, other.bare) for other in stated if not rival or not is_far(claimed, other, _FAR)
        )
    if claimed.range and any(fits(claimed.range, other.bare) for other in stated if not other.range):
        return True
    return any(_is_rough(claimed, other) for other in stated)


def _is_setting(claimed: Mention, stated: Sequence[Mention], context: NoteContext) -> bool:
    """Whether a plain number is a duration in milliseconds, or a version in a name such as "linux_2_28"."""
    number = claimed.measure.number
    if any(other.kind == "duration" and other.measure.value * 1000 == number for other in stated):
        return True
    version = re.compile(rf"(?<!\d){'[._]'.join(map(re.escape, claimed.spelling.split('.')))}(?!\d)")
    passages = {chunk.passage for chunk in context.shown} if "." in claimed.spelling else ()
    return any(version.search(chunk.text) for chunk in context.sources.chunks if chunk.passage in passages)


def _has_same_digits(claimed: Mention, stated: Sequence[Mention], context: NoteContext) -> bool:
    """Other languages group digits and write dates otherwise, and a table may have lost its caption."""
    digits = digits_of(claimed.spelling)
    if not digits or claimed.kind == "time":
        return False
    if claimed.date:
        shown = " ".join(["", *digits_of(context.shown_text), ""])
        return len(digits) == 3 and f" {' '.join(digits)} " in shown
    return any(
        digits_of(other.spelling) == digits and other.measure.number != claimed.measure.number
        for other in stated
        if other.amount and other.amount.step <= 1 and not other.implied
        if other.is_field or claimed.measure.step <= 1
    )


def _is_implied_date(claimed: Mention, ours: Date, known: Sequence[Mention], context: NoteContext) -> bool:
    """Whether it joins a stated day to a stated year, or is a month that the evidence names in passing."""
    dates = [date for other in known for date in other.quantity.dates]
    if not (ours.year or ours.day):
        return re.search(rf"\b{claimed.spelling[:3].lower()}", context.sources.text) is not None or bool(dates)
    has_year = ours.year is None or any(date.year == ours.year for date in dates)
    days = {(date.month, day) for date in dates if date.year is None for day in (None, date.day)}
    return has_year and (ours.month, ours.day) in days


def _may_follow(claimed: Mention, rival: Mention | None, known: Sequence[Mention]) -> bool:
    """Whether a rule may lead to this date from one near it: the user's own, or a stated one with a period."""
    ours = claimed.quantity.dates[0]
    if not ours.month or (rival and claimed.likeness(rival) >= 3):
        return False
    has_period = any(other.kind == "duration" for other in known)
    for theirs in (date for other in known if has_period or not other.chunk for date in other.quantity.dates):
        years = ours.year - theirs.year if ours.year and theirs.year else None
        shifts = (-1, 0, 1) if years is None else (years,)
        if theirs.month and any(abs(12 * shift + ours.month - theirs.month) <= _NEAR_MONTHS for shift in shifts):
            return True
    return False


def _is_implied_time(claimed: Mention, known: Sequence[Mention], context: NoteContext) -> bool:
    """Whether it adds the "pm" to "meet at 7", is a pace such as 5:30, or may be in another zone."""
    hour, minute = divmod(claimed.measure.number, 60)
    if not minute and any(
        other.kind == "number" and other.measure.number in (hour, hour % 12 or 12) for other in known
    ):
        return True
    is_pace = claimed.quantity.amounts[-1].kind == "duration" and all(other.kind != "time" for other in known)
    return is_pace or any(map(ANY_ZONE.search, (context.text, context.shown_text, context.sources.question)))


def _is_rough(claimed: Mention, stated: Mention) -> bool:
    """Whether the two differ only as far as a hedge or a conversion allows."""
    ours, theirs = claimed.amount, stated.amount
    if ours is None or theirs is None or ours.kind != theirs.kind:
        return False
    is_hedged = claimed.quantity.qualifier is not None or stated.quantity.qualifier in HEDGES
    is_converted = ours.unit != theirs.unit and ours.number != theirs.number
    is_close = abs(theirs.number_in(ours.unit) - ours.number) <= _ROUGHLY * abs(ours.number)
    return is_close and (is_hedged or is_converted)


def _unstated_span(claimed: Quantity, stated: Sequence[Mention]) -> Span:
    """All of the quantity, or only the year of a date whose day is stated."""
    days = {(date.month, date.day) for other in stated for date in other.quantity.dates}
    if any(date.year and date.month and (date.month, date.day) in days for date in claimed.dates):
        return claimed.number_span
    return claimed.body_span
