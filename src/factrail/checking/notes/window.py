"""A window of the answer, with the values that it may draw on."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

from factrail.checking.chunks import Chunk
from factrail.checking.notes.mentions import Mention
from factrail.checking.notes.sources import Sources, unread_digits
from factrail.checking.notes.tables import Table
from factrail.text.words import content_terms

_MAX_USER_VALUES = 40
_MAX_TABLES = 3
_SMALL_TABLE = 20


@dataclass(frozen=True)
class NoteContext:
    """`text` is the window's own, after the end of the previous one."""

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
        found = [unread_digits(chunk.text, self.sources.mentions_in(chunk)) for chunk in self.shown]
        return unread_digits(self.sources.question, self.said).union(*found)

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
