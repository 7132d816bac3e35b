"""Find the quantities in a text: single ones, joined into compounds, ratios and ranges, each with its qualifier."""

import re
from collections.abc import Callable, Iterable
from dataclasses import replace

from factrail.text.quantities.dates import NOON
from factrail.text.quantities.lexicon import (
    MONTH_NAMES,
    QUALIFIERS_AFTER,
    QUALIFIERS_BEFORE,
    QUALIFIERS_BEFORE_MOMENTS,
    any_of,
    ending_at,
    word_before,
)
from factrail.text.quantities.numerals import TRAILING_SCALE
from factrail.text.quantities.quantity import PERCENT, Amount, Date, Qualifier, Quantity
from factrail.text.quantities.scanning import read_whole, scan

_BEFORE = re.compile(rf"(?<![\w.])({any_of(QUALIFIERS_BEFORE)})(?: the age of| age)?[- ]?$", re.I | re.A)
_BEFORE_MOMENT = re.compile(rf"(?<![\w.])({any_of(QUALIFIERS_BEFORE_MOMENTS)}) ?$", re.I | re.A)
_AFTER = re.compile(rf"(?: (?=[a-z]))?({any_of(QUALIFIERS_AFTER)})(?!\w| than| [0-9])", re.I | re.A)
_NARROW = str.maketrans("０１２３４５６７８９％", "0123456789%")

_COMPOUND_GAP = re.compile(r"[- ]?|, |,? and ")
_RANGE_GAP = re.compile(r" ?(?:--?|[–—−~]) ?|-?[- ](?:to|through|until)[- ]")
_LAST_GAP = re.compile(r"-?,? (?:and|or) | ?[x×/] ?| by ")
_RATIO_GAP = re.compile(r"[- ](?:in|out[- ]of)[- ](?:every )?")
_BETWEEN = re.compile(r"\bbetween $", re.I)
_SHORT_YEAR = re.compile(r"[0-9]{2}")
_MONTH_NAMES = {number: name.title() for name, number in MONTH_NAMES.items()}
_MOST_PARTS = 4

_Join = Callable[[str, Quantity, Quantity], Quantity | None]


def find_quantities(text: str) -> list[Quantity]:
    """The quantities in `text`, in order and without overlap, in time linear in its length."""
    text = text if text.isascii() else text.translate(_NARROW)
    compounds = _join_pairs(text, scan(text), _compound)
    quantities = _share_units(text, _join_pairs(text, compounds, _ratio))
    qualified: list[Quantity] = []
    for index, quantity in enumerate(quantities):
        floor = qualified[-1].end if qualified else 0
        ceiling = quantities[index + 1].start if index + 1 < len(quantities) else len(text)
        qualified.append(_qualified(text, quantity, floor, ceiling))
    return _join_pairs(text, qualified, _range)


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


def _share_units(text: str, quantities: list[Quantity]) -> list[Quantity]:
    """Give each member of "41, 44 and 48 cm", "$5-10", "2-4 pm" and "March 3-5, 2021" what is written only once."""
    shared = list(quantities)
    for index in range(1, len(shared)):
        shared[index - 1 : index + 1] = _share_forwards(text, shared[index - 1], shared[index])
    in_list, lender = False, None
    for index in range(len(shared) - 2, -1, -1):
        borrower, following = shared[index], shared[index + 1]
        is_range = _gap(_RANGE_GAP, text, borrower, following) is not None
        is_last = _gap(_LAST_GAP, text, borrower, following) is not None
        is_comma = text.startswith(", ", borrower.end) and following.start == borrower.end + 2
        lender = lender or following
        is_listed = (is_last or (in_list and is_comma)) and not _is_year_beside_span(borrower, lender)
        borrowed = _borrow(text, borrower, lender) if is_range or is_listed else None
        shared[index] = borrowed or borrower
        in_list, lender = (in_list or is_last, lender) if borrowed else (False, None)
    return shared


def _is_year_beside_span(first: Quantity, second: Quantity) -> bool:
    """Whether they are like "in 2115 and 120 years later"."""
    is_year = len(first.text) == 4 and first.text.isdigit()
    return is_year and second.kind == "duration" and second.amounts[0].number < 1000


def _join_pairs(text: str, quantities: Iterable[Quantity], join: _Join) -> list[Quantity]:
    joined: list[Quantity] = []
    for quantity in quantities:
        if joined and (whole := join(text, joined[-1], quantity)):
            joined[-1] = whole
        else:
            joined.append(quantity)
    return joined


def _gap(pattern: re.Pattern[str], text: str, first: Quantity, second: Quantity) -> re.Match[str] | None:
    return pattern.fullmatch(text, first.end, second.start)


def _compound(text: str, first: Quantity, second: Quantity) -> Quantity | None:
    """Make one quantity of "1 h 30 min" or "5 ft 10 in"."""
    parts = (*(first.parts or [first]), second)
    if not (first.unit_span and second.unit_span and _gap(_COMPOUND_GAP, text, first, second)):
        return None
    for large in first.amounts[:1]:
        for small in second.amounts:
            is_rest = large.kind == small.kind and 0 < small.value < large.unit.size and large.step == 1
            if is_rest and large.kind in ("duration", "length", "mass", "money") and len(parts) <= _MOST_PARTS:
                total = replace(small, number=round(large.number_in(small.unit) + small.number, 6))
                span = (first.start, second.end)
                return Quantity.at(
                    text, span, total, number_span=first.number_span, unit_span=first.unit_span, parts=parts
                )
    return None


