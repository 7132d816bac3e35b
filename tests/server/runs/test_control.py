import json
import threading

import pytest
from scripted_solver import scripted_solver, write_exam

from factrail import Checker
from factrail.checking.profile import Profile
from factrail.errors import StorageError
from factrail.evaluation.runner import Evaluation, evaluate
from factrail.evaluation.store import RunStore
from factrail.evaluation.systems.choice import open_checker_system
from factrail.evaluation.types import Item, Plan
from factrail.server.runs.registry import offered_systems
from factrail.server.settings import Settings

pytestmark = pytest.mark.slow


@pytest.fixture
def exam(client, questions):
    write_exam(questions / "parity.jsonl", 40)
    return client.offered("exam")["parity.jsonl"]["id"]


def unstarted(plan):
    with RunStore() as store:
        return Evaluation.start(store, plan).run.id


def test_a_run_uses_the_loaded_checker_with_its_settings(serve, solver, checker, until, monkeypatch):
    client = serve(Checker(threshold=0.7, threads=1), solver_url=solver.url)
    monkeypatch.setattr("factrail.checking.checker.load_nli_model", lambda *_, **__: pytest.fail("a second model"))
    request = {"benchmark": "fact-checking", "data_sets": ["bundled"], "system": "checker", "num_samples": 1}
    path = f"/v1/runs/{client.post('/v1/runs', json=request).json()['run']}"
    until(lambda: client.get(path).json()["status"] == "finished")

    report = client.get(f"{path}/report").json()
    assert (report["n"], report["errors"]) == (2, 0)
    assert report["system"]["settings"] == {"system": "checker", **checker.settings, "threshold": 0.7}
    assert client.post(f"{path}/resume").status_code == 202


@pytest.mark.parametrize(
    ("fitted_to", "threshold", "passed"),
    [("multilingual", None, [False, True]), ("base", None, [True, False]), ("multilingual", 0.6, [True, True])],
)
def test_a_run_has_the_server_s_threshold_in_each_language(checker, monkeypatch, fitted_to, threshold, passed):
    model = checker.scorers.main.pipeline.model
    monkeypatch.setattr("factrail.checking.checker.load_nli_model", lambda *_, **__: model)
    # Every claim scores 0.73 by this profile.
    served = Checker(profile=Profile({"bias": 1.0}, 0.9, fitted_to), threshold=threshold, threads=1)
    system = open_checker_system(Plan("grounding", system=offered_systems(served, Settings())["checker"].options))

    texts = ["Das Museum ist montags geschlossen.", "The museum is closed on Mondays."]
    outputs = [system.ask(Item("1", {"answer": text, "evidence": text}, {})) for text in texts]
    assert [output["passed"] for output in outputs] == [served.check(text, text).passed for text in texts] == passed
    assert system.settings == {"system": "checker", **served.settings}


def test_hans_has_bundled_probes(client):
    run = client.ended(client.start("hans", "bundled", "overlap", num_samples=60))
    assert len(client.get(f"/v1/runs/{run['run']}/report").json()["breakdowns"]["subcase"]) == 30


def test_a_solver_can_search_the_server_s_facts(client):
    client.post("/v1/kb/add", json={"facts": ["Otters eat urchins."]}).raise_for_status()
    exam = client.upload("exam", [{"question": "What do otters eat?", "A": "hay", "B": "urchins", "answer": "B"}])
    run = client.ended(client.start("exam", exam.json()["id"], "text-search-kb"))
    (item,) = client.get(f"/v1/runs/{run['run']}/items").json()["items"]
    assert item["output"]["evidence"]["B"][0]["text"] == "Otters eat urchins."


def test_cancel_and_resume_ask_each_question_once(client, solver, exam, until):
    solver.hold()
    solver.allow(3)
    run = client.start("exam", exam, "remote").json()["run"]
    until(lambda: len(solver.asked) == 4)
    assert client.get(f"/v1/runs/{run}").json()["n"] == 3
    assert client.post(f"/v1/runs/{run}/resume").status_code == client.delete(f"/v1/runs/{run}").status_code == 409

    _, cancel = client.app.state.run_manager.jobs.running[run]
    threading.Thread(target=lambda: cancel.wait(60) and solver.allow()).start()
    stopped = client.post(f"/v1/runs/{run}/cancel").json()
    assert (stopped["status"], stopped["n"]) == ("interrupted", 4)
    assert client.get(f"/v1/runs/{run}/report").json()["n"] == 4

    finished = client.ended(client.post(f"/v1/runs/{run}/resume"))
    assert (finished["status"], finished["accuracy"]) == ("finished", 0.5)
    assert len(solver.asked) == len(set(solver.asked)) == client.get(f"/v1/runs/{run}/report").json()["n"] == 40


def test_cancelling_does_not_wait_for_a_solver_that_hangs(client, solver, exam, until):
    solver.hold()
    run = client.start("exam", exam, "remote").json()["run"]
    until(lambda: solver.asked)
    stopped = client.post(f"/v1/runs/{run}/cancel", timeout=15).json()
    assert (stopped["status"], stopped["n"], stopped["failure"]) == ("interrupted", 0, None)


