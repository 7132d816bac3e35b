import json

import pytest
from pydantic import TypeAdapter

from factrail import Checker, Guard
from factrail.errors import ModelError
from factrail.guard.outcome import OutcomeJson

TRUE = {"answer": "Her pulse was 104.", "evidence": "Her pulse today was 104."}
FALSE = {"answer": "Her pulse was 140.", "evidence": "Her pulse today was 104."}
JSON = {"content-type": "application/json"}


def test_every_kind_of_evidence_gives_the_librarys_verdict_in_the_documented_shape(client, checker):
    answer = "😀 The shop opens at 9 am. It is in Oslo."
    for evidence, question in [
        ("The shop opens at 10 am. It is in Oslo.", None),
        ({"shop": {"opens": "9 am", "city": "Bergen", "owner": None}}, "Where is the shop?"),
        ([{"text": "The shop opens at 9 am.", "source": "a.md"}, "It is in Oslo."], [{"role": "user", "content": "?"}]),
        ([], None),
    ]:
        verdict = client.post("/v1/check", json={"answer": answer, "evidence": evidence, "question": question}).json()
        assert verdict == Guard(checker).check(answer, evidence, question).to_dict()
        assert TypeAdapter(OutcomeJson).validate_json(json.dumps(verdict), extra="forbid", strict=True)


def test_a_threshold_holds_for_its_request_alone(client):
    strict, usual = (client.post("/v1/check", json=TRUE | more).json() for more in ({"threshold": 1}, {}))
    assert (strict["passed"], strict["threshold"], usual["passed"], usual["threshold"]) == (False, 1, True, 0.5)


def test_bad_bodies_are_refused_with_their_place_and_cause(client):
    def body(evidence):
        return b'{"answer": "It is 5.", "evidence": %s}' % evidence

    for content, status, cause in [
        (b"", 422, "body: Field required"),
        (b"{", 400, "not valid JSON"),
        (b"[]", 422, "should be an object"),
        (b'{"evidence": "a"}', 422, "Give an answer"),
        (b'{"answer": "a"}', 422, 'evidence, or "kb": true'),
        (json.dumps(dict.fromkeys(range(1000))), 422, "1,000 keys"),
        (body(b"null"), 422, "Give evidence"),
        (body(b"[5]"), 422, "evidence: Input should be a string, an object"),
        (body(b'"a", "model": "large"'), 422, "model: Extra inputs"),
        (body(b'"a", "question": [{}]'), 422, "has no role"),
        *((body(b'"a", "threshold": %s' % bad), 422, "threshold: ") for bad in (b"0", b"1e999", b'"1"', b"true")),
        (body(b'{"a": NaN}'), 400, "line 1 column"),
        (body(rb'"\ud800"'), 400, "surrogate"),
        (body(rb'{"\udc00": 1}'), 400, "surrogate"),
        (body(b'"\xff"'), 400, "UTF-8"),
        (body(b'{"a": %s}' % (b"9" * 5000)), 400, "number out of range"),
        (body(b"[" * 100 + b"]" * 100), 413, "max_depth"),
        (body(b"[" * 100_000 + b"]" * 100_000), 400, "nested too deeply"),
        (body(b"[%s[]]" % (b"[]," * 2**19)), 413, "1,048,576 JSON values. Raise --max-request-bytes"),
        (body(rb'["\\", "\"%s"]' % (b"[," * 2**20)), 413, "--max-evidence-chars"),
        (json.dumps({"answer": "a" * 100_001, "evidence": ""}), 413, "--max-answer-chars"),
    ]:
        reply = client.post("/v1/check", content=content, headers=JSON)
        assert (reply.status_code, set(reply.json())) == (status, {"error", "code"}), content[:80]
        assert cause in reply.json()["error"]
    assert client.post("/v1/check", content=json.dumps(TRUE)).json()["code"] == "not_json"
    assert client.post("/v1/check", content=b"\xef\xbb\xbf" + body(b'{"a": 1e999}'), headers=JSON).status_code == 200


def test_a_rows_error_does_not_fail_the_batch(client, checker):
    rows = [TRUE | {"id": "a"}, {"id": 0, "answer": "x"}, None, FALSE, FALSE | {"answer": "a" * 100_001, "id": []}]
    results = client.post("/v1/check/batch", json={"rows": rows}).json()["results"]
    assert [(row["id"], row.get("code")) for row in results] == [
        ("a", None),
        (0, "invalid"),
        (3, "invalid"),
        (4, None),
        (5, "invalid"),
    ]
    assert results[3] == {"id": 4, **Guard(checker).check(**FALSE).to_dict()}
    assert "passed" not in results[1]


def test_a_rows_threshold_comes_before_the_batchs_and_that_before_the_servers(serve):
    client = serve(Checker(threshold=0.9, threads=1), max_batch_rows=2)
    rows = [{"answer": "Hello!", "evidence": ""}, {"answer": "Hello!", "evidence": "", "threshold": 0.2}]
    for more, thresholds in [({}, [0.9, 0.2]), ({"threshold": 0.7}, [0.7, 0.2])]:
        results = client.post("/v1/check/batch", json={"rows": rows, **more}).json()["results"]
        assert [row["threshold"] for row in results] == thresholds
    reply = client.post("/v1/check/batch", json={"rows": rows * 2})
    assert reply.status_code == 413
    assert "--max-batch-rows" in reply.json()["error"]


@pytest.mark.parametrize("kind", [KeyError, ModelError])
def test_a_failure_of_the_model_is_an_error_that_keeps_users_text_out_of_the_log(held, caplog, capfd, kind):
    client = held()
    client.model.fault = kind(TRUE["answer"])
    client.model.allow()
    reply = client.post("/v1/check?private=pulse", json=TRUE)
    assert (reply.status_code, reply.json()["code"]) == (500, "internal")
    rows = client.post("/v1/check/batch", json={"rows": [TRUE, {"answer": "Hello!", "evidence": ""}]}).json()["results"]
    assert [row.get("code") for row in rows] == ["internal", None]
    assert kind.__name__ in caplog.text
    assert "pulse" not in caplog.text + "".join(capfd.readouterr())


def test_a_chat_is_checked_and_a_request_can_choose_what_happens(client):
    chat = [
        {"role": "tool", "content": "Refunds take 5 days."},
        {"role": "assistant", "content": "Refunds take 9 days."},
    ]
    reply = client.post("/v1/check", json={"messages": chat, "on_fail": "repair"}).json()
    assert (reply["passed"], reply["message"], reply["output"]["text"]) == (False, 1, "Refunds take 5 days.")
    for body in ({"messages": chat, "answer": "Hi"}, {"messages": chat[:1]}, {"evidence": "Hi"}):
        assert client.post("/v1/check", json=body).status_code == 422


def test_a_chat_request_to_a_server_with_no_upstream_names_the_option(client):
    response = client.post("/v1/chat/completions", json={})
    assert response.status_code == 404
    assert "--upstream URL" in response.json()["error"]["message"]
