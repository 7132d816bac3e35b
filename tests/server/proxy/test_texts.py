"""What the reader gets, in both APIs, streamed and not."""

import json
import random

import openai
import pydantic
import pytest
from scripted_upstream import TOOL_CALL, USAGE, chunk, chunks, completion, response, response_events

from factrail.guard.outcome import FALLBACK

pytestmark = pytest.mark.slow

POLICY = "Shoes can be returned within 30 days. Refunds take 5 working days. Postage costs €6.50."
TRUE, FALSE = "Refunds take 5 working days.", "Refunds take 77 working days."
CHAT = {"model": "m", "messages": [{"role": "system", "content": POLICY}, {"role": "user", "content": "Refunds?"}]}
ASK = {"model": "m", "instructions": POLICY, "input": "Refunds?"}


def events_of(reply):
    lines = [line[6:] for line in reply.content.decode().split("\n") if line.startswith("data: ")]
    return [line if line == "[DONE]" else json.loads(line) for line in lines]


def test_a_true_completion_arrives_as_it_was_with_its_verdict(proxy, upstream):
    upstream.reply = completion(TRUE, reasoning_content="Hm.", signature="s") | {"provider": "p"}
    reply = proxy().post("/v1/chat/completions", json={**CHAT, "top_k": 3})
    body = reply.json()
    assert body.pop("factrail")["status"] == reply.headers["x-factrail-status"] == "supported"
    assert body == upstream.reply
    assert upstream.calls[0].state.body == {**CHAT, "top_k": 3}


def test_every_choice_is_checked_and_a_blocked_one_is_quoted_nowhere(proxy, upstream):
    upstream.reply = completion(TRUE, FALSE, [{"type": "text", "text": FALSE}], tool_calls=[TOOL_CALL])
    raw = proxy().sdk.chat.completions.with_raw_response.create(**CHAT, n=3)
    reply = raw.parse()
    assert [choice.message.content for choice in reply.choices] == [TRUE, FALLBACK, FALLBACK]
    assert (reply.choices[1].message.tool_calls[0].id, reply.usage.total_tokens) == ("c1", 16)
    assert [each["passed"] for each in reply.factrail["replies"]] == [True, False, False]
    assert (raw.headers["x-factrail-passed"], raw.headers["x-factrail-action"]) == ("false", "replace")
    assert "77 w" not in raw.text


def test_a_refusal_is_checked_too(proxy, upstream):
    upstream.reply = completion(None, refusal=f"I can't help. {FALSE}")
    assert proxy().sdk.chat.completions.create(**CHAT).choices[0].message.refusal == FALLBACK


def test_evidence_comes_from_the_request_the_body_and_the_knowledge_base(proxy, upstream):
    upstream.reply, client = completion(TRUE), proxy()
    client.post("/v1/kb/add", json={"facts": [TRUE]})

    def passes(*messages, **options):
        body = {"model": "m", "messages": [*messages, CHAT["messages"][1]], "factrail": options}
        return client.post("/v1/chat/completions", json=body).json()["factrail"]["passed"]

    user, assistant, tool = ({"role": role, "content": POLICY} for role in ("user", "assistant", "tool"))
    assert [passes(), passes(user), passes(assistant)] == [False] * 3
    assert [passes(tool), passes(evidence=POLICY), passes(kb=True), passes(user, user_evidence=True)] == [True] * 4
    assert not any("factrail" in call.state.body for call in upstream.calls)


def test_blocked_structured_output_raises_the_sdks_own_error(proxy, upstream):
    class Refund(pydantic.BaseModel):
        refund_working_days: int

    sdk, text = proxy().sdk, '{"refund_working_days": 77}'
    upstream.reply = completion(text)
    with pytest.raises(openai.ContentFilterFinishReasonError):
        sdk.chat.completions.parse(**CHAT, response_format=Refund)
    upstream.reply = response(text)
    assert sdk.responses.parse(**ASK, text_format=Refund).output[0].content[0].refusal == FALLBACK


def test_a_stream_keeps_tool_calls_reasoning_usage_and_unknown_fields(proxy, upstream):
    call = {"index": 0, **TOOL_CALL, "function": {"name": "track", "arguments": '{"order"'}}
    upstream.reply = [
        chunk(role="assistant", reasoning_content="Hm.") | {"region": "eu"},
        chunk(content=TRUE),
        chunk(tool_calls=[call]),
        chunk("tool_calls", tool_calls=[{"index": 0, "function": {"arguments": ": 4412}"}}]),
        chunk() | {"choices": [], "usage": USAGE},
        "[DONE]",
    ]
    with proxy().sdk.chat.completions.stream(**CHAT) as stream:
        received = [event.chunk for event in stream if event.type == "chunk"]
        [choice] = stream.get_final_completion().choices
    assert (choice.message.content, choice.message.reasoning_content) == (TRUE, "Hm.")
    assert (choice.finish_reason, choice.message.tool_calls[0].function.arguments) == ("tool_calls", '{"order": 4412}')
    assert [token.token for token in choice.logprobs.content] == [TRUE]
    assert (received[0].region, received[-1].usage.total_tokens, received[-1].factrail["passed"]) == ("eu", 16, True)


