"""A middleware that checks a LangChain agent's final answer."""

# ruff: noqa: E402 - a missing host is named before it is imported.

from collections.abc import Awaitable, Callable, Iterator
from dataclasses import replace
from typing import Any, Literal, get_args

from factrail.checking.checker import Checker, default_checker
from factrail.checking.inputs import Evidence, Passage
from factrail.checking.verdict import Verdict
from factrail.errors import InputError, require_extra

require_extra("langchain", "The LangChain middleware", "langchain")

from langchain.agents.middleware import AgentMiddleware, ModelRequest, ModelResponse
from langchain_core.messages import AIMessage, HumanMessage, SystemMessage, ToolMessage

__all__ = ["GroundingMiddleware"]

OnFail = Literal["replace", "trim", "keep"]


class GroundingMiddleware(AgentMiddleware):  # type: ignore[misc]
    """Checks each reply that calls no tool, and puts the verdict in its `response_metadata["factrail"]`.

    It wraps the model call because `after_model` cannot see the system prompt, and runs only after the
    unchecked answer has been stored.

    Args:
        checker: The default is the one that `factrail.check` uses.
        evidence: Evidence, or a function from the `ModelRequest` to it. The default is the tool and system messages.
        on_fail: `replace` a failed answer with `fallback`, `trim` its failed claims, or `keep` it.
        fallback: What the agent says when nothing of its answer is left.
    """

    def __init__(
        self,
        checker: Checker | None = None,
        *,
        evidence: Evidence | Callable[[ModelRequest], Evidence] | None = None,
        on_fail: OnFail = "replace",
        fallback: str = "I could not confirm an answer from my sources.",
    ) -> None:
        super().__init__()
        if on_fail not in get_args(OnFail):
            raise InputError(f"on_fail must be one of {', '.join(get_args(OnFail))}, not {on_fail!r}.")
        self._checker = checker or default_checker()
        self._evidence = _tool_and_system_messages if evidence is None else evidence
        self._on_fail = on_fail
        self._fallback = fallback

    def wrap_model_call(self, request: ModelRequest, handler: Callable[[ModelRequest], ModelResponse]) -> ModelResponse:
        response = handler(_for_text(request))
        if (answer := _final_answer(response)) is None:
            return response
        return self._with_verdict(response, self._checker.check(str(answer.text), *self._grounds(request)))

    async def awrap_model_call(
        self, request: ModelRequest, handler: Callable[[ModelRequest], Awaitable[ModelResponse]]
    ) -> ModelResponse:
        response = await handler(_for_text(request))
        if (answer := _final_answer(response)) is None:
            return response
        return self._with_verdict(response, await self._checker.acheck(str(answer.text), *self._grounds(request)))

    def _grounds(self, request: ModelRequest) -> tuple[Evidence, str | None]:
        """The evidence and the question."""
        questions = (str(message.text) for message in reversed(request.messages) if isinstance(message, HumanMessage))
        return self._evidence(request) if callable(self._evidence) else self._evidence, next(questions, None)

    def _with_verdict(self, response: ModelResponse, verdict: Verdict) -> ModelResponse:
        *earlier, answer = response.result
        changes: dict[str, Any] = {"response_metadata": {**answer.response_metadata, "factrail": verdict.to_dict()}}
        if not verdict.passed and self._on_fail != "keep":
            is_trimmed = self._on_fail == "trim" and any(claim.passed for claim in verdict.claims)
            # A provider's reasoning and audio repeat the answer, so they go with it.
            changes["additional_kwargs"] = {}
            changes["content"] = verdict.without_failed_claims() if is_trimmed else self._fallback
        return replace(response, result=[*earlier, answer.model_copy(update=changes)])


def _for_text(request: ModelRequest) -> ModelRequest:
    if request.response_format is not None:
        raise InputError("GroundingMiddleware checks text, so it cannot guard an agent that has a response_format.")
    return request


def _final_answer(response: ModelResponse) -> AIMessage | None:
    reply = response.result[-1] if response.result else None
    return reply if isinstance(reply, AIMessage) and not reply.tool_calls else None


def _tool_and_system_messages(request: ModelRequest) -> list[Passage]:
    """A tool's error is no evidence: it often repeats the model's own words."""
    return [
        Passage(text, message.name or message.type)
        for message in [request.system_message, *request.messages]
        if isinstance(message, SystemMessage) or (isinstance(message, ToolMessage) and message.status != "error")
        for text in _texts(message.content)
    ]


def _texts(content: object) -> Iterator[Any]:
    """The text or record of each content block, apart. `message.text` would run them together."""
    match content:
        case str():
            yield content
        case {"text": str(text)}:
            yield text
        case {"type": "json", "json": dict() | list() as record}:
            yield record
        case {"content": blocks}:
            yield from _texts(blocks)
        case list():
            for block in content:
                yield from _texts(block)
