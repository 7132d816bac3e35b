"""The evidence and the user's turns as sources of values. Each part is read when it is first needed."""

import math
import re
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from functools import cached_property

from factrail.checking.chunks import Chunk
from factrail.checking.notes.mentions import Mention, find_mentions, parts_of
from factrail.checking.notes.tables import Table, read_table
from factrail.text.quantities import Amount, Date, Quantity
from factrail.text.quantities.lexicon import SCALES, UNITS
from factrail.text.quantities.quantity import CLOCK, NUMBER, Reading, Unit

SCALE_CAPTION = re.compile(
    r"(?:\bin |[(_,$€£] ?)(?:[$€£] ?|US\$ ?|USD |EUR |GBP )?(?P<word>thousand|million|billion)s?\b(?! of (?!\W|\w* ?dollars|euros|pounds|shares|USD))"
    r"|(?<![\w,.])(?:[$€£] ?['’]?|['’(])(?P<zeros>000)s?(?![\d,])|(?<![\w.])[$€£(] ?['’]?(?P<letters>m|mn|bn)(?=[):;]|$| [^a-z])",
    re.I,
)
_SCALE_WORDS = {"000": "thousand", "m": "million", "mn": "million", "bn": "billion"}
_CURRENCY_FIELD = re.compile(r"currency(?: code)?\W{1,4}([a-z]{3})\b", re.I)
_MINOR_UNIT_FIELD = re.compile(r"\bunits?\W{1,4}(cents|pence)\b", re.I)
_UNIX_SECONDS = (9e8, 4.2e9)
_DIGIT_RUN = re.compile(r"\d+(?:[.,'\u00a0\u202f]\d+)*")
_NOT_DIGIT = re.compile(r"\D")
# Values within a tenth of each other lie in the same bucket or in neighbouring ones.
_BUCKET_RATIO = 1.12


class Sources:
    """All that a value in the answer may come from. One serves a whole check."""

    def __init__(self, chunks: Sequence[Chunk], user_turns: Sequence[str]) -> None:
        self.chunks = chunks
        self.user_turns = user_turns
        self._mentions: dict[Chunk, list[Mention]] = {}
        self._tables: dict[int, Table] = {}
        self._captions: dict[int, set[str]] = {}
        self._fields: dict[Hashable, tuple[str, str]] = {}

    @property
    def question(self) -> str:
        return self.user_turns[-1] if self.user_turns else ""

    @cached_property
    def user_mentions(self) -> list[Mention]:
        """The user's values, from the last turn to the first."""
        found = [mention for turn in reversed(self.user_turns) for mention in find_mentions(turn)]
        return found + [part for mention in found for part in parts_of(mention)]

    @cached_property
    def text(self) -> str:
        """Everything that the answer may copy from, in lower case."""
        labels = dict.fromkeys(label for chunk in self.chunks for label in _labels(chunk))
        bodies = (body for chunk in self.chunks for body in dict.fromkeys([chunk.text, chunk.citation.text]))
        return "\n".join([*labels, *bodies, *self.user_turns]).casefold()

    @cached_property
    def words(self) -> str:
        """The words of `text`, with one space between each two."""
        return " ".join(re.findall(r"\w+", self.text))

    @cached_property
    def digit_runs(self) -> set[str]:
        """The digits of every number, whatever separates them, and even where they are part of a name."""
        return {digits for run in set(_DIGIT_RUN.findall(self.text)) for digits in _digit_forms(run)}

    def mentions_in(self, chunk: Chunk) -> list[Mention]:
        """The values of a chunk and of its headings."""
        if chunk not in self._mentions:
            written = find_mentions(chunk.text, chunk)
            written += [part for mention in written for part in parts_of(mention)]
            self._mentions[chunk] = [reading for mention in written for reading in self._interpret(mention, chunk)]
            self._mentions[chunk] += find_mentions("\n".join(_labels(chunk)), chunk)
        return self._mentions[chunk]

    def mentions_near(self, quantity: Quantity) -> list[Mention]:
        """The values anywhere in the evidence that are close enough to `quantity` to be its source."""
        keys = dict.fromkeys(key for reading in quantity.readings for key in _keys(reading, spread=1))
        return [mention for key in keys for mention in self._index.get(key, ())]

    def table(self, number: int) -> Table:
        if number not in self._tables:
            self._tables[number] = read_table(self._by_table[number])
        return self._tables[number]

    def scale_of(self, chunk: Chunk) -> str:
        """The scale word of a caption over the whole chunk, or elsewhere in its passage."""
        if chunk.passage not in self._captions:
            chunks = self._by_passage[chunk.passage]
            texts = {text for other in chunks for text in (other.context, other.title, _outside_cells(other))}
            self._captions[chunk.passage] = {scale for text in texts for scale in _scales(text)}
        scales = _scales(f"{chunk.title}\n{chunk.context}") or self._captions[chunk.passage]
        return min(scales) if len(scales) == 1 else ""

    @cached_property
    def _by_passage(self) -> dict[int, list[Chunk]]:
        passages = defaultdict(list)
        for chunk in self.chunks:
            passages[chunk.passage].append(chunk)
        return passages

    @cached_property
    def _by_table(self) -> dict[int | None, list[Chunk]]:
        tables = defaultdict(list)
        for chunk in self.chunks:
            tables[chunk.table].append(chunk)
        return tables

    @cached_property
    def _index(self) -> dict[Hashable, list[Mention]]:
        index = defaultdict(list)
        for mention in (mention for chunk in self.chunks for mention in self.mentions_in(chunk)):
            for key in {key for reading in mention.quantity.readings for key in _keys(reading, spread=0)}:
                index[key].append(mention)
        return index

    def _interpret(self, mention: Mention, chunk: Chunk) -> list[Mention]:
        """The mention, and what a caption, another field of its record or a Unix clock makes of it."""
        amount = mention.amount
        if amount is None or mention.kind not in ("number", "money") or amount.step > 1 or mention.spelling.isalpha():
            return [mention]
        is_field = bool(chunk.cells) or chunk.citation.path is not None
        header_scales = _scales(_header_of(mention, chunk)) if is_field else set()
        if scale := min(header_scales, default="") or self.scale_of(chunk):
            size = SCALES[scale]
            scaled = _as(
                mention, f"{mention.spelling} {scale}", Amount(amount.number * size, amount.step * size, amount.unit)
            )
            return [replace(mention, meaning=scaled) if is_field else mention, scaled]
        if amount.unit != NUMBER:
            return [mention]
        currency, minor_unit = self._fields_beside(chunk) if is_field else ("", "")
        if minor_unit and amount.step == 1:
            units = [Amount(amount.number, 1, unit) for unit in UNITS[minor_unit]]
            minor = _as(mention, f"{mention.spelling} {minor_unit}", *units)
            return [replace(mention, meaning=minor), minor]
        return [mention, *_unix_times(mention, amount)] if not currency else [mention, *_unix_times(mention, amount)]

    def currency_beside(self, chunk: Chunk) -> Unit | None:
        """The currency that a field of the chunk's record names."""
        code, _ = self._fields_beside(chunk)
        return next((unit for unit in UNITS.get(code, ()) if unit.kind == "money"), None)

    def currency_code_beside(self, chunk: Chunk) -> str:
        return self._fields_beside(chunk)[0]

    def _fields_beside(self, chunk: Chunk) -> tuple[str, str]:
        """The currency code and the minor unit of the chunk's row, or else the only ones of its passage."""
        if chunk.passage not in self._fields:
            texts = defaultdict(list)
            for other in self._by_passage[chunk.passage]:
                texts[chunk.passage].append(other.text)
                texts[chunk.passage, other.table, other.row].append(other.text)
            self._fields |= {key: _money_fields("\n".join(lines)) for key, lines in texts.items()}
        of_row = self._fields.get((chunk.passage, chunk.table, chunk.row), ("", ""))
        return of_row if any(of_row) else self._fields.get(chunk.passage, ("", ""))


