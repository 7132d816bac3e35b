"""Read a number with its sign, currency and unit."""

import re
from dataclasses import replace

from factrail.text.quantities.lexicon import CONTEXT, MULTIPLES, UNITS, ending_at, joins_words, word_after, word_before
from factrail.text.quantities.numerals import OF_A, Numeral, plus_fraction, read_numeral
from factrail.text.quantities.quantity import NUMBER, ORDINAL, PERCENT, Amount, Date, Interpretation, Quantity
from factrail.text.quantities.units import CURRENCY_BEFORE, WrittenUnit, label_before, read_unit, with_rate

_YEARS = range(1000, 2101)
_MINUS = re.compile(r"(?:(?<![^\s(\[:=\"~<>])[-−]|\b(?:minus|negative) )$")
_AFTER_AMOUNT = re.compile(r"[0-9%°] ?$")
_LEADING_WORD = re.compile(r"[A-Za-z]{1,6}\b")
_FREQUENCY = re.compile(r" (?:an?|per|every|each|daily|weekly|monthly|yearly)\b")
_FEET_AND_INCHES = re.compile(r"([1-9])['’′] ?([0-9]|1[01])(?:[\"”″]|'')")
_DIMENSION = re.compile(r" (?:tall|high|long|wide|deep|away|above|below|from|of|in)\b|(?! \w)")


def read_amount(text: str, start: int) -> Quantity | None:
    """The amount whose number starts at `start`."""
    numeral = read_numeral(text, start)
    if numeral is None:
        return _implied_number(text, start)
    if numeral.form == "ordinal":
        return _ordinal(text, start, numeral)
    if height := _FEET_AND_INCHES.match(text, start):
        return Quantity.at(text, height.span(), Amount(12 * int(height[1]) + int(height[2]), 1, UNITS["inch"][0]))
    quantity = _money(text, start, numeral) or _measure(text, start, numeral) or _bare(text, start, numeral)
    return quantity and _signed(text, quantity)


def _money(text: str, start: int, numeral: Numeral) -> Quantity | None:
    sign = ending_at(CURRENCY_BEFORE, text, start)
    if not sign:
        return None
    currency = WrittenUnit(*sign.span("name"), tuple(UNITS[sign["name"]]))
    unit, end = currency, numeral.end
    if (repeated := read_unit(text, end)) and repeated.meanings[0].kind == "money":  # "$5 USD"
        if sign["name"].isalpha():  # In "400 USD 2900 DKK" each code follows its number.
            return None
        unit, end = repeated, repeated.end
    unit = with_rate(text, unit, end)
    readings = [Amount(numeral.value, numeral.step, meaning) for meaning in unit.meanings]
    span, number_span = (sign.start(), max(end, unit.end)), (start, numeral.end)
    return Quantity.at(text, span, *readings, number_span=number_span, unit_span=(unit.start, unit.end))


def _measure(text: str, start: int, numeral: Numeral) -> Quantity | None:
    article = OF_A.match(text, numeral.end) if numeral.form == "fraction" else None
    unit = read_unit(text, article.end() if article else numeral.end)
    if unit is None:
        return None
    unit = with_rate(text, unit, unit.end)
    whole = plus_fraction(text, replace(numeral, end=unit.end))
    if read_unit(text, whole.end):  # In "2 cups and a half teaspoon", the half is another amount.
        whole = replace(numeral, end=unit.end)
    readings: list[Interpretation] = [Amount(whole.value, whole.step, meaning) for meaning in unit.meanings]
    if unit.meanings[0] == PERCENT and numeral.value < 100:
        readings.append(Amount(numeral.value / 100, numeral.step / 100, NUMBER))
    return Quantity.at(
        text, (start, whole.end), *readings, number_span=(start, numeral.end), unit_span=(unit.start, unit.end)
    )