def _ratio(text: str, first: Quantity, second: Quantity) -> Quantity | None:
    """Make one quantity of "one in five"."""
    if not (first.kind == second.kind == "number" and _gap(_RATIO_GAP, text, first, second)):
        return None
    some, whole = first.amounts[0].number, second.amounts[0].number
    if not 0 < some <= whole:
        return None
    share = Amount(100 * some / whole, min(1, 100 * some / whole / 100), PERCENT)
    return Quantity.at(text, (first.start, second.end), share, number_span=first.number_span, parts=(first, second))


def _range(text: str, first: Quantity, second: Quantity) -> Quantity | None:
    """Make one quantity of "5-10 mg" or "between 5 and 10 mg"."""
    if first.kind != second.kind or first.kind == "ordinal" or first.qualifier is Qualifier.BETWEEN:
        return None
    between = ending_at(_BETWEEN, text, first.start)
    if not (_gap(_RANGE_GAP, text, first, second) or (between and text[first.end : second.start] == " and ")):
        return None
    # "About 5 to 10" hedges both ends.
    if first.qualifier is Qualifier.ABOUT and not second.qualifier:
        second = replace(second, qualifier=Qualifier.ABOUT)
    span = (between.start() if between else first.start, second.end)
    whole = Quantity.at(
        text, span, *first.readings, number_span=first.number_span, unit_span=second.unit_span, parts=(first, second)
    )
    return replace(whole, qualifier=Qualifier.BETWEEN)


def _share_forwards(text: str, first: Quantity, second: Quantity) -> tuple[Quantity, Quantity]:
    is_range = _gap(_RANGE_GAP, text, first, second) is not None
    if not (is_range or (text.startswith(" and ", first.end) and second.start == first.end + 5)):
        return first, second
    if isinstance(first.value, Date):
        return _share_date(text, first, second, first.value, is_range)
    is_bare = second.kind == "number" or second.unit_span is None
    is_between = word_before(text, first.start) == "between"
    if first.kind == "money" and first.start < first.number_span[0] and is_bare and (is_range or is_between):
        priced = _respelled(second, text[first.start : first.number_span[0]] + second.text)
        return first, replace(priced, unit_span=first.unit_span) if priced else second
    return first, second


def _share_date(text: str, first: Quantity, second: Quantity, date: Date, is_range: bool) -> tuple[Quantity, Quantity]:
    if is_range and date.year and not date.month and _SHORT_YEAR.fullmatch(second.text):  # 2019-20
        year = date.year + (int(second.text) - date.year) % 100
        return first, replace(second, readings=(Date(year), *second.readings), spelling=str(year))
    if date.month and date.day and not date.year and second.kind in ("number", "ordinal"):  # March 3-5, 2021
        year_after = re.match(r",? [12][0-9]{3}\b", text[second.end : second.end + 7])
        rest = year_after[0] if year_after else ""
        if last := _respelled(second, f"{_MONTH_NAMES[date.month]} {second.text}{rest}"):
            return _respelled(first, first.text + rest) or first, last
    if date.month and not date.year and isinstance(second.value, Date) and second.value.month and second.value.year:
        year = second.value.year - (date.month > second.value.month)  # from March to May 2021
        return replace(first, readings=(replace(date, year=year), date)), second
    return first, second


def _borrow(text: str, borrower: Quantity, lender: Quantity) -> Quantity | None:
    if borrower.parts or lender.parts:
        return None
    if lender.kind == "time":
        return _borrow_half_of_day(text, borrower, lender)
    if lender.kind == "date":
        return _borrow_month(borrower, lender)
    own, lent = borrower.amounts[:1], lender.amounts[:1]
    is_year = borrower.kind == "date"
    if not (own and lent) or (is_year and not own[0].number < lent[0].number < 10 * own[0].number):
        return None
    scale = TRAILING_SCALE.search(text[slice(*lender.number_span)])
    tail = text[lender.number_span[1] : lender.end] if borrower.end == borrower.number_span[1] else ""
    if borrower.kind == "ordinal" or (borrower.unit_span and borrower.kind != "money"):
        return None
    plain = _respelled(borrower, borrower.spelling + tail) if tail else None
    scaled = _respelled(borrower, borrower.spelling + scale[0] + tail) if scale and own[0].number < 1000 else None
    if scaled and scaled.amounts:
        unscaled = plain or borrower
        # "5 to 10 million" shares its scale, and "500 to 2 million" does not.
        likely, other = (scaled, unscaled) if scaled.amounts[0].number < 5 * lent[0].number else (unscaled, scaled)
        plain = replace(likely, readings=likely.readings + other.readings)
    if plain is None:
        return None
    readings = plain.readings + tuple(borrower.dates)
    return replace(plain, readings=readings, unit_span=borrower.unit_span or lender.unit_span)


def _borrow_half_of_day(text: str, borrower: Quantity, lender: Quantity) -> Quantity | None:
    if borrower.unit_span or not lender.unit_span:
        return None
    borrowed = _respelled(borrower, borrower.text + text[lender.number_span[1] : lender.end])
    if borrowed is None or borrowed.kind != "time":
        return None
    time, end = borrowed.amounts[0], lender.amounts[0]
    if time.number <= end.number:
        return replace(borrowed, unit_span=lender.unit_span)
    return _respelled(borrower, borrower.text + (" am" if time.number >= NOON else " pm"))  # 11-2 pm


def _borrow_month(borrower: Quantity, lender: Quantity) -> Quantity | None:
    day = re.match(r"[0-9]{1,2}(?:st|nd|rd|th)?(?= )", lender.text)
    if not day or borrower.kind not in ("number", "ordinal"):
        return None
    return _respelled(borrower, borrower.text + lender.text[day.end() :])


def _respelled(quantity: Quantity, spelling: str) -> Quantity | None:
    """The quantity as it would be read if it were written out as `spelling`."""
    full = read_whole(spelling)
    return full and replace(quantity, readings=full.readings, spelling=spelling)
