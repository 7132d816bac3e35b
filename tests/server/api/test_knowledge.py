import shutil

import pytest
from filelock import FileLock

from factrail import KnowledgeBase

FACTS = ["Tessel Freight is owned by Harbourline.", ["Harbourline", "CEO", "Ines Carvalho"]]
QUESTION = {"question": "Who is the CEO of the owner of Tessel Freight?"}


@pytest.fixture
def client(client):
    assert client.post("/v1/kb/add", json={"facts": FACTS}).json()["added_count"] == 2
    return client


def texts(facts):
    return [fact["text"] for fact in facts]


def test_checks_and_answers_follow_an_edit_and_its_undo(client):
    def believed():
        verdict = client.post("/v1/check", json={"answer": "The CEO of Harbourline is Ines Carvalho.", "kb": True})
        return verdict.json()["passed"], client.post("/v1/ask", json=QUESTION).json()["answer"]

    edit = {"fact": "The CEO of Harbourline is Jun Watanabe."}
    preview = client.post("/v1/kb/edit", json=edit | {"dry_run": True}).json()
    assert (preview["id"], texts(preview["ended"])) == (None, ["The CEO of Harbourline is Ines Carvalho."])
    assert believed() == (True, "Ines Carvalho")
    assert client.post("/v1/kb/edit", json=edit).json()["id"] == 2
    assert believed() == (False, "Jun Watanabe")
    assert client.post("/v1/kb/undo", json={}).json()["undoes"] == 2
    assert believed() == (True, "Ines Carvalho")
    changes = client.get("/v1/kb/history", params={"fact": 2, "limit": 2}).json()["changes"]
    assert [change["action"] for change in changes] == ["undo", "edit"]


def test_an_ambiguous_edit_gives_the_candidates(client):
    client.post("/v1/kb/add", json={"facts": [["Nordvik", "owns", "Skarv"], ["Nordvik", "owns", "Fjord Labs"]]})
    edit = {"fact": ["Nordvik", "owns", "Tern"]}
    reply = client.post("/v1/kb/edit", json=edit)
    assert (reply.status_code, reply.json()["reason"]) == (409, "several")
    assert [fact["id"] for fact in reply.json()["candidates"]][:2] == [3, 4]
    change = client.post("/v1/kb/edit", json=edit | {"replaces": [4]}).json()
    assert texts(change["ended"]) == ["Nordvik owns Fjord Labs."]


def test_conflicts_are_reported_by_an_addition_and_listed_a_page_at_a_time(client):
    (brought,) = client.post("/v1/kb/add", json={"facts": ["Jun Watanabe is Harbourline's CEO."]}).json()["conflicts"]
    assert (brought["fact"]["id"], brought["other"]["id"]) == (3, 2)
    first, second, beyond = (
        client.get("/v1/kb/conflicts", params=page).json() for page in ({"limit": 1}, {"after": 1}, {"after": 3})
    )
    assert first == {"conflicts": [], "compared": 1, "count": 3, "next": 1}
    assert second == {"conflicts": [brought], "compared": 2, "count": 3, "next": None}
    assert beyond["conflicts"] == []


def test_a_text_is_cut_into_facts_which_are_listed_a_page_at_a_time(client):
    text = "Oslo is in Norway. Oslo lies\nby a fjord.\n\n- Bergen is **wet**\n- Tromsø is cold"
    client.post("/v1/kb/add", json={"text": text, "source": "notes"})
    client.post("/v1/kb/retract", json={"ids": [1]})
    first = client.get("/v1/kb/facts", params={"limit": 2}).json()
    rest = client.get("/v1/kb/facts", params={"limit": 3, "after": first["next"]}).json()
    assert (first["count"], first["next"], rest["next"]) == (5, 3, None)
    assert texts(rest["facts"]) == ["Oslo lies by a fjord.", "Bergen is wet", "Tromsø is cold"]
    assert client.get("/v1/kb/facts?ended_too=true").json()["facts"][0]["state"] == "retracted"
    hits = client.get("/v1/kb/search", params={"query": 'fjord" OR (', "limit": 1}).json()["hits"]
    assert [(hit["id"], hit["source"]) for hit in hits] == [(4, "notes")]


def test_a_path_is_never_read(client, tmp_path):
    file = tmp_path / "private.txt"
    file.write_text("The code is 1234.")
    change = client.post("/v1/kb/add", json={"text": str(file), "source": str(file)}).json()
    assert "1234" not in " ".join(texts(change["added"]))
    assert client.post("/v1/kb/add", json={"path": str(file)}).status_code == 422