def digits_of(spelling: str) -> list[str]:
    """Each number in `spelling`, without its separators."""
    return [_NOT_DIGIT.sub("", run).lstrip("0") for run in _DIGIT_RUN.findall(spelling)]


def _digit_forms(run: str) -> set[str]:
    """Other languages write 1,234.50 as 1.234,5, and a list may have no spaces."""
    forms = [run, re.sub(r"[.,]0+$", "", run), run.rstrip("0") if re.search(r"[.,]\d0$", run) else run]
    return {digits for form in forms for digits in digits_of(form)}


def _labels(chunk: Chunk) -> list[str]:
    return [label for label in (chunk.citation.source, chunk.title, chunk.context) if label]


def _outside_cells(chunk: Chunk) -> str:
    """A header's scale is for its own column only."""
    return "" if chunk.cells else chunk.text


def _scales(text: str) -> set[str]:
    found = ((match["word"] or match["zeros"] or match["letters"]).lower() for match in SCALE_CAPTION.finditer(text))
    return {_SCALE_WORDS.get(scale, scale) for scale in found}


def _header_of(mention: Mention, chunk: Chunk) -> str:
    """The header of the cell that holds the mention, and the cell that names its row."""
    headers = [header for header, value in chunk.cells if value.strip("()$€£ ") == mention.quantity.number_text]
    return (
        "\n".join(
            [*headers[:1], *(chunk.cells[0] if len(chunk.cells) > 1 and not chunk.cells[0][1][:1].isdigit() else ())]
        )
        if headers
        else ""
    )


def _money_fields(text: str) -> tuple[str, str]:
    codes = {code.upper() for code in _CURRENCY_FIELD.findall(text)}
    minor_units = {name.lower() for name in _MINOR_UNIT_FIELD.findall(text)}
    return min(codes) if len(codes) == 1 else "", min(minor_units) if len(minor_units) == 1 else ""


def _as(mention: Mention, spelling: str, *readings: Reading) -> Mention:
    return replace(mention, quantity=replace(mention.quantity, spelling=spelling, readings=readings), implied=True)


def _unix_times(mention: Mention, amount: Amount) -> Iterator[Mention]:
    for seconds in (amount.number, amount.number / 1000):
        if _UNIX_SECONDS[0] < seconds < _UNIX_SECONDS[1] and "," not in mention.spelling:
            moment = datetime.fromtimestamp(seconds, UTC)
            yield _as(mention, mention.spelling, Date(moment.year, moment.month, moment.day))
            yield _as(mention, f"{mention.spelling} UTC", Amount(moment.hour * 60 + moment.minute, 1, CLOCK))


def _keys(reading: Reading, spread: int) -> Iterator[Hashable]:
    """Where a stated reading is filed, or with a `spread`, where the sources of a claimed one may be."""
    if isinstance(reading, Date):
        if not spread:
            yield from {(reading.year, None), (None, reading.month), (reading.year, reading.month)}
        else:
            yield from (((reading.year or 0) + years or None, reading.month) for years in range(reading.years))
        return
    for size in {abs(reading.number), abs(reading.value)}:
        bucket = round(math.log(size, _BUCKET_RATIO)) if size else 0
        yield from range(bucket - spread, bucket + spread + 1)
