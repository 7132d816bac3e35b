"""What the notes stage returns."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Mismatch:
    """A value or an identifier that nothing accounts for, at its offsets in the segment."""

    start: int
    end: int
    reason: str
    conflict: bool
    """The evidence gives another value for what looks like the same thing."""
    certain: bool
    """The claim fails whatever the model says. Otherwise a true answer could hold the value."""


@dataclass(frozen=True, slots=True)
class Notes:
    """The lines for the model's premise, most important first, and the mismatches of one segment."""

    lines: tuple[str, ...] = ()
    mismatches: tuple[Mismatch, ...] = ()


@dataclass(frozen=True, slots=True)
class Note:
    """One finding. Either part may be missing."""

    line: str = ""
    mismatch: Mismatch | None = None


def no_source(spelling: str) -> str:
    return f"No source for {spelling.removesuffix('.')}."
