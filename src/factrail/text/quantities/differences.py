"""Say where a claimed quantity differs from a stated one that it does not fit."""

import re
from dataclasses import replace

from factrail.text.quantities.fitting import fits
from factrail.text.quantities.numerals import TRAILING_SCALE
from factrail.text.quantities.quantity import Amount, Date, Quantity
from factrail.text.quantities.times import NOON
from factrail.text.spans import Span

_CONFUSABLE_KINDS = ({"percent", "points"}, {"mass", "volume"}, {"length", "area"}, {"energy", "power"})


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