def test_resuming_asks_the_errors_again(client, solver, exam):
    solver.garbles.append("Is 2 even?")
    run = client.ended(client.start("exam", exam, "remote"))["run"]
    assert client.get(f"/v1/runs/{run}/items?outcome=error").json()["items"][0]["id"] == "q2"
    solver.garbles.clear()
    assert client.ended(client.post(f"/v1/runs/{run}/resume"))["errors"] == 0
    assert client.get(f"/v1/runs/{run}/report").json()["errors"] == 0


def test_only_two_run_at_once(client, solver, exam):
    solver.hold()
    assert [client.start("exam", exam, "remote").status_code for _ in range(3)] == [202, 202, 409]


def test_a_run_that_breaks_off_says_why(client, exam, monkeypatch):
    def save(*_):
        raise StorageError("The disk is full.")

    monkeypatch.setattr(RunStore, "save", save)
    run = client.ended(client.start("exam", exam, "random"))
    assert (run["status"], run["failure"]) == ("interrupted", "The disk is full.")


def test_a_request_can_name_only_what_is_offered(client, solver, tmp_path):
    outside = write_exam(tmp_path / "outside.jsonl", 2)
    refusals = [
        client.start("exam", str(outside), "random"),
        client.start("exam", "../outside.jsonl", "random"),
        client.start("exam", "bundled", solver.url),
        client.start("exam", "bundled", "checker"),
        client.start("hans", "bundled", f"{tmp_path}/mine.py:check"),
        client.start("hans", "bundled", "checker", model="large"),
    ]
    assert [each.status_code for each in refusals] == [422] * 6
    assert (client.get("/v1/runs").json()["total"], solver.asked) == (0, [])


def test_a_run_from_the_command_line_resumes_if_all_of_it_is_offered(client, questions):
    path = write_exam(questions / "parity.jsonl", 4)
    run = unstarted(Plan("exam", [str(path)], {"solver": "random", "threads": 1}, {"columns": {}}))
    assert client.ended(client.post(f"/v1/runs/{run}/resume"))["status"] == "finished"


def test_resuming_loads_no_code(client, tmp_path):
    witness = tmp_path / "loaded"
    (tmp_path / "mine.py").write_text(f"open({str(witness)!r}, 'w').close()\ncheck = lambda answer, evidence: 1.0")
    run = unstarted(Plan("fact-checking", system={"system": f"{tmp_path}/mine.py:check"}, num_samples=1))
    witness.unlink()

    refused = client.post(f"/v1/runs/{run}/resume")
    assert (refused.status_code, witness.exists()) == (409, False)
    assert f"factrail runs resume {run}" in refused.json()["error"]


def test_resuming_calls_no_other_address(client, solver):
    with scripted_solver() as other:
        run = unstarted(Plan("exam", system={"solver": other.url}))
        assert client.post(f"/v1/runs/{run}/resume").status_code == 409
        assert other.asked == solver.asked == []


def test_resuming_reads_and_writes_no_other_file(client, tmp_path):
    reads = unstarted(Plan("exam", [str(write_exam(tmp_path / "outside.jsonl", 2))], {"solver": "random"}))
    writes = unstarted(Plan("fact-checking", system={"system": "overlap"}, num_samples=1, output=str(tmp_path / "out")))
    assert [client.post(f"/v1/runs/{run}/resume").status_code for run in (reads, writes)] == [409, 409]


def test_resuming_refuses_a_system_with_other_settings(client):
    run = unstarted(Plan("fact-checking", system={"system": "checker", "threshold": 0.9}, num_samples=1))
    assert "started with threshold 0.9" in client.post(f"/v1/runs/{run}/resume").json()["error"]


def test_another_process_s_run_is_left_alone(client):
    run = unstarted(Plan("exam", system={"solver": "random"}))
    with RunStore() as store, store.claim(store.run(run)):
        seen = client.get(f"/v1/runs/{run}").json()
        assert (seen["status"], seen["can_cancel"]) == ("running", False)
        assert client.post(f"/v1/runs/{run}/cancel").status_code == 409


def test_a_deleted_run_is_gone(client, cli):
    kept, deleted = (evaluate("exam", solver="random").run.id for _ in range(2))
    assert client.delete(f"/v1/runs/{deleted}").status_code == 204
    assert client.get(f"/v1/runs/{deleted}").status_code == 404
    assert json.loads(cli("runs", "show", "latest", "--json").stdout)["run"] == kept


def test_runs_need_the_key_and_the_pages_do_not(serve, solver):
    client = serve(api_key="s3cret", solver_url=solver.url)
    paths = ["/v1/runs", "/v1/benchmarks", "/internal/solver", "/", "/static/main.js", "/static/index.html"]
    assert [client.get(path).status_code for path in paths] == [401, 401, 401, 200, 200, 404]
