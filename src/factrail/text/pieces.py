"""Cutting a text or a record into the least pieces that can be cited: sentences, rows and fields."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from factrail.text.excerpt import Excerpt
from factrail.text.markdown import Block, plain, read_blocks, row_in_words
from factrail.text.records import describe_owners, read_fields
from factrail.text.sentences import estimate_tokens, sentence_spans

# A longer heading is not repeated with each piece under it. It is still a piece of its own.
_MAX_CONTEXT_TOKENS = 40
_SPEAKER = re.compile(r"((?:[A-Z][\w.]* ){0,2}[A-Z]\w*): ")


@dataclass(frozen=True, slots=True)
class Piece:
    """A piece in plain words, and where it stands."""

    text: str
    context: str
    """The heading or lead-in above it, its speaker, or the part of a record that it belongs to."""
    start: int
    end: int
    block: Block | None = None
    """In a text, its paragraph, item, heading or row."""
    pointer: str | None = None
    """In a record, the JSON Pointer of its field."""
    title: str = ""
    """The name of the whole record."""


def cut_text(text: str) -> Iterator[Piece]:
    """The pieces of plain text or Markdown."""
    for block, above in _with_context(read_blocks(Excerpt.of(text))):
        pieces = list(_row_pieces(block) if block.kind == "row" else _sentences(block))
        is_turn = len(pieces) > 1 and block.kind != "row" and _SPEAKER.match(pieces[0][0])
        context = above
        for words, source in pieces:
            if is_turn and (speaker := _SPEAKER.match(words)):
                context, words = ": ".join(filter(None, [above, speaker[1]])), words[speaker.end() :]
            if span := source.span():
                yield Piece(" ".join(words.split()), context, *span, block)


def cut_record(text: str, max_depth: int) -> Iterator[Piece]:
    """The pieces of a JSON document."""
    fields = list(read_fields(text, max_depth))
    title, parts = describe_owners(fields)
    for field, part in zip(fields, parts, strict=True):
        label, pointer = _if_short(field.label), field.pointer
        sentences = [field.value[start:end] for start, end in sentence_spans(field.value.text)]
        if len(sentences) == 1:
            words = field.in_words() if label == field.label else field.value.text
            yield Piece(" ".join(words.split()), _if_short(part), field.start, field.end, None, pointer, title)
            continue
        context = _if_short(" ".join(dict.fromkeys(f"{part} {label}".split())))
        for sentence in sentences:
            span = sentence.span() or (field.start, field.end)
            yield Piece(" ".join(sentence.text.split()), context, *span, None, pointer, title)


def _sentences(block: Block) -> Iterator[tuple[str, Excerpt]]:
    return ((plain(sentence).text, sentence) for sentence in block.sentences())


def _row_pieces(row: Block) -> Iterator[tuple[str, Excerpt]]:
    """A row is one piece, unless it is too long. Then each part repeats the first cell."""
    words = row_in_words(row)
    if estimate_tokens(words.text) <= 3 * _MAX_CONTEXT_TOKENS:
        yield words.text, row.content
        return
    name = _if_short(plain(row.cells[0][1]).text)
    for start, end in sentence_spans(words.text):
        yield (f"{name}: " if start and name else "") + words.text[start:end], words[start:end]


def _with_context(blocks: list[Block]) -> Iterator[tuple[Block, str]]:
    heading = ""
    lead_ins: list[tuple[int, str]] = []
    for block in blocks:
        depth = block.indent if block.kind in ("item", "row") else -1
        lead_ins = [(indent, text) for indent, text in lead_ins if indent < depth]
        if block.kind == "heading":
            yield block, ""
            heading = _if_short(plain(block.content).text.rstrip(":"))
            continue
        yield block, _if_short(": ".join(filter(None, [heading, *(text for _, text in lead_ins)])))
        if block.kind == "item" or block.content.text.rstrip("*").endswith(":"):
            lead_ins += [(depth, _if_short(plain(last).text.rstrip(":"))) for last in block.sentences()[-1:]]


def _if_short(context: str) -> str:
    return context if len(context) < 400 and estimate_tokens(context) <= _MAX_CONTEXT_TOKENS else ""
