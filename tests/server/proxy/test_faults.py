"""The proxy fails closed, keeps keys apart, and tells operators what it did."""

import json
import socket

import openai
import pytest
from scripted_upstream import chunk, chunks, completion, response_events
from starlette.responses import JSONResponse, RedirectResponse, Response

from factrail import InputError, ModelError
from factrail.server.settings import Settings

pytestmark = pytest.mark.slow

TEXT = "Refunds take 5 working days."
CHAT = {"model": "m", "messages": [{"role": "system", "content": TEXT}]}
ROUTE = "/v1/chat/completions"


def test_the_upstreams_error_is_passed_on(proxy, upstream):
    upstream.reply = JSONResponse({"error": {"message": "Slow down."}}, 429, {"retry-after": "7", "set-cookie": "a=b"})
    client = proxy()
    for stream in (False, True):
        with pytest.raises(openai.RateLimitError, match="Slow down") as caught:
            client.sdk.chat.completions.create(**CHAT, stream=stream)
        assert caught.value.response.headers["retry-after"] == "7"
    assert "cookie" not in upstream.calls[1].headers


@pytest.mark.parametrize(
    "reply",
    [
        Response(TEXT),
        RedirectResponse("/elsewhere"),
        {"answer": TEXT},
        {"choices": [{"text": TEXT}]},
        completion([{"type": "hologram", "words": TEXT}]),
        completion(None, audio={"transcript": TEXT}),
        completion(TEXT * 4000),
    ],
)
def test_a_reply_that_cannot_be_checked_is_withheld(proxy, upstream, reply):
    upstream.reply = reply
    received = proxy().post(ROUTE, json=CHAT)
    assert (received.status_code, received.json()["error"]["code"]) == (502, "bad_upstream")
    assert TEXT not in received.text


def test_an_upstream_that_is_down_is_a_502_that_shows_no_password(proxy):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        reply = proxy(upstream=f"http://me:hunter2@127.0.0.1:{closed.getsockname()[1]}/v1").post(ROUTE, json=CHAT)
    assert (reply.status_code, "hunter2" in reply.text) == (502, False)


@pytest.mark.parametrize("end", [[], ["not JSON"], [{"error": {"message": "Overloaded."}}], [{"output": TEXT}]])
def test_a_stream_that_breaks_is_an_error_and_releases_nothing(proxy, upstream, end):
    upstream.reply, texts = [chunk(content=TEXT), *end], []
    stream = proxy().sdk.chat.completions.create(**CHAT, stream=True)
    with pytest.raises(openai.APIError):
        texts += (received.choices[0].delta.content for received in stream)
    assert texts == [""]


def test_a_response_stream_that_breaks_is_an_error(proxy, upstream):
    upstream.reply = response_events([TEXT])[:4]
    with pytest.raises(openai.APIError, match="broke off"):
        list(proxy().sdk.responses.create(model="m", input="Hi", stream=True))


@pytest.mark.parametrize("stream", [False, True])
def test_a_failure_of_the_checker_lets_nothing_through(held, upstream, stream):
    client = held(upstream=upstream.url, on_fail="keep")
    client.model.fault = ModelError("Out of memory.")
    client.model.allow()
    upstream.reply = chunks([TEXT]) if stream else completion(TEXT)
    reply = client.post(ROUTE, json={**CHAT, "stream": stream})
    assert ("Out of memory" in reply.text, TEXT in reply.text) == (True, False)


@pytest.mark.parametrize("stream", [False, True])
def test_a_client_that_leaves_cancels_the_upstream_call(proxy, upstream, connect, until, stream):
    upstream.reply, client = [chunk(content="Refunds"), 60], proxy(max_pending=1)
    connection = connect(client, ROUTE, {**CHAT, "stream": stream})
    until(lambda: upstream.calls)
    refused = client.post(ROUTE, json=CHAT)
    assert (refused.status_code, refused.json()["error"]["code"], len(upstream.calls)) == (429, "overloaded", 1)
    connection.close()
    until(lambda: upstream.cancelled and not client.app.state.queue.pending)


