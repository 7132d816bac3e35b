"""Walk through a text once, and read each single quantity in it."""

import re
from collections.abc import Iterator

from factrail.text.quantities.amounts import read_amount
from factrail.text.quantities.dates import read_date, read_time
from factrail.text.quantities.lexicon import (
    CARDINALS,
    CONTEXT,
    MONTHS,
    MULTIPLES,
    ORDINALS,
    UNITS,
    ending_at,
    joins_words,
)
from factrail.text.quantities.numerals import VULGAR_FRACTIONS
from factrail.text.quantities.quantity import Quantity
from factrail.text.quantities.units import CURRENCY_BEFORE

_OPENERS = {*CARDINALS, *ORDINALS, *MULTIPLES, *MONTHS, "half", "quarter", "noon", "midday", "midnight"}
_AFTER_ARTICLE = {
    *UNITS,
    *ORDINALS,
    "half",
    "quarter",
    "dozen",
    "hundred",
    "thousand",
    "million",
    "billion",
    "trillion",
}
_TOKEN = re.compile(
    rf"(?P<number>[0-9]+|[{VULGAR_FRACTIONS}]|(?<![\w.)])\.(?=[0-9]))|(?P<link>(?:https?://|www\.)[^\s\"]+)"
    rf"|[Aa]n?(?=[- ](?P<noun>[a-z]{{3,12}}))|[^\W\d{VULGAR_FRACTIONS}]+"
)
# Phone numbers, versions, addresses of hosts, and serial numbers.
_CODE = re.compile(
    r"(?:(?<=\+)[0-9]{1,3}(?:[-. ]\(?[0-9]{1,4}\)?){2,5}|[0-9]{3}\)?[-. ] ?[0-9]{3}[-. ][0-9]{4}"
    r"|[0-9]{1,9}(?:\.[0-9]{1,9}){2,9}|[0-9]{1,9}(?:-[0-9]{1,9}){2,9}|[0-9]{3}-(?!\d\d[05]0)[0-9]{4})(?![0-9])"
)
_GROUPED_BY_DOTS = re.compile(r"[0-9]{1,3}(?:\.[0-9]{3}){2,5}")
_REST_OF_NAME = re.compile(r"(?:[^\W\u3000-\uffff]|[.,](?=[0-9]))*")
_HYPHENATED = re.compile(r"([^\W\d_]+)[-\u2011]$")


def scan(text: str) -> Iterator[Quantity]:
    """Each single quantity in order, without its qualifier."""
    position = last_end = 0
    for token in _TOKEN.finditer(text):
        start = token.start()
        if start < position or not (token["number"] or token["noun"] in _AFTER_ARTICLE or token[0].lower() in _OPENERS):
            continue
        if token["number"] and _continues_a_name(text, start, last_end):
            position = _end_of_name(text, start)
            continue
        quantity = read_date(text, start)
        if not quantity and (code := _CODE.match(text, start)) and not _GROUPED_BY_DOTS.fullmatch(code[0]):
            position = code.end()
            continue
        quantity = quantity or read_time(text, start) or read_amount(text, start)
        if quantity and quantity.start >= last_end:
            position = last_end = quantity.end
            yield quantity
        elif token["number"]:
            position = _end_of_name(text, start)


def read_whole(spelling: str) -> Quantity | None:
    """The quantity that is all of `spelling`."""
    quantity = next(scan(spelling), None)
    return quantity if quantity and quantity.text == spelling else None


def _continues_a_name(text: str, start: int, last_end: int) -> bool:
    # What touches the last quantity belongs with it: "1h30min", "9am-5pm", "2021-03-04T10:00".
    if start == 0 or (last_end and start - last_end <= 1) or ending_at(CURRENCY_BEFORE, text, start):
        return False
    if joins_words(text[start - 1]) or text[start - 1] == "_":
        return text[start - 2 : start] != "\\n"
    word = ending_at(_HYPHENATED, text, start)
    return word is not None and word[1].lower() not in CONTEXT["hyphenated_before_number"]


def _end_of_name(text: str, start: int) -> int:
    rest = _REST_OF_NAME.match(text, start)
    return rest.end() if rest else start
