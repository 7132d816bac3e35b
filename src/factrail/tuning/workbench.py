"""The models that labelled rows are run through, on every core."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import TypeVar

from factrail.checking.case import Case, MemoizedEmbedder
from factrail.checking.findings import Finding
from factrail.checking.inputs import Limits
from factrail.checking.pipeline import Pipeline
from factrail.errors import InputError
from factrail.execution.local import map_in_order
from factrail.models.load import DEFAULT_MODEL, MULTILINGUAL_MODEL, load_embedder, shared_embedder, thread_count
from factrail.models.protocols import NLIModel
from factrail.progress import progress
from factrail.tuning.labelled import LabelledRow

Item = TypeVar("Item")
Result = TypeVar("Result")


class Workbench:
    """An entailment model and the embedder, with the threads and the seed of one job."""

    def __init__(self, model: NLIModel, threads: int | None, seed: int) -> None:
        self.model = model
        self.threads = thread_count(threads)
        self.seed = seed
        # Labelled rows often share their evidence.
        self._embedder = MemoizedEmbedder(load_embedder(self.threads, beside=model))

    def open(self, row: LabelledRow) -> Case:
        """The row's evidence and chat, as a check sees them."""
        return Case(row.evidence, row.question, self._embedder, Limits())

    def examine(self, description: str, rows: Sequence[LabelledRow]) -> list[list[Finding]]:
        """What a check finds for each claim of each row."""
        pipeline = self._pipeline

        def find(row: LabelledRow) -> list[Finding]:
            with naming_errors(row):
                return pipeline.find(row.answer, self.open(row))

        return self.map(description, find, rows)

    def map(self, description: str, function: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
        """`function` of each item, with progress."""
        results = []
        with progress(description, len(items)) as advance:
            for result in map_in_order(function, items, self.threads):
                results.append(result)
                advance(1)
        return results

    @cached_property
    def _pipeline(self) -> Pipeline:
        return Pipeline.of(self.model, self.threads)


def model_for(rows: Sequence[LabelledRow]) -> str:
    """The preset that a checker with no named model would use for most of `rows`."""
    english = 0
    for row in rows:
        with naming_errors(row):
            english += Case(row.evidence, row.question, shared_embedder(), Limits()).is_english(row.answer)
    return DEFAULT_MODEL if 2 * english >= len(rows) else MULTILINGUAL_MODEL


@contextmanager
def naming_errors(row: LabelledRow) -> Iterator[None]:
    """Say which row was bad input."""
    try:
        yield
    except InputError as error:
        raise type(error)(f"{row.place}: {error}") from None
