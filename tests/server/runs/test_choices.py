import pytest
from scripted_solver import write_exam

from factrail.datasets.catalogue import find_data_set
from factrail.evaluation.benchmark import benchmark_names


def test_every_benchmark_is_offered(client):
    assert {each["name"] for each in client.get("/v1/benchmarks").json()["benchmarks"]} == set(benchmark_names())


def test_question_sets_follow_their_folder(client, questions):
    assert "mine.jsonl" not in client.offered("exam")
    write_exam(questions / "mine.jsonl", 3)
    (questions / "notes.md").write_text("Not an exam.")
    assert client.offered("exam")["mine.jsonl"]["description"] == "3 questions"
    assert "notes.md" not in client.offered("exam")

    (questions / "mine.jsonl").write_text('{"title": "no question"}')
    broken = client.offered("exam")["mine.jsonl"]
    assert broken["problem"].startswith("mine.jsonl")
    assert client.start("exam", broken["id"], "random").status_code == 422


def test_the_solver_may_come_and_go(client, solver):
    assert client.get("/internal/solver").json() == {"url": solver.url, "name": "Longest", "problem": None}
    solver.name = None
    assert client.get("/internal/solver").json()["name"] is None
    assert client.start("exam", "bundled", "remote").status_code == 409
    assert client.get("/v1/runs").json()["total"] == 0
    solver.name = "Restarted"
    assert client.get("/internal/solver").json()["name"] == "Restarted"


def test_a_public_data_set_is_usable_once_it_has_been_downloaded(client, tmp_path, monkeypatch):
    monkeypatch.setenv("FACTRAIL_CACHE", str(tmp_path))
    monkeypatch.setattr("factrail.datasets.catalogue.fetch", lambda _: pytest.fail("the server must not download"))
    refused = client.start("exam", "aristo-elementary-train", "random")
    assert (refused.status_code, "factrail data get aristo-elementary-train" in refused.text) == (422, True)

    (tmp_path / "data").mkdir()
    write_exam(find_data_set("aristo-elementary-train").path, 4)
    assert client.ended(client.start("exam", "aristo-elementary-train", "random"))["n"] == 4


def test_an_upload_never_replaces_another_and_can_be_removed(client, rows, home):
    first, second = client.upload("grounding", rows).json(), client.upload("grounding", rows[:2]).json()
    assert client.ended(client.start("grounding", first["id"], "overlap"))["n"] == 5

    assert client.delete(f"/v1/benchmarks/grounding/uploads/{first['id']}").status_code == 204
    assert [path.parent.name for path in home.glob("uploads/*/*/*")] == [second["id"]]
    assert client.delete("/v1/benchmarks/exam/uploads/bundled").status_code == 404


def test_an_upload_needs_a_plain_name(client, rows, home):
    for name in ["../rows.jsonl", "a/b.csv", "a\\b.csv", "rows.py", ".csv", "a\0.csv", "é" * 99 + ".csv"]:
        assert client.upload("grounding", rows, name).status_code == 422, name
    assert not (home / "uploads").exists()


def test_a_bad_upload_is_explained_by_its_own_name(client):
    uploaded = client.upload("grounding", [{"answer": "Yes.", "label": 1}], "mine.jsonl").json()
    error = client.start("grounding", uploaded["id"], "overlap").json()["error"]
    assert error.startswith("mine.jsonl has no evidence column")
    assert error.endswith('so that one is called "evidence".')
