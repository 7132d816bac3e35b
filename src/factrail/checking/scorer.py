"""A scorer: a model with all that goes with it. A checker has one, and may have a second for other languages."""

import threading
from collections.abc import Callable
from dataclasses import dataclass, field, replace

from factrail.checking.case import Case
from factrail.checking.pipeline import Pipeline
from factrail.checking.profile import Profile, own_profile, why_stale
from factrail.checking.verdict import DEFAULT_THRESHOLD
from factrail.models.load import load_embedder
from factrail.models.protocols import Embedder, NLIModel

_STALE_PROFILE = (
    f"so its rates may not hold, and a threshold of its own counts only from {DEFAULT_THRESHOLD} up. "
    "Run factrail calibrate again."
)


@dataclass(frozen=True, slots=True)
class Scorer:
    """`warnings` go into each of its verdicts."""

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
