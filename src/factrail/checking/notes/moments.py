"""Calendar and clock arithmetic: weekdays, offsets, spans and time zones."""

import re
from collections.abc import Iterator, Sequence
from datetime import date, timedelta
from itertools import combinations, islice, product

from factrail.checking.notes.arithmetic import Derivation, Target
from factrail.checking.notes.mentions import Mention, distinct
from factrail.checking.notes.note import Mismatch, Note
from factrail.checking.notes.window import Window
from factrail.text.quantities import Amount, Date
from factrail.text.quantities.lexicon import UNITS

_WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
_WEEKDAY = re.compile(rf"\b(?:{'|'.join(_WEEKDAYS)})\b")
_BESIDE = re.compile(r",? \(?(?:the )?")
_ZONES = {
    **{"Z": 0, "UTC": 0, "GMT": 0, "BST": 1, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "IST": 5.5, "SGT": 8, "JST": 9},
    **{"AEST": 10, "AEDT": 11, "EST": -5, "EDT": -4, "CST": -6, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7},
}
_OFFSET = r"(?P<sign>[-+−])(?P<hours>[01]?\d)(?::?(?P<minutes>[034][05]))?\b"
_ZONE = re.compile(rf"(?:\.\d{{1,9}})?(?: ?\(?(?P<name>{'|'.join(_ZONES)})\b)?(?:{_OFFSET})?")
_UTC_OFFSET = re.compile(rf"\b(?P<name>UTC|GMT) ?{_OFFSET}")
ANY_ZONE = re.compile(
    rf"\b(?:{'|'.join(_ZONES)}|[ECMP]T|[A-Z]\w+ [Tt]ime|[Tt]ime ?zone|[A-Z]\w+/[A-Z]\w+)\b|:\d\d(?:Z|\+\d\d:)"
)
_MAX_OPERANDS = 6
_DAY_MINUTES = 24 * 60
_MINUTE, _DAY, _MONTH, _YEAR = (UNITS[name][0] for name in ("minute", "day", "month", "year"))
# Stands in for a year that is not written. It is not a leap year.
_ANY_YEAR = 2001
# A span that counts both its ends, or an age before the birthday, is off by one.
_OFF_BY_ONE = 6


def weekdays(segment: str, claimed: Sequence[Mention], window: Window) -> Iterator[Note]:
    """The weekday of each date, if the segment names a weekday."""
    names = list(_WEEKDAY.finditer(segment))
    if not names:
        return
    dated = [mention for mention in claimed if mention.date and mention.date.day]
    if not dated and any(name[0][:3] not in window.shown_text for name in names):
        dated = list(distinct(other for other in window.stated if other.date and other.date.day))
        dated = sorted(dated, key=lambda other: -len(other.neighbours & window.terms))[: len(names)]
    for mention in dated:
        if len(mention.quantity.dates) > 1 or (day := _in_known_year(mention.quantity.dates[0], window)) is None:
            continue
        weekday = _WEEKDAYS[day.weekday()]
        wrong = [name for name in names if mention.text is segment and name[0] != weekday and _is_beside(name, mention)]
        certain = bool(wrong) and wrong[0][0][:3] not in window.shown_text
        reason = f"{mention.spelling} is a {weekday}"
        yield Note(f"{reason}.", Mismatch(*wrong[0].span(), reason, True, certain) if wrong else None)


def derive_moment(claimed: Mention, operands: Sequence[Mention]) -> Iterator[Derivation]:
    """Every way to get a date or a time from another and a duration, or a duration from two dates or times."""
    dates, times, durations = (
        list(enumerate(islice(distinct(other for other in operands if other.quantity.kind == kind), _MAX_OPERANDS), 1))
        for kind in ("date", "time", "duration")
    )
    if claimed.kind in ("date", "time"):
        for (first, start), (second, length) in product(dates if claimed.date else times, durations):
            for sign in (1, -1):
                text = f"{start.spelling} {'+' if sign > 0 else '-'} {length.spelling}"
                if chance := _chance_of_offset(claimed, start, length.quantity.amounts[0], sign):
                    yield Derivation(first * second * abs(chance), f"{'=' if chance > 0 else '≈'} {text}")
    elif claimed.amount and claimed.kind in ("duration", "number", "ordinal"):
        target = Target.of(claimed.amount, claimed.quantity.qualifier)
        for (first, a), (second, b) in [*combinations(dates, 2), *combinations(times, 2)]:
            for length, choices in _spans(a, b, claimed.amount):
                start, end = (a, b) if length > 0 else (b, a)
                text = f"{start.spelling} to {end.spelling}" + " inclusive" * (choices == 2)
                if target.holds(length):
                    yield target.derivation(
                        length, text, (first + second) / 3 * choices * (1 if claimed.kind == "duration" else 2)
                    )


def convert_zone(claimed: Mention, window: Window) -> Note | None:
    """The time of the evidence that `claimed` is in another zone, or the fault of copying one across zones."""
    own = _zone_of(claimed)
    zones = (
        [own] if own else [_zone(match) for match in _UTC_OFFSET.finditer(f"{window.sources.question} {window.text}")]
    )
    zoned = [
        (other, zone) for other in (*window.stated, *window.said) if other.kind == "time" and (zone := _zone_of(other))
    ]
    minutes = {amount.number for amount in claimed.quantity.amounts if amount.kind == "time"}
    copied = None
    for (name, offset), (other, (their_name, their_offset)) in product(zones[:2], zoned):
        local = (other.quantity.amounts[0].number + offset - their_offset) % _DAY_MINUTES
        theirs = other.spelling if other.implied else f"{other.spelling} {their_name}"
        if local in minutes:
            return Note(f"{claimed.spelling} {name} = {theirs}.") if offset != their_offset else None
        if own and other.quantity.amounts[0].number in minutes:
            fact = f"{theirs} = {local // 60:.0f}:{local % 60:02.0f} {name}"
            copied = Note(f"{fact}.", Mismatch(*claimed.quantity.body_span, fact, True, len(zoned) == 1))
    return copied


