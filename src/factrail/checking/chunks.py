"""Chunks: the citable sentences, rows and fields of the evidence, each with what gives it meaning."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise, takewhile, zip_longest
from operator import eq

from factrail.checking.inputs import Document
from factrail.checking.verdict import Citation
from factrail.files.pages import page_at
from factrail.knowledge.facts import Fact
from factrail.text.chunking import Chunker
from factrail.text.parts import Part
from factrail.text.words import content_terms, hidden_terms

_MAX_FIELD_LENGTH = 60
_MAX_SOURCE_LENGTH = 70
_NESTING = " > "
_PASSAGE_BOUNDARY = " | "
_END_OF_CONTEXT = "—"
# A number, a hash or a UUID, perhaps after a prefix as in "doc_12". Its digits would pass for facts.
_IDENTIFIER = re.compile(r"[\W\d_]*|[a-z]+[_-]\d+|(?:.*[\W_])?(?=[a-f-]*\d)[0-9a-f-]{12,}|(?=.*\d)[0-9a-f]{6,}", re.I)
_FINAL_MARK = re.compile(r"""[.!?:;,—。]["”')]*$""")
_PUNCTUATION = re.compile(r"[ :;,.]+")


@dataclass(frozen=True, slots=True)
class Chunk:
    """The smallest piece of evidence that can be cited, worded for the model."""

    text: str
    context: str
    """Its headings, caption, lead-in, speaker or parent keys, the outermost first, with " > " between them."""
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
    source: str = ""
    """The name by which an answer may cite its passage, if that is worth showing to the model."""

    @property
    def terms(self) -> set[str]:
        """What a claim's words are matched against. A key such as `TakeOut` may be one word in a claim."""
        words = self.text.split() if self.citation.path is not None and len(self.text) < _MAX_FIELD_LENGTH else []
        spelled = " ".join([self.source, self.title, self.context, self.text, *map("".join, pairwise(words))])
        return content_terms(spelled) | hidden_terms(self.text)


def cut_into_chunks(documents: list[Document], chunker: Chunker) -> list[Chunk]:
    """The chunks of all the evidence, in order."""
    chunks = []
    for passage, document in enumerate(documents):
        title, parts = chunker.cut(document.text)
        cited = [(part, _cite(document, passage, part)) for part in parts]
        if document.metadata:
            metadata = Document(document.metadata, document.source, came_as_object=True)
            cited += [(part, _cite(metadata, passage, part)) for part in chunker.cut(metadata.text)[1]]
        source = _source_name(document.source)
        for part, citation in cited:
            context, place = _NESTING.join(part.context), (part.table, part.row)
            chunks.append(Chunk(part.text, context, citation, passage, title, *place, part.cells, part.partial, source))
    return chunks


def chunks_of_facts(runs: list[list[Fact]], first_passage: int = 0) -> list[Chunk]:
    """A chunk for each fact of a knowledge base. Its citation has the fact's id in place of a passage's number."""
    return [
        Chunk(
            fact.text,
            fact.setting,
            Citation(fact.id, fact.place, 0, len(fact.text), fact.text),
            passage,
            source=_source_name(fact.source),
        )
        for passage, run in enumerate(runs, first_passage)
        for fact in run
    ]


def render(chunks: Sequence[Chunk]) -> str:
    """The text that the model reads, of chunks in evidence order. What neighbours share is said once."""
    passages = groupby(chunks, lambda chunk: (chunk.passage, chunk.source))
    return _PASSAGE_BOUNDARY.join(" ".join(_render_passage(list(group))) for _, group in passages)


def _render_passage(chunks: list[Chunk]) -> Iterator[str]:
    if chunks[0].source:
        yield f"Source: {chunks[0].source}."
    said: list[str] = []
    for chunk, following in zip_longest(chunks, chunks[1:]):
        if following and _is_context_of(following, chunk):
            continue
        path = _path(chunk)
        shared = len([*takewhile(bool, map(eq, said, path))])
        if path != said:
            yield f"{_NESTING.join(path[shared:])}:" if path[shared:] else _END_OF_CONTEXT
        said = path
        is_bare_value = [chunk.text] == [value for _, value in chunk.cells]
        is_listed = is_bare_value and following and (following.table, following.context) == (chunk.table, chunk.context)
        yield chunk.text + ("," if is_listed else "" if _FINAL_MARK.search(chunk.text[-4:]) else ".")


def _path(chunk: Chunk) -> list[str]:
    return [*filter(None, dict.fromkeys([chunk.title, *chunk.context.split(_NESTING)]))]


def _is_context_of(chunk: Chunk, other: Chunk) -> bool:
    """Whether all that `other` says is among the labels above `chunk`, as a heading or a lead-in is."""
    labels = {_bare(label) for label in _path(chunk)}
    return labels.issuperset(map(_bare, [*_path(other), other.text.removeprefix("name: ")]))


def _bare(text: str) -> str:
    return _PUNCTUATION.sub("", text.removesuffix("->"))


def _source_name(source: str | None) -> str:
    """The source, or the end of a long path. Nothing if it is an identifier or still too long."""
    name = " ".join((source or "").split())
    if len(name) > _MAX_SOURCE_LENGTH:
        name = re.split(r"[/\\]", name.rstrip("/"))[-1]
    return "" if len(name) > _MAX_SOURCE_LENGTH or _IDENTIFIER.fullmatch(name) else name


def _cite(document: Document, passage: int, part: Part) -> Citation:
    text = document.text[part.start : part.end]
    if document.came_as_object:
        return Citation(passage, document.source, None, None, part.unescaped or text, part.pointer)
    page = page_at(document.text, part.start)
    return Citation(passage, document.source, part.start, part.end, text, part.pointer, page)
