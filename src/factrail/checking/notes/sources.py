"""The evidence and the user's turns as sources of values, for a check and for one window of its answer.

Each part is read when it is first needed.
"""

import heapq
import math
import re
from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain

from factrail.checking.caching import cached_property
from factrail.checking.chunks import Chunk
from factrail.checking.notes.conventions import Conventions
from factrail.checking.notes.mentions import Mention, find_mentions
from factrail.checking.notes.tables import Table, read_table
from factrail.text.quantities import Amount, Date
from factrail.text.quantities.quantity import Interpretation
from factrail.text.spans import overlaps_any
from factrail.text.words import content_terms

_DIGIT_RUN = re.compile(r"\d+(?:[.,'\u00a0\u202f]\d+)*")
_SPACED_RUN = re.compile(r"\b\d{1,3}(?:[ _]\d{3}){1,4}\b")
_NOT_DIGIT = re.compile(r"\D")
# Values within a tenth of each other lie in the same bucket or in neighbouring ones.
_BUCKET_RATIO = 1.12
_MAX_NEAR = 60

_MAX_USER_VALUES = 40
_MAX_TABLES = 3
_SMALL_TABLE = 20


class Sources:
    """All that a value in the answer may come from. One serves a whole check."""

    def __init__(self, chunks: Sequence[Chunk], user_turns: Sequence[str]) -> None:
        self.chunks = chunks
        self.user_turns = user_turns
        self.conventions = Conventions(chunks)
        self._mentions: dict[Chunk, list[Mention]] = {}
        self._tables: dict[int, Table] = {}

    @property
    def question(self) -> str:
        return self.user_turns[-1] if self.user_turns else ""

    @cached_property
    def user_mentions(self) -> list[Mention]:
        """The user's values, from the last turn to the first."""
        found = [mention for turn in reversed(self.user_turns) for mention in find_mentions(turn)]
        return found + [part for mention in found for part in mention.parts()]

    @cached_property
    def text(self) -> str:
        """Everything that the answer may copy from, in lower case."""
        labels = dict.fromkeys(map(_labels, self.chunks))
        bodies = (body for chunk in self.chunks for body in dict.fromkeys([chunk.text, chunk.citation.text]))
        return "\n".join([*labels, *bodies, *self.user_turns]).casefold()

    @cached_property
    def words(self) -> str:
        """The words of `text`, with one space between each two."""
        return " ".join(re.findall(r"\w+", self.text))

    def mentions_in(self, chunk: Chunk) -> list[Mention]:
        """The values of a chunk and of its headings."""
        if chunk not in self._mentions:
            written = find_mentions(chunk.text, chunk)
            written += [part for mention in written for part in mention.parts()]
            written = [reading for mention in written for reading in _year_and_number(mention, chunk)]
            meant = [reading for mention in written for reading in self.conventions.readings(mention, chunk)]
            self._mentions[chunk] = meant + find_mentions(_labels(chunk), chunk)
        return self._mentions[chunk]

    def mentions_near(self, claimed: Mention) -> list[Mention]:
        """The values of any chunk or turn that are closest to `claimed`, of those that could be its source."""
        keys = dict.fromkeys(key for reading in claimed.quantity.readings for key in _search_keys(reading))
        near = (mention for key in keys for mention in self._index.get(key, ()))
        return heapq.nsmallest(_MAX_NEAR, near, key=lambda other: _distance(claimed, other))

    def table(self, number: int) -> Table:
        if number not in self._tables:
            self._tables[number] = read_table(self._rows[number])
        return self._tables[number]

    @cached_property
    def _rows(self) -> dict[int | None, list[Chunk]]:
        tables = defaultdict(list)
        for chunk in self.chunks:
            tables[chunk.table].append(chunk)
        return tables

    @cached_property
    def _index(self) -> dict[Hashable, list[Mention]]:
        index = defaultdict(list)
        for mention in chain(self.user_mentions, *map(self.mentions_in, self.chunks)):
            for key in {key for reading in mention.quantity.readings for key in _index_keys(reading)}:
                index[key].append(mention)
        return index


