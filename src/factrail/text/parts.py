"""The parts that a passage is cut into, and the context that they inherit."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from factrail.text.excerpt import Excerpt
from factrail.text.records import pointer_step
from factrail.text.sentences import estimate_tokens

Context = tuple[str, ...]
Cells = tuple[tuple[str, str], ...]

MAX_CHUNK_LENGTH = 320
MAX_VALUE_LENGTH = 160
MAX_LABEL_LENGTH = 120
PARTIAL = "partial list"
ASIDE = re.compile(r"\([^()]*\)$")
_MAX_CONTEXT_TOKENS = 45


@dataclass(slots=True)
class Part:
    """A sentence, a row or a field, in plain words. `start` and `end` are its place in the passage."""

    text: str
    context: Context
    """What it stands under, the outermost first."""
    start: int
    end: int
    pointer: str | None = None
    table: int | None = None
    row: int | None = None
    partial: bool = False
    cells: Cells = ()
    unescaped: str | None = None
    """If it is part of a string in a record, that part without the string's escapes."""


@dataclass(frozen=True, slots=True)
class Scope:
    """What the parts of a value inherit."""

    context: Context = ()
    pointer: str | None = None
    table: int | None = None
    row: int | None = None
    partial: bool = False
    depth: int = 0

    def under(self, *labels: str) -> "Scope":
        context = _fitted((*self.context, *labels))
        return Scope(context, self.pointer, self.table, self.row, self.partial, self.depth)

    def at(self, key: str | int) -> "Scope":
        pointer = None if self.pointer is None else self.pointer + pointer_step(key)
        return Scope(self.context, pointer, self.table, self.row, self.partial, self.depth + 1)

    def as_row(self, table: int, row: int) -> "Scope":
        return Scope(self.context, self.pointer, table, row, self.partial, self.depth)

    def part(self, text: str, start: int, end: int, cells: Cells = ()) -> Part:
        return Part(text, self.context, start, end, self.pointer, self.table, self.row, self.partial, cells)


def joined(run: list[Part], separator: str, scope: Scope) -> Part:
    """Neighbouring parts as one."""
    if len(run) == 1:
        return run[0]
    cells = tuple(cell for part in run for cell in part.cells)
    return scope.part(separator.join(part.text for part in run), run[0].start, run[-1].end, cells)


def placed(parts: Iterator[Part], source: Excerpt) -> Iterator[Part]:
    """Move the parts' offsets from `source`'s text to the text that it came from."""
    for part in parts:
        if isinstance(source.origins, range):
            part.start, part.end = source.origins.start + part.start, source.origins.start + part.end
        elif span := source[part.start : part.end].span():
            part.start, part.end = span
        else:
            continue
        yield part


def as_label(text: str) -> str:
    """A heading, caption or lead-in without its closing marks."""
    return text.removesuffix("->").rstrip(" :,.")


@lru_cache(maxsize=4096)
def _fitted(labels: Context) -> Context:
    """The labels that are worth repeating with each part. Of a long lead-in, its closing "(in millions)" is."""
    kept = list(dict.fromkeys(filter(None, map(as_label, labels))))
    sizes = [estimate_tokens(label[: 10 * _MAX_CONTEXT_TOKENS]) for label in kept]
    while sum(sizes) > _MAX_CONTEXT_TOKENS:
        longest = sizes.index(max(sizes))
        aside = ASIDE.search(kept[longest], 1)
        kept[longest] = aside[0] if aside else ""
        sizes[longest] = estimate_tokens(kept[longest])
    return tuple(filter(None, kept))
