"""Judging an answer that is still being written, window by window, so that its final check has little left to do."""

import re

from factrail.checking.case import Case
from factrail.checking.findings import Finding
from factrail.checking.pipeline import Pipeline
from factrail.checking.windows import Window
from factrail.models.generators.reasoning import is_reasoning
from factrail.text.embedded import before_records

_ENCLOSED = re.compile(r'"[^"]*"|“[^“”]*”|\([^()]*\)|\[[^\[\]]*\]')
_OPENING_MARK = re.compile(r'(?<!\d)"|[“(\[]')


class IncrementalCheck:
    """Takes the pipeline's steps, and reuses a window's findings only if the window is still the same."""

    def __init__(self, pipeline: Pipeline, case: Case) -> None:
        self._pipeline = pipeline
        self.case = case
        self._judged: dict[int, tuple[Window, list[Finding]]] = {}

    def closed(self, draft: str) -> list[Finding]:
        """The findings of the windows that have closed since the last draft."""
        self.case.index  # noqa: B018  The evidence is indexed while the first words arrive.
        # A record waits for the answer's end, since the name that its fields are read under may come last.
        draft = "" if is_reasoning(draft) else before_records(draft)
        return self._judge_new(self._pipeline.windows(_before_open_quotation(draft), self.case)[:-1])

    def finish(self, answer: str) -> list[Finding]:
        """The findings of the whole answer."""
        windows = self._pipeline.windows(answer, self.case)
        self._judge_new(windows)
        return [finding for place in range(len(windows)) for finding in self._judged[place][1]]

    def _judge_new(self, windows: list[Window]) -> list[Finding]:
        new = {place: window for place, window in enumerate(windows) if self._judged.get(place, (None,))[0] != window}
        found = self._pipeline.judge([*new.values()], self.case) if new else []
        self._judged |= {place: (new[place], findings) for place, findings in zip(new, found, strict=True)}
        return [finding for findings in found for finding in findings]


def _before_open_quotation(draft: str) -> str:
    """A quotation or a bracket becomes one sentence when it closes."""
    line = draft.rfind("\n") + 1
    opening = _OPENING_MARK.search(_ENCLOSED.sub(lambda match: " " * len(match[0]), draft[line:]))
    return draft[: line + opening.start()] if opening else draft
