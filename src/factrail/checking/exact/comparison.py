"""What a comparison of quantities finds."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Mismatch:
    """A quantity of the claim that nothing in the premise fits, at its offsets in the original claim.

    `conflict`: the premise gives another value for what looks like the same thing.
    `certain`: the claim should fail whatever the model says. Otherwise a true answer may have derived the value.
    """

    start: int
    end: int
    reason: str
    conflict: bool
    certain: bool


@dataclass(frozen=True)
class Respelling:
    """The text that stands for `start` to `end` of the original claim."""

    start: int
    end: int
    text: str


@dataclass(frozen=True)
class Comparison:
    """`claim` has each quantity that fits one of the premise written as the premise writes it."""

    claim: str
    mismatches: tuple[Mismatch, ...]
    respellings: tuple[Respelling, ...] = ()

    def original_span(self, start: int, end: int) -> tuple[int, int]:
        """Where a span of `claim` was in the original. Any part of a respelled quantity gives all of it."""
        growth_before_start = growth_before_end = growth = 0
        first = last = None
        for respelling in self.respellings:
            left = respelling.start + growth
            right = left + len(respelling.text)
            growth = right - respelling.end
            if right <= start:
                growth_before_start = growth
            elif left <= start:
                first = respelling.start
            if right <= end:
                growth_before_end = growth
            elif left < end:
                last = respelling.end
        return (
            start - growth_before_start if first is None else first,
            end - growth_before_end if last is None else last,
        )
