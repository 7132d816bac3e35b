"""Units: the sentences, rows and fields of the evidence that premises are made of."""

from dataclasses import dataclass
from itertools import pairwise

from factrail.checking.inputs import Document
from factrail.checking.verdict import Citation
from factrail.files.pages import page_at
from factrail.knowledge.facts import Fact
from factrail.text.pieces import Piece, cut_record, cut_text
from factrail.text.records import is_record
from factrail.text.words import content_terms, hidden_terms

_MAX_FIELD_LENGTH = 60


@dataclass(frozen=True, slots=True)
class Unit:
    """The least piece of evidence that can be cited, worded for the model."""

    text: str
    context: str
    """The heading or lead-in above it, its speaker, or the part of a record that it belongs to."""
    citation: Citation
    passage: int
    """Neighbouring units with the same number are read as one text."""
    title: str = ""
    """The name of the whole record."""

    @property
    def is_short_field(self) -> bool:
        """Whether it is a key and a value, rather than prose."""
        return self.citation.path is not None and len(self.text) < _MAX_FIELD_LENGTH

    @property
    def terms(self) -> set[str]:
        """What a claim's words are matched against. A key such as `TakeOut` may be one word in a claim."""
        words = self.text.split() if self.is_short_field else []
        spelled = " ".join([self.title, self.context, self.text, *map("".join, pairwise(words))])
        return content_terms(spelled) | hidden_terms(self.text)


def cut_into_units(documents: list[Document], max_depth: int) -> list[Unit]:
    """The units of all the evidence, in order."""
    units = []
    for passage, document in enumerate(documents):
        if document.text.strip() in ("", "[]", "{}"):
            continue
        is_json = document.came_as_object or is_record(document.text)
        units += [
            Unit(piece.text, piece.context, _cite(document, passage, piece), passage, piece.title)
            for piece in (cut_record(document.text, max_depth) if is_json else cut_text(document.text))
            if any(map(str.isalnum, piece.text))
        ]
    return units


def units_of_facts(runs: list[list[Fact]]) -> list[Unit]:
    """A unit for each fact of a knowledge base. Its citation has the fact's id in place of a passage's number."""
    return [
        Unit(fact.text, fact.setting, Citation(fact.id, fact.place, 0, len(fact.text), fact.text), passage)
        for passage, run in enumerate(runs)
        for fact in run
    ]


def _cite(document: Document, passage: int, piece: Piece) -> Citation:
    text = document.text[piece.start : piece.end]
    if document.came_as_object:
        return Citation(passage, document.source, None, None, piece.unescaped or text, piece.pointer)
    page = page_at(document.text, piece.start)
    return Citation(passage, document.source, piece.start, piece.end, text, piece.pointer, page)
