"""What the kinds of checker share: turning evidence into text, and a reply into an output."""

import json
import reprlib
from collections.abc import Mapping, Sequence
from numbers import Real
from typing import Any

from factrail.checking.verdict import DEFAULT_THRESHOLD, valid_threshold
from factrail.errors import ModelError
from factrail.evaluation.types import Output

_LABELS = {"contradicted": "contradiction", "unsupported": "neutral"}
THREE_LABELS = ("entailment", "neutral", "contradiction")
# Probabilities that were rounded, or worked out in half precision, miss 1 by about this much.
_SLACK = 0.02


def usable_threshold(threshold: float | None) -> float:
    """`threshold`, or its default."""
    return DEFAULT_THRESHOLD if threshold is None else valid_threshold(threshold)


def from_score(score: object, threshold: float) -> Output:
    """The output for a score. Anything but a number from 0 to 1 is an error, never a pass."""
    if not isinstance(score, Real) or not 0 <= float(score) <= 1:
        raise ModelError(f"The score must be a number from 0 to 1, not {reprlib.repr(score)}.")
    return {"passed": float(score) >= threshold, "score": float(score)}


def from_label(label: str) -> Output:
    """The output for an NLI label."""
    return {"passed": label == "entailment", "score": float(label == "entailment"), "label": label}


def from_probabilities(probabilities: Mapping[str, Any], threshold: float | None) -> Output:
    """The output for a probability of each of `THREE_LABELS`. As in papers, the likeliest decides by default."""
    values = list(probabilities.values())
    are_numbers = all(isinstance(value, Real) and 0 <= float(value) <= 1 for value in values)
    if probabilities.keys() != set(THREE_LABELS) or not are_numbers or abs(sum(values) - 1) > _SLACK:
        found = reprlib.repr(probabilities)
        raise ModelError(f"The probabilities must be those of {', '.join(THREE_LABELS)}, and sum to 1, not {found}.")
    output = from_score(probabilities["entailment"], usable_threshold(threshold))
    if threshold is not None:
        return output
    # Entailment comes last, so that a tie is no pass.
    likeliest = max(("neutral", "contradiction", "entailment"), key=probabilities.__getitem__)
    return {**output, "passed": likeliest == "entailment", "label": likeliest}


def from_verdict(verdict: Mapping[str, Any]) -> Output:
    """The output for a verdict's JSON."""
    return {
        "passed": verdict["passed"],
        "score": verdict["score"],
        "label": "entailment" if verdict["passed"] else _LABELS.get(verdict["status"], "neutral"),
        "spans": flagged_spans(verdict["claims"]),
        "claims": verdict["claims"],
    }


def flagged_spans(claims: Sequence[Mapping[str, Any]]) -> list[list[int]]:
    """Where the claims that failed are flagged."""
    failed = (claim for claim in claims if claim["status"] != "supported")
    return [[flag["start"], flag["end"]] for claim in failed for flag in claim["flags"]]


def passages(evidence: Any) -> list[str]:
    """The evidence for a system that reads only text: a record becomes its JSON."""
    if isinstance(evidence, list):
        return [text for part in evidence for text in passages(part)]
    if isinstance(evidence, dict) and "text" in evidence and evidence.keys() <= {"text", "id", "source"}:
        return passages(evidence["text"])
    return [evidence if isinstance(evidence, str) else json.dumps(evidence, ensure_ascii=False)]
