"""Answers with several errors at once, so that one pass of the model teaches several sentences."""

import random
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import takewhile
from operator import eq

from factrail.text.sentences import sentence_spans
from factrail.text.spans import Span, overlaps_any
from factrail.tuning.labelled import LabelledRow


@dataclass(frozen=True)
class Edit:
    """Other text for the characters from `start` to `end` of a true answer."""

    start: int
    end: int
    text: str
    is_invented: bool
    wrong: tuple[Span, ...] | None = None
    """The wrong parts of `text`, unless that is all of it."""


Error = tuple[Edit, ...]
"""Edits that apply together."""


@dataclass(frozen=True)
class Family:
    """A true row, and the errors that can be made in it."""

    row: LabelledRow
    errors: tuple[Error, ...]

    def variant(self, draw: int) -> LabelledRow:
        """The row with about half of its errors, at most one a sentence. Draws 2n and 2n + 1 get opposite halves."""
        rng = random.Random(f"{draw // 2} {self.row.answer}")
        sentences = _sentences(self.row.answer)
        halves: tuple[list[Edit], list[Edit]] = ([], [])
        for error in rng.sample(self.errors, len(self.errors)):
            # The sentences that it touches, or the one that it follows.
            reach = [s for s in sentences if overlaps_any(s, map(_place, error))] + [*map(_place, error)]
            free = [half for half in halves if not any(overlaps_any(_place(edit), reach) for edit in half)]
            if free:
                rng.choice(free).extend(error)
        return with_edits(self.row, halves[draw % 2])


def error_of_twin(true: str, twin: str, spans: Sequence[Span], is_invented: bool) -> Error:
    """The one edit that turns a true answer into its twin, whose wrong characters are `spans`."""
    start = min(_common_start(true, twin), *(span[0] for span in spans))
    tail = _common_start(true[start:][::-1], twin[max(span[1] for span in spans) :][::-1])
    wrong = tuple((left - start, right - start) for left, right in spans)
    return (Edit(start, len(true) - tail, twin[start : len(twin) - tail], is_invented, wrong),)


def with_edits(row: LabelledRow, edits: Sequence[Edit]) -> LabelledRow:
    """A true row after `edits`, which do not overlap."""
    if not edits:
        return row
    answer, position = "", 0
    spans: list[Span] = []
    invented: list[Span] = []
    for edit in sorted(edits, key=lambda edit: (edit.start, edit.end)):
        answer += row.answer[position : edit.start]
        whole = len(edit.text) - len(edit.text.lstrip(" .,;\n")), len(edit.text.rstrip())
        wrong = [(len(answer) + left, len(answer) + right) for left, right in edit.wrong or [whole]]
        spans += wrong
        invented += wrong if edit.is_invented else []
        answer, position = answer + edit.text, edit.end

    def moved(place: int) -> int:
        return place + sum(len(e.text) - (e.end - e.start) for e in edits if e.end <= place and e.start < place)

    return replace(
        row,
        answer=answer + row.answer[position:],
        supported=False,
        spans=tuple(spans),
        contradicted=True,
        invented=tuple(invented),
        no_claims=row.no_claims and tuple((moved(start), moved(end)) for start, end in row.no_claims),
    )


def _common_start(first: str, second: str) -> int:
    return sum(1 for _ in takewhile(bool, map(eq, first, second)))


def _place(edit: Edit) -> Span:
    return edit.start - (edit.start == edit.end), edit.end


def _sentences(answer: str) -> list[Span]:
    spans, start = [], 0
    for line in answer.splitlines(keepends=True):
        spans += [(start + left, start + right) for left, right in sentence_spans(line)]
        start += len(line)
    return spans
