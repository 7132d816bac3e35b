"""Fitting a profile to labelled rows, with metrics from rows that the fit did not see."""

import math
import os
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from itertools import cycle

import numpy as np

from factrail import bundled
from factrail.checking.findings import Finding
from factrail.checking.profile import Profile, features_for, own_profile
from factrail.errors import InputError
from factrail.models.load import load_nli_model
from factrail.tuning import fitting
from factrail.tuning.fitting import answer_score
from factrail.tuning.labelled import LabelledRow, assign_folds, read_labelled
from factrail.tuning.metrics import OPTIMISTIC, Estimates, measure
from factrail.tuning.workbench import Workbench, model_for

_FOLDS = 5
_LEAST_ROWS_A_CLASS = 15
_ENOUGH_ROWS_A_CLASS = 100
# The scores of other inventions spread beyond those of these few.
_MARGIN_IN_ODDS = 2.0
_LEAST_THRESHOLD = 0.01


@dataclass(frozen=True, slots=True)
class Calibration:
    """A fitted profile. `before` is the model as it was, and `after` is cross-validated by source document."""

    profile: Profile
    rows: int
    before: Estimates
    after: Estimates
    warnings: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class _TargetRate:
    false_block_rate: float | None = None
    catch_rate: float | None = None

    def __post_init__(self) -> None:
        given = [rate for rate in (self.false_block_rate, self.catch_rate) if rate is not None]
        if len(given) > 1:
            raise InputError("One threshold can meet one target. Give --false-block-rate or --catch-rate, not both.")
        if given and not 0 < given[0] < 1:
            raise InputError(f"A target rate is between 0 and 1, such as 0.05 or 0.9, not {given[0]:g}.")

    def rows_needed(self, supported: bool) -> int:
        """Of one class. A rate of 1 in 100 cannot be told from fewer than 99 rows."""
        rare = self.false_block_rate if supported else self.catch_rate and 1 - self.catch_rate
        return max(_LEAST_ROWS_A_CLASS, math.ceil(round(1 / rare, 6)) - 1 if rare else 0)

    def is_missed(self, metrics: Estimates) -> bool:
        """Whether the target is out of reach: some answers score 0, or 1, whatever the weights."""
        blocks, catches = metrics["false_block_rate"], metrics["catch_rate"]
        return (self.false_block_rate or 1) < blocks.low or (self.catch_rate or 0) > catches.high or blocks.value > 0.9

    def threshold(self, scores: Sequence[float], supported: Sequence[bool]) -> float:
        if self.false_block_rate:
            return fitting.threshold_for_false_blocks(np.compress(supported, scores), self.false_block_rate)
        if self.catch_rate:
            return fitting.threshold_for_catches(np.compress(np.logical_not(supported), scores), self.catch_rate)
        return Profile().threshold


def calibrate(
    source: str | os.PathLike[str],
    *,
    false_block_rate: float | None = None,
    catch_rate: float | None = None,
    columns: Mapping[str, str] | None = None,
    seed: int = 0,
    model: str | os.PathLike[str] | None = None,
    threads: int | None = None,
    labels: Sequence[str] | None = None,
    trust_remote_code: bool = False,
    allow_pickle: bool = False,
) -> Calibration:
    """Fit a profile to the labelled rows in `source`, for one target rate, or else for balanced accuracy."""
    target = _TargetRate(false_block_rate, catch_rate)
    rows = read_labelled(source, columns, may_all_be_true=False)
    warnings = _require_enough(rows, target, source)
    model = model or model_for(rows)
    nli_model = load_nli_model(
        model, threads=threads, labels=labels, trust_remote_code=trust_remote_code, allow_pickle=allow_pickle
    )
    if len({row.source for row in rows if row.supported}) < 2 or len({r.source for r in rows if not r.supported}) < 2:
        raise InputError(f"In {source}, all the true or all the false answers share one document. Add others.")
    result = fit_profile(rows, Workbench(nli_model, threads, seed), own_profile(nli_model), target)
    if any(row.is_synthetic for row in rows):
        warnings += (OPTIMISTIC,)
    return replace(result, warnings=warnings)


