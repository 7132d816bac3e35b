"""What a number of the evidence stands for beyond its digits: by a scale caption, a currency field or a Unix clock."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace
from datetime import UTC, datetime

from factrail.checking.caching import cached_property
from factrail.checking.chunks import Chunk
from factrail.checking.notes.mentions import Mention
from factrail.text.quantities import Amount, Date
from factrail.text.quantities.lexicon import SCALES, UNITS
from factrail.text.quantities.quantity import CLOCK, Interpretation

# "in millions", "(thousands)", "$ million", "£'000" and "($m)", but not "in thousands of homes".
_CAPTION = re.compile(
    r"(?:\bin |[(_$€£] ?)(?:US\$ ?|[$€£] ?|USD |EUR |GBP )?(?P<word>thousand|million|billion)s?\b"
    r"(?! of (?!\W|[\w. ]{0,12}(?:dollar|euro|pound|share|USD)))"
    r"|(?<![\d,.])(?:[$€£] ?['’]?|['’(])(?P<zeros>000)s?(?![\d,])"
    r"|[$€£] ?['’]?(?P<letters>m|mn|bn)\b(?!-)",
    re.I,
)
_SCALE_WORDS = {"000": "thousand", "m": "million", "mn": "million", "bn": "billion"}
_CURRENCY_FIELD = re.compile(r"currency(?:[ _]?code)?(?: is |\W{1,4})([a-z]{3})\b", re.I)
_MINOR_UNIT_FIELD = re.compile(r"(?<![a-z])units?(?: is |\W{1,4})(cents|pence)\b", re.I)
_UNIX_SECONDS = (9e8, 4.2e9)
# A table and the paragraph that introduces it often come as passages of their own, this far apart at most.
_CAPTION_REACH = 2


def scales_in(text: str) -> set[str]:
    """The scale words of the captions in `text`."""
    found = ((match["word"] or match["zeros"] or match["letters"]).lower() for match in _CAPTION.finditer(text))
    return {_SCALE_WORDS.get(scale, scale) for scale in found}


def minor_unit(currency: str) -> str:
    return "pence" if currency == "pound" else "cents"


class Conventions:
    """The captions and money fields of the evidence. A passage is read when it is first needed."""

    def __init__(self, chunks: Sequence[Chunk]) -> None:
        self._chunks = chunks
        self._captions: dict[int, set[str]] = {}
        self._money_fields: dict[Hashable, tuple[str, str]] = {}

    def readings(self, mention: Mention, chunk: Chunk) -> list[Mention]:
        """The mention, and each implied value that it may stand for."""
        amount = mention.amount
        if amount is None or mention.kind not in ("number", "money") or mention.spelling.isalpha():
            return [mention]
        if amount.step > 1 or amount.unit.size != 1:  # "$2 million" and "14 cents" need no caption.
            return [mention]
        own = _only(scales_in(_headers_of(mention, chunk))) or self._own_scale(chunk)
        if scale := own or self.scale_of(chunk):
            size = SCALES[scale]
            scaled = _as(mention, scale, Amount(amount.number * size, amount.step * size, amount.unit))
            return [replace(mention, meaning=scaled) if own and mention.is_field else mention, scaled]
        if mention.kind != "number" or not mention.spelling.isdigit():
            return [mention]
        code, minor = self._money_fields_of(chunk)
        name = minor or (minor_unit(UNITS[code][0].currency) if code and amount.number >= 100 else "")
        if (times := list(_unix_times(mention, amount))) or not name:
            return [mention, *times]
        in_minor = _as(mention, name, *(Amount(amount.number, 1, unit) for unit in UNITS[name]))
        return [replace(mention, meaning=in_minor) if minor else mention, in_minor]

    def scale_of(self, chunk: Chunk) -> str:
        """The scale that a chunk's numbers may have. A table without a caption may have one in the prose beside it."""
        if (own := self._own_scale(chunk)) or chunk.table is None or self._captions_of(chunk.passage):
            return own
        near = range(chunk.passage - _CAPTION_REACH, chunk.passage + _CAPTION_REACH + 1)
        return _only(
            {scale for passage in near if passage not in self._tabular for scale in self._captions_of(passage)}
        )

    def currency_of(self, chunk: Chunk) -> str:
        """The code in the currency field of the chunk's record."""
        return self._money_fields_of(chunk)[0]

    @cached_property
    def _passages(self) -> dict[int, list[Chunk]]:
        passages = defaultdict(list)
        for chunk in self._chunks:
            passages[chunk.passage].append(chunk)
        return dict(passages)

    @cached_property
    def _tabular(self) -> set[int]:
        return {chunk.passage for chunk in self._chunks if chunk.table is not None}

    def _own_scale(self, chunk: Chunk) -> str:
        corner = chunk.cells[0][0] if chunk.cells and not chunk.cells[0][1][:1].isdigit() else ""
        return _only(scales_in(f"{chunk.title}\n{chunk.context}\n{corner}") or self._captions_of(chunk.passage))

    def _captions_of(self, passage: int) -> set[str]:
        """The scales in a passage's prose. One in a header or a heading is only for what stands under it."""
        if passage not in self._captions:
            prose = (chunk.text for chunk in self._passages.get(passage, ()) if not chunk.cells)
            self._captions[passage] = scales_in("\n".join(prose))
        return self._captions[passage]

    def _money_fields_of(self, chunk: Chunk) -> tuple[str, str]:
        """The currency code and the minor unit of the chunk's row, or else the only ones of its passage."""
        if chunk.passage not in self._money_fields:
            texts: dict[Hashable, list[str]] = defaultdict(list, {chunk.passage: []})
            for other in self._passages.get(chunk.passage, ()):
                texts[chunk.passage].append(other.text)
                texts[chunk.passage, other.table, other.row].append(other.text)
            self._money_fields |= {key: _read_money_fields("\n".join(lines)) for key, lines in texts.items()}
        of_row = self._money_fields.get((chunk.passage, chunk.table, chunk.row), ("", ""))
        return of_row if any(of_row) else self._money_fields[chunk.passage]


def _only(names: set[str]) -> str:
    return min(names) if len(names) == 1 else ""


def _headers_of(mention: Mention, chunk: Chunk) -> str:
    """The header of the cell that holds the mention, and the first cell of its row."""
    number = mention.quantity.number_text
    header = next((header for header, value in chunk.cells if value.strip("()$€£ ") == number), None)
    return "" if header is None else f"{header}\n{chunk.cells[0][1]}"


def _read_money_fields(text: str) -> tuple[str, str]:
    code = _only({code.upper() for code in _CURRENCY_FIELD.findall(text)})
    is_known = code in UNITS and UNITS[code][0].kind == "money"
    return code if is_known else "", _only({name.lower() for name in _MINOR_UNIT_FIELD.findall(text)})


def _as(mention: Mention, suffix: str, *readings: Interpretation) -> Mention:
    quantity = replace(mention.quantity, spelling=f"{mention.spelling} {suffix}".strip(), readings=readings)
    return replace(mention, quantity=quantity, implied=True)


def _unix_times(mention: Mention, amount: Amount) -> Iterator[Mention]:
    for seconds in (amount.number, amount.number / 1000):
        if _UNIX_SECONDS[0] < seconds < _UNIX_SECONDS[1]:
            moment = datetime.fromtimestamp(seconds, UTC)
            yield _as(mention, "", Date(moment.year, moment.month, moment.day))
            yield _as(mention, "UTC", Amount(moment.hour * 60 + moment.minute, 1, CLOCK))
