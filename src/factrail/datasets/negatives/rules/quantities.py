"""Changing a number, a date or a unit, and keeping the way in which it is written."""

import random
import re
from collections.abc import Iterable, Iterator
from itertools import pairwise

from factrail.datasets.negatives.edits import Replacement, apply_replacement, cased_like, replacing
from factrail.datasets.negatives.lexicon import any_of, listed, neighbouring_units
from factrail.datasets.negatives.source import TrueAnswer
from factrail.text.quantities import Qualifier, Quantity, find_quantities, fits
from factrail.text.quantities.lexicon import CARDINALS, MONTH_NAMES, ORDINALS, word_before
from factrail.text.spans import Span
from factrail.text.words import content_terms

_DIGITS = re.compile(r"(?P<digits>\d+(?:,\d{3})*(?:\.\d+)?)(?P<ordinal>st|nd|rd|th)?(?![\d/⁄½¼¾])")
_YEAR = re.compile(r"(?<!\d)(?:1\d|20)\d\d(?!\d|[-–]\d\d\b(?!-)| ?B\.?C)", re.IGNORECASE)
_ITEM_NUMBER = re.compile(r"\d{1,2}[.)]?\s+[A-Z]|\d{1,2}[.)]$")
_EARLIER_LABELS = re.compile(r"(?:\d+(?:,|,? and|,? or| &) )+$")
_STREET = re.compile(r"(?: [A-Z]\w*\.?){1,3} (?:St|Street|Ave|Avenue|Rd|Road|Blvd|Dr|Drive|Way)\b")
_RATING = re.compile(r"\b(?:stars?|rating|rated)\b")
_DAY = re.compile(r"(?<![\w/.-])(?P<digits>\d{1,2})(?P<ordinal>st|nd|rd|th)?(?![\w/-])")
_MONTH = any_of(MONTH_NAMES)
_WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
_WEEKDAY = any_of(_WEEKDAYS)
_STEPS = (-3, -2, -1, 1, 2, 3)
_FACTORS = (0.5, 0.6, 0.7, 0.8, 1.2, 1.3, 1.5, 2)
_YEAR_STEPS = (-11, -10, -6, -4, -3, -2, -1, 1, 2, 3, 4, 5, 10)
_LAST_SAFE_DAY = 28


def number(source: TrueAnswer, statement: str, rng: random.Random) -> Iterator[Replacement]:
    for quantity in _stated(source, statement):
        if not _is_date(statement, quantity):
            for part in quantity.parts or [quantity]:
                yield from _unstated(source, statement, quantity, _other_numbers(statement, part))


def date(source: TrueAnswer, statement: str, rng: random.Random) -> Iterator[Replacement]:
    for quantity in _stated(source, statement):
        if _is_date(statement, quantity):
            yield from _unstated(source, statement, quantity, _other_dates(statement, quantity))
    if len(days := list(_WEEKDAY.finditer(statement))) == 1 and len(_WEEKDAY.findall(source.evidence)) in (1, 2, 3):
        yield from (replacing(days[0], other) for other in _WEEKDAYS if not source.mentions(other))


def unit(source: TrueAnswer, statement: str, rng: random.Random) -> Iterator[Replacement]:
    units = neighbouring_units()
    for quantity in _stated(source, statement):
        written = re.finditer(r"[$€£]|(?:(?:square|sq|degrees) )?°?[A-Za-z]+(?:/h)?", quantity.text)
        edits = [
            Replacement(quantity.start + match.start(), quantity.start + match.end(), other)
            for match in written
            for other in units.get(match[0], ())
            # Each end of "$5 to $9" has the unit, and both would have to change.
            if quantity.text.count(match[0]) == 1 and quantity.kind not in ("date", "ordinal")
        ]
        yield from _unstated(source, statement, quantity, edits)


