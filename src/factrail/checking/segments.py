"""Segments: the sentences, items, rows and fields of an answer. No visible word is dropped or reworded."""

import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

from factrail.checking.markup import Layout, SourceNames, cited_numbers, render_inline
from factrail.text.excerpt import Excerpt
from factrail.text.markdown import Block, read_blocks
from factrail.text.records import Field, Path, key_in_words, object_names
from factrail.text.sentences import sentence_spans
from factrail.text.spans import Span, line_spans
from factrail.text.visible import OPEN_TASK

# A longer heading, lead-in, column header or key is not repeated with each segment under it.
_MAX_CONTEXT_LENGTH = 160
# Of a list that is written on one line: "Steps: 1. Wash. 2. Dry."
_ITEM_NUMBER = re.compile(r"\d{1,2}\.")


@dataclass(frozen=True, slots=True)
class Segment:
    """The stretch of an answer from `start` to `end`, and what a reader sees of it."""

    start: int
    end: int
    words: Excerpt
    context: tuple[str, ...] = ()
    """The heading and the lead-ins that it stands under, or the names of the objects that it is a field of."""
    is_item: bool = False
    """Whether it is a list's item or a record's field, which may mean nothing without its context."""
    ends_block: bool = False
    markers: tuple[int, ...] = ()
    """The numbers of the passages that the answer cites for it."""

    @property
    def text(self) -> str:
        return self.words.text


def find_segments(layout: Layout, sources: Collection[str] = ()) -> list[Segment]:
    """An answer's segments, in order. The name of one of `sources` in brackets is a citation marker."""
    names = SourceNames(sources)
    segments = list(_of_prose(Excerpt.of(layout.prose), names))
    segments += [segment for record in layout.records for segment in _of_record(record.fields, names)]
    return sorted(segments, key=lambda segment: segment.start)


def _of_prose(prose: Excerpt, sources: SourceNames) -> Iterator[Segment]:
    above: list[tuple[int, str]] = []  # Each with the depth that a block must exceed to stand under it.
    for block in _with_header_rows(read_blocks(prose), prose):
        depth = {"heading": -2, "item": block.indent, "row": 0}.get(block.kind, -1)
        above = [(level, text) for level, text in above if level < depth]
        context = tuple(text for _, text in above[-3:] if len(text) <= _MAX_CONTEXT_LENGTH)
        found = list(_of_row(block, sources) if block.kind == "row" else _of_sentences(block, sources))
        if found and block.kind == "item" and _is_open_task(block, prose):
            found[0] = replace(found[0], words=Excerpt.join([OPEN_TASK, " ", found[0].words]))
        for segment in found:
            ends = segment is found[-1] and block.kind == "paragraph" and not segment.text.endswith(":")
            yield replace(segment, context=context, is_item=block.kind == "item", ends_block=ends)
        if found and (block.kind in ("heading", "item") or found[-1].text.endswith(":")):
            above.append((depth, found[-1].text))


def _is_open_task(item: Block, prose: Excerpt) -> bool:
    start = bisect_left(prose.origins, _span(item.content)[0])
    return prose.text[max(0, start - 12) : start].rstrip().endswith("[ ]")


def _with_header_rows(blocks: list[Block], prose: Excerpt) -> list[Block]:
    """A table's header is read with each row, and as a row of its own, since it may claim something."""
    if all(block.kind != "row" for block in blocks):
        return blocks
    lines = line_spans(prose.text)

    def line_of(block: Block) -> int:
        return bisect_right(lines, bisect_left(prose.origins, _span(block.content)[0]), key=lambda line: line[0]) - 1

    numbered = [(line_of(block), block) for block in blocks if block.content]
    rows = {number for number, block in numbered if block.kind == "row"}
    headers = {number - 2 for number in rows if number - 1 not in rows}
    numbered = [(number, block) for number, block in numbered if number not in headers]
    for number in headers:
        line = prose[slice(*lines[number])].strip()
        line = line[len(line) - len(line.text.lstrip("> \t")) :]
        numbered.append((number, Block("row", line, cells=((line[:0], line.strip("| ")),))))
    return [block for _, block in sorted(numbered, key=lambda entry: entry[0])]