def test_what_would_give_unchecked_text_never_reaches_the_upstream(proxy, upstream):
    client = proxy()
    for method, route, body, status in [
        ("POST", "/v1/completions", {"prompt": "Hi"}, 403),
        ("GET", "/v1/responses/resp_1", None, 403),
        ("GET", "/v1/chat/completions/chatcmpl-1", None, 403),
        ("POST", "/v1/audio/speech", {}, 404),
        ("POST", "/v1/responses", {"input": "Hi", "background": True}, 422),
        ("POST", ROUTE, {**CHAT, "modalities": ["text", "audio"]}, 422),
        ("POST", ROUTE, {**CHAT, "factrail": {"upstream": upstream.url}}, 422),
        ("POST", ROUTE, {**CHAT, "factrail": {"on_fail": "keep"}}, 422),
        ("POST", ROUTE, {"messages": [{"role": "tool", "content": [{"type": "hologram"}]}]}, 422),
        ("POST", ROUTE, [], 422),
    ]:
        assert client.request(method, route, json=body).status_code == status, route
    assert upstream.calls == []


def test_routes_without_text_and_queries_pass_through(proxy, upstream):
    upstream.reply, client = {"data": []}, proxy(upstream=f"{upstream.url}/?api-version=1")
    assert client.get("/v1/models?limit=2&api-version=2").json() == upstream.reply
    assert client.post("/v1/embeddings", json={"input": "Hi"}).json() == upstream.reply
    assert [f"{call.url.path}?{call.url.query}" for call in upstream.calls] == [
        "/v1/models?limit=2&api-version=1",
        "/v1/embeddings?api-version=1",
    ]


@pytest.mark.parametrize(
    ("settings", "headers", "sent"),
    [
        ({}, {"authorization": "Bearer theirs"}, "Bearer theirs"),
        ({"api_key": "ours"}, {"authorization": "Bearer ours", "api-key": "ours"}, None),
        ({"api_key": "ours"}, {"authorization": "Basic eDpvdXJz"}, None),
        ({"api_key": "other", "check_key": "ours"}, {"authorization": "bearer  ours"}, None),
        ({"api_key": "ours"}, {"authorization": "Bearer theirs", "x-factrail-key": "ours"}, "Bearer theirs"),
        ({"api_key": "ours", "upstream_key": "paid"}, {"authorization": "Bearer ours"}, "Bearer paid"),
    ],
)
def test_our_own_key_never_goes_upstream(proxy, upstream, settings, headers, sent):
    upstream.reply = completion(TEXT)
    assert proxy(**settings).post(ROUTE, json=CHAT, headers=headers).status_code == 200
    [call] = upstream.calls
    assert (call.headers.get("authorization"), "ours" in str(call.headers)) == (sent, False)


def test_the_second_key_can_only_check(proxy):
    client = proxy(api_key="admin", check_key="app")
    client.headers["authorization"] = "Bearer app"
    assert client.post("/v1/check", json={"answer": TEXT, "kb": True}).status_code == 200
    refused = [client.post("/v1/kb/add", json={"facts": [TEXT]}), client.get("/v1/runs"), client.get("/v1/kb/facts")]
    assert [reply.status_code for reply in refused] == [403] * 3
    with pytest.raises(InputError, match="--api-key"):
        Settings(check_key="app")


def test_operators_get_ids_logs_and_counts_without_text(proxy, upstream, capsys, until):
    upstream.reply, client = completion("Refunds take 77 working days."), proxy(log_json=True)
    assert client.post(ROUTE, json=CHAT, headers={"x-request-id": "r-1"}).headers["x-request-id"] == "r-1"
    metrics = client.get("/metrics", headers={"x-request-id": TEXT})
    assert 'factrail_actions_total{action="replace"} 1.0' in metrics.text
    assert 'factrail_score_bucket{le="0.1"} 1.0' in metrics.text
    log = []
    until(lambda: log.extend(capsys.readouterr().err.splitlines()) or len(log) == 2)
    [entry] = [entry for entry in map(json.loads, log) if entry["route"] == ROUTE]
    assert (entry["request_id"], entry["status"]) == ("r-1", 200)
    assert entry["answers"] == [{"status": "contradicted", "score": 0.0, "action": "replace"}]
    assert "Refunds" not in "".join(log)
