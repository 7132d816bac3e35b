"""Read a number that is written in digits or words.

text2num is not used: it reads "between one hundred and two hundred" as 102 and 100, and has no trillions.
"""

import math
import re
import unicodedata
from dataclasses import dataclass, replace
from typing import Literal

from factrail.text.quantities.lexicon import (
    CARDINALS,
    JOINER,
    ORDINALS,
    SCALE_SUFFIXES,
    SCALES,
    SPACE,
    any_of,
    word_after,
)
from factrail.text.quantities.units import read_unit
from factrail.text.words import content_terms

VULGAR_FRACTIONS = "¼½¾⅓⅔⅕⅖⅗⅘⅙⅚⅛⅜⅝⅞"
_DENOMINATORS = {word: value for word, value in ORDINALS.items() if value > 2} | {"half": 2, "quarter": 4}
# "A third" stands for 33% as well as for 33.33%.
_FRACTION_STEP = 0.01

_DIGITS = re.compile(
    r"(?P<whole>[0-9]{1,3}(?:[,\u00a0\u202f\u2009][0-9]{2,3}){0,5}[,\u00a0\u202f\u2009][0-9]{3}(?![0-9])"
    r"|[0-9]{1,3}(?:\.[0-9]{3}){2,5}(?![0-9])|[0-9]{1,3}(?: [0-9]{3}){0,3} 000(?![0-9])|[0-9]{1,18}|(?=\.[0-9]))"
    r"(?:[.·](?P<decimals>[0-9]{1,18}))?(?![0-9])"
    r"(?:(?:[eE]| ?[x×] ?10\^)(?P<exponent>[-+]?[0-9]{1,2})\b)?"
)
_DIGIT_FRACTION = re.compile(
    rf"(?:(?P<whole>[0-9]{{1,4}})(?: and |{JOINER}|(?![0-9/])))?"
    rf"(?:(?P<vulgar>[{VULGAR_FRACTIONS}])|(?P<over>[1-9][0-9]?)[/⁄](?P<under>[1-9][0-9]{{0,2}})(?![0-9/]|\.[0-9]))"
)
_DECIMAL_COMMA = re.compile(r"(?<!,)[0-9]{1,3},([0-9]{1,2})(?![0-9])")
# These cannot be English: 1.234,5 and 1 234,50 and 0,125.
_ONLY_DECIMAL_COMMA = re.compile(
    rf"(?<![0-9],)(?P<whole>[1-9][0-9]{{0,2}}(?:(?:\.|{SPACE})[0-9]{{3}}){{1,5}}(?=,[0-9]{{1,2}}(?![0-9]))|0(?=,[0-9]{{3}}))"
    r",(?P<decimals>[0-9]{1,9})(?![0-9]|[.,][0-9])"
)
_MYRIADS = {"千": 1e3, "万": 1e4, "萬": 1e4, "亿": 1e8, "億": 1e8, "兆": 1e12}
_MYRIADS |= {"十万": 1e5, "百万": 1e6, "千万": 1e7, "万亿": 1e12}
# In Chinese, 千 also opens the names of units: 千克 is a kilogram.
_MYRIAD = re.compile(rf" ?({any_of(_MYRIADS)})(?<!千(?=[克米瓦卡焦帕赫]))")
_ORDINAL_SUFFIX = re.compile(r"(?:st|nd|rd|th)\b", re.I)
_SCALE = re.compile(
    rf"{JOINER}?(?P<word>{any_of(SCALES)})\b|(?:{SPACE}(?=\w\w))?(?P<suffix>{any_of(SCALE_SUFFIXES)})\b", re.I | re.A
)
TRAILING_SCALE = re.compile(rf"(?:{_SCALE.pattern})$", re.I | re.A)
_WORD = re.compile(rf"(?P<joiner>{JOINER}(?:and{JOINER})?)?(?P<word>[a-z]{{1,12}})\b", re.I | re.A)
_NUMERATOR = rf"(?P<over>an?|{any_of(word for word, value in CARDINALS.items() if 0 < value < 10)})"
_WORD_FRACTION = re.compile(
    rf"(?:{_NUMERATOR}{JOINER}|(?=half))(?P<under>{any_of(_DENOMINATORS)})(?P<plural>s)?\b", re.I | re.A
)
_AND = re.compile(rf"{JOINER}and{JOINER}", re.I)
OF_A = re.compile(rf"(?:{JOINER}of)?{JOINER}an?\b", re.I)
_POINT = re.compile(rf" point((?: {any_of(word for word, value in CARDINALS.items() if value < 10)}\b){{1,6}})", re.A)


