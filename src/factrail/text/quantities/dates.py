"""Read a date, a month, a decade, a century or a time of day. A year on its own is read as a number first."""

import re

from factrail.text.quantities.lexicon import (
    CARDINALS,
    CONTEXT,
    MONTH_NAMES,
    MONTHS,
    SPACE,
    UNITS,
    any_of,
    ending_at,
    word_before,
)
from factrail.text.quantities.numerals import read_numeral
from factrail.text.quantities.quantity import CLOCK, ORDINAL, Amount, Date, Quantity
from factrail.text.quantities.units import read_unit

_MONTH = rf"(?P<month>{any_of(MONTHS)})\b"
_DAY = r"(?P<day>3[01]|[12][0-9]|0?[1-9])(?:st|nd|rd|th)?\b(?![.,:][0-9]{1,3}\b)"
_YEAR = r"(?P<year>[12][0-9]{3})\b"
_COMMA = r"(?: ?,\s{0,2}|\s{1,2})"
_WRITTEN = [
    re.compile(pattern, re.I | re.A)
    for pattern in (
        rf"{_YEAR}(?P<mark>[-/.])(?P<month>1[0-2]|0?[1-9])(?P=mark)(?P<day>3[01]|[12][0-9]|0?[1-9])(?![0-9])",
        r"(?:(?P<year>[12][0-9]{3}) ?年 ?)?(?P<month>1[0-2]|0?[1-9]) ?月 ?(?P<day>3[01]|[12][0-9]|0?[1-9]) ?[日号]",
        r"(?P<year>[12][0-9]{3}) ?年 ?(?P<month>1[0-2]|0?[1-9]) ?月",
        rf"(?:(?<=date\()|(?<=datetime\()){_YEAR}, (?P<month>1[0-2]|[1-9]), {_DAY}",
        rf"{_YEAR}-(?P<month>0[1-9]|1[0-2])(?![-0-9])",
        rf"{_YEAR},? {_MONTH} {_DAY}(?!,? [0-9]{{4}})",
        rf"{_DAY}-{_MONTH}-{_YEAR}",
        rf"{_DAY}(?: of)? {_MONTH}(?:\.?{_COMMA}{_YEAR}|(?! [0-9]{{1,2}}\b(?!:)))",
        rf"{_MONTH}(?: ?\.)? (?:the )?{_DAY}(?:{_COMMA}{_YEAR})?",
        rf"{_MONTH}\.?(?: of)?{_COMMA}{_YEAR}",
        rf"(?P<month>0[1-9]|1[0-2])/{_YEAR}",
    )
]
_NUMERIC = re.compile(
    r"(?P<first>[0-9]{1,2})(?P<mark>[-/.])(?P<second>[0-9]{1,2})(?P=mark)(?P<year>[12][0-9]{3}|(?<=/)[0-9]{2})\b"
)
_MONTH_ALONE = re.compile(rf"{any_of(MONTH_NAMES)}\b", re.I | re.A)
_DECADE = re.compile(r"(?P<year>(?:1[0-9]|20)?[0-9]0)(?: ?['’] ?)?s\b")
_CENTURY = re.compile(r"[- ]century\b(?P<bc> BCE?\b)?", re.I)
_ERA = re.compile(r"(?P<year>[0-9]{1,4}) ?(?:(?P<bc>(?i:BCE?)\b|B\.C\.(?:E\.)?)|AD\b|CE\b|A\.D\.)")
_STAGE = re.compile(r"\b(?P<stage>early|mid|late)[- ]['’]?$", re.I)
# The tenths of a decade or century that each stage covers. They overlap, as usage does.
_STAGES = {"early": (0, 5), "mid": (3, 8), "late": (5, 10)}
# Two-digit years below this are in the 2000s.
_PIVOT = 40

NOON = 12 * 60
_DAY_MINUTES = 24 * 60
_NAMED = {"noon": NOON, "midday": NOON, "midnight": 0}
_OFFSETS = {"half past": 30, "quarter past": 15, "quarter to": -15}
_HOUR_WORD = any_of(word for word, value in CARDINALS.items() if 1 <= value <= 12)
_TIME = re.compile(
    rf"(?:12(?::00)? )?(?P<named>{any_of(_NAMED)})\b"
    rf"|(?:(?:a )?(?P<offset>{any_of(_OFFSETS)}) )?"
    rf"(?P<number>(?P<hour>[0-9]{{1,2}}|{_HOUR_WORD}\b)"
    r"(?:(?P<mark>[:.])(?P<minute>[0-5][0-9]|0)(?::(?P<second>[0-5][0-9]))?)?)(?![0-9])"
    r"(?P<clock> o['’]clock)?"
    rf"(?:{SPACE}?(?P<half>[ap]\. ?m\b(?:\.(?!$))?|[ap]m\b)"
    r"| (?P<part>in the (?:morning|afternoon|evening)|at night)\b)?",
    re.I | re.A,
)
_UNTIL_AFTERNOON = re.compile(r" ?(?:[-–]|to) ?(?:1[3-9]|2[0-4]|0):[0-9]")


def read_date(text: str, start: int) -> Quantity | None:
    """The date that starts at `start`."""
    return _written(text, start) or _numeric(text, start) or _period(text, start) or _month_alone(text, start)


