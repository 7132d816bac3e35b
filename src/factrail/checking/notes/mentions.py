"""Quantities among the words around them, which tell what they are quantities of."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from factrail.checking.caching import cached_property
from factrail.checking.chunks import Chunk
from factrail.text.quantities import Amount, Date, Qualifier, Quantity, find_quantities
from factrail.text.quantities.lexicon import word_after
from factrail.text.words import content_terms

HEDGES = (Qualifier.ABOUT, Qualifier.NEARLY, Qualifier.JUST_OVER)
_NEIGHBOURHOOD = 60
_SMALL_COUNT = 12
_SENTENCE_END = re.compile(r"[.!?][\"”]?\s+(?![a-z0-9])|\n")
_WORDED = re.compile(r"(?:an?|half|one|once)\b(?! (?:hundred|thousand|[mb]illion))")
_KEY = re.compile(r"([^\W\d_]+|%)[)\]]?[\"']?: ?[\"']?$")
_DIGIT = re.compile(r"\d")


@dataclass(frozen=True, eq=False)
class Mention:
    """A quantity of the answer, of a user's turn, or of a `chunk`."""

    quantity: Quantity
    text: str
    chunk: Chunk | None = None
    whole: Quantity | None = None
    """The range, ratio or compound that it is a part of."""
    implied: bool = False
    """Its scale or unit is not written beside it, but comes from a caption, a field or a convention."""
    meaning: "Mention | None" = None
    """What it stands for, if it cannot be taken as written: 4,310 million for 4,310."""

    @cached_property
    def spelling(self) -> str:
        """As it is written, with the unit of its key: "5 mg" for "dose_mg: 5"."""
        quantity = self.quantity
        is_keyed = quantity.spelling[-1].isdigit() and quantity.unit_span is None and not self.implied
        key = _KEY.search(self.before) if is_keyed and self.kind not in ("number", "date", "time") else None
        return f"{quantity.spelling} {key[1]}" if key else quantity.spelling

    @property
    def range(self) -> Quantity | None:
        """The range that it is an end of."""
        return self.whole if self.whole and self.whole.qualifier is Qualifier.BETWEEN else None

    @cached_property
    def bare(self) -> Quantity:
        """The quantity without "about" or "at least"."""
        return replace(self.quantity, qualifier=None) if self.quantity.qualifier else self.quantity

    @cached_property
    def amount(self) -> Amount | None:
        """The likeliest reading, unless that is a date."""
        reading = self.quantity.readings[0]
        return reading if isinstance(reading, Amount) else None

    @property
    def date(self) -> Date | None:
        reading = self.quantity.readings[0]
        return reading if isinstance(reading, Date) else None

    @cached_property
    def kind(self) -> str:
        """The kind without what it is per, since $9 a month is often just $9."""
        return self.quantity.kind.partition("/")[0]

    @cached_property
    def measure(self) -> Amount:
        """The amount without its period, if it can be read so. A date has none."""
        amounts = self.quantity.amounts
        return next((amount for amount in amounts if amount.kind == self.kind), amounts[0])

    @property
    def is_field(self) -> bool:
        """Whether it stands in a table or a record, where a header or a key may hold its unit."""
        return self.chunk is not None and (bool(self.chunk.cells) or self.chunk.citation.path is not None)

    @property
    def is_worded(self) -> bool:
        """Whether it is as much a word as a number: "a day", "half", "one", "second"."""
        spelling = self.spelling.lower()
        return spelling[0].isalpha() and (self.kind == "ordinal" or _WORDED.match(spelling) is not None)

    @property
    def is_small_count(self) -> bool:
        """Whether it is a count or a position that the evidence may give by listing things."""
        is_count = self.amount is not None and self.kind in ("number", "ordinal", "times")
        return is_count and self.quantity.amounts[0].number in range(_SMALL_COUNT + 1)

    @cached_property
    def before(self) -> str:
        return _SENTENCE_END.split(self.text[max(0, self.quantity.start - _NEIGHBOURHOOD) : self.quantity.start])[-1]

    @cached_property
    def neighbours(self) -> set[str]:
        after = _SENTENCE_END.split(self.text[self.quantity.end : self.quantity.end + _NEIGHBOURHOOD])[0]
        row_name = self.chunk.cells[0][1][:_NEIGHBOURHOOD] if self.chunk and self.chunk.cells else ""
        return {term for term in content_terms(f"{row_name} {self.before} {after}") if not term[0].isdigit()}

    @cached_property
    def lead(self) -> set[str]:
        """The words since the last number, which tell apart two quantities of one sentence or row."""
        return content_terms(_DIGIT.split(self.before)[-1])

    @cached_property
    def noun(self) -> set[str]:
        return content_terms(word_after(self.text, self.quantity.end))

    def parts(self) -> list["Mention"]:
        """The 12 and the 40 of "12 out of 40", or the hour and the minutes of "1 h 30 min"."""
        return [Mention(part, self.text, self.chunk, self.quantity) for part in self.quantity.parts]

    def likeness(self, other: "Mention") -> float:
        """How much the two look like quantities of the same thing. About one point for each shared word."""
        is_terse = min(len(self.neighbours), len(other.neighbours)) <= 2
        shared = len(self.neighbours & other.neighbours) * (1 + is_terse) + len(self.noun & other.noun)
        return shared + 0.25 * len(self.lead & other.lead)


def find_mentions(text: str, chunk: Chunk | None = None) -> list[Mention]:
    """The quantities of `text`. A range gives its two ends."""
    return [
        mention
        for quantity in find_quantities(text)
        for mention in (
            [Mention(end, text, chunk, quantity) for end in quantity.parts]
            if quantity.qualifier is Qualifier.BETWEEN
            else [Mention(quantity, text, chunk)]
        )
    ]


def distinct(mentions: Iterable[Mention]) -> Iterator[Mention]:
    """The first mention of each value."""
    seen = set()
    for mention in mentions:
        if (value := (mention.kind, mention.quantity.value)) not in seen:
            seen.add(value)
            yield mention


def is_far(first: Mention, second: Mention, ratio: float) -> bool:
    """Whether one amount is more than `ratio` times the other."""
    if first.amount is None or second.amount is None or first.kind in ("time", "temperature"):
        return False
    a, b = first.measure, second.measure
    low, high = sorted(map(abs, (a.value, b.value) if a.kind == b.kind else (a.number, b.number)))
    return high > ratio * low
