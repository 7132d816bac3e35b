"""The official client, against a real Ollama behind the proxy."""

import pytest
from openai.lib.streaming.chat import ChatCompletionStreamState

from factrail.guard.outcome import FALLBACK

pytestmark = pytest.mark.slow

QUESTION = {"role": "user", "content": "What is the capital of France?"}
TOOLS = [{"type": "function", "function": {"name": "track", "parameters": {"type": "object", "properties": {}}}}]


def ask(sdk, stream, **request):
    """The message, the verdict and the usage."""
    request = {"temperature": 0, "max_tokens": 24, **request}
    if not stream:
        reply = sdk.chat.completions.create(**request)
        return reply.choices[0].message, reply.factrail, reply.usage
    state = ChatCompletionStreamState()
    for chunk in sdk.chat.completions.create(**request, stream=True, stream_options={"include_usage": True}):
        state.handle_chunk(chunk)
    return state.current_completion_snapshot.choices[0].message, chunk.factrail, chunk.usage


@pytest.mark.parametrize("stream", [False, True])
def test_a_real_answer_passes_with_its_evidence_and_is_replaced_without(proxy, ollama, stream):
    request = {"model": ollama.model, "messages": [QUESTION], "stop": ["."]}
    sdk = proxy(upstream=ollama.url).sdk
    evidence = {"factrail": {"evidence": "Paris is the capital of France."}}
    message, verdict, usage = ask(sdk, stream, **request, extra_body=evidence)
    assert "Paris" in message.content
    assert (verdict["status"], usage.completion_tokens > 0) == ("supported", True)
    message, verdict, _ = ask(sdk, stream, **request)
    assert (message.content, verdict["status"]) == (FALLBACK, "unsupported")


@pytest.mark.parametrize("stream", [False, True])
def test_a_real_tool_call_passes_through_and_its_result_is_evidence(proxy, ollama, stream):
    sdk = proxy(upstream=ollama.url).sdk
    request = {"model": ollama.tool_model, "tools": TOOLS, "max_tokens": 40}
    call, verdict, _ = ask(sdk, stream, **request, messages=[QUESTION])
    assert (call.tool_calls[0].function.name, verdict["status"]) == ("track", "no_claims")
    result = {"role": "tool", "tool_call_id": call.tool_calls[0].id, "content": "Paris is the capital of France."}
    messages = [QUESTION, {"role": "assistant", **call.model_dump(include={"tool_calls"})}, result]
    message, verdict, _ = ask(sdk, stream, model=ollama.tool_model, messages=messages, stop=["."])
    assert "Paris" in message.content
    assert verdict["claims"][0]["citations"][0]["source"] == "track"