def _written(text: str, start: int) -> Quantity | None:
    for pattern in _WRITTEN:
        if not (match := pattern.match(text, start)):
            continue
        year, month, day = (match.groupdict().get(name) for name in ("year", "month", "day"))
        is_verb = month in ("may", "march", "mar") and not year and word_before(text, start) not in ("on", "of")
        is_span_of_years = year and not day and month and month.isdigit() and int(month) == int(year) % 100 + 1
        is_amount = not year and match.lastgroup == "day" and read_unit(text, match.end())
        if month is None or is_verb or is_span_of_years or is_amount:
            continue
        date = Date(int(year) if year else None, MONTHS.get(month.lower()) or int(month), int(day) if day else None)
        return Quantity.at(text, match.span(), date, number_span=match.span("year" if year else "day"))
    return None


def _numeric(text: str, start: int) -> Quantity | None:
    if not (match := _NUMERIC.match(text, start)):
        return None
    first, second, year = int(match["first"]), int(match["second"]), _full_year(match["year"])
    orders = dict.fromkeys([(first, second), (second, first)])
    dates = [Date(year, month, day) for month, day in orders if 1 <= month <= 12 and 1 <= day <= 31]
    return Quantity.at(text, match.span(), *dates, number_span=match.span("year")) if dates else None


def _period(text: str, start: int) -> Quantity | None:
    if era := _ERA.match(text, start):
        year = -int(era["year"]) if era["bc"] else int(era["year"])
        return Quantity.at(text, era.span(), Date(year), number_span=era.span("year"))
    if decade := _DECADE.match(text, start):
        return _decade(text, decade)
    numeral = read_numeral(text, start)
    if not numeral or numeral.form != "ordinal" or not (century := _CENTURY.match(text, numeral.end)):
        return None
    year = -100 * int(numeral.value) if century["bc"] else 100 * int(numeral.value) - 100
    date, ordinal = _staged(text, start, year, 100), Amount(numeral.value, 1, ORDINAL)
    return Quantity.at(text, (start, century.end()), date, ordinal, number_span=(start, numeral.end))


def _decade(text: str, match: re.Match[str]) -> Quantity | None:
    start, year = match.start(), _full_year(match["year"])
    # "In her 20s" is an age.
    if len(match["year"]) == 2 and not text.endswith(("'", "’", "the "), 0, start):
        return None
    dates = [_staged(text, start, year, 10)]
    if year % 100 == 0 and year < 2000:
        dates.insert(0, _staged(text, start, year, 100))
    if len(match["year"]) == 2 and year >= 2000:
        dates.append(_staged(text, start, year - 100, 10))
    return Quantity.at(text, match.span(), *dates, number_span=match.span("year"))


def _staged(text: str, start: int, year: int, years: int) -> Date:
    stage = ending_at(_STAGE, text, start)
    first, last = _STAGES.get(stage["stage"].lower(), (0, 10)) if stage else (0, 10)
    return Date(year + first * years // 10, years=(last - first) * years // 10)


def _month_alone(text: str, start: int) -> Quantity | None:
    match = _MONTH_ALONE.match(text, start)
    if not match or match[0] in ("may", "march", "august") or word_before(text, start) not in CONTEXT["before_month"]:
        return None
    return Quantity.at(text, match.span(), Date(month=MONTHS[match[0].lower()]))


def _full_year(digits: str) -> int:
    year = int(digits)
    return year if len(digits) > 2 else year + (2000 if year < _PIVOT else 1900)


def read_time(text: str, start: int) -> Quantity | None:
    """The time of day that starts at `start`. "9:30" may be morning or evening, or a duration."""
    match = _TIME.match(text, start)
    if not match:
        return None
    if match["named"]:
        return Quantity.at(text, match.span(), _clock(_NAMED[match["named"].lower()]))
    if not (match["half"] or match["part"] or match["clock"] or match["offset"] or match["mark"] == ":"):
        return None
    hour = CARDINALS.get(match["hour"].lower()) or int(match["hour"])
    if hour > 24:
        return None
    minutes = hour * 60 + int(match["minute"] or 0) + _OFFSETS.get((match["offset"] or "").lower(), 0)
    readings = [_clock(time) for time in _times_of_day(match, hour, minutes)] + _durations(match, minutes)
    unit_span = match.span("half") if match["half"] else None
    return Quantity.at(text, match.span(), *readings, number_span=match.span("number"), unit_span=unit_span)


def _times_of_day(match: re.Match[str], hour: int, minutes: int) -> list[int]:
    half = (match["half"] or match["part"] or "").lower()
    if hour > 12 or hour == 0:
        return [minutes]
    morning = minutes - NOON if hour == 12 else minutes
    if half:
        is_morning = half.startswith(("am", "a.", "in the m")) or (half == "at night" and morning < 5 * 60)
        return [morning if is_morning else morning + NOON]
    is_24_hour = match["hour"][0] == "0" or match["minute"] == "0" or _UNTIL_AFTERNOON.match(match.string, match.end())
    return [minutes] if is_24_hour else [minutes, minutes + NOON]


def _durations(match: re.Match[str], minutes: int) -> list[Amount]:
    if match[0] != match["number"] or match["minute"] == "0":
        return []
    second, minute = UNITS["second"][0], UNITS["minute"][0]
    if match["second"]:
        return [Amount(minutes * 60 + int(match["second"]), 1, second)]
    return [Amount(minutes, 1, second), Amount(minutes, 1, minute)]


def _clock(minutes: int) -> Amount:
    return Amount(minutes % _DAY_MINUTES, 1, CLOCK)