@dataclass(frozen=True)
class NoteContext:
    """A window's `text`, after the end of the previous one, with the values that it may draw on."""

    text: str
    shown: Sequence[Chunk]
    sources: Sources
    accounted: list[Mention] = field(default_factory=list)
    """The answer's values that have a source or a derivation so far."""

    @cached_property
    def stated(self) -> list[Mention]:
        """The values of the shown chunks, best chunk first."""
        return [mention for chunk in self.shown for mention in self.sources.mentions_in(chunk)]

    @cached_property
    def said(self) -> list[Mention]:
        """The user's latest values."""
        return self.sources.user_mentions[:_MAX_USER_VALUES]

    @cached_property
    def shown_text(self) -> str:
        return "\n".join(f"{chunk.title} {chunk.context} {chunk.text}" for chunk in self.shown)

    @cached_property
    def unread_digits(self) -> set[str]:
        """The numbers that the model sees although they were not read as values, such as the 380 of "A380"."""
        found = [_unread_digits(chunk.text, self.sources.mentions_in(chunk)) for chunk in self.shown]
        return _unread_digits(self.sources.question, self.said).union(*found)

    @cached_property
    def question_terms(self) -> set[str]:
        return content_terms(self.sources.question)

    @cached_property
    def terms(self) -> set[str]:
        """The words of the window and of the question."""
        return {term for term in content_terms(self.text) | self.question_terms if not term[0].isdigit()}

    @cached_property
    def tables(self) -> list[Table]:
        """The whole of the best tables that have a row among the shown chunks."""
        numbers = list(dict.fromkeys(chunk.table for chunk in self.shown if chunk.table is not None))
        return [table for table in map(self.sources.table, numbers[:_MAX_TABLES]) if len(table.names) > 1]

    @cached_property
    def in_other_rows(self) -> list[Mention]:
        """The values of small tables that retrieval left out."""
        small = [table for table in self.tables if len(table.chunks) <= _SMALL_TABLE]
        hidden = [chunk for table in small for chunk in table.chunks if chunk not in self.shown]
        return [mention for chunk in hidden for mention in self.sources.mentions_in(chunk)]

    def is_related(self, chunk: Chunk) -> bool:
        """Whether a chunk is from a passage that is shown in part, or shares a word with the window."""
        return any(chunk.passage == other.passage for other in self.shown) or not self.terms.isdisjoint(chunk.terms)

    def operands(self, claimed: Mention) -> list[Mention]:
        """The values that `claimed` could have been worked out from, the likeliest first."""
        ranked = [(4.0 if other.text is claimed.text else 2.5, other) for other in reversed(self.accounted)]
        ranked += [(3.5 if other.text is self.sources.question else 2.0, other) for other in self.said]
        for place, other in enumerate(self.stated):
            if other.meaning is None:
                relevance = claimed.likeness(other) + 0.5 * len(other.neighbours & self.terms)
                ranked.append((min(3.0, 0.6 * relevance) - 0.02 * place, other))
        ranked += [(0.3 * claimed.likeness(other) - 1, other) for other in self.in_other_rows if not other.meaning]
        return [other for _, other in sorted(ranked, key=lambda pair: -pair[0]) if other is not claimed]


def digits_of(text: str) -> list[str]:
    """The digits of each number in `text`, whatever separates them: 1,234.50 and 1.234,5 give the same."""
    runs = (re.sub(r"[.,]00?$|(?<=[.,]\d)0$", "", run) for run in _DIGIT_RUN.findall(text))
    return [_NOT_DIGIT.sub("", run).lstrip("0") for run in runs]


def spaced_run(mention: Mention) -> str:
    """The "12 901" that the mention may be only a part of."""
    runs = _SPACED_RUN.finditer(mention.text)
    found = next((run[0] for run in runs if overlaps_any(run.span(), [mention.quantity.number_span])), "")
    return "" if found in mention.spelling else found


def _unread_digits(text: str, mentions: Sequence[Mention]) -> set[str]:
    """The numbers of `text` that are not among its `mentions`: in names and addresses, or grouped by spaces."""
    spans = [mention.quantity.body_span for mention in mentions if mention.text is text]
    runs = [run[0] for run in _DIGIT_RUN.finditer(text) if not overlaps_any(run.span(), spans)]
    runs += [_NOT_DIGIT.sub("", run) for run in _SPACED_RUN.findall(text)]
    return set(digits_of(" ".join(runs)))


def _year_and_number(mention: Mention, chunk: Chunk) -> list[Mention]:
    """In a field, 1200 is as likely an amount as a year, so each reading gets a mention."""
    if not (mention.date and mention.quantity.amounts and mention.is_field):
        return [mention]
    values = [value.strip("()") for _, value in chunk.cells] or [chunk.text.rpartition(" ")[2]]
    if mention.spelling not in values:
        return [mention]
    return [replace(mention, quantity=replace(mention.quantity, readings=(one,))) for one in mention.quantity.readings]


def _labels(chunk: Chunk) -> str:
    return "\n".join(filter(None, (chunk.citation.source, chunk.title, chunk.context)))


def _distance(claimed: Mention, stated: Mention) -> float:
    if claimed.amount and stated.amount:
        return min(abs(claimed.amount.number - stated.amount.number), abs(claimed.amount.value - stated.amount.value))
    return float(bool(claimed.date and stated.date and claimed.date.day not in (None, stated.date.day)))


def _index_keys(reading: Interpretation) -> set[Hashable]:
    if isinstance(reading, Date):
        return {(reading.year, None), (None, reading.month), (reading.year, reading.month)}
    return set(_buckets(reading))


def _search_keys(reading: Interpretation) -> list[Hashable]:
    if isinstance(reading, Date):
        return [(reading.year and reading.year + years, reading.month) for years in range(reading.years)]
    return [bucket + offset for bucket in _buckets(reading) for offset in (0, -1, 1)]


def _buckets(amount: Amount) -> list[int]:
    return [round(math.log(abs(size), _BUCKET_RATIO)) if size else 0 for size in (amount.number, amount.value)]
