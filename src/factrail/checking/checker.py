"""The checker: an answer and its evidence in, a verdict out."""

import copy
import os
import threading
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import asdict
from functools import cache
from typing import Any

from factrail.checking.case import Case
from factrail.checking.cautions import warnings_about
from factrail.checking.findings import Finding
from factrail.checking.flags import flag_words
from factrail.checking.incremental import IncrementalCheck
from factrail.checking.inputs import Evidence, Limits, Question
from factrail.checking.pipeline import Pipeline
from factrail.checking.profile import Profile, own_profile, read_profile, why_stale
from factrail.checking.streaming import Chunks, ClaimStream
from factrail.checking.verdict import DEFAULT_THRESHOLD, ClaimVerdict, Doubt, Verdict, valid_threshold
from factrail.errors import InputError
from factrail.execution.cpus import usable_cpus
from factrail.execution.local import map_in_order
from factrail.models.load import DEFAULT_MODEL, load_embedder, load_entailer
from factrail.models.protocols import Entailer

_DEFAULT_LIMITS = Limits()


class Checker:
    """Checks answers against their evidence. Make one and share it: it is thread-safe.

    Args:
        model: A preset (`base`, `large`), a hub name or a folder.
        threshold: The score that a claim must reach, above 0 and at most 1. The default is the profile's, or 0.5.
        profile: A file that `factrail calibrate` wrote, or the profile that `calibrate` returned.
        threads: CPU threads. The default is all that the process may use.
        require_claims: Fail an answer that claims nothing, such as a refusal.
        labels: What the model's outputs mean, in order, if it does not name them.
        trust_remote_code: Run code from the model's repository.
        allow_pickle: Load pickled weights from a model that has no safetensors.
        max_answer_chars: Refuse a longer answer.
        max_evidence_chars: Refuse longer evidence.
        max_depth: Refuse a record that is nested deeper.
    """

    def __init__(
        self,
        model: str | os.PathLike[str] | Entailer = DEFAULT_MODEL,
        *,
        threshold: float | None = None,
        profile: str | os.PathLike[str] | Profile | None = None,
        threads: int | None = None,
        require_claims: bool = False,
        labels: Sequence[str] | None = None,
        trust_remote_code: bool = False,
        allow_pickle: bool = False,
        max_answer_chars: int = _DEFAULT_LIMITS.max_answer_chars,
        max_evidence_chars: int = _DEFAULT_LIMITS.max_evidence_chars,
        max_depth: int = _DEFAULT_LIMITS.max_depth,
    ) -> None:
        if threads is not None and (not isinstance(threads, int) or threads < 1):
            raise InputError(f"threads must be a whole number from 1, not {threads!r}.")
        if threshold is not None:
            valid_threshold(threshold)
        if isinstance(profile, str | os.PathLike):
            profile = read_profile(profile)
        if not isinstance(profile, Profile | None):
            raise InputError(f"profile must be a path, or the profile that calibrate returned, not {profile!r}.")
        if not (isinstance(model, str | os.PathLike) or hasattr(model, "score")):
            raise InputError(f"model must be a preset, a hub name or a folder, not {model!r}.")
        self.threads = threads or usable_cpus()
        self._require_claims = require_claims
        self._limits = Limits(max_answer_chars, max_evidence_chars, max_depth)
        if isinstance(model, str | os.PathLike):
            model = load_entailer(
                model,
                threads=self.threads,
                labels=labels,
                trust_remote_code=trust_remote_code,
                allow_pickle=allow_pickle,
            )
        self._pipeline = Pipeline.of(model, self.threads)
        self._profile = profile or own_profile(model)
        self._why_stale = why_stale(self._profile, model)
        # A low threshold that was fitted to other scores could let everything through.
        self.threshold = float(threshold or max(self._profile.threshold, DEFAULT_THRESHOLD if self._why_stale else 0))
        self._embedder = load_embedder(self.threads)

    @property
    def settings(self) -> dict[str, Any]:
        """Everything that decides this checker's verdicts, as JSON data."""
        return {
            "model": self._pipeline.model.name,
            "revision": self._pipeline.revision,
            "weights": dict(self._profile.weights),
            "threshold": self.threshold,
            "require_claims": self._require_claims,
            **asdict(self._limits),
        }

    def check(self, answer: str, evidence: Evidence, question: Question = None) -> Verdict:
        """Judge each claim in `answer` against `evidence`."""
        case = Case(evidence, question, self._embedder, self._limits)
        return self._conclude(answer, case, self._pipeline.find(answer, case))

    def check_many(self, rows: Iterable[Mapping[str, Any]]) -> list[Verdict]:
        """The verdicts, in order, of rows with `answer`, `evidence` and perhaps `question`. Uses every core."""
        if not isinstance(rows, Iterable):
            raise InputError(f"rows must be a list of mappings, not {type(rows).__name__}.")
        return list(map_in_order(self._check_row, enumerate(rows), self.threads))

    async def acheck(self, answer: str, evidence: Evidence, question: Question = None) -> Verdict:
        """`check` in a worker thread, so that the event loop goes on."""
        import asyncio

        return await asyncio.to_thread(self.check, answer, evidence, question)

    def check_stream(self, chunks: Chunks, evidence: Evidence, question: Question = None) -> ClaimStream:
        """Judge an answer window by window while its `chunks` of text arrive, from a plain or an async iterable.

        The result yields each claim's verdict when it is ready. After the last, its `verdict` is that of `check`.
        """
        case = Case(evidence, question, self._embedder, self._limits)
        return ClaimStream(chunks, IncrementalCheck(self._pipeline, case), self._decide, self._conclude)

    def _check_row(self, numbered: tuple[int, Mapping[str, Any]]) -> Verdict:
        place, row = numbered
        if not isinstance(row, Mapping) or not {"answer", "evidence"} <= row.keys():
            raise InputError(f"rows[{place}] must be a mapping with the keys answer and evidence.")
        try:
            return self.check(row["answer"], row["evidence"], row.get("question"))
        except InputError as error:
            raise type(error)(f"rows[{place}]: {error}") from None

    def _conclude(self, answer: str, case: Case, findings: list[Finding]) -> Verdict:
        name = self._pipeline.model.name
        warnings = list(warnings_about(answer, case, findings, name))
        if self._why_stale:
            warnings.append(
                f"{self._why_stale}, so its rates may not hold, and a threshold of its own counts only from "
                f"{DEFAULT_THRESHOLD} up. Run factrail calibrate again."
            )
        claims = tuple(self._decide(answer, finding) for finding in findings)
        return Verdict(answer, claims, self.threshold, name, tuple(warnings), self._require_claims)

    def _decide(self, answer: str, finding: Finding) -> ClaimVerdict:
        segment = finding.segment
        return ClaimVerdict(
            text=answer[segment.start : segment.end],
            start=segment.start,
            end=segment.end,
            score=self._profile.score(finding),
            threshold=self.threshold,
            citations=tuple(dict.fromkeys(chunk.citation for chunk in finding.match.cited)),
            if_failed=Doubt(finding.failure, flag_words(answer, finding)),
        )


def parts_of(checker: Checker) -> tuple[Entailer, Profile]:
    """For the server: a checker's loaded model and profile. A function, because every method is a promise to users."""
    return checker._pipeline.model, checker._profile


def with_wrapped_models(checker: Checker, wrap: Callable[[Entailer], Entailer]) -> Checker:
    """For the server: the same checker on a wrapper of each of its models."""
    changed = copy.copy(checker)
    changed._pipeline = Pipeline(wrap(checker._pipeline.model), wrap(checker._pipeline.claim_model))
    return changed


_default_lock = threading.Lock()
_default_checker = cache(Checker)


def default_checker() -> Checker:
    """The one `Checker` with default settings, loaded at the first call."""
    with _default_lock:
        return _default_checker()


def check(answer: str, evidence: Evidence, question: Question = None) -> Verdict:
    """Judge each claim in `answer` against `evidence`, with a default `Checker` that is loaded once."""
    return default_checker().check(answer, evidence, question)