def _bare(text: str, start: int, numeral: Numeral) -> Quantity | None:
    span, written = (start, numeral.end), text[start : numeral.end]
    number = Amount(numeral.value, numeral.step, NUMBER)
    if joins_words(text[numeral.end : numeral.end + 1]) or _is_only_a_word(text, start, numeral.end):
        return None
    if numeral.form == "fraction":
        share = Amount(numeral.value * 100, 1, PERCENT)
        return Quantity.at(text, span, share, number)
    if written.isdigit() and len(written) == 4 and numeral.value in _YEARS:
        year = Date(int(numeral.value))
        return Quantity.at(text, span, *((number, year) if _counts_things(text, *span) else (year, number)))
    if written[-1] in "mkK" and written[-2].isdigit():
        return _scale_or_unit(text, start, numeral)
    labelled = [replace(number, unit=unit) for unit in label_before(text, start)]
    return Quantity.at(text, span, *labelled or [number])


def _scale_or_unit(text: str, start: int, numeral: Numeral) -> Quantity:
    """Read "100m" as millions and as metres, and "5k" as thousands and as kilometres."""
    end = numeral.end
    scale, name = (1e6, "m") if text[end - 1] == "m" else (1e3, "km")
    number = Amount(numeral.value, numeral.step, NUMBER)
    measures = [Amount(numeral.value / scale, numeral.step / scale, unit) for unit in UNITS[name]]
    if name == "m" and _DIMENSION.match(text, end):
        return Quantity.at(
            text, (start, end), *measures, number, number_span=(start, end - 1), unit_span=(end - 1, end)
        )
    return Quantity.at(text, (start, end), number, *measures)


def _counts_things(text: str, start: int, end: int) -> bool:
    noun = word_after(text, end)
    is_plural = noun in CONTEXT["plural_without_s"] or (len(noun) > 3 and noun.endswith("s"))
    return is_plural and text[end + 1].islower() and word_before(text, start) not in CONTEXT["before_year"]


def _is_only_a_word(text: str, start: int, end: int) -> bool:
    written = text[start:end].lower()
    if written == "one":
        before, after = word_before(text, start), word_after(text, end)
        in_ratio = after in ("in", "out", "or", "to") and read_numeral(text, end + len(after) + 2)
        return before in CONTEXT["before_pronoun_one"] or (after in CONTEXT["after_pronoun_one"] and not in_ratio)
    if written == "half":
        before, after = word_before(text, start), word_after(text, end)
        return before in CONTEXT["before_half_as_noun"] or after in CONTEXT["after_half_as_noun"]
    if written.startswith(("a ", "an ")) and written.endswith(("third", "quarter", "th")):
        after = word_after(text, end)
        return bool(after) and after not in CONTEXT["after_fraction"]
    return False


def _ordinal(text: str, start: int, numeral: Numeral) -> Quantity | None:
    before = word_before(text, start)
    if text[start].isalpha():
        is_connective = not before and (text.startswith((",", ":", " of all"), numeral.end))
        is_idiom = numeral.value <= 2 and before in ("a", "at", "per", "every", "split")
        if is_connective or is_idiom:
            return None
    return Quantity.at(text, (start, numeral.end), Amount(numeral.value, 1, ORDINAL))


def _implied_number(text: str, start: int) -> Quantity | None:
    """Read "twice", "an hour" and "a year and a half"."""
    match = _LEADING_WORD.match(text, start)
    word = match[0].lower() if match else ""
    end = start + len(word)
    if word in MULTIPLES and (word != "once" or _FREQUENCY.match(text, end)):
        unit = with_rate(text, WrittenUnit(start, end, tuple(UNITS["times"])), end)
        readings = [Amount(MULTIPLES[word], 1, meaning) for meaning in unit.meanings]
        return Quantity.at(text, (start, unit.end), *readings, number_span=(start, end))
    if word not in ("a", "an") or not text.startswith(" ", end):
        return None
    noun = word_after(text, end)
    if len(noun) < 3 or noun not in UNITS or noun in ("second", "bit", "stone", "degree", "yard", "foot", "fold"):
        return None
    return _measure(text, start, Numeral(end, 1))


def _signed(text: str, quantity: Quantity) -> Quantity:
    minus = ending_at(_MINUS, text, quantity.start)
    if not minus or quantity.kind == "date" or ending_at(_AFTER_AMOUNT, text, minus.start()):
        return quantity
    readings = [replace(amount, number=-amount.number) for amount in quantity.amounts]
    first, last = quantity.number_span
    number_span = (minus.start() if first == quantity.start else first, last)
    span = (minus.start(), quantity.end)
    return Quantity.at(text, span, *readings, number_span=number_span, unit_span=quantity.unit_span)
