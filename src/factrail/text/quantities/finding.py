"""Find the quantities in a text."""

import re
from dataclasses import replace

from factrail.text.quantities.joining import join_compounds, join_ranges, share_units
from factrail.text.quantities.lexicon import (
    QUALIFIERS_AFTER,
    QUALIFIERS_BEFORE,
    QUALIFIERS_BEFORE_MOMENTS,
    any_of,
    ending_at,
)
from factrail.text.quantities.quantity import Qualifier, Quantity
from factrail.text.quantities.scanning import scan

_BEFORE = re.compile(rf"(?<![\w.])({any_of(QUALIFIERS_BEFORE)})(?: the age of| age)?[- ]?$", re.I | re.A)
_BEFORE_MOMENT = re.compile(rf"(?<![\w.])({any_of(QUALIFIERS_BEFORE_MOMENTS)}) ?$", re.I | re.A)
_AFTER = re.compile(rf"(?: (?=[a-z]))?({any_of(QUALIFIERS_AFTER)})(?!\w| than| [0-9])", re.I | re.A)
_NARROW = str.maketrans("０１２３４５６７８９％", "0123456789%")


def find_quantities(text: str) -> list[Quantity]:
    """The quantities in `text`, in order and without overlap, in time linear in its length."""
    text = text if text.isascii() else text.translate(_NARROW)
    quantities = share_units(text, join_compounds(text, scan(text)))
    qualified: list[Quantity] = []
    for index, quantity in enumerate(quantities):
        floor = qualified[-1].end if qualified else 0
        ceiling = quantities[index + 1].start if index + 1 < len(quantities) else len(text)
        qualified.append(_qualified(text, quantity, floor, ceiling))
    return join_ranges(text, qualified)


def _qualified(text: str, quantity: Quantity, floor: int, ceiling: int) -> Quantity:
    """Take in "about" or "or more", if it lies between the neighbouring quantities."""
    is_moment = quantity.kind in ("date", "time")
    pattern, qualifiers = (_BEFORE_MOMENT, QUALIFIERS_BEFORE_MOMENTS) if is_moment else (_BEFORE, QUALIFIERS_BEFORE)
    before = ending_at(pattern, text, quantity.start)
    if before and before.start() >= floor and quantity.kind != "ordinal":
        return _widened(text, quantity, before.start(), quantity.end, qualifiers[before[1].lower()])
    after = _AFTER.match(text, quantity.end)
    if after and after.end() <= ceiling and not is_moment:
        return _widened(text, quantity, quantity.start, after.end(), QUALIFIERS_AFTER[after[1].lower()])
    return quantity


def _widened(text: str, quantity: Quantity, start: int, end: int, qualifier: Qualifier) -> Quantity:
    return replace(quantity, start=start, end=end, text=text[start:end], qualifier=qualifier)
