"""A scorer for Inspect."""

# ruff: noqa: E402 - a missing host is named before it is imported.

from typing import Any

from factrail.checking.checker import Checker, default_checker
from factrail.checking.inputs import Evidence, QuestionOrChat
from factrail.errors import FactrailError, InputError, require_extra
from factrail.guard.messages import Conversation
from factrail.integrations.explaining import explain

require_extra("inspect", "The Inspect scorer", "inspect_ai")

from anyio import to_thread
from inspect_ai.model import ChatMessage
from inspect_ai.scorer import CORRECT, INCORRECT, Score, Scorer, Target, accuracy, scorer, stderr
from inspect_ai.solver import TaskState

__all__ = ["grounded"]


@scorer(metrics=[accuracy(), stderr()])  # type: ignore[untyped-decorator]
def grounded(evidence_key: str | None = "evidence", **settings: Any) -> Scorer:
    """Score a completion as correct if its evidence supports it. One that cannot be checked is incorrect.

    Args:
        evidence_key: Where the sample's metadata holds the evidence. With None, the tool and system messages do.
        settings: The keywords of `Checker`. Inspect logs them to score again, which it could not do with a `Checker`.
    """
    checker = Checker(**settings) if settings else default_checker()

    async def score(state: TaskState, target: Target) -> Score:
        answer = state.output.completion
        try:
            # Not `acheck`: Inspect may be running on Trio.
            verdict = await to_thread.run_sync(checker.check, answer, *_grounds(state, evidence_key))
        except FactrailError as error:
            return Score(value=INCORRECT, answer=answer, explanation=str(error), metadata={"error": str(error)})
        value = CORRECT if verdict.passed else INCORRECT
        return Score(value=value, answer=answer, explanation=explain(verdict), metadata=verdict.to_dict())

    return score


def _grounds(state: TaskState, key: str | None) -> tuple[Evidence, QuestionOrChat]:
    """The evidence, and the sample's own words, not the prompt that a solver made of them."""
    question = state.input if isinstance(state.input, str) else _read(state.input).turns
    if key is None:
        return _read(state.messages).evidence, question
    if key not in state.metadata:
        found = ", ".join(state.metadata) or "nothing"
        raise InputError(f"The sample's metadata has no {key!r} (found: {found}). Name its evidence with evidence_key.")
    return state.metadata[key], question


def _read(messages: list[ChatMessage]) -> Conversation:
    plain = [
        {"role": m.role, "content": m.text, "name": getattr(m, "function", None), "is_error": getattr(m, "error", None)}
        for m in messages
    ]
    return Conversation().extend(plain)
