"""Adding a negative to each row of a file."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sized
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from factrail.datasets.negatives.writer import Negative, write_negative
from factrail.errors import FactrailError, ModelError
from factrail.execution.local import map_in_order
from factrail.files.fields import ANSWER, EVIDENCE, ID, INCORRECT_ANSWER, QUESTION
from factrail.files.row_output import write_rows
from factrail.files.rows import Row, read_rows
from factrail.files.writing import require_distinct
from factrail.models.generators import Generator
from factrail.progress import progress

Attempt = Negative | FactrailError | None

_MODEL_FAILURES_IN_A_ROW = 5


@dataclass(frozen=True, slots=True)
class NegativesSummary:
    """What `add_negatives` wrote."""

    rows: int
    kinds: dict[str, int]
    """How many new negatives there are of each kind."""
    kept: int
    """Rows that came with a negative."""
    without_negative: list[str | int]
    """The ids of the rows for which no change passed the checks."""
    errors: list[str]


def add_negatives(
    source: str | Path,
    output: str | Path,
    *,
    seed: int = 0,
    llm: Generator | None = None,
    columns: Mapping[str, str] | None = None,
) -> NegativesSummary:
    """Copy every row of `source` to `output`, with `incorrect_answer`, `negative_kind` and `negative_span`.

    A row that has an incorrect answer keeps it. A bad row gets `negative_error`, and the others go on.
    """
    require_distinct(output, source)
    rows = read_rows(source, [ID, QUESTION, EVIDENCE, ANSWER, INCORRECT_ANSWER], columns)
    kinds: Counter[str] = Counter()
    without: list[str | int] = []
    errors: list[str] = []

    def written() -> Iterator[dict[str, Any]]:
        for row, outcome in negatives_for(rows, seed, llm, keep_given=True):
            if isinstance(outcome, Negative):
                kinds[outcome.kind] += 1
            elif outcome:
                errors.append(str(outcome))
            elif not row["incorrect_answer"]:
                without.append(row.id)
            original = {name: value for name, value in row.original.items() if name != "negative_error"}
            yield original | _added(row, outcome)

    count = write_rows(output, written())
    return NegativesSummary(
        count, dict(kinds.most_common()), count - kinds.total() - len(without) - len(errors), without, errors
    )


def negatives_for(
    rows: Iterable[Row], seed: int, generator: Generator | None, *, keep_given: bool
) -> Iterator[tuple[Row, Attempt]]:
    """Each row with its new negative, its error or None. An LLM that keeps failing is down or misnamed, and raises."""

    def attempt(row: Row) -> tuple[Row, Attempt]:
        if row.error or (keep_given and row["incorrect_answer"]):
            return row, row.error
        try:
            return row, write_negative(row["answer"], row["evidence"], row["question"], seed=seed, generator=generator)
        except FactrailError as error:
            return row, (ModelError if isinstance(error, ModelError) else FactrailError)(f"{row.place}: {error}")

    failures = 0
    with progress("Writing negatives", len(rows) if isinstance(rows, Sized) else None) as advance:
        for row, outcome in map_in_order(attempt, rows, generator.concurrency if generator else 1):
            failures = failures + 1 if isinstance(outcome, ModelError) else 0
            if failures == _MODEL_FAILURES_IN_A_ROW:
                raise ModelError(f"{outcome} Stopped after {failures} such rows in a row, and wrote nothing.")
            yield row, outcome
            advance(1)


def _added(row: Row, outcome: Attempt) -> dict[str, Any]:
    if isinstance(outcome, Negative):
        span = [outcome.start, outcome.end]
        return {"incorrect_answer": outcome.text, "negative_kind": outcome.kind, "negative_span": span}
    return {"negative_error": str(outcome)} if outcome else {"incorrect_answer": row["incorrect_answer"]}
