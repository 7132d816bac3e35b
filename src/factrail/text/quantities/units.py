"""Read the unit that follows a number, or the currency or label that precedes it."""

import re
from dataclasses import dataclass

from factrail.text.quantities.lexicon import JOINER, REACH, SPACE, UNITS, any_of, ending_at, word_after
from factrail.text.quantities.quantity import Unit

_LEAD = re.compile(rf"{JOINER}?")
_PIECE = re.compile(r"[^\W\d_]+(?:[23](?![0-9]))?|\S")
_PER = re.compile(rf"{SPACE}?/{SPACE}?|{JOINER}(?:per|an?|each|every|for each|for every){JOINER}", re.I)
_ENDING_PER = re.compile(r"(?<![^\W_])per$", re.IGNORECASE)
_LABEL = re.compile(r"[_ (\[](?P<name>[^\W\d_]{2,12}|%)[)\]]?[\"']?: ?[\"']?$")
_CURRENCY_SIGNS = [
    name
    for name, units in UNITS.items()
    if units[0].kind == "money" and units[0].size == 1 and (not name.isalpha() or len(name) <= 3) and name != "yen"
]
CURRENCY_BEFORE = re.compile(rf"(?P<name>(?:(?<![A-Za-z])|(?=\W)){any_of(_CURRENCY_SIGNS)}){SPACE}?$")


@dataclass(frozen=True)
class WrittenUnit:
    start: int
    end: int
    meanings: tuple[Unit, ...]


def read_unit(text: str, position: int) -> WrittenUnit | None:
    """The unit that follows the number that ends at `position`."""
    lead = _LEAD.match(text, position)
    unit = _named_at(text, lead.end() if lead else position)
    if unit is None:
        return None
    name, touches = text[unit.start : unit.end], unit.start == position
    is_word = name.lower() == "in" and not touches and (name != "in" or text[unit.end : unit.end + 1] not in ".,;)")
    is_plural = name == "s" and touches and text[position - 1] == "0"
    is_initial = name.isupper() and len(name) == 1 and not touches and word_after(text, unit.end) in ("st", "street")
    # "$5 $10" is two prices.
    is_prefix = text[unit.end : unit.end + 1].isdigit() and not touches
    return None if is_word or is_plural or is_initial or is_prefix else unit


def with_rate(text: str, unit: WrittenUnit, position: int) -> WrittenUnit:
    """Take in "/kg" and "per day" at `position`.

    An amount for each span of time keeps its plain meaning too, since "5 mg a day" is also written "5 mg daily".
    """
    meanings, start = unit.meanings, unit.start
    for _ in range(2):
        per = _PER.match(text, position)
        divisor = per and _named_at(text, per.end())
        if not divisor or not _divides(meanings[0], divisor.meanings[0]):
            break
        under = divisor.meanings[0]
        rates = tuple(_rate(over, under) for over in meanings)
        meanings = rates + meanings if under.kind == "duration" else rates
        start = start if start >= position or unit.end == position else divisor.start
        unit, position = WrittenUnit(start, divisor.end, meanings), divisor.end
    return unit


def label_before(text: str, position: int) -> tuple[Unit, ...]:
    """The unit that a record's key gives to its value: "dose_mg: 5", "Weight (kg): 70". Not "fee per day: 5"."""
    label = ending_at(_LABEL, text, position)
    if label is None or label["name"] == "in" or ending_at(_ENDING_PER, text, label.start()):
        return ()
    return tuple(_meanings(label["name"]))


def _divides(over: Unit, under: Unit) -> bool:
    # "32°F/0°C" and "5 km/3 miles" give one amount twice, and have a number after the slash.
    return over.kind not in ("temperature", "percent") and under.kind not in ("money", "percent", "times")


def _rate(over: Unit, under: Unit) -> Unit:
    kind = f"{over.kind}/{under.kind}"
    return Unit("speed" if kind == "length/duration" else kind, over.size / under.size, currency=over.currency)


def _named_at(text: str, start: int) -> WrittenUnit | None:
    if not text[start : start + 1].strip():
        return None
    ends = [piece.end() for piece in _PIECE.finditer(text, start, start + REACH)][:5]
    for end in reversed(ends):
        if meanings := _meanings(text[start:end]):
            return WrittenUnit(start, end, tuple(meanings))
    return None


def _meanings(name: str) -> list[Unit]:
    name = name.replace("-", " ").replace("\u00a0", " ")
    return UNITS.get(name) or (UNITS.get(name.lower(), []) if len(name) > 1 else [])
