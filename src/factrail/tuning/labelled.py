"""Answers whose truth is known: what calibration and training start from."""

import hashlib
import logging
import os
import random
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from factrail.checking.inputs import Evidence, QuestionOrChat, as_passages
from factrail.datasets.catalogue import resolve_data
from factrail.datasets.negatives import write_negative
from factrail.errors import InputError
from factrail.files.fields import ANSWER, EVIDENCE, GROUP, INCORRECT_ANSWER, LABEL, QUESTION, SPANS
from factrail.files.rows import Row, read_rows
from factrail.text.spans import Span

_log = logging.getLogger(__name__)
_MOST_LABEL_VALUES, _LONGEST_LABEL = 11, 30
_CONTRADICTS = {"detail": False, "negation": True, "antonym": True}


@dataclass(frozen=True, slots=True)
class LabelledRow:
    """An answer, its evidence, and whether the evidence supports it."""

    answer: str
    evidence: Evidence
    supported: bool
    question: QuestionOrChat = None
    spans: tuple[Span, ...] | None = None
    """The unsupported characters of the answer, if they are known."""
    contradicted: bool | None = None
    """Whether the evidence says otherwise, rather than nothing, if that is known."""
    group: str | None = None
    is_synthetic: bool = False
    """Whether it is a true answer that was changed on purpose."""
    place: str = "A row"
    """Where the row is, for messages."""
    invented: tuple[Span, ...] = ()
    """Those of a contradicted answer's `spans` that the evidence says nothing of."""
    no_claims: tuple[Span, ...] | None = None
    """The stretches of the answer that claim nothing, if they are known."""
    weight: float = 1.0

    @property
    def source(self) -> str:
        """What rows must not share across a split: their group, or else their evidence."""
        return self.group or hashlib.sha256(ascii(sorted(map(ascii, as_passages(self.evidence)))).encode()).hexdigest()


def read_labelled(
    path: str | os.PathLike[str], columns: Mapping[str, str] | None = None, *, may_all_be_true: bool = True
) -> list[LabelledRow]:
    """The rows of a file. In a file with no labels at all, every answer is true and any `incorrect_answer` false."""
    fields = [QUESTION, EVIDENCE, ANSWER, LABEL.as_optional(), INCORRECT_ANSWER, GROUP, SPANS]
    read = list(read_rows(resolve_data(os.fspath(path)), fields, columns))
    has_labels = any(row["label"] is not None for row in read)
    if not has_labels and not any(row["incorrect_answer"] for row in read):
        lack = f"{path} has no labels (columns: {', '.join(read[0].original)})"
        if not may_all_be_true:
            raise InputError(f"{lack}. Name their column with --column label=NAME.")
        if suspects := _possible_labels(read):
            raise InputError(
                f"{lack}, but {' or '.join(suspects)} may hold them. Name their column with --column label=NAME. "
                "If every answer is true, add a column label with 1 in each row."
            )
        _log.warning("note: %s, so every answer counts as true. --column label=NAME names their column.", lack)
    rows = []
    for row in read:
        if has_labels and row["label"] is None:
            raise InputError(f"{row.place} has no label, though other rows have. Label it 1 or 0, or remove it.")
        if any(end > len(row["answer"]) for _, end in row["spans"] or ()):
            raise InputError(f"{row.place}: a span ends after the answer's {len(row['answer']):,} characters.")
        spans = tuple((start, end) for start, end in row["spans"] or ()) or None
        supported = row["label"] is not False
        rows.append(
            LabelledRow(
                row["answer"], row["evidence"], supported, row["question"], spans, None, row["group"], False, row.place
            )
        )
        if row["incorrect_answer"]:
            rows.append(
                replace(rows[-1], answer=row["incorrect_answer"], supported=False, spans=None, is_synthetic=True)
            )
    return rows


def _possible_labels(rows: Sequence[Row]) -> list[str]:
    """The columns that were not read, and that have a few short values which repeat."""
    values: dict[str, list[str]] = defaultdict(list)
    for row in rows:
        read = {str(row[field.name]) for field in (QUESTION, ANSWER, GROUP)}
        for column, value in row.original.items():
            if str(value) not in read:
                values[column].append(str(value))
    return [
        column
        for column, some in values.items()
        if 1 < len(set(some)) <= min(_MOST_LABEL_VALUES, len(some) / 2) and max(map(len, some)) <= _LONGEST_LABEL
    ]


def hard_negative(row: LabelledRow, seed: int) -> LabelledRow | None:
    """A true row with the smallest change that makes it false, if the rules find one."""
    negative = write_negative(row.answer, row.evidence, row.question, seed=seed)
    if negative is None:
        return None
    spans = ((negative.start, negative.end),)
    return replace(
        row,
        answer=negative.text,
        supported=False,
        spans=spans,
        contradicted=_CONTRADICTS.get(negative.kind),
        is_synthetic=True,
    )


def assign_folds(rows: Sequence[LabelledRow], folds: int, seed: int) -> list[int]:
    """Each row's fold. Rows of one source share a fold, and sources with false answers are spread evenly."""
    sources = [row.source for row in rows]
    order = sorted(set(sources))
    random.Random(seed).shuffle(order)
    with_false = {source for source, row in zip(sources, rows, strict=True) if not row.supported}
    fold_of = {source: rank % folds for rank, source in enumerate(sorted(order, key=with_false.__contains__))}
    return [fold_of[source] for source in sources]
