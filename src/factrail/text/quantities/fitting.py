"""Decide whether a claimed quantity is true of a stated one."""

import math
from collections.abc import Iterator
from dataclasses import replace
from enum import IntEnum
from itertools import product

from factrail.text.quantities.quantity import NUMBER, Amount, Date, Qualifier, Quantity, Unit

ABOVE = (Qualifier.MORE_THAN, Qualifier.AT_LEAST, Qualifier.JUST_OVER)
BELOW = (Qualifier.LESS_THAN, Qualifier.AT_MOST, Qualifier.UP_TO)
_ABOUT_YEARS = 2
_ABOUT_MINUTES = 15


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
