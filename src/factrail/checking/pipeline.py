"""A check, from the input to the verdict. Start at `Session.check`.

    answer ──> segments ──> windows ──┐
    evidence ──> chunks ──> retrieval ┼─> notes ──> the model ──> findings ──> scores ──> verdict
    chat ─────────────────────────────┘

A `Pipeline` goes as far as the findings, which is all that calibration and training need. A `Scorer` adds the profile
that scores them. A `Session` chooses the scorer by language, remembers the windows that it has judged, and decides.
Whole answers and streams both go through it.
"""

import re
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from factrail.checking.case import Case
from factrail.checking.findings import Finding
from factrail.checking.flags import flag_words
from factrail.checking.inputs import read_answer
from factrail.checking.markup import lay_out
from factrail.checking.profile import Profile, own_profile, why_stale
from factrail.checking.readings import prepare
from factrail.checking.segments import Segment, find_segments
from factrail.checking.verdict import DEFAULT_THRESHOLD, ClaimVerdict, Doubt, Verdict
from factrail.checking.warnings import warnings_about
from factrail.checking.windows import Window, split_into_windows
from factrail.models.generators.reasoning import is_reasoning
from factrail.models.load import load_claim_model, load_embedder
from factrail.models.protocols import Embedder, NLIModel
from factrail.text.records import before_records
from factrail.text.spans import Span, overlaps

_ENCLOSED = re.compile(r'"[^"]*"|“[^“”]*”|\([^()]*\)|\[[^\[\]]*\]')
_OPENING_MARK = re.compile(r'(?<!\d)"|[“(\[]')

_STALE_PROFILE = (
    f"so its rates may not hold, and a threshold of its own counts only from {DEFAULT_THRESHOLD} up. "
    "Run factrail calibrate again."
)


class ClosedWindow(NamedTuple):
    """A window of a draft that no further text will join."""

    end: int
    claims: list[ClaimVerdict]


@dataclass(slots=True)
class Session:
    """Checks answers against one case. Use it from one thread at a time."""

    case: Case
    scorers: "Scorers"
    scorer: "Scorer"
    """The one of `scorers` that suits the latest answer or draft."""
    require_claims: bool
    given_threshold: float | None = None
    warnings: Sequence[str] = ()
    eager: bool = False
    """Whether the first segment is a window of its own, which costs a pass, but lets a stream begin at once."""
    _judged: dict[Span, tuple[Window, list[Finding]]] = field(default_factory=dict)

    @property
    def threshold(self) -> float:
        return self.given_threshold or self.scorer.threshold

    def check(self, answer: str) -> Verdict:
        """Judge each claim in `answer`."""
        findings, model = self.find(answer), self.scorer.pipeline.model
        claims = tuple(self._decide(answer, finding) for finding in findings)
        warnings = (*warnings_about(answer, self.case, findings, model), *self.scorer.warnings, *self.warnings)
        return Verdict(answer, claims, self.threshold, model.name, warnings, self.require_claims)

    def find(self, answer: str) -> list[Finding]:
        """The finding behind each of the claims that `check` gives."""
        self._choose_scorer(read_answer(answer, self.case.limits))
        return [finding for found in self._judge(self._windows(answer)) for finding in found]

    def check_draft(self, draft: str, after: int) -> list[ClosedWindow]:
        """The closed windows of an unfinished answer that end after the offset `after`."""
        self._choose_scorer(draft)
        self.case.index  # noqa: B018  The evidence is indexed while the first words arrive.
        # A record waits for the answer's end, since the name that its fields are read under may come last.
        draft = "" if is_reasoning(draft) else _before_open_quotation(before_records(draft))
        windows = [window for window in self._windows(draft)[:-1] if window.span[1] > after]
        return [
            ClosedWindow(window.span[1], [self._decide(draft, finding) for finding in findings])
            for window, findings in zip(windows, self._judge(windows), strict=True)
        ]

    def score_edits(self, edits: Sequence[tuple[str, Span]]) -> list[float]:
        """For each answer, the lowest score of the claims at its span, or 0 if nothing is claimed there."""
        groups = [[w for w in self._windows(answer) if overlaps(w.span, span)] for answer, span in edits]
        found = iter(self.scorer.pipeline.judge([window for group in groups for window in group], self.case))
        scores = []
        for group, (_, span) in zip(groups, edits, strict=True):
            there = [f for _ in group for f in next(found) if overlaps((f.segment.start, f.segment.end), span)]
            scores.append(min(map(self.scorer.profile.score, there), default=0.0))
        return scores

    def _choose_scorer(self, answer: str) -> None:
        scorer = self.scorers.choose(answer, self.case)
        if scorer is not self.scorer:
            self.scorer, self.case, self._judged = scorer, self.case.with_embedder(scorer.embedder), {}

    def _windows(self, answer: str) -> list[Window]:
        return self.scorer.pipeline.windows(answer, self.case, eager=self.eager)

    def _judge(self, windows: list[Window]) -> list[list[Finding]]:
        new = [window for window in windows if self._judged.get(window.span, (None,))[0] != window]
        found = iter(self.scorer.pipeline.judge(new, self.case) if new else [])
        is_new = set(map(id, new))
        judged = [next(found) if id(window) in is_new else self._judged[window.span][1] for window in windows]
        self._judged |= {window.span: (window, findings) for window, findings in zip(windows, judged, strict=True)}
        return judged

    def _decide(self, answer: str, finding: Finding) -> ClaimVerdict:
        segment = finding.segment
        return ClaimVerdict(
            text=answer[segment.start : segment.end],
            start=segment.start,
            end=segment.end,
            score=self.scorer.profile.score(finding),
            threshold=self.threshold,
            citations=tuple(dict.fromkeys(chunk.citation for chunk in finding.match.cited)),
            if_failed=Doubt(finding.failure, flag_words(answer, finding)),
        )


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


