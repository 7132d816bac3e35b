"""The private routes of the pages, without a browser."""

import json

import pytest
from pdf_files import lines, pdf

UPLOADS = ["/internal/documents", "/internal/kb/documents", "/internal/audits"]


def upload(client, path, name, content, **options):
    return client.post(path, params={"name": name, **options}, content=content)


def test_uploads_keep_to_the_key_the_size_limit_and_plain_names(serve, home):
    client = serve(api_key="s3cret", max_request_bytes=1000)
    assert [upload(client, path, "a.txt", "Hi.").status_code for path in UPLOADS] == [401] * 3
    client.auth = ("", "s3cret")
    for path in UPLOADS:
        assert upload(client, path, "a.txt", "Hi. " * 300).status_code == 413
        assert [upload(client, path, name, "Hi.").status_code for name in ("../a.txt", "..", "")] == [422] * 3
        assert upload(client, path, "a.pdf", "%PDF-1.4 broken").json()["error"].startswith("a.pdf")
    assert not (home / "audits").exists()


def test_an_uploaded_pdf_keeps_its_pages_and_its_warnings(client):
    scan = "/Drawing Do"
    content = pdf(lines("Ferries sail daily."), scan, lines("Dogs travel free."), drawing="BI /W 1 /H 1 ID x EI")
    read = upload(client, "/internal/documents", "a.pdf", content).json()
    assert read["pages"][-1] == [read["text"].index("Dogs"), 3]

    added = upload(client, "/internal/kb/documents", "a.pdf", content).json()
    assert [fact["position"][:6] for fact in added["added"]] == ["page 1", "page 3"]
    assert added["warnings"] == read["warnings"] != []
    assert upload(client, "/internal/kb/documents", "a.pdf", "   ").status_code == 422
    assert client.get("/v1/kb/sources").json()["sources"] == [{"name": "a.pdf", "state": "current", "fact_count": 2}]


def test_a_fact_s_history_has_its_own_line_of_corrections_and_no_other_fact(client):
    client.post("/v1/kb/add", json={"facts": ["Ada is 30.", "Bo is 40."]})
    for fact, old in (("Ada is 31.", 1), ("Bo is 41.", 2), ("Ada is 32.", 3)):
        client.post("/v1/kb/edit", json={"fact": fact, "replaces": [old]}).raise_for_status()
    client.post("/v1/kb/undo", json={})

    changes = client.get("/internal/kb/history?fact=3").json()["changes"]
    assert [([fact["text"] for fact in each["added"]], each["is_in_force"], each["is_redo"]) for each in changes] == [
        (["Ada is 31."], True, True),
        (["Ada is 32."], False, False),
        (["Ada is 31."], True, False),
        (["Ada is 30."], True, False),
    ]


def test_an_audit_goes_out_of_date_with_its_base_and_names_no_folder(client, until, home):
    log = '{"answer": "Cats nap."}\n{"answer": {"not": "text"}, "question": [1]}\n'
    assert "no facts" in upload(client, "/internal/audits", "log.jsonl", log, kb=True).json()["error"]
    client.post("/v1/kb/add", json={"facts": ["Cats nap."]})
    path = f"/internal/audits/{upload(client, '/internal/audits', 'log.jsonl', log, kb=True).json()['id']}"
    until(lambda: client.get(path).json()["status"] == "finished")

    rows, export = client.get(f"{path}/rows"), client.get(f"{path}/export?format=csv")
    assert [row["outcome"] for row in rows.json()["rows"]] == ["error", "passed"]
    assert export.status_code == 200
    assert str(home) not in rows.text + export.text
    assert not client.get(path).json()["is_outdated"]
    client.post("/v1/kb/retract", json={"ids": [1]})
    assert client.get(path).json()["is_outdated"]
    assert client.delete(path).status_code == 204
    assert list((home / "audits").iterdir()) == []


@pytest.mark.parametrize(("every_reply", "asked"), [(False, "And tea?"), (True, "How much is coffee?")])
def test_an_audited_chat_shows_the_question_of_the_reply_that_is_shown(client, until, every_reply, asked):
    chat = [
        {"role": "system", "content": "Coffee costs $3. Tea costs $2."},
        {"role": "user", "content": "How much is coffee?"},
        {"role": "assistant", "content": "Coffee costs $8."},
        {"role": "user", "content": "And tea?"},
        {"role": "assistant", "content": "Tea costs $2."},
        {"role": "user", "content": "Thanks!"},
    ]
    rows = [{"messages": [{"role": "chef"}]}, {"messages": chat}, {"messages": chat, "answer": "You are welcome."}]
    log = "".join(f"{json.dumps(row)}\n" for row in rows) + "{oops\n" + json.dumps({"messages": chat[:3]})
    started = upload(client, "/internal/audits", "log.jsonl", log, every_reply=every_reply)
    path = f"/internal/audits/{started.json()['id']}"
    until(lambda: client.get(path).json()["status"] == "finished")

    questions = {row["id"]: row["question"] for row in client.get(f"{path}/rows").json()["rows"]}
    assert questions == {1: "", 2: asked, 3: asked if every_reply else "Thanks!", 4: "", 5: "How much is coffee?"}