@dataclass(frozen=True)
class Numeral:
    end: int
    value: float
    step: float = 1.0
    form: Literal["cardinal", "ordinal", "fraction"] = "cardinal"


def read_numeral(text: str, start: int) -> Numeral | None:
    """The number that starts at `start`, with its fraction and its scale."""
    if text[start : start + 1].isalpha():
        numeral = _word_fraction(text, start) or _words(text, start)
    else:
        numeral = _digit_fraction(text, start) or _digits(text, start)
    if numeral is None or numeral.form == "ordinal":
        return numeral
    return _scaled(text, plus_fraction(text, _in_myriads(text, numeral)))


def plus_fraction(text: str, numeral: Numeral) -> Numeral:
    """Take in an "and a half" that follows."""
    joined = _AND.match(text, numeral.end)
    fraction = joined and numeral.step == 1 and _word_fraction(text, joined.end())
    if not fraction or text.startswith((" of ", " the "), fraction.end):
        return numeral
    return Numeral(fraction.end, numeral.value + fraction.value, 0.1)


def _digits(text: str, start: int) -> Numeral | None:
    if (comma := _DECIMAL_COMMA.match(text, start)) and _is_measured(text, comma.end()):
        return Numeral(comma.end(), float(comma[0].replace(",", ".")), 10.0 ** -len(comma[1]))
    match = _ONLY_DECIMAL_COMMA.match(text, start) or _DIGITS.match(text, start)
    if not match or not match[0]:
        return None
    whole, decimals = re.sub(r"\D", "", match["whole"]), match["decimals"] or ""
    exponent = int(match.groupdict().get("exponent") or 0)
    value = float(f"0{whole}.{decimals}e{exponent}")
    if suffix := _ORDINAL_SUFFIX.match(text, match.end()):
        return Numeral(suffix.end(), value, form="ordinal")
    return Numeral(match.end(), value, 10.0 ** (exponent - len(decimals)))


def _is_measured(text: str, end: int) -> bool:
    """Whether a unit or a noun follows a number. Without one, "1,5" is more often a list."""
    return bool(read_unit(text, end) or any(map(str.isalpha, content_terms(word_after(text, end)))))


def _in_myriads(text: str, numeral: Numeral) -> Numeral:
    """Take in Chinese and Japanese scales, and the lesser parts after them: 3万, 1億2000万, 3万5000, 3万5."""
    total, above = None, math.inf
    while (match := _MYRIAD.match(text, numeral.end)) and (scale := _MYRIADS[match[1]]) < above:
        total = Numeral(match.end(), (total.value if total else 0) + numeral.value * scale, numeral.step * scale)
        rest = _digits(text, total.end) if text[total.end : total.end + 1].isdecimal() else None
        if rest is None or rest.value >= scale:
            return total
        numeral, above = rest, scale
    if total is None:
        return numeral
    # A lone last digit is of the next scale down.
    scale = above / 10 if numeral.end - total.end == 1 else 1
    return Numeral(numeral.end, total.value + numeral.value * scale, numeral.step * scale)


