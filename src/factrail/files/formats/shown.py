"""The text that a spreadsheet shows for a cell."""

import calendar
import datetime
import re
from typing import Any

_FORMAT_PARTS = re.compile(
    r'"([^"]*)"|\[\$([^\]-]*)[^\]]*\]|\\(.)|\[[^\]]*\]|[_*].|(General|[#0?][#0?,.]*(?:E[+-]0+)?)|(.)'
)


def shown_text(cell: Any) -> str:
    """The text of one of openpyxl's cells."""
    value = cell.value
    if isinstance(value, str):
        return re.sub(r"_x(00[01][0-9A-F])_", lambda match: chr(int(match[1], 16)), value).replace("\r\n", "\n")
    if isinstance(value, bool):
        return str(value).upper()
    parts = _FORMAT_PARTS.findall((cell.number_format or "General").split(";")[0])
    if isinstance(value, int | float):
        return _number(value, parts)
    if isinstance(value, datetime.datetime) and value.time() == datetime.time():
        return _date(value.date(), {part[4].lower() for part in parts})
    return str(value)


def _date(date: datetime.date, codes: set[str]) -> str:
    """Whoever types "March 2024" gets the first of the month, under a format that hides the day."""
    if "d" in codes or "y" not in codes:
        return str(date)
    return f"{calendar.month_name[date.month]} {date.year}" if "m" in codes else str(date.year)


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
    if len(patterns) != 1 or "E" in places or places.endswith(",") or not plain[-1].isdecimal() or "e" in plain:
        return plain + "%" * is_percentage
    whole_pattern, _, fraction_pattern = places.partition(".")
    whole, _, fraction = plain.lstrip("-").partition(".")
    whole = f"{int(whole):,}" if "," in whole_pattern else whole.zfill(whole_pattern.count("0"))
    digits = f"{whole}.{fraction.ljust(fraction_pattern.count('0'), '0')}".rstrip(".")
    return "-" * (value < 0) + "".join(digits if part[3] else "".join(part) for part in parts).strip()
