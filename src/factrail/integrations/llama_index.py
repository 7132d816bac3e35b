"""An evaluator for LlamaIndex that needs no LLM."""

# ruff: noqa: E402 - a missing host is named before it is imported.

from collections.abc import Sequence
from typing import Any

from factrail.checking.checker import Checker, default_checker
from factrail.errors import FactrailError, require_extra
from factrail.integrations.explaining import explain

require_extra("llama-index", "The LlamaIndex evaluator", "llama_index")

from llama_index.core.evaluation import BaseEvaluator, EvaluationResult

__all__ = ["GroundingEvaluator", "GroundingResult"]


class GroundingResult(EvaluationResult):  # type: ignore[misc]
    """An `EvaluationResult` that also holds the verdict, as JSON data."""

    verdict: dict[str, Any] | None = None


class GroundingEvaluator(BaseEvaluator):  # type: ignore[misc]
    """Checks a response against its contexts. It can take the place of `FaithfulnessEvaluator`."""

    def __init__(self, checker: Checker | None = None) -> None:
        self._checker = checker or default_checker()

    async def aevaluate(
        self,
        query: str | None = None,
        response: str | None = None,
        contexts: Sequence[str] | None = None,
        **_: Any,
    ) -> GroundingResult:
        """What cannot be checked gives an invalid result that does not pass, so that a batch goes on."""
        given = {"query": query, "response": response, "contexts": contexts}
        if response is None or contexts is None:
            return _invalid(given, "Both response and contexts are needed.")
        try:
            verdict = await self._checker.acheck(response, contexts, query)
        except FactrailError as error:
            return _invalid(given, str(error))
        return GroundingResult(
            **given, passing=verdict.passed, score=verdict.score, feedback=explain(verdict), verdict=verdict.to_dict()
        )

    def _get_prompts(self) -> dict[str, Any]:
        return {}

    def _update_prompts(self, prompts_dict: dict[str, Any]) -> None:
        """There are none."""


def _invalid(given: dict[str, Any], reason: str) -> GroundingResult:
    return GroundingResult(**given, passing=False, invalid_result=True, invalid_reason=reason)
