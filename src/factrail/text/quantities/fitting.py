"""Decide whether a claimed quantity is true of a stated one, and if it is not, where the two differ."""

import math
import re
from collections.abc import Iterator
from dataclasses import replace
from enum import IntEnum
from itertools import product

from factrail.text.quantities.dates import NOON
from factrail.text.quantities.numerals import TRAILING_SCALE
from factrail.text.quantities.quantity import NUMBER, Amount, Date, Qualifier, Quantity, Unit
from factrail.text.spans import Span

ABOVE = (Qualifier.MORE_THAN, Qualifier.AT_LEAST, Qualifier.JUST_OVER)
BELOW = (Qualifier.LESS_THAN, Qualifier.AT_MOST, Qualifier.UP_TO)
_ABOUT_YEARS = 2
_ABOUT_MINUTES = 15

_CONFUSABLE_KINDS = ({"percent", "points"}, {"mass", "volume"}, {"length", "area"}, {"energy", "power"})


class Fit(IntEnum):
    """How a claimed quantity fits a stated one, from the loosest to the closest."""

    NONE = 0
    WITHIN = 1
    """The stated value lies inside the claimed bound, range or period."""
    UNITLESS = 2
    """The numbers agree, and only one of them has a unit."""
    ROUNDED = 3
    EQUAL = 4


def fits(claimed: Quantity, stated: Quantity) -> bool:
    """Whether `claimed` is a true way to give `stated`. It may be vaguer, but not more precise."""
    return how_it_fits(claimed, stated) is not Fit.NONE


def how_it_fits(claimed: Quantity, stated: Quantity) -> Fit:
    """The closest way in which any reading of `claimed` fits any reading of `stated`."""
    if claimed.qualifier is Qualifier.BETWEEN:
        return _range_fit(claimed, stated)
    if stated.qualifier is Qualifier.BETWEEN:
        ends = [how_it_fits(claimed, end) for end in stated.parts]
        # A bound must hold for the whole range, unless it names one of its ends.
        is_bound = claimed.qualifier in ABOVE + BELOW and claimed.kind != "date"
        return min(ends) if is_bound and max(ends) <= Fit.WITHIN else max(ends)
    qualifiers = {claimed.qualifier, stated.qualifier}
    if qualifiers.intersection(ABOVE) and qualifiers.intersection(BELOW):
        return Fit.NONE
    if claimed.kind == stated.kind == "date":
        return _dates_fit(claimed, stated)
    if "date" in (claimed.kind, stated.kind):
        # 1987 may be a count, but "about 2,000" does not fit a year.
        return max(_dates_fit(claimed, stated), Fit.UNITLESS if _same_number(claimed, stated) else Fit.NONE)
    return max((_amount_fit(claimed, stated, *pair) for pair in _comparable(claimed, stated)), default=Fit.NONE)


def _same_number(claimed: Quantity, stated: Quantity) -> bool:
    return any(a.number == b.number for a, b in _comparable(claimed, stated))


def _range_fit(claimed: Quantity, stated: Quantity) -> Fit:
    low, high = claimed.parts
    if stated.qualifier is Qualifier.BETWEEN:
        return min(how_it_fits(low, stated.parts[0]), how_it_fits(high, stated.parts[1]))
    above, below = replace(low, qualifier=Qualifier.AT_LEAST), replace(high, qualifier=Qualifier.AT_MOST)
    return Fit.WITHIN if fits(above, stated) and fits(below, stated) else Fit.NONE


def _comparable(claimed: Quantity, stated: Quantity) -> Iterator[tuple[Amount, Amount]]:
    ours, theirs = claimed.amounts, stated.amounts
    units = [amount.unit for amount in ours]
    # An ambiguous unit means the same thing on both sides: "32 degrees" is not "0 degrees".
    if len(set(units)) == len(units) and units == [amount.unit for amount in theirs]:
        yield from zip(ours, theirs, strict=True)
        return
    # Once both sides say "per day" or "per week", their plain readings no longer count.
    both_rates = claimed.kind == stated.kind and ("/" in claimed.kind or claimed.kind == "speed")
    for a, b in product(ours, theirs):
        if a.kind == b.kind:
            if a.unit.is_like(b.unit) and (not both_rates or a.kind == claimed.kind):
                yield a, b
        elif (_is_bare(claimed, a) and b.kind != "time") or (_is_bare(stated, b) and a.kind != "time"):
            yield a, b


