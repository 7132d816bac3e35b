"""The checker: an answer and its evidence in, a verdict out."""

import os
import threading
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict
from functools import cache, partial
from typing import Any

from factrail.checking.case import Case
from factrail.checking.inputs import Evidence, Limits, QuestionOrChat
from factrail.checking.pipeline import Scorer, Scorers, Session
from factrail.checking.profile import Profile, read_profile
from factrail.checking.streaming import Chunks, ClaimStream
from factrail.checking.verdict import Verdict, valid_threshold
from factrail.errors import InputError
from factrail.execution.local import map_in_order
from factrail.models.load import DEFAULT_MODEL, MULTILINGUAL_MODEL, load_nli_model, thread_count
from factrail.models.protocols import NLIModel

_DEFAULT_LIMITS = Limits()


class Checker:
    """Checks answers against their evidence. Make one and share it: it is thread-safe.

    Args:
        model: A preset (`base`, `fast`, `large`, `multilingual`), a hub name or a folder. The default is `base`.
        other_languages: The model for text that is not English. The default is `multilingual` if no `model` is named.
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
        model: str | os.PathLike[str] | NLIModel | None = None,
        *,
        other_languages: str | None = None,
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
        self.threads = thread_count(threads)
        if threshold is not None:
            valid_threshold(threshold)
        if isinstance(profile, str | os.PathLike):
            profile = read_profile(profile)
        if not isinstance(profile, Profile | None):
            raise InputError(f"profile must be a path, or the profile that calibrate returned, not {profile!r}.")
        if not (isinstance(model, str | os.PathLike | None) or hasattr(model, "score")):
            raise InputError(f"model must be a preset, a hub name or a folder, not {model!r}.")
        self._require_claims = require_claims
        self._limits = Limits(max_answer_chars, max_evidence_chars, max_depth)
        self._other_languages = other_languages or (MULTILINGUAL_MODEL if model is None else None)
        self.given_profile, self.given_threshold = profile, threshold
        # A profile belongs to the model that it was fitted to.
        self._other_profile: Profile | None = None
        if profile and self._other_languages and profile.model == self._other_languages:
            profile, self._other_profile = None, profile
        load = partial(
            load_nli_model, threads=self.threads, trust_remote_code=trust_remote_code, allow_pickle=allow_pickle
        )
        if isinstance(model, str | os.PathLike | None):
            model = load(DEFAULT_MODEL if model is None else model, labels=labels)
        self.scorers = Scorers(Scorer.of(model, profile, threshold, self.threads))
        if name := self._other_languages:
            self.scorers.load_other = lambda: Scorer.of(load(name), self._other_profile, threshold, self.threads)

    @property
    def threshold(self) -> float:
        """The score that a claim must reach."""
        return self.scorers.main.threshold

    @property
    def settings(self) -> dict[str, Any]:
        """Everything that decides this checker's verdicts, as JSON data."""
        main = self.scorers.main
        weights: dict[str, Any] = dict(main.profile.weights)
        if other := self._other_profile:
            weights["other_languages"] = {**other.weights, "threshold": self.given_threshold or other.threshold}
        return {
            "model": main.pipeline.model.name,
            "other_languages": self._other_languages,
            "revision": main.pipeline.revision,
            "weights": weights,
            "threshold": self.threshold,
            "require_claims": self._require_claims,
            **asdict(self._limits),
        }

    def check(self, answer: str, evidence: Evidence, question: QuestionOrChat = None) -> Verdict:
        """Judge each claim in `answer` against `evidence`."""
        return self.session(evidence, question).check(answer)

    def session(self, evidence: Evidence, question: QuestionOrChat = None) -> Session:
        """Index `evidence` once, for several answers to one question: `session.check(answer)` gives each verdict."""
        main = self.scorers.main
        return Session(Case(evidence, question, main.embedder, self._limits), self.scorers, main, self._require_claims)

    def check_many(self, rows: Iterable[Mapping[str, Any]]) -> list[Verdict]:
        """The verdicts, in order, of rows with `answer`, `evidence` and perhaps `question`. Uses every core."""
        if not isinstance(rows, Iterable):
            raise InputError(f"rows must be a list of mappings, not {type(rows).__name__}.")
        return list(map_in_order(self._check_row, enumerate(rows), self.threads))

    async def acheck(self, answer: str, evidence: Evidence, question: QuestionOrChat = None) -> Verdict:
        """`check` in a worker thread, so that the event loop goes on."""
        import asyncio

        return await asyncio.to_thread(self.check, answer, evidence, question)

    def check_stream(self, chunks: Chunks, evidence: Evidence, question: QuestionOrChat = None) -> ClaimStream:
        """Judge an answer window by window while its `chunks` of text arrive, from a plain or an async iterable.

        The result yields each claim's verdict when it is ready. After the last, its `verdict` is that of `check`.
        """
        return ClaimStream(chunks, self.session(evidence, question))

    def _check_row(self, numbered: tuple[int, Mapping[str, Any]]) -> Verdict:
        place, row = numbered
        if not isinstance(row, Mapping) or not {"answer", "evidence"} <= row.keys():
            raise InputError(f"rows[{place}] must be a mapping with the keys answer and evidence.")
        try:
            return self.check(row["answer"], row["evidence"], row.get("question"))
        except InputError as error:
            raise type(error)(f"rows[{place}]: {error}") from None


_default_lock = threading.Lock()
_default_checker = cache(Checker)


def default_checker() -> Checker:
    """The one `Checker` with default settings, loaded at the first call."""
    with _default_lock:
        return _default_checker()


def check(answer: str, evidence: Evidence, question: QuestionOrChat = None) -> Verdict:
    """Judge each claim in `answer` against `evidence`, with a default `Checker` that is loaded once."""
    return default_checker().check(answer, evidence, question)
