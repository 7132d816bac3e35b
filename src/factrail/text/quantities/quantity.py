"""What a quantity is."""

from dataclasses import dataclass
from enum import StrEnum

from factrail.text.spans import Span


class Qualifier(StrEnum):
    """How a quantity is hedged. "Before" and "after" are LESS_THAN and MORE_THAN."""

    ABOUT = "about"
    NEARLY = "nearly"
    JUST_OVER = "just_over"
    UP_TO = "up_to"
    MORE_THAN = "more_than"
    AT_LEAST = "at_least"
    LESS_THAN = "less_than"
    AT_MOST = "at_most"
    BETWEEN = "between"


@dataclass(frozen=True)
class Unit:
    """A unit is `size` base units of its kind, counted from `zero`."""

    kind: str
    size: float = 1.0
    zero: float = 0.0
    currency: str = ""

    def is_like(self, other: "Unit") -> bool:
        """Whether one converts to the other. "$" is like any dollar, but no currency converts to another."""
        is_same_currency = self.currency.startswith(other.currency) or other.currency.startswith(self.currency)
        return self.kind == other.kind and is_same_currency


NUMBER = Unit("number")
ORDINAL = Unit("ordinal")
PERCENT = Unit("percent")
CLOCK = Unit("time")


@dataclass(frozen=True)
class Amount:
    """A number of some unit. `step` is the place of the last written digit: 100,000 for "2.5 million"."""

    number: float
    step: float
    unit: Unit

    @property
    def kind(self) -> str:
        return self.unit.kind

    @property
    def value(self) -> float:
        """The amount in the base unit of its kind. A time of day is in minutes since midnight."""
        return self.number * self.unit.size + self.unit.zero

    def number_in(self, unit: Unit) -> float:
        return (self.value - unit.zero) / unit.size


@dataclass(frozen=True)
class Date:
    """A date, of which any part may be unknown. A decade or a century covers several `years` from `year`."""

    year: int | None = None
    month: int | None = None
    day: int | None = None
    years: int = 1

    @property
    def kind(self) -> str:
        return "date"


Interpretation = Amount | Date


@dataclass(frozen=True)
class Quantity:
    """A quantity in a text. All offsets are into that text.

    `start` to `end` covers the qualifier too, and `body_span` leaves it out. `number_span` includes a scale word
    ("2.5 million"), and for a date it is the year if there is one. A unit shared by a list lies outside its earlier
    members, whose `spelling` writes them out ("41 cm"). `readings` holds each thing that the words can mean, the
    likeliest first. A range, a ratio and a compound ("1 h 30 min") are made of `parts`.
    """

    start: int
    end: int
    text: str
    readings: tuple[Interpretation, ...]
    spelling: str
    body_span: Span
    number_span: Span
    unit_span: Span | None = None
    qualifier: Qualifier | None = None
    parts: tuple["Quantity", ...] = ()

    @classmethod
    def at(
        cls,
        text: str,
        span: Span,
        *readings: Interpretation,
        number_span: Span | None = None,
        unit_span: Span | None = None,
        parts: tuple["Quantity", ...] = (),
    ) -> "Quantity":
        """The unqualified quantity that is written at `span` of `text`."""
        written = text[span[0] : span[1]]
        return cls(*span, written, readings, written, span, number_span or span, unit_span, parts=parts)

    @property
    def kind(self) -> str:
        """One of number, ordinal, percent, date, time, a table of units.toml, or a rate such as "mass/volume"."""
        return self.readings[0].kind

    @property
    def value(self) -> float | Date:
        """The date, or the amount in the base unit of its kind. For a range, its first end."""
        reading = self.readings[0]
        return reading.value if isinstance(reading, Amount) else reading

    @property
    def body(self) -> str:
        """The text without the qualifier."""
        return self.text[self.body_span[0] - self.start : self.body_span[1] - self.start]

    @property
    def number_text(self) -> str:
        """The text at `number_span`."""
        return self.text[self.number_span[0] - self.start : self.number_span[1] - self.start]

    @property
    def amounts(self) -> list[Amount]:
        return [reading for reading in self.readings if isinstance(reading, Amount)]

    @property
    def dates(self) -> list[Date]:
        return [reading for reading in self.readings if isinstance(reading, Date)]