def calendar_day(value: Date, year: int = _ANY_YEAR) -> date | None:
    """The day that `value` names, in `year` if it has none."""
    try:
        return date(value.year or year, value.month or 0, value.day or 0)
    except ValueError:
        return None


def _in_known_year(value: Date, window: Window) -> date | None:
    """A day without a year takes that of the same day in the evidence."""
    stated = (other.date for other in window.stated if other.date)
    years = (
        {value.year}
        if value.year
        else {other.year for other in stated if (other.month, other.day) == (value.month, value.day)}
    )
    known = [year for year in years if year]
    return calendar_day(value, known[0]) if len(known) == 1 else None


def _is_beside(name: re.Match[str], mention: Mention) -> bool:
    start, end = mention.quantity.body_span
    return (
        _BESIDE.fullmatch(name.string, name.end(), start) is not None
        or name.string[end : name.end() + 1] == f" ({name[0]})"
    )


def _zone_of(mention: Mention) -> tuple[str, float] | None:
    if mention.implied:
        return "UTC", 0
    match = _ZONE.match(mention.text, (mention.whole or mention.quantity).end)
    is_timestamp = mention.text[: mention.quantity.start].endswith("T")
    if mention.whole and mention.text[mention.whole.start - 1 : mention.whole.start] == "T":
        match = _ZONE.match(mention.text, mention.quantity.end)
    return _zone(match) if match and (match["name"] or (match["sign"] and is_timestamp)) else None


def _zone(match: re.Match[str]) -> tuple[str, float]:
    """The zone's name, and its minutes east of Greenwich."""
    if not match["sign"] or match["name"] not in (None, "UTC", "GMT"):
        return match["name"].replace("Z", "UTC"), 60 * _ZONES[match["name"]]
    minutes = 60 * int(match["hours"]) + int(match["minutes"] or 0)
    name = f"UTC{match['sign']}{minutes // 60}" + f":{minutes % 60}" * bool(minutes % 60)
    return name, minutes if match["sign"] == "+" else -minutes


def _chance_of_offset(claimed: Mention, start: Mention, length: Amount, sign: int) -> float:
    """How easily `start` and `length` could give `claimed` by chance. Negative if they are a day out, and 0 if more."""
    if not (claimed.date and start.date):
        ends = {
            (time.number + sign * length.number_in(_MINUTE)) % _DAY_MINUTES
            for time in start.quantity.amounts
            if time.kind == "time"
        }
        return 0.05 * (length.value < _DAY.size and any(time.number in ends for time in claimed.quantity.amounts))
    ours, theirs = claimed.date, start.date
    if length.unit.size >= _MONTH.size:
        months = (theirs.year or _ANY_YEAR) * 12 + (theirs.month or 1) - 1 + sign * round(length.number_in(_MONTH))
        end = Date(theirs.year and months // 12, theirs.month and months % 12 + 1, theirs.day)
    elif (day := calendar_day(theirs)) and length.value < 100 * _YEAR.size and 200 < day.year < 9000:
        day += timedelta(days=sign * round(length.number_in(_DAY)))
        end = Date(theirs.year and day.year, day.month, day.day)
    else:
        return 0
    if (
        ours.day
        and end.day
        and (first := calendar_day(ours, end.year or _ANY_YEAR))
        and (second := calendar_day(end, first.year))
    ):
        return {0: 0.02, 1: -0.02 * _OFF_BY_ONE}.get(abs((first - second).days), 0)
    is_same = not ours.day and ours.year in (None, end.year) and ours.month in (None, end.month)
    return 0.08 * is_same


def _spans(a: Mention, b: Mention, claimed: Amount) -> Iterator[tuple[float, float]]:
    """The time from `a` to `b` in the claimed unit, each way that people count it, with its number of choices."""
    is_duration = claimed.kind == "duration"
    if not (a.date and b.date):
        minutes = b.quantity.amounts[0].number - a.quantity.amounts[0].number
        for length, choices in (
            ((minutes, 1), (minutes - _DAY_MINUTES * (1 if minutes > 0 else -1), 3)) if is_duration else ()
        ):
            yield Amount(length, 1, _MINUTE).number_in(claimed.unit), choices
        return
    year = a.date.year or b.date.year or _ANY_YEAR
    start, end = calendar_day(a.date, year), calendar_day(b.date, year)
    if start and end and (not is_duration or claimed.unit.size < _MONTH.size):
        days = (end - start).days
        yield Amount(days, 1, _DAY).number_in(claimed.unit) if is_duration else days, 1
        if not is_duration or claimed.unit == _DAY:
            yield days + (1 if days > 0 else -1), 2
    years = (b.date.year or year) - (a.date.year or year)
    months = 12 * years + (b.date.month - a.date.month if a.date.month and b.date.month else 0)
    if is_duration and claimed.unit.size >= _MONTH.size:
        yield Amount(months, 1, _MONTH).number_in(claimed.unit), 1
    if years and (not is_duration or claimed.unit == _YEAR):
        yield years, 1
        yield years - (1 if years > 0 else -1), 1 if abs(months) < 12 * abs(years) else _OFF_BY_ONE
