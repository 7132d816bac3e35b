"""Calendar and clock arithmetic: weekdays, offsets, spans and time zones."""

import math
import re
from collections.abc import Iterator, Sequence
from datetime import date, timedelta
from itertools import combinations, islice, product
from typing import NamedTuple

from factrail.checking.notes.arithmetic import Derivation, Target
from factrail.checking.notes.mentions import Mention, distinct
from factrail.checking.notes.note import Mismatch, Note, statement
from factrail.checking.notes.sources import NoteContext
from factrail.text.quantities import Amount, Date
from factrail.text.quantities.lexicon import UNITS

_WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
_WEEKDAY = re.compile(rf"\b(?:{'|'.join(_WEEKDAYS)})\b")
_BESIDE = re.compile(r",? \(?(?:the )?")
_ZONES = {"Z": 0, "UTC": 0, "GMT": 0, "BST": 1, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "IST": 5.5, "SGT": 8}
_ZONES |= {"JST": 9, "AEST": 10, "AEDT": 11, "EST": -5, "EDT": -4, "CST": -6, "CDT": -5, "MST": -7, "MDT": -6}
_ZONES |= {"PST": -8, "PDT": -7}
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
_MAX_YEARS = 1000
_WORKING_DAYS = re.compile(r"business|working")


class _Zone(NamedTuple):
    name: str
    minutes_east: float


def weekdays(segment: str, claimed: Sequence[Mention], context: NoteContext) -> Iterator[Note]:
    """If the segment names a weekday, that of each of its dates. If it has none, that of the evidence's likeliest."""
    names = list(_WEEKDAY.finditer(segment))
    dated = [mention for mention in claimed if names and mention.date and mention.date.day]
    if not dated and any(name[0][:3] not in context.shown_text for name in names):
        stated = distinct(other for other in context.stated if other.date and other.date.day)
        dated = sorted(stated, key=lambda other: -len(other.neighbours & context.terms))[: len(names)]
    for mention in dated:
        if len(mention.quantity.dates) == 1 and (day := _in_known_year(mention.quantity.dates[0], context)):
            weekday = _WEEKDAYS[day.weekday()]
            fact = f"{mention.spelling} is a {weekday}"
            wrong = next((name for name in names if name[0] != weekday and _is_beside(name, mention)), None)
            # The evidence itself may have the weekday wrong.
            mismatch = Mismatch(*wrong.span(), fact, True, wrong[0][:3] not in context.shown_text) if wrong else None
            yield Note(statement(fact), mismatch)


def derive_date_or_time(claimed: Mention, operands: Sequence[Mention]) -> Iterator[Derivation]:
    """Every way to get a date or a time from another and a duration, or a duration from two dates or times."""
    dates, times, durations = (
        list(enumerate(islice(distinct(other for other in operands if other.quantity.kind == kind), _MAX_OPERANDS), 1))
        for kind in ("date", "time", "duration")
    )
    if claimed.kind in ("date", "time"):
        for (first, start), (second, length), sign in product(dates if claimed.date else times, durations, (1, -1)):
            if found := _offset(claimed, start, length, sign):
                yield found._replace(chance=first * second * found.chance)
    elif claimed.kind in ("duration", "number", "ordinal"):
        # Far years are read as plain numbers.
        for (first, start), (second, length) in product(dates if claimed.spelling.isdigit() else (), durations):
            end = _shifted(start.quantity.dates[0], length, 1)
            if end and end.year == claimed.measure.number:
                yield Derivation(0.04 * first * second, f"= {start.spelling} + {length.spelling}")
        target = Target.of(claimed.measure, claimed.quantity.qualifier)
        for (first, a), (second, b) in [*combinations(dates, 2), *combinations(times, 2)]:
            for span, choices, remark in _spans(a, b, claimed.measure):
                if target.holds(span):
                    earlier, later = (a, b) if span > 0 else (b, a)
                    choices *= (first + second) / 3 * (1 if claimed.kind == "duration" else 3)
                    yield target.derivation(span, f"{earlier.spelling} to {later.spelling}{remark}", choices)


def convert_zone(claimed: Mention, context: NoteContext) -> Note | None:
    """The stated time that `claimed` is in another zone, or the fault of copying one across zones."""
    own = _zone_of(claimed)
    named = (_zone(match) for text in (context.text, context.sources.question) for match in _UTC_OFFSET.finditer(text))
    stated = [(other, _zone_of(other)) for other in (*context.stated, *context.said) if other.kind == "time"]
    minutes = _minutes(claimed)
    fault = None
    for zone, (other, their_zone) in product([own] if own else islice(named, 2), stated):
        if their_zone is None:
            continue
        local = (other.measure.number + zone.minutes_east - their_zone.minutes_east) % _DAY_MINUTES
        theirs = other.spelling if other.implied else f"{other.spelling} {their_zone.name}"
        if local in minutes:
            is_converted = zone.minutes_east != their_zone.minutes_east
            return Note(statement(claimed.spelling, zone.name, "=", theirs)) if is_converted else None
        if own and other.measure.number in minutes:
            fact = f"{theirs} = {local // 60:.0f}:{local % 60:02.0f} {zone.name}"
            certain = len(stated) == 1 and zone.name not in context.shown_text
            fault = Note(statement(fact), Mismatch(*claimed.quantity.body_span, fact, True, certain))
    return fault


def _calendar_day(value: Date, year: int = _ANY_YEAR) -> date | None:
    """The day that `value` names, in `year` if it has none."""
    try:
        return date(value.year or year, value.month or 0, value.day or 0)
    except ValueError:
        return None


