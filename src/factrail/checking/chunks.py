"""Chunks: the citable sentences, rows and fields of the evidence, each with what gives it meaning."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise

from factrail.checking.inputs import Document
from factrail.checking.verdict import Citation
from factrail.knowledge.facts import Fact
from factrail.text.pieces import Piece, cut_record, cut_text
from factrail.text.records import is_record
from factrail.text.words import content_terms, hidden_terms

_MAX_FIELD_LENGTH = 60


@dataclass(frozen=True, slots=True)
class Chunk:
    """The smallest piece of evidence that can be cited, worded for the model."""

    text: str
    context: str
    """The heading, caption or lead-in above it, its speaker, or the part of a record that it belongs to."""
    citation: Citation
    passage: int
    """Neighbouring chunks with the same number are read as one text."""
    title: str = ""
    """The name of the whole passage or record."""
    table: int | None = None
    """The same for the rows of one table, or the objects of one JSON list. Unique in the evidence."""
    row: int | None = None
    cells: tuple[tuple[str, str], ...] = ()
    """Each value of a row or a record, after its full header or key."""
    partial: bool = False
    """Whether its list is known to be incomplete."""

    @property
    def terms(self) -> set[str]:
        """What a claim's words are matched against. A key such as `TakeOut` may be one word in a claim."""
        words = self.text.split() if self.citation.path is not None and len(self.text) < _MAX_FIELD_LENGTH else []
        spelled = " ".join([self.title, self.context, self.text, *map("".join, pairwise(words))])
        return content_terms(spelled) | hidden_terms(self.text)


def cut_into_chunks(documents: list[Document], max_depth: int) -> list[Chunk]:
    """The chunks of all the evidence, in order."""
    chunks = []
    for passage, document in enumerate(documents):
        if document.text.strip() in ("", "[]", "{}"):
            continue
        is_json = document.came_as_object or is_record(document.text)
        chunks += [
            Chunk(piece.text, piece.context, _cite(document, passage, piece), passage, piece.title)
            for piece in (cut_record(document.text, max_depth) if is_json else cut_text(document.text))
            if any(map(str.isalnum, piece.text))
        ]
    return chunks


def chunks_of_facts(runs: list[list[Fact]], first_passage: int = 0) -> list[Chunk]:
    """A chunk for each fact of a knowledge base. Its citation has the fact's id in place of a passage's number."""
    return [
        Chunk(fact.text, fact.setting, Citation(fact.id, fact.place, 0, len(fact.text), fact.text), passage)
        for passage, run in enumerate(runs, first_passage)
        for fact in run
    ]


def render(chunks: Sequence[Chunk]) -> str:
    """The text that the model reads, of chunks in evidence order."""
    parts = []
    for (_, title), of_passage in groupby(chunks, lambda chunk: (chunk.passage, chunk.title)):
        parts += [f"{title}:"] if title else []
        for place, (context, group) in enumerate(groupby(of_passage, lambda chunk: chunk.context)):
            heading = context or (title if place else "")
            parts += [f"{heading}:"] if heading else []
            parts += [chunk.text + "." * chunk.text[-1].isalnum() for chunk in group]
    return " ".join(parts)


def _cite(document: Document, passage: int, piece: Piece) -> Citation:
    text = document.text[piece.start : piece.end]
    if document.came_as_object:
        return Citation(passage, document.source, None, None, piece.unescaped or text, piece.pointer)
    return Citation(passage, document.source, piece.start, piece.end, text, piece.pointer)
