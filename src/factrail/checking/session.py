"""A session: one case, against which several answers or drafts are checked without judging any window twice."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from factrail.checking.case import Case
from factrail.checking.findings import Finding
from factrail.checking.flags import flag_words
from factrail.checking.inputs import read_answer
from factrail.checking.scorer import Scorer, Scorers
from factrail.checking.verdict import ClaimVerdict, Doubt, Verdict
from factrail.checking.warnings import warnings_about
from factrail.checking.windows import Window
from factrail.models.generators.reasoning import is_reasoning
from factrail.text.embedded import before_records
from factrail.text.language import ENGLISH, language_of
from factrail.text.spans import Span, overlaps

_ENCLOSED = re.compile(r'"[^"]*"|“[^“”]*”|\([^()]*\)|\[[^\[\]]*\]')
_OPENING_MARK = re.compile(r'(?<!\d)"|[“(\[]')


class ClosedWindow(NamedTuple):
    """A window of a draft that no further text will join."""

    end: int
    claims: list[ClaimVerdict]


@dataclass(slots=True)
class Session:
    """Use it from one thread at a time."""

    case: Case
    scorers: Scorers
    scorer: Scorer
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
        scorer = self.scorers.choose(lambda: self.case.is_english and language_of(answer) == ENGLISH)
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


def _before_open_quotation(draft: str) -> str:
    """A quotation or a bracket becomes one sentence when it closes."""
    line = draft.rfind("\n") + 1
    opening = _OPENING_MARK.search(_ENCLOSED.sub(lambda match: " " * len(match[0]), draft[line:]))
    return draft[: line + opening.start()] if opening else draft