def _is_bare(quantity: Quantity, amount: Amount) -> bool:
    return amount.unit == NUMBER and quantity.kind in ("number", "date")


def _amount_fit(claimed: Quantity, stated: Quantity, ours: Amount, theirs: Amount) -> Fit:
    if ours.kind == theirs.kind:
        return _number_fit(ours, theirs, claimed.qualifier, stated.qualifier)
    return min(Fit.UNITLESS, _number_fit(ours, replace(theirs, unit=ours.unit), claimed.qualifier, stated.qualifier))


def _number_fit(claimed: Amount, stated: Amount, qualifier: Qualifier | None, stated_as: Qualifier | None) -> Fit:
    excess = stated.number_in(claimed.unit) - claimed.number
    if abs(excess) <= 1e-12 * max(abs(claimed.number), 1e-3) + 1e-9 * claimed.step:
        is_strict = qualifier in (Qualifier.MORE_THAN, Qualifier.LESS_THAN) and claimed.kind != "time"
        return Fit.NONE if is_strict and stated_as is None else Fit.EQUAL
    is_converted = _is_converted(claimed.unit, stated.unit) and qualifier in (None, Qualifier.ABOUT, stated_as)
    if is_converted and abs(excess) <= _conversion_tolerance(claimed):
        return Fit.ROUNDED
    match qualifier:
        case None:
            is_finer = stated.step * stated.unit.size < claimed.step * claimed.unit.size or _is_fraction(stated)
            holds = (is_finer or _is_fraction(claimed)) and _rounds_to(claimed, excess)
        case Qualifier.ABOUT:
            holds = abs(excess) <= hedge_tolerance(claimed)
        case Qualifier.NEARLY | Qualifier.UP_TO:
            holds = 0 < -excess <= hedge_tolerance(claimed)
        case Qualifier.JUST_OVER:
            holds = 0 < excess <= hedge_tolerance(claimed)
        case _:
            return Fit.WITHIN if (excess > 0) == (qualifier in ABOVE) else Fit.NONE
    return Fit.ROUNDED if holds else Fit.NONE


def _is_fraction(amount: Amount) -> bool:
    steps = amount.number / amount.step
    return not math.isclose(steps, round(steps))


def _is_converted(first: Unit, second: Unit) -> bool:
    """Whether going from one unit to the other leaves a remainder, as from miles to kilometres."""
    ratio = max(first.size, second.size) / min(first.size, second.size)
    return first.zero != second.zero or not math.isclose(ratio, round(ratio))


def _rounds_to(amount: Amount, excess: float) -> bool:
    """Whether a value rounds to the last written digit, as 12.4 does to 12. One digit alone is trusted less."""
    if abs(amount.number) < 10 * amount.step:
        return amount.step != 1 and abs(excess) <= 0.02 * abs(amount.number)
    return -0.5 <= round(excess / amount.step, 6) < 0.5


def _conversion_tolerance(amount: Amount) -> float:
    """A converted value is rounded without saying so: 160 km for 100 miles."""
    size = abs(amount.number)
    return max(min(amount.step / 2, 0.07 * size), min(grain(amount) / 2, 0.02 * size))


def hedge_tolerance(amount: Amount) -> float:
    """The rounder a number is, the more "about" allows: 200 for 2,000, and next to nothing for 1,958."""
    if amount.kind == "time":
        return _ABOUT_MINUTES
    size, rounding = abs(amount.number), grain(amount)
    if _is_fraction(amount):
        return 0.1 * size
    return max(min(amount.step / 2, 0.2 * size), min(rounding, 0.1 * size) if rounding > amount.step else 0)


def grain(amount: Amount) -> float:
    """What the number seems to be rounded to: 1,000 for 2,000, and 5 for 25."""
    steps, place = round(abs(amount.number) / amount.step), amount.step
    while steps and steps % 10 == 0:
        steps, place = steps // 10, place * 10
    return place * 5 if steps % 5 == 0 and steps > 5 else place


def _dates_fit(claimed: Quantity, stated: Quantity) -> Fit:
    pairs = product(claimed.dates, stated.dates)
    return max((_date_fit(ours, theirs, claimed.qualifier) for ours, theirs in pairs), default=Fit.NONE)