def test_every_choice_of_a_stream_is_checked_even_if_it_names_no_end(proxy, upstream):
    upstream.reply = [chunk(content=TRUE[:9]), chunk(index=1, content=FALSE), chunk(content=TRUE[9:]), "[DONE]"]
    texts = ["", ""]
    for received in proxy().sdk.chat.completions.create(**CHAT, stream=True, n=2):
        for choice in received.choices:
            texts[choice.index] += choice.delta.content or ""
    assert texts == [TRUE, FALLBACK]


def test_text_is_released_before_the_upstream_ends(proxy, upstream):
    upstream.reply = chunks([TRUE, " Shoes can ", 60])
    with proxy().sdk.chat.completions.create(**CHAT, stream=True) as stream:
        assert next(text for received in stream if (text := received.choices[0].delta.content)) == TRUE


def test_a_response_is_checked_against_its_instructions_and_tools(proxy, upstream):
    sdk = proxy(on_fail="repair").sdk
    upstream.reply = response(FALSE) | {"output_text": FALSE}
    raw = sdk.responses.with_raw_response.create(**ASK)
    assert (raw.parse().output_text, "77 w" in raw.text) == (TRUE, False)
    result = {"type": "function_call_output", "call_id": "c1", "output": POLICY}
    assert sdk.responses.create(model="m", input=[result]).output_text == TRUE
    upstream.reply = response(TRUE, {"type": "file_search_call", "id": "f1", "results": [{"text": POLICY}]})
    assert sdk.responses.create(model="m", input="Refunds?").factrail["passed"]


def test_evidence_that_only_the_upstream_has_is_named(proxy, upstream):
    upstream.reply = response(TRUE)
    verdict = proxy().sdk.responses.create(model="m", input="Refunds?", previous_response_id="resp_0").factrail
    assert not verdict["passed"]
    assert "previous_response_id" in verdict["warnings"][-1]


@pytest.mark.parametrize(("text", "shown"), [(TRUE, TRUE), (FALSE, FALLBACK)])
def test_the_sdk_assembles_a_streamed_response(proxy, upstream, text, shown):
    upstream.reply = response_events([text[:9], text[9:]])
    with proxy().sdk.responses.stream(**ASK) as stream:
        events = list(stream)
        assert stream.get_final_response().output_text == shown
    assert "".join(event.delta for event in events if event.type == "response.output_text.delta") == shown
    assert [event.sequence_number for event in events] == list(range(len(events)))


@pytest.mark.parametrize(("end", "shown"), [("incomplete", FALLBACK), ("failed", "")])
def test_a_response_that_ends_early_repeats_only_guarded_text(proxy, upstream, end, shown):
    events = response_events([FALSE], end)
    upstream.reply = [*events[:-1], {"type": "response.new_kind", "text": FALSE}, events[-1]]
    reply = proxy().post("/v1/responses", json={**ASK, "stream": True})
    assert events_of(reply)[-1]["response"]["output"][0]["content"][0]["text"] == shown
    assert "77 w" not in reply.text


SENTENCES = ["Shoes can be returned within **30 days**.", TRUE, "Postage costs €6.50.\u2028", "Happy to help! 🙂"]
# No other text has any of these characters, so that even one of them would be seen.
MARKED_FALSE = "Žoë Ñúñez ships 8888 crates of açaí."
MARKS = "ŽëÑúñçí"


@pytest.mark.parametrize("api", ["chat/completions", "responses"])
def test_however_a_reply_is_cut_a_true_one_arrives_whole_and_a_failed_claim_never(proxy, upstream, api):
    rng, client = random.Random(0), proxy(on_fail="trim")
    true = (
        " ".join(SENTENCES[:2])
        + "\r\n\r\n- "
        + "\n- ".join([SENTENCES[2], *SENTENCES[:2] * 4])
        + f"\n\n{SENTENCES[3]}  "
    )
    answers = [true, f"{MARKED_FALSE} {true}", true.replace(TRUE, MARKED_FALSE, 1), f"{true}{MARKED_FALSE}"]
    for answer in answers * 4:
        cuts = sorted(rng.choices(range(len(answer)), k=rng.choice([0, 3, 40, 150])))
        pieces = [answer[start:end] for start, end in zip([0, *cuts], [*cuts, len(answer)], strict=True)]
        upstream.reply = response_events(pieces) if api == "responses" else chunks(pieces)
        reply = client.post(f"/v1/{api}", json={**(ASK if api == "responses" else CHAT), "stream": True})
        events = events_of(reply)
        if api == "responses":
            shown, verdict = "".join(event.get("delta", "") for event in events), events[-1]["response"]["factrail"]
        else:
            shown = "".join(event["choices"][0]["delta"].get("content", "") for event in events[:-1])
            verdict = events[-2]["factrail"]
        assert (shown == true, verdict["passed"]) == (answer == true,) * 2
        assert shown == verdict["output"]["text"]
        assert not set(MARKS) & set(json.dumps(events, ensure_ascii=False))