def swapped_quantities(source: TrueAnswer, statement: str) -> Iterator[Replacement]:
    """Edits that put for a quantity another of the same sort from the evidence."""
    known = source.terms_in_use(statement)
    for quantity in _stated(source, statement):
        for other in source.quantities:
            new = source.evidence[slice(*other.number_span)]
            if _are_alike(quantity, other) and not other.qualifier and not content_terms(new) <= known:
                yield Replacement(*quantity.number_span, cased_like(statement[slice(*quantity.number_span)], new))


def exchangeable_quantities(statement: str) -> Iterator[tuple[Span, Span]]:
    """Neighbouring amounts of one sort that belong to different things, as in "3 died and 12 were hurt"."""
    for first, second in pairwise(find_quantities(statement)):
        between = statement[first.end : second.start]
        is_apart = (content_terms(between) or between == " to ") and not between[1:2].isupper()
        if _are_alike(first, second) and is_apart and first.kind != "date" and not _is_label(statement, first):
            yield first.number_span, second.number_span


def _are_alike(first: Quantity, second: Quantity) -> bool:
    """Whether one's number can stand in the other's place without looking odd."""
    if first.parts or second.parts or first.kind != second.kind or first.kind in ("ordinal", "time"):
        return False
    if first.kind == "date":
        years = [quantity.dates[0] for quantity in (first, second)]
        is_plain = all(date.year and date.year > 999 and date.years == 1 and not date.month for date in years)
        return is_plain and abs((years[0].year or 0) - (years[1].year or 0)) <= 100
    a, b = first.amounts[0], second.amounts[0]
    same_form = re.sub(r"[\d,.]+", "0", first.number_text) == re.sub(r"[\d,.]+", "0", second.number_text)
    is_plural = min(a.number, b.number) > 1 and (a.kind != "number" or a.step == b.step)
    return a.unit == b.unit and same_form and is_plural and 0.2 <= a.number / b.number <= 5


def _stated(source: TrueAnswer, statement: str) -> Iterator[Quantity]:
    """The statement's quantities that matter: a reply's, or those that the evidence gives."""
    for quantity in find_quantities(statement):
        is_given = source.is_fragment or source.mentions(quantity.text) or _is_given(source, quantity)
        if is_given and not _is_label(statement, quantity):
            yield quantity


def _is_given(source: TrueAnswer, quantity: Quantity) -> bool:
    return any(fits(quantity, stated) for stated in source.quantities)


def _is_date(statement: str, quantity: Quantity) -> bool:
    return quantity.kind == "date" and not _STREET.match(statement, quantity.end)


def _is_label(statement: str, quantity: Quantity) -> bool:
    """Whether a number only counts a list's items or a text's parts: "2 Stir well", "repeat steps 4 and 5"."""
    if not quantity.start and _ITEM_NUMBER.match(statement) and not quantity.unit_span:
        return True
    before = _EARLIER_LABELS.sub("", statement[: quantity.start])
    return word_before(before, len(before)) in listed("labels")


def _unstated(
    source: TrueAnswer, statement: str, quantity: Quantity, edits: Iterable[Replacement]
) -> Iterator[Replacement]:
    """The edits that leave a quantity of the same form, and one that the evidence does not give."""
    for edit in edits:
        changed, start = apply_replacement(statement, edit)
        new = next((found for found in find_quantities(changed) if found.start <= start < found.end), None)
        if new and new.qualifier == quantity.qualifier and _is_in_order(new) and not _is_given(source, new):
            yield edit


def _is_in_order(quantity: Quantity) -> bool:
    if quantity.qualifier is not Qualifier.BETWEEN or quantity.kind == "time":
        return True
    low, high = (part.value if isinstance(part.value, int | float) else part.value.year for part in quantity.parts)
    return low is None or high is None or low <= high


