"""A scorer for Inspect."""

# ruff: noqa: E402 - a missing host is named before it is imported.

from typing import Any

from factrail.checking.checker import Checker, default_checker
from factrail.checking.inputs import Evidence, Passage
from factrail.errors import FactrailError, InputError, require_extra
from factrail.integrations.explaining import explain

require_extra("inspect", "The Inspect scorer", "inspect_ai")

from anyio import to_thread
from inspect_ai.scorer import CORRECT, INCORRECT, Score, Scorer, Target, accuracy, scorer, stderr
from inspect_ai.solver import TaskState

__all__ = ["grounded"]


@scorer(metrics=[accuracy(), stderr()])  # type: ignore[untyped-decorator]
def grounded(evidence_key: str | None = "evidence", **settings: Any) -> Scorer:
    """Score a completion as correct if its evidence supports it. One that cannot be checked is unscored.

    Args:
        evidence_key: Where the sample's metadata holds the evidence. With None, the tool and system messages do.
        settings: The keywords of `Checker`. Inspect logs them to score again, which it could not do with a `Checker`.
    """
    checker = Checker(**settings) if settings else default_checker()

    async def score(state: TaskState, target: Target) -> Score:
        answer = state.output.completion
        try:
            # Not `acheck`: Inspect may be running on Trio.
            verdict = await to_thread.run_sync(checker.check, answer, _evidence(state, evidence_key), _question(state))
        except FactrailError as error:
            return Score.unscored(reason="scoring_failed", answer=answer, explanation=str(error))
        value = CORRECT if verdict.passed else INCORRECT
        return Score(value=value, answer=answer, explanation=explain(verdict), metadata=verdict.to_dict())

    return score


def _evidence(state: TaskState, key: str | None) -> Evidence:
    if key is None:
        return [
            Passage(message.text, message.function if message.role == "tool" else "system")
            for message in state.messages
            if message.role == "system" or (message.role == "tool" and not message.error)
        ]
    if key not in state.metadata:
        found = ", ".join(state.metadata) or "nothing"
        raise InputError(f"The sample's metadata has no {key!r} (found: {found}). Name its evidence with evidence_key.")
    evidence: Evidence = state.metadata[key]
    return evidence


def _question(state: TaskState) -> str | None:
    """The sample's own words, not the prompt that a solver made of them."""
    if isinstance(state.input, str):
        return state.input
    return next((message.text for message in reversed(state.input) if message.role == "user"), None)