def test_what_cannot_be_done_is_refused_and_changes_nothing(client):
    client.post("/v1/kb/retract", json={"ids": [1]})
    for route, body, status, cause in [
        ("kb/add", {"source": "notes", "text": " "}, 422, "nothing to add"),
        ("kb/add", {"source": "notes", "facts": []}, 422, "either sentences as facts, or a text"),
        ("kb/add", {"facts": ["Oslo is big."], "text": "Oslo is old."}, 422, "either sentences"),
        ("kb/add", {"facts": ["Oslo is in Norway.", " "]}, 422, "needs text"),
        ("kb/add", {"facts": [["a", "b"]]}, 422, "facts[0]: Input should be a sentence, or [subject"),
        ("kb/retract", {"ids": [2, 10**30]}, 404, "There is no fact"),
        ("kb/retract", {"ids": [2, 1]}, 409, "already retracted"),
        ("kb/edit", {"fact": "Oslo is big.", "replaces": [9]}, 404, "There is no fact 9"),
        ("kb/undo", {"change": 1}, 409, "cannot be undone"),
        ("ask", {"question": "?"}, 422, "with a word in it"),
    ]:
        reply = client.post(f"/v1/{route}", json=body)
        assert (reply.status_code, cause in reply.json()["error"]) == (status, True), reply.text
    assert client.get("/v1/kb/history?fact=9").status_code == 404
    assert len(client.get("/v1/kb/history").json()["changes"]) == 2


def test_the_base_is_shared_with_other_programs_whose_writes_hold_up_no_read(serve, connect, until, tmp_path):
    client = serve(kb=tmp_path / "new")
    with KnowledgeBase(tmp_path / "new", create=False) as base:
        base.add_facts(["Oslo is in Norway."])
    with FileLock(tmp_path / "new" / "locks" / "write.lock"):
        writes = [connect(client, "/v1/kb/add", {"facts": [f"Pier {number} is open."]}) for number in range(5)]
        until(lambda: client.app.state.queue.pending == 5)
        assert texts(client.get("/v1/kb/search?query=Oslo").json()["hits"]) == ["Oslo is in Norway."]
    assert sorted(write.reply().json()["id"] for write in writes) == [2, 3, 4, 5, 6]


def test_a_check_may_use_the_knowledge_base_and_passages_together(client):
    answer = "The CEO of Harbourline is Ines Carvalho. The canteen opens at noon."
    body = {"answer": answer, "evidence": "The canteen opens at noon."}
    assert [client.post("/v1/check", json=body | {"kb": kb}).json()["passed"] for kb in (True, False)] == [True, False]


def test_sources_are_listed_replaced_and_retracted_by_the_names_that_files_have(serve, tmp_path, monkeypatch):
    (tmp_path / "docs").mkdir()
    for name in ("bus", "tram"):
        (tmp_path / "docs" / f"{name}.md").write_text(f"The {name} is red.")
    with monkeypatch.context() as inside, KnowledgeBase(tmp_path / "base") as base:
        inside.chdir(tmp_path)
        base.add("docs")
    client = serve(kb=tmp_path / "base")
    body = {"text": "The bus is green.", "source": "docs/bus.md"}
    for dry_run, number in ((True, None), (False, 2)):
        change = client.post("/v1/kb/add", json=body | {"dry_run": dry_run}).json()
        assert (change["id"], texts(change["ended"])) == (number, ["The bus is red."])
    assert texts(client.post("/v1/kb/retract", json={"source": "docs/tram.md"}).json()["ended"]) == ["The tram is red."]
    assert client.get("/v1/kb/sources").json()["sources"] == [
        {"name": "docs/bus.md", "state": "current", "fact_count": 1},
        {"name": "docs/tram.md", "state": "retracted", "fact_count": 0},
    ]
    for body, status in (({"source": "van.md"}, 404), ({"source": str(tmp_path)}, 404), ({}, 422), ({"ids": []}, 422)):
        assert client.post("/v1/kb/retract", json=body).status_code == status
    assert client.post("/v1/kb/retract", json={"source": "docs"}).json()["ended_count"] == 1


def test_a_base_that_is_rebuilt_under_the_server_is_read_and_written(serve, tmp_path):
    client = serve(kb=tmp_path / "base")
    client.post("/v1/kb/add", json={"facts": ["The bus is red."]})
    assert texts(client.get("/v1/kb/search?query=bus").json()["hits"]) == ["The bus is red."]
    shutil.rmtree(tmp_path / "base")
    assert client.get("/v1/kb/search?query=bus").status_code >= 500
    with KnowledgeBase(tmp_path / "base") as base:
        base.add_facts(["The bus is green."])
    assert texts(client.get("/v1/kb/search?query=bus").json()["hits"]) == ["The bus is green."]
    assert texts(client.post("/v1/kb/retract", json={"ids": [1]}).json()["ended"]) == ["The bus is green."]
