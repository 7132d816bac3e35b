"""Stretches of a text, by their offsets."""

from collections.abc import Iterable

Span = tuple[int, int]


def overlaps(first: Span, second: Span) -> bool:
    """Spans that only touch do not overlap."""
    return first[0] < second[1] and second[0] < first[1]


def overlaps_any(span: Span, others: Iterable[Span]) -> bool:
    return any(overlaps(span, other) for other in others)