def _other_numbers(statement: str, quantity: Quantity) -> Iterator[Replacement]:
    start, end = quantity.number_span
    if quantity.kind == "time":
        if hour := re.compile(r"\d{1,2}").match(statement, start):
            hours = (int(hour[0]) + step for step in _STEPS)
            same_half = range(1, 12) if int(hour[0]) <= 12 else range(13, 24)
            yield from (Replacement(*hour.span(), str(other)) for other in hours if other in same_half)
    elif digits := _DIGITS.match(statement, start + statement.startswith(("-", "−"), start)):
        scale = 100 if quantity.kind == "percent" else 5 if _RATING.search(statement) else 0
        ceiling = scale if float(digits["digits"].replace(",", "")) <= scale else None
        yield from (Replacement(*digits.span(), other) for other in _other_digits(digits, ceiling))
    else:
        word = statement[start:end].split()[0]
        words = list(ORDINALS if quantity.kind == "ordinal" else CARDINALS)
        if word.lower() in words[2:] or (word == "first" and word_before(statement, start) in ("the", "his", "her")):
            places = (words.index(word.lower()) + step for step in _STEPS)
            others = (words[place] for place in places if 2 <= place < len(words))
            yield from (Replacement(start, start + len(word), cased_like(word, other)) for other in others)


def _other_digits(match: re.Match[str], ceiling: float | None) -> Iterator[str]:
    """Numbers near the match, as round as it is and with as many decimals. None is 1, which takes a singular."""
    written = match["digits"]
    decimals = len(written.partition(".")[2])
    whole = int(re.sub(r"\D", "", written))
    if not whole or (written == "1" and not match["ordinal"] and match.string[match.end() :][:1] == " "):
        return
    grain = 10 ** (len(str(whole)) - len(str(whole).rstrip("0")))
    units = whole // grain
    near = (
        [units + step for step in _STEPS] if units < 20 else [units * round(factor * 10) // 10 for factor in _FACTORS]
    )
    transposed = str(units)[:-2] + str(units)[:-3:-1]
    for other in dict.fromkeys([*near, int(transposed)]):
        integer, fraction = divmod(other * grain, 10**decimals)
        if other > 0 and other != units and other * grain != 10**decimals and (not ceiling or integer < ceiling):
            text = f"{integer:,}" if "," in written else str(integer)
            yield text + (f".{fraction:0{decimals}}" if decimals else _ordinal_suffix(integer, match))


def _ordinal_suffix(number: int, like: re.Match[str]) -> str:
    if not like["ordinal"]:
        return ""
    return "th" if number % 100 in (11, 12, 13) else {1: "st", 2: "nd", 3: "rd"}.get(number % 10, "th")


def _other_dates(statement: str, quantity: Quantity) -> Iterator[Replacement]:
    span, first = (quantity.start, quantity.end), (quantity.dates or quantity.parts[0].dates)[0]
    years = list(_YEAR.finditer(statement, *span))
    for year in years:
        is_period = statement[year.end() :].lstrip(" '’").startswith("s") and year[0].endswith("0")
        period = 100 if year[0].endswith("00") and year[0] < "2000" else 10
        steps = (-2 * period, -period, period) if is_period else _YEAR_STEPS
        yield from (
            Replacement(*year.span(), str(int(year[0]) + step)) for step in steps if step < 0 or year[0] < "2015"
        )
    for month in _MONTH.finditer(statement, *span):
        if (first.day or 0) <= _LAST_SAFE_DAY:
            yield from (replacing(month, other) for other in list(MONTH_NAMES)[len(month[0]) % 2 :: 2])
    if first.day and not quantity.parts and (day := _DAY.search(statement, *span)):
        others = (int(day["digits"]) + step for step in (-10, -7, -3, -1, 2, 5, 9))
        yield from (
            Replacement(*day.span(), f"{n}{_ordinal_suffix(n, day)}") for n in others if 1 <= n <= _LAST_SAFE_DAY
        )
    if not years and not first.month:
        yield from _other_numbers(statement, quantity)