def _digit_fraction(text: str, start: int) -> Numeral | None:
    match = _DIGIT_FRACTION.match(text, start)
    if not match:
        return None
    part = unicodedata.numeric(match["vulgar"]) if match["vulgar"] else int(match["over"]) / int(match["under"])
    if part >= 1:  # 120/80 and 24/7 are pairs of numbers.
        return None
    whole = int(match["whole"] or 0)
    return Numeral(match.end(), whole + part, _FRACTION_STEP, "cardinal" if whole else "fraction")


def _word_fraction(text: str, start: int) -> Numeral | None:
    match = _WORD_FRACTION.match(text, start)
    if not match:
        return None
    over, under = CARDINALS.get((match["over"] or "").lower(), 1), _DENOMINATORS[match["under"].lower()]
    agrees = bool(match["plural"]) == (over > 1) or "-" in match[0]
    return Numeral(match.end(), over / under, _FRACTION_STEP, "fraction") if agrees and over < under else None


def _words(text: str, start: int) -> Numeral | None:
    """Read "two million three hundred and five thousand", leaving the last scale of a plain "two million" unread."""
    numeral = _hundreds(text, start)
    if numeral is None or numeral.form == "ordinal":
        return numeral
    if point := _POINT.match(text, numeral.end):
        decimals = "".join(str(CARDINALS[word]) for word in point[1].split())
        return Numeral(point.end(), numeral.value + float("." + decimals), 10.0 ** -len(decimals))
    total = _scaled(text, numeral)
    while total.step >= 1000 and (following := _WORD.match(text, total.end)):
        rest = following["word"].lower() in CARDINALS and _hundreds(text, following.start("word"))
        if not rest or (rest := _scaled(text, rest)).value >= total.step or not rest.value:
            break
        numeral = total = replace(rest, value=total.value + rest.value)
    return numeral


def _hundreds(text: str, start: int) -> Numeral | None:
    numeral = _tens(text, start) or _article_of_scale(text, start)
    scale = numeral and _WORD.match(text, numeral.end)
    if not numeral or not scale or scale[0][1:].lower() != "hundred" or numeral.form == "ordinal":
        return numeral
    hundreds = Numeral(scale.end(), numeral.value * 100)
    following = _WORD.match(text, hundreds.end)
    rest = following and _tens(text, following.start("word"))
    if not rest or text[rest.end + 1 : rest.end + 8].lower() == "hundred":
        return hundreds
    return replace(rest, value=hundreds.value + rest.value)


def _article_of_scale(text: str, start: int) -> Numeral | None:
    article = _WORD.match(text, start)
    scale = article and article[0].lower() == "a" and _SCALE.match(text, article.end())
    return Numeral(start + 1, 1) if scale and scale["word"] else None


def _tens(text: str, start: int) -> Numeral | None:
    first = _single_word(text, start)
    if first and first.form == "cardinal" and first.value >= 20 and text[first.end : first.end + 1] in ("-", " "):
        second = _single_word(text, first.end + 1)
        if second and 0 < second.value < 10:
            return replace(second, value=first.value + second.value)
    return first


def _single_word(text: str, start: int) -> Numeral | None:
    match = _WORD.match(text, start)
    word = match[0].lower() if match else ""
    if word in CARDINALS:
        return Numeral(start + len(word), CARDINALS[word])
    return Numeral(start + len(word), ORDINALS[word], form="ordinal") if word in ORDINALS else None


def _scaled(text: str, numeral: Numeral) -> Numeral:
    """Take in a scale that follows: "2.5 million", "3bn", "half a million", "2 hundred thousand"."""
    for _ in range(2):
        article = OF_A.match(text, numeral.end) if numeral.form == "fraction" else None
        match = _SCALE.match(text, article.end() if article else numeral.end)
        if not match or (match["suffix"] and not text[numeral.end - 1].isdigit()):
            break
        scale = SCALES[match["word"].lower()] if match["word"] else SCALE_SUFFIXES[match["suffix"].lower()]
        step = numeral.step * scale if scale >= 1000 else 1
        numeral = Numeral(match.end(), round(numeral.value * scale, 6), step)
    return numeral
