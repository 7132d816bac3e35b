import math

from hypothesis import example, given, settings
from hypothesis import strategies as st

from factrail import Checker
from factrail.server.api.alignscore import rescaled

TRUE = {"claim": "Her pulse was 104.", "evidence": "Her pulse today was 104."}
SCORES = st.floats(0, 1)


def assert_closed(reply, cause):
    assert (reply.status_code, reply.json()["alignscore"]) == (200, 0)
    assert cause in reply.json()["reason"]


@settings(derandomize=True)
@given(SCORES, SCORES, st.floats(0, 1, exclude_min=True))
@example(math.nextafter(0.7, 0), 0.7, 0.7)
@example(0, 1, 1)
def test_rescaling_keeps_the_order_and_puts_the_threshold_at_a_half(one, other, threshold):
    low, high = sorted([one, other])
    assert 0 <= rescaled(low, threshold) <= rescaled(high, threshold) <= 1
    assert (rescaled(one, threshold) >= 0.5) == (one >= threshold)


def test_a_true_answer_passes_and_a_false_one_is_blocked(client):
    for path in ("/alignscore_base", "/alignscore_large"):
        for more, passes in [
            ({}, True),
            ({"evidence": ["It rained.", TRUE["evidence"]], "other": 1}, True),
            ({"claim": "Her pulse was 140."}, False),
            ({"evidence": "\n"}, False),
        ]:
            reply = client.post(path, json=TRUE | more).json()
            assert list(reply) == ["alignscore"]
            assert (reply["alignscore"] >= 0.5) == passes


def test_the_servers_threshold_decides(serve, checker):
    score = checker.check(TRUE["claim"], TRUE["evidence"]).score
    reply = serve(Checker(threshold=1, threads=1)).post("/alignscore_base", json=TRUE)
    assert score > 0.5 > reply.json()["alignscore"] == score / 2


def test_a_request_that_cannot_be_checked_scores_0(serve, caplog):
    client = serve(max_request_bytes=200_000)
    path = "/alignscore_base"
    assert_closed(client.post(path, content="{", headers={"content-type": "application/json"}), "not valid JSON")
    assert_closed(client.post(path, data=TRUE), "Content-Type")
    assert_closed(client.post(path, json=TRUE | {"claim": None}), "claim: ")
    assert_closed(client.post(path, json=TRUE | {"claim": "a" * 100_001}), "--max-answer-chars")
    assert_closed(client.post(path, json=TRUE | {"evidence": "a" * 3_000_000}), "--max-request-bytes")
    assert_closed(client.post(path, json=TRUE, headers={"host": "factrail"}), "--allow-host factrail")
    assert_closed(client.post(path, json=TRUE, headers={"origin": "http://localhost:1"}), "another site")
    assert_closed(client.get(path), "method")
    for mistyped in ("/alignscore_base/", "/v1/alignscore_large", "/AlignScore"):
        assert_closed(client.post(mistyped, json=TRUE), "no such route")
    assert "forbidden (403)" in caplog.text
    assert 'factrail_requests_total{route="/alignscore_base",status="422"} 1.0' in client.get("/metrics").text


def test_the_key_can_be_a_password_in_the_endpoints_url(serve):
    client = serve(api_key="s3cret")
    assert_closed(client.post("/alignscore_base", json=TRUE), "API key")
    assert_closed(client.post(f"http://nemo:wrong@127.0.0.1:{client.port}/alignscore_base", json=TRUE), "API key")
    assert (
        client.post(f"http://nemo:s3cret@127.0.0.1:{client.port}/alignscore_base", json=TRUE).json()["alignscore"] > 0.5
    )


def test_overload_and_a_crash_score_0(held, connect, until):
    client = held(max_pending=1)
    first = connect(client, "/alignscore_base", TRUE)
    until(lambda: client.model.started)
    assert_closed(client.post("/alignscore_large", json=TRUE), "busy")
    client.model.fault = MemoryError()
    client.model.allow()
    assert_closed(first.reply(), "MemoryError")


def test_a_request_that_a_forced_stop_cuts_off_scores_0(held, connect, until):
    client = held()
    waiting = connect(client, "/alignscore_base", TRUE)
    until(lambda: client.model.started)
    client.server.should_exit = client.server.force_exit = True
    assert_closed(waiting.reply(), "stopped")
