"""The models that labelled rows are run through, on every core."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from factrail.checking.case import Case, open_case
from factrail.checking.findings import Finding
from factrail.checking.inputs import Limits
from factrail.checking.judging import judge_claims
from factrail.checking.remembering import RememberingEmbedder
from factrail.errors import InputError
from factrail.execution.cpus import usable_cpus
from factrail.execution.local import map_in_order
from factrail.models.load import load_embedder
from factrail.models.protocols import Entailer
from factrail.progress import progress
from factrail.tuning.labelled import LabelledRow

Item = TypeVar("Item")
Result = TypeVar("Result")


class Workbench:
    """An entailment model and the embedder, with the threads and the seed of one job."""

    def __init__(self, model: Entailer, threads: int | None, seed: int) -> None:
        self.model = model
        self.threads = threads or usable_cpus()
        self.seed = seed
        # Labelled rows often share their evidence.
        self._embedder = RememberingEmbedder(load_embedder(self.threads))

    def open(self, row: LabelledRow) -> Case:
        """The row's claims and evidence, as a check sees them."""
        try:
            return open_case(row.answer, row.evidence, row.question, self._embedder, Limits())
        except InputError as error:
            raise type(error)(f"{row.place}: {error}") from None

    def examine(self, row: LabelledRow) -> list[Finding] | None:
        """What a check finds for each claim, or None if there are claims and no evidence."""
        case = self.open(row)
        if case.selector is None:
            return None if case.claims else []
        return judge_claims(case.claims, case.selector, self.model)

    def map(self, description: str, function: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
        """`function` of each item, with progress."""
        results = []
        with progress(description, len(items)) as advance:
            for result in map_in_order(function, items, self.threads):
                results.append(result)
                advance(1)
        return results
