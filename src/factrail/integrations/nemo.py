"""An action for an output rail of NeMo Guardrails, which checks in the application's own process."""

# ruff: noqa: E402 - a missing host is named before it is imported.

import logging
from collections.abc import Awaitable, Callable, Mapping
from typing import Any

from factrail.checking.checker import Checker, default_checker
from factrail.checking.inputs import Evidence
from factrail.errors import FactrailError, require_extra
from factrail.integrations.explaining import explain

require_extra("nemo", "The NeMo Guardrails action", "nemoguardrails")

from nemoguardrails.actions import action
from nemoguardrails.actions.rail_outcome import RailOutcome

__all__ = ["fact_checking_action"]

_log = logging.getLogger(__name__)


def fact_checking_action(
    checker: Checker | None = None, *, evidence: Evidence | None = None
) -> Callable[..., Awaitable[RailOutcome]]:
    """The action `factrail_check_facts`, for `rails.register_action`. It blocks what fails or cannot be checked.

    Args:
        checker: The default is the one that `factrail.check` uses.
        evidence: What to check against, such as a `KnowledgeBase`. The default is the turn's relevant chunks.
    """
    check = (checker or default_checker()).acheck

    async def check_facts(context: Mapping[str, Any], kb: Any = None, **_: Any) -> RailOutcome:
        grounds = await _relevant_chunks(context, kb) if evidence is None else evidence
        answer: Any = context.get("bot_message")
        try:
            verdict = await check(answer, grounds, context.get("user_message"))
        except FactrailError as error:
            _log.warning("An answer was blocked without being checked: %s", error)
            return RailOutcome.failure(reason=str(error))
        decide = RailOutcome.allow if verdict.passed else RailOutcome.block
        return decide(reason=explain(verdict), metadata=verdict.to_dict())

    # A system action is never sent to an actions server, which would get no context.
    action(name="factrail_check_facts", is_system_action=True)(check_facts)
    return check_facts


async def _relevant_chunks(context: Mapping[str, Any], kb: Any) -> Evidence:
    """Without dialog rails, NeMo prompts with its knowledge base's chunks but leaves them out of the context."""
    question = context.get("user_message")
    if kb and question and context.get("retrieved_for") != question:
        return [chunk["body"] for chunk in await kb.search_relevant_chunks(question)]
    return context.get("relevant_chunks") or ""