def _date_fit(claimed: Date, stated: Date, qualifier: Qualifier | None) -> Fit:
    if claimed == stated:
        return Fit.EQUAL
    pairs = [(claimed.year, stated.year), (claimed.month, stated.month), (claimed.day, stated.day)]
    ours = [own for own, _ in pairs if own is not None]
    theirs = [other for own, other in pairs if own is not None and other is not None]
    if len(theirs) < len(ours):
        return Fit.NONE
    if (qualifier in ABOVE and theirs > ours) or (qualifier in BELOW and theirs < ours):
        return Fit.WITHIN
    if claimed.year is None or claimed.month is not None:
        return Fit.WITHIN if ours == theirs else Fit.NONE
    slack = _ABOUT_YEARS if qualifier is Qualifier.ABOUT else 0
    return Fit.WITHIN if -slack <= theirs[0] - ours[0] <= claimed.years - stated.years + slack else Fit.NONE


def wrong_span(claimed: Quantity, stated: Quantity) -> Span:
    """The unit, qualifier, number or part of a date, if that alone differs. Otherwise the whole quantity."""
    ours, theirs = claimed.readings[0], stated.readings[0]
    if claimed.unit_span and differs_only_in_unit(claimed, stated):
        return claimed.unit_span
    if claimed.qualifier and fits(replace(claimed, qualifier=None), stated):
        qualifier = claimed.text[: claimed.body_span[0] - claimed.start].rstrip()
        return claimed.start, claimed.start + len(qualifier or claimed.text)
    if isinstance(ours, Date) and isinstance(theirs, Date):
        return _wrong_part_of_date(claimed, ours, theirs)
    if claimed.parts or claimed.kind == "time" or not _shares_a_unit(claimed, stated):
        return claimed.body_span
    own, other = claimed.number_text, stated.number_text
    scale = TRAILING_SCALE.search(own)
    start, end = claimed.number_span
    if scale and own[: scale.start()] == TRAILING_SCALE.sub("", other):
        return end - len(scale["word"] or scale["suffix"]), end
    return start, end


def differs_only_in_unit(claimed: Quantity, stated: Quantity) -> bool:
    """Whether the two are like 5 g and 5 mg, $5 and €5, or 2 am and 2 pm."""
    ours, theirs = claimed.readings[0], stated.readings[0]
    if not (isinstance(ours, Amount) and isinstance(theirs, Amount) and claimed.unit_span) or fits(claimed, stated):
        return False
    if ours.kind == theirs.kind == "time":
        return abs(ours.number - theirs.number) == NOON
    kinds = {ours.kind.partition("/")[0], theirs.kind.partition("/")[0]}
    return (len(kinds) == 1 or kinds in _CONFUSABLE_KINDS) and ours.number == theirs.number and ours.unit != theirs.unit


def adds_detail(claimed: Quantity, stated: Quantity) -> bool:
    """Whether a claimed date agrees with a stated one as far as that goes."""
    return any(_is_compatible(ours, theirs) for ours in claimed.dates for theirs in stated.dates)


def _shares_a_unit(claimed: Quantity, stated: Quantity) -> bool:
    return any(ours.unit == theirs.unit for ours in claimed.amounts for theirs in stated.amounts[:1])


def _is_compatible(ours: Date, theirs: Date) -> bool:
    if ours.year and theirs.year and not -ours.years < ours.year - theirs.year < theirs.years:
        return False
    return all(a is None or b is None or a == b for a, b in ((ours.month, theirs.month), (ours.day, theirs.day)))


def _wrong_part_of_date(claimed: Quantity, ours: Date, theirs: Date) -> Span:
    parts = [
        (ours.year, theirs.year, r"[0-9]{4}"),
        (ours.month, theirs.month, r"[A-Za-z]{3,}"),
        (ours.day, theirs.day, rf"(?<![0-9])0?{ours.day}(?:st|nd|rd|th)?(?![0-9])"),
    ]
    wrong = [pattern for own, other, pattern in parts if own is not None and own != other]
    start = claimed.body_span[0]
    found = list(re.finditer(wrong[0], claimed.body)) if len(wrong) == 1 and ours.years == 1 else []
    return (start + found[0].start(), start + found[0].end()) if len(found) == 1 else claimed.body_span