def fit_profile(
    rows: Sequence[LabelledRow], bench: Workbench, start: Profile, target: _TargetRate | None = None
) -> Calibration:
    """Fit a profile for `bench`'s model, from the weights of `start`. One that cannot do its job is an error."""
    target = target or _TargetRate()
    answers = bench.examine("Checking rows", rows)

    def fit(places: Sequence[int]) -> Profile:
        some, supported = [answers[place] for place in places], [rows[place].supported for place in places]
        if len(set(supported)) < 2:
            return Profile(start.weights)
        profile = Profile(
            fitting.fit_weights(
                some, supported, fitting.class_balance(supported), start.weights, features_for(bench.model)
            )
        )
        scores = [answer_score(profile, findings) for findings in some]
        return replace(profile, threshold=target.threshold(scores, supported))

    def metrics(profiles: Sequence[Profile]) -> Estimates:
        scores = list(map(answer_score, profiles, answers))
        return measure(rows, scores, [profile.threshold for profile in profiles])

    folds = assign_folds(rows, _FOLDS, bench.seed)
    without = [fit([place for place, fold in enumerate(folds) if fold != left_out]) for left_out in range(_FOLDS)]
    after, profile = metrics([without[fold] for fold in folds]), fit(range(len(rows)))
    lowest = _lowest_safe_threshold(profile, _examine_inventions(rows, bench))
    if target == _TargetRate() and profile.threshold < lowest:
        raise InputError(
            "The scores fitted to these rows would pass plain inventions. Check that 1 marks true answers."
        )
    if target != _TargetRate() and (profile.threshold < lowest or target.is_missed(after)):
        at_lowest, at_default = (
            metrics([replace(profile, threshold=t)] * len(rows)) for t in (lowest, max(lowest, 0.5))
        )
        raise InputError(
            "These rows cannot meet that target with a useful profile. The lowest threshold that still catches "
            f"plain inventions {_rates(at_lowest)}, and the default {_rates(at_default)}. Choose a looser target, or "
            "see which rows fail with factrail batch."
        )
    notes = {"rows": len(rows), **asdict(target), "cross_validated": {name: after[name].value for name in after}}
    profile = replace(profile, model=bench.model.name, revision=bench.model.revision, notes=notes)
    return Calibration(profile, len(rows), metrics([start] * len(rows)), after, ())


def _rates(metrics: Estimates) -> str:
    blocks, catches = metrics["false_block_rate"].value, metrics["catch_rate"].value
    return f"blocks {blocks:.0%} of the true answers and {catches:.0%} of the false ones"


def _require_enough(rows: Sequence[LabelledRow], target: _TargetRate, path: object) -> tuple[str, ...]:
    """Refuse too few rows, and warn of few."""
    warnings = []
    for supported, kind in ((True, "true"), (False, "false")):
        count = sum(row.supported == supported for row in rows)
        if count < (needed := target.rows_needed(supported)):
            raise InputError(
                f"Too few rows: {path} has {count} {kind} answers, and this calibration needs at least {needed}. "
                f"Add rows with the label {int(supported)}."
            )
        if count < _ENOUGH_ROWS_A_CLASS:
            warnings.append(f"With only {count} {kind} answers the rates are rough: mind their intervals.")
    return tuple(warnings)


def _examine_inventions(rows: Sequence[LabelledRow], bench: Workbench) -> list[list[Finding]]:
    """The findings of each bundled invention, against the evidence of one of `rows`."""
    inventions = bundled.read_text(__package__, "inventions.txt").splitlines()
    spread = cycle(rows[:: max(1, len(rows) // len(inventions))])
    made = [replace(row, answer=text, question=None) for text, row in zip(inventions, spread, strict=False)]
    return bench.examine("Checking plain inventions", made)


def _lowest_safe_threshold(profile: Profile, inventions: Sequence[Sequence[Finding]]) -> float:
    """Below this, inventions pass. The highest-scoring one is ignored, since some evidence may happen to say it."""
    score = sorted(answer_score(profile, findings) for findings in inventions)[-2]
    return max(_MARGIN_IN_ODDS * score / (1 + (_MARGIN_IN_ODDS - 1) * score), _LEAST_THRESHOLD)
