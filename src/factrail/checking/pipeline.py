"""The stages of a check, in order. Whole answers, streams, calibration and training all go through here."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from factrail.checking.case import Case
from factrail.checking.findings import Finding
from factrail.checking.inputs import read_answer
from factrail.checking.markup import lay_out
from factrail.checking.readings import prepare
from factrail.checking.segments import Segment, find_segments
from factrail.checking.windows import Window, split_into_windows
from factrail.models.load import load_claim_model
from factrail.models.protocols import NLIModel


@dataclass(frozen=True, slots=True)
class Pipeline:
    """From an answer to a finding for each of its claims."""

    model: NLIModel
    claim_model: NLIModel
    """Decides which segments claim anything. It is `model`, unless that has no claim head."""
    pause: Callable[[], None] = lambda: None
    """Called after each window's retrieval, where a server lets other checks run."""

    @classmethod
    def of(cls, model: NLIModel, threads: int | None = None) -> "Pipeline":
        """The pipeline around `model`."""
        return cls(model, load_claim_model(model, threads))

    @property
    def revision(self) -> str:
        """Changes whenever the findings may."""
        return "/".join(dict.fromkeys([self.model.revision, self.claim_model.revision]))

    def find(self, answer: str, case: Case) -> list[Finding]:
        """The findings of a whole answer, in order."""
        return [finding for found in self.judge(self.windows(answer, case), case) for finding in found]

    def windows(self, answer: str, case: Case, *, eager: bool = False) -> list[Window]:
        """Cut the answer into segments, and group them."""
        model = self.claim_model
        return split_into_windows(segments_of(answer, case), model, model.max_segments, eager=eager)

    def judge(self, windows: Sequence[Window], case: Case) -> list[list[Finding]]:
        """The findings of each window's claims. They depend on no other window."""
        found = [[f for f in findings if f.is_claim] for findings in self._score(windows, case, self.claim_model)]
        if self.model.max_segments > 1:
            return found
        singles = [split_into_windows((f.segment for f in findings), self.model, 1) for findings in found]
        again = iter(self._score([replace(one, earlier="") for group in singles for one in group], case, self.model))
        return [[next(again)[0] for _ in group] for group in singles]

    def _score(self, windows: Sequence[Window], case: Case, model: NLIModel) -> list[list[Finding]]:
        """A finding for each segment of each window."""
        readings = []
        for window in windows:
            readings.append(prepare(window, case, model))
            self.pause()
        return [
            [Finding(reading, place, prediction) for place, prediction in enumerate(predictions)]
            for reading, predictions in zip(readings, model.score([each.input for each in readings]), strict=True)
        ]


def segments_of(answer: str, case: Case) -> list[Segment]:
    """The segments of a valid answer."""
    layout = lay_out(read_answer(answer, case.limits), case.limits.max_depth)
    return find_segments(layout, {document.source for document in case.documents if document.source})