def _of_sentences(block: Block, sources: SourceNames) -> Iterator[Segment]:
    """The block is rendered before it is cut, since a marker or a link may hold full stops."""
    rendered = render_inline(block.content, sources)
    if rendered.text.startswith(":"):  # A footnote, less its marker.
        rendered = rendered[1:].strip()
    sentences = [rendered[start:end] for start, end in _sentence_spans(rendered.text)]
    if not (sentences := [sentence for sentence in sentences if _is_visible(sentence)]):
        return
    # Each sentence keeps the markup around it: up to the next one, less the marks that open that one.
    raw = block.content
    place_of = {origin: place for place, origin in enumerate(raw.origins)}
    starts = [0]
    for before, after in pairwise(sentences):
        end, start = place_of[_span(before)[1] - 1] + 1, place_of[_span(after)[0]]
        starts.append(raw.text.rfind(" ", end, start) + 1 or start)
    for sentence, start, end in zip(sentences, starts, [*starts[1:], len(raw)], strict=True):
        whole = raw[start:end].strip()
        yield Segment(*_span(whole), sentence, markers=cited_numbers(whole.text))


def _sentence_spans(text: str) -> Iterator[Span]:
    spans, opening = sentence_spans(text), None
    for start, end in spans:
        opening = start if opening is None else opening
        if end == spans[-1][1] or opening < start or not _ITEM_NUMBER.fullmatch(text, start, end):
            yield opening, end
            opening = None


def _of_row(row: Block, sources: SourceNames) -> Iterator[Segment]:
    """A row is one segment, with each cell after its column's header."""
    parts: list[Excerpt | str] = []
    for header, cell in row.cells:
        if value := render_inline(cell, sources):
            label = render_inline(header, sources).text if len(header) <= _MAX_CONTEXT_LENGTH else ""
            parts += ["; " if parts else "", f"{label}: " if label else "", value]
    if _is_visible(words := Excerpt.join(parts)):
        yield Segment(*_span(row.content), words, markers=cited_numbers(row.content.text))


def _of_record(fields: list[Field], sources: SourceNames) -> Iterator[Segment]:
    names = object_names(fields)
    read: set[Path] = set()
    for field in (field for field in fields if not field.is_unknown):  # Null states nothing.
        owners = (names.get(field.path[:depth]) for depth in range(len(field.path)))
        context = tuple(name.value.text for name in owners if name and name is not field)[-3:]
        label = _label(field.path, read)
        value = field.value
        if not field.is_string:
            value = value.spelled({"true": "yes", "false": "no", "[]": "none"}.get(value.text, value.text))
        found = list(_of_prose(value, sources))
        if not found and label:  # The key is still read, before an empty value or one such as "$$".
            shown = render_inline(value, sources).text or ("" if value.text.strip() else "none")
            if not shown and cited_numbers(value.text):
                continue
            found = [Segment(0, 0, Excerpt(shown or value.text, [field.value_start] * len(shown or value.text)))]
        if len(found) == 1:
            found = [replace(found[0], start=field.start, end=field.end)]
        for segment in found:
            words = Excerpt.join([label, segment.words]) if segment is found[0] else segment.words
            yield replace(segment, words=words, context=context, is_item=True, ends_block=False)


def _label(path: Path, read: set[Path]) -> str:
    """A field's nearest keys in words, after any above them that are not yet in `read`."""
    keys = [(path[:depth], step) for depth, step in enumerate(path, 1) if isinstance(step, str)]
    near = [place for place, key in keys[-3:-1] if len(key) <= _MAX_CONTEXT_LENGTH] + [place for place, _ in keys[-1:]]
    label = " ".join(key_in_words(key) for place, key in keys if place in near or place not in read)
    read.update(place for place, _ in keys)
    return f"{label}: " if label else ""


def _is_visible(words: Excerpt) -> bool:
    """Whether it has a letter, a digit or a symbol such as a tick."""
    return bool(words.span()) and any(sign.isalnum() or unicodedata.category(sign) == "So" for sign in words.text)


def _span(words: Excerpt) -> Span:
    return words.span() or (0, 0)