@dataclass(frozen=True, slots=True)
class Scorer:
    """A pipeline with its embedder, its profile and its threshold. `warnings` go into each of its verdicts."""

    pipeline: Pipeline
    embedder: Embedder
    profile: Profile
    threshold: float
    warnings: tuple[str, ...]

    @classmethod
    def of(cls, model: NLIModel, profile: Profile | None, threshold: float | None, threads: int) -> "Scorer":
        """The defaults are the model's own profile, and that profile's threshold."""
        profile = profile or own_profile(model)
        stale = why_stale(profile, model)
        # A low threshold that was fitted to other scores could let everything through.
        threshold = float(threshold or max(profile.threshold, DEFAULT_THRESHOLD if stale else 0))
        warnings = (f"{stale}, {_STALE_PROFILE}",) if stale else ()
        return cls(Pipeline.of(model, threads), load_embedder(threads, beside=model), profile, threshold, warnings)


@dataclass(slots=True)
class Scorers:
    """`main` reads everything, unless there is a way to load a scorer for other languages than English."""

    main: Scorer
    load_other: Callable[[], Scorer] | None = None
    _other: Scorer | None = None
    _loading: threading.Lock = field(default_factory=threading.Lock)

    def choose(self, answer: str, case: Case) -> Scorer:
        """The scorer that suits the language of `answer` and its case."""
        return self.main if self.load_other is None or case.is_english(answer) else self._loaded(self.load_other)

    def with_pipelines(self, change: Callable[[Pipeline], Pipeline]) -> "Scorers":
        """The same loaded models, in changed pipelines."""

        def changed(scorer: Scorer) -> Scorer:
            return replace(scorer, pipeline=change(scorer.pipeline))

        load = self.load_other
        return Scorers(changed(self.main), load and (lambda: changed(self._loaded(load))))

    def _loaded(self, load: Callable[[], Scorer]) -> Scorer:
        """The second scorer is loaded at first need, and a failure to load it is an error."""
        with self._loading:
            self._other = self._other or load()
            return self._other


def segments_of(answer: str, case: Case) -> list[Segment]:
    """The segments of a valid answer."""
    layout = lay_out(read_answer(answer, case.limits), case.limits.max_depth)
    return find_segments(layout, {document.source for document in case.documents if document.source})


def _before_open_quotation(draft: str) -> str:
    """A quotation or a bracket becomes one sentence when it closes."""
    line = draft.rfind("\n") + 1
    opening = _OPENING_MARK.search(_ENCLOSED.sub(lambda match: " " * len(match[0]), draft[line:]))
    return draft[: line + opening.start()] if opening else draft
