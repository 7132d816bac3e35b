"""Stretches of a text, by their offsets."""

import re
from collections.abc import Iterable

Span = tuple[int, int]

_LINE = re.compile(r"([^\r\n]*)(?:\r\n|\r|\n|\Z)")


def overlaps(first: Span, second: Span) -> bool:
    """Spans that only touch do not overlap."""
    return first[0] < second[1] and second[0] < first[1]


def overlaps_any(span: Span, others: Iterable[Span]) -> bool:
    return any(overlaps(span, other) for other in others)


def line_spans(text: str, start: int = 0) -> list[Span]:
    """Each line from `start` on, without its line break."""
    return [line.span(1) for line in _LINE.finditer(text, start)]


def replaced(text: str, edits: Iterable[tuple[Span, str]]) -> str:
    """`text` with other words at each span."""
    parts, position = [], 0
    for (start, end), replacement in sorted(edits):
        parts += [text[position:start], replacement]
        position = max(position, end)
    return "".join([*parts, text[position:]])