def _in_known_year(value: Date, context: NoteContext) -> date | None:
    """A day without a year takes that of the same day in the evidence."""
    stated = [other.date for other in context.stated if other.date and not value.year]
    years = {value.year, *(other.year for other in stated if (other.month, other.day) == (value.month, value.day))}
    known = list(filter(None, years))
    return _calendar_day(value, known[0]) if len(known) == 1 else None


def _is_beside(name: re.Match[str], mention: Mention) -> bool:
    """Whether they are written as "Monday, 3 May" or as "3 May (Monday)"."""
    start, end = mention.quantity.body_span
    is_before = _BESIDE.fullmatch(name.string, name.end(), start) is not None
    return mention.chunk is None and (is_before or name.string[end : name.end() + 1] == f" ({name[0]})")


def _minutes(mention: Mention) -> set[float]:
    return {amount.number for amount in mention.quantity.amounts if amount.kind == "time"}


def _zone_of(mention: Mention) -> _Zone | None:
    """The zone written after a time, or after its range. A bare offset counts only in a timestamp."""
    if mention.implied:
        return _Zone("UTC", 0)
    is_timestamp = mention.text.endswith("T", 0, mention.quantity.start)
    match = _ZONE.match(mention.text, (mention.quantity if is_timestamp else mention.range or mention.quantity).end)
    return _zone(match) if match and (match["name"] or (match["sign"] and is_timestamp)) else None


def _zone(match: re.Match[str]) -> _Zone:
    if not match["sign"] or match["name"] not in (None, "UTC", "GMT"):
        return _Zone(match["name"].replace("Z", "UTC"), 60 * _ZONES[match["name"]])
    minutes = 60 * int(match["hours"]) + int(match["minutes"] or 0)
    name = f"UTC{match['sign']}{minutes // 60}" + f":{minutes % 60}" * bool(minutes % 60)
    return _Zone(name, minutes if match["sign"] == "+" else -minutes)


def _offset(claimed: Mention, start: Mention, length: Mention, sign: int) -> Derivation | None:
    """The derivation of `claimed` as `length` after or before `start`. A period may count its first day or not."""
    text = f"{start.spelling} {'+' if sign > 0 else '-'} {length.spelling}"
    if not (claimed.date and start.date):
        ends = {(time + sign * length.measure.number_in(_MINUTE)) % _DAY_MINUTES for time in _minutes(start)}
        return Derivation(0.1, f"= {text}") if length.measure.value < _DAY.size and ends & _minutes(claimed) else None
    ours, end = claimed.date, _shifted(start.date, length, sign)
    if end is None:
        return None
    if not ours.day:
        is_same = ours.year in (None, end.year) and ours.month in (None, end.month)
        return Derivation(0.2, f"= {text}") if is_same else None
    first = _calendar_day(ours, end.year or _ANY_YEAR)
    second = first and _calendar_day(end, first.year)
    days = abs((first - second).days) if first and second else None
    return {0: Derivation(0.04, f"= {text}"), 1: Derivation(0.5, f"≈ {text}")}.get(-1 if days is None else days)


def _shifted(start: Date, length: Mention, sign: int) -> Date | None:
    if not 0 < length.measure.value < _MAX_YEARS * _YEAR.size:
        return None
    if length.measure.unit.size >= _MONTH.size:
        months = (
            (start.year or _ANY_YEAR) * 12 + (start.month or 1) - 1 + sign * round(length.measure.number_in(_MONTH))
        )
        return Date(start.year and months // 12, start.month and months % 12 + 1, start.day)
    day, count = _calendar_day(start), round(length.measure.number_in(_DAY))
    if day is None or day.year <= _MAX_YEARS or not count:
        return None
    if start.year and _WORKING_DAYS.search(length.spelling):
        weekday = min(day.weekday(), 4) if sign > 0 else day.weekday() if day.weekday() < 5 else 7
        weeks, rest = divmod(weekday % 7 + sign * count, 5)
        count = sign * (weekday // 7 * 7 + 7 * weeks + rest - day.weekday())
    day += timedelta(days=sign * count)
    return Date(start.year and day.year, day.month, day.day)


def _spans(a: Mention, b: Mention, claimed: Amount) -> Iterator[tuple[float, float, str]]:
    """The time from `a` to `b` in the claimed unit, each way that people count it, with its choices and a remark."""
    unit = claimed.unit if claimed.kind == "duration" else None
    if not (a.date and b.date):
        minutes = b.measure.number - a.measure.number
        overnight = minutes - math.copysign(_DAY_MINUTES, minutes)
        yield from [(minutes * 60 / unit.size, 1, ""), (overnight * 60 / unit.size, 3, "")] if unit else ()
        return
    year = a.date.year or b.date.year or _ANY_YEAR
    start, end = _calendar_day(a.date, year), _calendar_day(b.date, year)
    if start and end and (unit or _DAY).size < _MONTH.size:
        days = (end - start).days
        yield days * _DAY.size / (unit or _DAY).size, 1, ""
        if unit in (None, _DAY):
            yield days + math.copysign(1, days), 2, " inclusive"
    years = (b.date.year or year) - (a.date.year or year)
    months = 12 * years + (b.date.month - a.date.month if a.date.month and b.date.month else 0)
    if unit and unit.size >= _MONTH.size:
        yield months * _MONTH.size / unit.size, 1, ""
    if years and unit in (None, _YEAR):
        # An age is one less until the birthday.
        has_passed = abs(months) >= 12 * abs(years)
        yield years, 1 if has_passed else 6, ""
        yield years - math.copysign(1, years), 6 if has_passed else 1, ""
