"""JSON as people write it: with trailing commas, NaN for a missing value, or objects with no list around them."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from factrail.errors import InputError, LimitError
from factrail.files.limits import MAX_DEPTH
from factrail.files.opening import read_text

_STRING_OR_TRAILING_COMMA = re.compile(r'("(?:[^"\\]++|\\.?)*+"?)|,(?=\s*+[\]}])', re.DOTALL)
_NO_GAP = re.compile(r"[^\s,\ufeff]")
_CONSTANTS = {"NaN": None, "Infinity": "Infinity", "-Infinity": "-Infinity"}
_TOO_DEEP = f"it is nested more than {MAX_DEPTH} levels deep, and evidence is limited to 64 (max_depth)"


class _SpelledNumber(float):
    """A number that prints as it was typed, where Python would spell it otherwise: 1.10 can be a version or an id."""

    spelling: str

    def __repr__(self) -> str:
        return self.spelling


def read_json(path: str | Path) -> Any:
    """The value in a JSON file. Several values in a row, as in JSON Lines, come as a list."""
    text = read_text(path)
    try:
        values = list(parse_values(text))
    except InputError as error:
        raise type(error)(f"{path}: {error}.") from error
    if not values:
        raise InputError(f"{path} is empty.")
    return values[0] if len(values) == 1 else values


def parse_values(text: str, *, open_lists: bool = False) -> Iterator[Any]:
    """Each value in `text`. With `open_lists`, the items of an outermost list come one at a time.

    An error gives the cause only: the caller knows the place.
    """
    position, in_list, repaired = 0, False, False
    while start := _NO_GAP.search(text, position):
        position = start.start()
        if open_lists and text[position] == ("]" if in_list else "["):
            position, in_list = position + 1, not in_list
            continue
        try:
            value, end = _decode(text, position)
        except json.JSONDecodeError as error:
            if repaired:
                where = f"line {error.lineno}, column" if "\n" in text.rstrip() else "column"
                cause = error.msg.removesuffix(" at").removesuffix(" starting")
                raise InputError(f"it is not valid JSON ({cause}, at {where} {error.colno})") from error
            text, repaired = _STRING_OR_TRAILING_COMMA.sub(lambda match: match[1] or " ", text), True
            continue
        position = end
        yield value
    if in_list:
        raise InputError("the list is never closed, so the file may have been cut short")


def as_typed(value: Any) -> Any:
    """`value` with each decimal such as 1.10 as text, because `json.dumps` would respell it."""
    if isinstance(value, dict):
        return {key: as_typed(item) for key, item in value.items()}
    if isinstance(value, list):
        return [as_typed(item) for item in value]
    return str(value) if isinstance(value, _SpelledNumber) and "e" not in str(value).lower() else value


def _require_shallow(value: Any) -> None:
    """Refuse a row whose columns hold values nested past the limit."""
    level = [value]
    for _ in range(MAX_DEPTH + 2):
        containers = [item for item in level if isinstance(item, dict | list)]
        if not containers:
            return
        level = [child for item in containers for child in (item.values() if isinstance(item, dict) else item)]
    raise LimitError(_TOO_DEEP)


def _decode(text: str, start: int) -> tuple[Any, int]:
    try:
        value, end = _DECODER.raw_decode(text, start)
    except RecursionError:
        raise LimitError(_TOO_DEEP) from None
    except json.JSONDecodeError:
        raise
    except ValueError as error:
        raise LimitError("it holds a number with thousands of digits") from error
    if text.count("[", start, end) + text.count("{", start, end) > MAX_DEPTH:
        _require_shallow(value)
    return value, end


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    value = dict(pairs)
    if len(value) < len(pairs):
        for key, item in pairs:
            if value[key] != item:
                raise InputError(f"an object has two values for the key {key!r}")
    return value


def _decimal(spelling: str) -> float:
    if repr(number := float(spelling)) == spelling:
        return number
    spelled = _SpelledNumber(number)
    spelled.spelling = spelling
    return spelled


# Not strict: a line break or a tab that was pasted into a string is kept.
_DECODER = json.JSONDecoder(
    object_pairs_hook=_object, parse_float=_decimal, parse_constant=_CONSTANTS.get, strict=False
)
