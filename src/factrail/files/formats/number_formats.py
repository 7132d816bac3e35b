"""The text that a spreadsheet shows for a cell."""

import calendar
import datetime
import operator
import re
from decimal import Decimal
from typing import Any

_FORMAT_PARTS = re.compile(
    r'"([^"]*)"|\[\$([^\]-]*)[^\]]*\]|\\(.)|\[[^\]]*\]|[_*].|(General|[#0?][#0?,.]*(?:E[+-]0+)?)|(.)'
)
_SECTION = re.compile(r'(?:^|;)((?:"[^"]*"|\\.|[^;])*)')
_CONDITION = re.compile(r"\[([<>=]+)(-?[\d.]+)\]")
_COMPARISONS = {"<": operator.lt, "=": operator.eq, ">": operator.gt}
_SECONDS = {"hour": 3600, "minute": 60, "second": 1}


def shown_text(value: Any, code: str = "General") -> str:
    """The text of a value from openpyxl, under the number format `code`."""
    if isinstance(value, str):
        return re.sub(r"_x(00[01][0-9A-F])_", lambda match: chr(int(match[1], 16)), value).replace("\r\n", "\n")
    if isinstance(value, bool):
        return str(value).upper()
    # openpyxl's copy of the built-in accounting format lacks its semicolons.
    code = (code or "General").replace(")_(", ");_(")
    if isinstance(value, datetime.timedelta):
        return _duration(value.total_seconds(), code.lower())
    sections = [_FORMAT_PARTS.findall(section.replace("#\\,#", "#,#")) for section in _SECTION.findall(code)]
    if isinstance(value, int | float):
        if _CONDITION.search(code):
            holds = [_holds(value, section) for section in _SECTION.findall(code)]
            sections = [sections[holds.index(True)] if any(holds) and value >= 0 else []]
        return _by_sign(value, sections)
    if isinstance(value, datetime.datetime) and value.time() == datetime.time():
        return _date(value.date(), {part[4].lower() for part in sections[0]})
    return str(value)


def _holds(value: float, section: str) -> bool:
    """Whether a section of a format has no condition, such as [>=1000], or one that `value` meets."""
    condition = _CONDITION.search(section)
    return not condition or any(_COMPARISONS[sign](value, float(condition[2])) for sign in condition[1])


def _duration(seconds: float, code: str) -> str:
    """In words, from the format's largest unit down, because "36:00" could be hours or minutes."""
    rest, words = round(abs(seconds), 3), []
    for unit, size in list(_SECONDS.items())[1 if "[m" in code else 2 if "[s" in code else 0 :]:
        count, rest = divmod(rest, size) if size > 1 else (rest, 0)
        words += [f"{round(count, 3):.15g} {unit}{'s' * (count != 1)}"] * bool(count)
    return "-" * (seconds < 0) + (" ".join(words) or "0")


def _date(date: datetime.date, codes: set[str]) -> str:
    """Whoever types "March 2024" gets the first of the month, under a format that hides the day."""
    if "d" in codes or "y" not in codes:
        return str(date)
    return f"{calendar.month_name[date.month]} {date.year}" if "m" in codes else str(date.year)


def _by_sign(value: float, sections: list[list[tuple[str, ...]]]) -> str:
    """A format can have a section for negative numbers, and one for zero. If only a colour shows the sign, it stays."""
    place = 1 if value < 0 else 2 * (value == 0)
    parts = sections[place] if place < len(sections) else sections[0]
    words = "".join("".join(part) for part in parts).strip()
    if not any(part[3] for part in parts) and any(map(str.isalpha, words)):
        return words
    text = _number(abs(value), parts)
    return (
        "-" * (value < 0 and (text == _number(-value, sections[0]) or not re.search(r"[-−(▼]|[^\W\de]", text))) + text
    )


def _number(value: float, parts: list[tuple[str, ...]]) -> str:
    """With the zeros, percent sign, currency or unit of its format, but with no digit rounded away."""
    patterns = [part[3] for part in parts if part[3]]
    is_percentage = any(part[4] == "%" for part in parts)
    value *= 100 if is_percentage else 1
    plain = str(value) if isinstance(value, int) else f"{value:.15g}"
    places = "".join(patterns)
    if len(patterns) > 1 and set(places) == {"0"} and plain.isdecimal() and len(plain) <= len(places):
        # A postal code or a telephone number, such as 00000-0000.
        figures = iter(plain.zfill(len(places)))
        return "".join("".join(next(figures) for _ in part[3]) or "".join(part) for part in parts)
    if len(patterns) != 1 or re.search(r"E|^\?+$", places) or not plain[-1].isdecimal():
        return plain + "%" * is_percentage
    # Each comma at the end divides by a thousand.
    thousands, places = len(places) - len(places.rstrip(",")), places.rstrip(",")
    plain = f"{Decimal(plain).scaleb(-3 * thousands).normalize():f}"
    whole_pattern, _, fraction_pattern = places.partition(".")
    whole, _, fraction = plain.partition(".")
    whole = f"{int(whole):,}" if "," in whole_pattern else whole.zfill(whole_pattern.count("0"))
    digits = f"{whole}.{fraction.ljust(fraction_pattern.count('0'), '0')}".rstrip(".")
    return "".join(digits if part[3] else "".join(part) for part in parts).strip()
