"""Fitting a profile's weights and threshold to whole answers, each of which scores as its worst claim."""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from factrail.checking.findings import Finding
from factrail.checking.profile import FEATURES, Profile, feature_sets
from factrail.evaluation.intervals import Floats

Findings = Sequence[Finding]
"""Of one answer's claims."""

# How many rows' worth of pull the starting weights have, so that a few rows cannot move them far.
_PRIOR_ROWS = 4.0
_ROUNDS = 30
_LEAST_THRESHOLD = 1e-6


def answer_score(profile: Profile, findings: Findings) -> float:
    """What a check with `profile` would score the answer."""
    return min(map(profile.score, findings), default=1.0)


def fit_weights(
    answers: Sequence[Findings],
    supported: Sequence[bool],
    importance: Sequence[float],
    start: Mapping[str, float],
    names: Sequence[str] = FEATURES,
) -> dict[str, float]:
    """Logistic regression on each answer's worst claim, which is chosen again as the weights change."""

    def matrix(findings: Findings) -> Floats:
        every_set = (features for finding in findings for features in feature_sets(finding))
        return np.array([[features.get(name, 0.0) for name in names] for features in every_set])

    usable = [
        (matrix(findings), label, share)
        for findings, label, share in zip(answers, supported, importance, strict=True)
        if findings and not any(finding.must_fail for finding in findings)
    ]
    if not usable:
        return dict(start)
    claims, labels, shares = zip(*usable, strict=True)
    row_weights = np.array(shares) / np.mean(shares)
    weights = prior = np.array([start.get(name, 0.0) for name in names])
    # The bias, which comes first and does not vary, is all but free.
    pull = _PRIOR_ROWS * np.maximum(np.concatenate(claims).var(axis=0), 0.01)
    for _ in range(_ROUNDS):
        worst = np.array([features[(features @ weights).argmin()] for features in claims])
        scores = (1 + np.tanh(worst @ weights / 2)) / 2
        gradient = worst.T @ (row_weights * (scores - np.array(labels))) + pull * (weights - prior)
        # A floor under the curvature keeps Newton's step short where the scores are saturated.
        curvature = (worst.T * row_weights * np.maximum(scores * (1 - scores), 0.1)) @ worst + np.diag(pull)
        weights = weights - np.linalg.solve(curvature, gradient)
    return {name: round(float(weight), 4) for name, weight in zip(names, weights, strict=True)}


def class_balance(supported: Sequence[bool]) -> list[float]:
    """Importances that make true and false answers count alike, and sum to 1."""
    true = sum(supported)
    return [0.5 / (true if label else len(supported) - true) for label in supported]


def threshold_for_false_blocks(true_scores: Floats, rate: float) -> float:
    """The highest threshold that is expected to block no more than `rate` of new true answers."""
    rank = max(math.floor(rate * (len(true_scores) + 1)) - 1, 0)
    return max(float(np.sort(true_scores)[rank]), _LEAST_THRESHOLD)


def threshold_for_catches(false_scores: Floats, rate: float) -> float:
    """The lowest threshold that is expected to block at least `rate` of new false answers."""
    rank = min(math.ceil(rate * (len(false_scores) + 1)), len(false_scores)) - 1
    return min(float(np.sort(false_scores)[rank]) + _LEAST_THRESHOLD, 1.0)
