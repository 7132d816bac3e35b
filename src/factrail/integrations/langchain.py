"""A middleware that checks a LangChain agent's final answer."""

# ruff: noqa: E402 - a missing host is named before it is imported.

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import replace
from typing import Any

from factrail.checking.checker import Checker
from factrail.checking.inputs import Evidence
from factrail.errors import InputError, require_extra
from factrail.guard.guard import Guard
from factrail.guard.llm import Llm
from factrail.guard.messages import Conversation, is_spoken, text_of
from factrail.guard.outcome import OnFail

require_extra("langchain", "The LangChain middleware", "langchain")

from langchain.agents.middleware import AgentMiddleware, ModelRequest, ModelResponse
from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, SystemMessage, ToolMessage
from langchain_core.runnables import RunnableConfig, RunnableLambda
from langgraph.constants import TAG_NOSTREAM

__all__ = ["GroundingMiddleware"]

_ROLES = {SystemMessage: "system", HumanMessage: "user", AIMessage: "assistant", ToolMessage: "tool"}


class GroundingMiddleware(AgentMiddleware):  # type: ignore[misc]
    """Checks the text of each reply, and puts the verdict in its `response_metadata["factrail"]`.

    It wraps the model call because `after_model` cannot see the system prompt, and runs only after the
    unchecked answer has been stored.

    Args:
        checker: The default is the one that `factrail.check` uses.
        evidence: Evidence, or a function from the `ModelRequest` to it. The default is the tool and system messages.
        on_fail, fallback, llm, review: As for `Guard`.
    """

    def __init__(
        self,
        checker: Checker | None = None,
        *,
        evidence: Evidence | Callable[[ModelRequest], Evidence] | None = None,
        on_fail: OnFail = "replace",
        fallback: str = "I could not confirm an answer from my sources.",
        llm: Llm | None = None,
        review: bool = False,
    ) -> None:
        super().__init__()
        self._guard = Guard(checker, on_fail=on_fail, fallback=fallback, llm=llm, review=review)
        self._evidence = evidence
        # LangGraph then streams the checked reply in place of the model's tokens. Any model that is called inherits it.
        self._config = RunnableConfig(tags=[] if on_fail == "keep" else [TAG_NOSTREAM])

    def wrap_model_call(self, request: ModelRequest, handler: Callable[[ModelRequest], ModelResponse]) -> ModelResponse:
        return self._guarded(request, RunnableLambda(handler).invoke(_for_text(request), self._config))

    async def awrap_model_call(
        self, request: ModelRequest, handler: Callable[[ModelRequest], Awaitable[ModelResponse]]
    ) -> ModelResponse:
        response = await RunnableLambda(handler).ainvoke(_for_text(request), self._config)
        return await asyncio.to_thread(self._guarded, request, response)

    def _guarded(self, request: ModelRequest, response: ModelResponse) -> ModelResponse:
        result = [self._reply(request, each) if isinstance(each, AIMessage) else each for each in response.result]
        return replace(response, result=result)

    def _reply(self, request: ModelRequest, reply: AIMessage) -> AIMessage:
        if not (text := text_of(reply.content)).strip() and reply.tool_calls:
            return reply
        chat = Conversation().extend([_as_dict(each) for each in [request.system_message, *request.messages] if each])
        given = self._evidence(request) if callable(self._evidence) else self._evidence
        outcome = self._guard.check(text, chat.evidence if given is None else given, chat.turns)
        metadata = {**reply.response_metadata, "factrail": outcome.to_dict(redact=True)}
        changes: dict[str, Any] = {"response_metadata": metadata}
        if outcome.text != text:
            # Log-probabilities, reasoning and audio repeat the answer. A provider needs a tool call's reasoning back.
            metadata.pop("logprobs", None)
            blocks = reply.content if reply.tool_calls and isinstance(reply.content, list) else []
            kept = [block for block in blocks if not is_spoken(block)]
            changes["content"] = [*kept, {"type": "text", "text": outcome.text}] if kept else outcome.text
            changes["additional_kwargs"] = reply.additional_kwargs if reply.tool_calls else {}
        return reply.model_copy(update=changes)


def _for_text(request: ModelRequest) -> ModelRequest:
    if request.response_format is not None:
        raise InputError("GroundingMiddleware checks text, so it cannot guard an agent that has a response_format.")
    return request


def _as_dict(message: BaseMessage) -> dict[str, Any]:
    role = next((role for kind, role in _ROLES.items() if isinstance(message, kind)), message.type)
    return {"role": role, **message.model_dump()}
