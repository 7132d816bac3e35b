"""What the notes stage returns."""

from dataclasses import dataclass

from factrail.checking.chunks import Chunk
from factrail.text.spans import Span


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
class Gloss:
    """Words that the model reads inside a chunk, at an offset of its text, since they are true only of that place."""

    chunk: Chunk
    at: int
    text: str


@dataclass(frozen=True, slots=True)
class Notes:
    """The lines for the model's premise, most important first, and the mismatches and glosses of one segment."""

    lines: tuple[str, ...] = ()
    mismatches: tuple[Mismatch, ...] = ()
    glosses: tuple[Gloss, ...] = ()


@dataclass(frozen=True, slots=True)
class Note:
    """One finding. Any part may be missing."""

    line: str = ""
    mismatch: Mismatch | None = None
    glosses: tuple[Gloss, ...] = ()


def statement(*words: str) -> str:
    """A line, with one full stop even after "p.m."."""
    return " ".join(words).removesuffix(".") + "."


def no_source(spelling: str) -> str:
    return statement("No source for", spelling)


def conflict(line: str, span: Span, stated: str, certain: bool) -> Note:
    """The note on words for which the evidence says `stated`."""
    return Note(line, Mismatch(*span, f"the evidence says {stated}", conflict=True, certain=certain))
