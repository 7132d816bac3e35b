"""Labelled rows, and the minimal pairs that they come from."""

import re
from dataclasses import dataclass
from typing import Any, Literal

from .templates import sentence, unmarked

Evidence = str | list[str] | dict[str, Any]
Fault = Literal["contradicted", "unsupported"]


@dataclass(frozen=True, slots=True)
class Row:
    """One sentence with its evidence. `spans` enclose the wrong words of `answer`."""

    kind: str
    evidence: Evidence
    answer: str
    status: Literal["supported"] | Fault
    spans: tuple[tuple[int, int], ...]
    question: str | None = None


@dataclass(frozen=True, slots=True)
class Pair:
    """A claim that `good` supports and `bad` does not. The words that `bad` fails are in [square brackets]."""

    claim: str
    good: Evidence
    bad: Evidence
    fault: Fault
    question: str | None = None

    def rows(self, kind: str) -> list[Row]:
        """The supported row, then its twin."""
        marked = sentence(self.claim)
        spans = tuple(
            (match.start() - 2 * earlier, match.end() - 2 * earlier - 2)
            for earlier, match in enumerate(re.finditer(r"\[.*?\]", marked))
        )
        return [
            Row(kind, self.good, unmarked(marked), "supported", (), self.question),
            Row(kind, self.bad, unmarked(marked), self.fault, spans, self.question),
        ]
