"""Saying what is wrong with a quantity that fits none of the premise, and whether that is certain."""

import re

from factrail.checking.exact.comparison import Mismatch
from factrail.checking.exact.mentions import Mention, is_manner_of_speaking, rival_of
from factrail.checking.exact.respelling import written
from factrail.text.quantities import Qualifier, Quantity
from factrail.text.quantities.derivation import is_arguable, is_derivable, is_implied
from factrail.text.quantities.differences import adds_detail, differs_only_in_unit, wrong_span

_MOST_OPERANDS = 10
_SCALED_TABLE = re.compile(r"\bin (?:thousands|millions|billions)\b", re.I)


def mismatch_of(claimed: Mention, stated: list[Mention], premise: str) -> Mismatch:
    quantity = claimed.quantity
    singles = [
        single
        for other in stated
        for single in (other.parts if other.quantity.qualifier is Qualifier.BETWEEN else [other])
    ]
    slips = [other for other in singles if differs_only_in_unit(quantity, other.quantity)]
    slip, rival = max(slips, key=claimed.likeness, default=None), rival_of(claimed, stated)
    if slip and claimed.likeness(slip) >= (claimed.likeness(rival) - 1 if rival else 0):
        rival = slip
    certain = not _may_be_derived(claimed, singles, rival, premise)
    if rival is None or adds_detail(quantity, rival.quantity):
        return Mismatch(*_unstated_span(quantity, singles), not_given(quantity), conflict=False, certain=certain)
    span = wrong_span(quantity, rival.quantity)
    return Mismatch(*span, f"the evidence says {written(rival.quantity)}", conflict=True, certain=certain)


def not_given(quantity: Quantity) -> str:
    noun = {"date": "date", "time": "time", "duration": "duration", "money": "amount"}.get(quantity.kind, "figure")
    return f"the evidence does not give this {noun}"


def _unstated_span(claimed: Quantity, stated: list[Mention]) -> tuple[int, int]:
    """All of the quantity, or only the year of a date whose day is stated."""
    days = {(date.month, date.day) for other in stated for date in other.quantity.dates}
    if any(date.year and date.month and (date.month, date.day) in days for date in claimed.dates):
        return claimed.number_span
    return claimed.body_span


def _may_be_derived(claimed: Mention, stated: list[Mention], rival: Mention | None, premise: str) -> bool:
    """Whether a true answer could hold this quantity although its evidence does not."""
    quantity = claimed.quantity
    if rival and differs_only_in_unit(quantity, rival.quantity):
        # A rise of two percentage points is often called a rise of 2%.
        return {quantity.kind, rival.quantity.kind} == {"percent", "points"}
    if is_manner_of_speaking(claimed) or _SCALED_TABLE.search(premise):
        return True
    # A "100th anniversary" may be "a century since", and has nothing to do with a "first" nearby.
    if quantity.kind == "ordinal" and not (rival and claimed.noun & rival.noun):
        return True
    if rival and is_arguable(quantity, rival.quantity):
        return True
    operands = sorted(stated, key=claimed.likeness, reverse=True)[:_MOST_OPERANDS]
    in_order = sorted((operand.quantity for operand in operands), key=lambda operand: operand.start)
    return is_implied(quantity, [other.quantity for other in stated]) or is_derivable(quantity, in_order)
