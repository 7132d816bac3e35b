import json
import signal
import subprocess
import sys
import threading
from collections import Counter
from dataclasses import replace

import pytest

import factrail
from factrail.errors import InputError
from factrail.evaluation.report import load_metrics
from factrail.evaluation.runner import Evaluation, evaluate
from factrail.evaluation.store import RunStore
from factrail.evaluation.types import Plan

# Logs each call. While the file `hold` exists, it announces crate 7 and then waits for a line of input.
CHECKER = """
import os, sys

def check(answer, evidence):
    number = int(answer.split()[-1])
    if number == 7 and os.path.exists("hold"):
        print("holding", file=sys.stderr, flush=True)
        sys.stdin.readline()
    with open("calls", "a") as calls:
        print(number, file=calls)
    return number % 2 == 0 or number == 9
"""


def is_even(answer, evidence):
    return int(answer.split()[-1]) % 2 == 0


@pytest.fixture
def start_held(labelled, tmp_path):
    """Start an evaluation as a process, and return it once it is inside crate 7."""
    (tmp_path / "mine.py").write_text(CHECKER)
    (tmp_path / "hold").touch()
    processes = []

    def start(count=1):
        command = [
            sys.executable,
            "-m",
            "factrail",
            "evaluate",
            "grounding",
            labelled.name,
            "--system",
            "mine.py:check",
        ]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        processes.extend(subprocess.Popen([*command, "--json"], cwd=tmp_path, text=True, **pipes) for _ in range(count))
        for process in processes:
            assert "holding\n" in iter(process.stderr.readline, "")
        return processes

    yield start
    for process in processes:
        with process:
            process.kill()


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGINT])
def test_a_stopped_run_resumes_with_nothing_lost_or_repeated(start_held, cli, tmp_path, stop):
    (process,) = start_held()
    assert json.loads(cli("runs", "list", "--json").stdout)[0]["status"] == "running"
    assert "still running" in cli("runs", "resume", "latest").stderr
    process.send_signal(stop)
    assert process.wait() in (-signal.SIGKILL, 130)
    partial = json.loads(cli("runs", "show", "latest", "--json").stdout)
    assert (partial["status"], partial["n"], partial["total"]) == ("interrupted", 7, 20)
    assert cli("runs", "show", "latest", "--fail-under", "accuracy=0.5").returncode == 2

    (tmp_path / "hold").unlink()
    resumed = json.loads(cli("runs", "resume", partial["run"], "--json").stdout)

    assert (resumed["status"], resumed["n"], resumed["metrics"]["accuracy"]["value"]) == ("finished", 20, 0.95)
    assert (tmp_path / "calls").read_text().split() == [str(n) for n in range(20)]


@pytest.mark.slow
def test_several_processes_create_one_store_and_write_to_it_at_once(start_held, cli):
    processes = start_held(count=3)
    for process in processes:
        print(file=process.stdin, flush=True)
    assert [process.wait() for process in processes] == [0, 0, 0]
    runs = json.loads(cli("runs", "list", "--json").stdout)
    assert [(run["n"], run["accuracy"]) for run in runs] == [(20, 0.95)] * 3


def test_a_result_is_stored_while_an_earlier_item_is_still_being_asked(labelled):
    fifth_asked, stored_meanwhile = threading.Event(), []

    def check(answer, evidence):
        if answer.endswith(" 0"):
            fifth_asked.wait(30)
            with RunStore() as store:
                stored_meanwhile.append(store.run("latest").done)
        elif answer.endswith(" 5"):
            fifth_asked.set()
        return True

    evaluate("grounding", labelled, system=check, workers=2)
    assert stored_meanwhile[0] >= 4


def test_errors_count_as_wrong_and_only_they_are_asked_again(labelled):
    calls = Counter()

    def flaky(answer, evidence):
        calls[answer] += 1
        if answer.endswith(("3", "4")) and calls[answer] == 1:
            raise ConnectionError("down")
        return is_even(answer, evidence)

    first = evaluate("grounding", labelled, system=flaky)
    assert (first.n, first.errors, first.metrics["accuracy"].value) == (20, 4, 0.8)
    assert first.to_dict()["error_items"][0] == {"id": "r3", "error": "ConnectionError: down"}
    second = evaluate("grounding", labelled, system=flaky, resume=first.run.id)
    assert (second.run.id, second.errors, second.metrics["accuracy"].value) == (first.run.id, 0, 1)
    assert calls.total() == 24


def test_a_cancelled_run_can_be_finished_later(labelled):
    cancel = threading.Event()

    def check(answer, evidence):
        if answer.endswith(" 4"):
            cancel.set()
        return is_even(answer, evidence)

    plan = Plan("grounding", [labelled], {"system": check})
    with RunStore() as store:
        partial = Evaluation.start(store, plan).finish(cancel)
        assert (partial.n, partial.run.status) == (5, "interrupted")
        with pytest.raises(InputError, match="resume="):
            Evaluation.resume(store, partial.run.id)
        assert Evaluation.resume(store, partial.run.id, plan).finish().n == 20


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ({"seed": 1}, "seed"),
        ({"num_samples": 5}, "num_samples"),
        ({"threshold": 0.9}, "threshold"),
        ({"system": is_even}, "system"),
    ],
)
def test_resuming_with_other_settings_is_refused(labelled, change, named):
    run = evaluate("grounding", labelled, system="overlap").run
    with pytest.raises(InputError, match=f"Cannot resume.*{named}"):
        evaluate("grounding", labelled, resume=run.id, **{"system": "overlap", **change})


def test_resuming_needs_the_same_data_but_not_the_same_path(labelled, cli):
    run = evaluate("grounding", labelled, system="overlap").run
    moved = labelled.rename(labelled.with_name("moved.jsonl"))
    assert evaluate("grounding", moved, system="overlap", resume=run.id).n == 20
    labelled.write_text(moved.read_text().replace("full", "empty"))
    refused = cli("runs", "resume", run.id)
    assert refused.returncode == 2
    assert "the data is not what the run started with" in refused.stderr


def test_another_version_shows_a_run_but_does_not_resume_it(labelled, cli, monkeypatch):
    evaluate("grounding", labelled, system="overlap")
    monkeypatch.setattr(factrail, "__version__", "99.0")
    assert cli("runs", "show", "latest").returncode == 0
    assert "factrail version" in cli("runs", "resume", "latest").stderr


@pytest.mark.parametrize(("floor", "status"), [("accuracy=0.5", 0), ("accuracy=0.51", 1), ("span_f1=0", 2)])
def test_a_gate_sets_the_exit_status(labelled, cli, floor, status):
    done = cli("evaluate", "grounding", labelled, "--system", "overlap", "--fail-under", floor, "--json")
    assert done.returncode == status
    assert json.loads(done.stdout)["metrics"]["accuracy"]["value"] == 0.5


@pytest.mark.parametrize("floor", ["acuracy=0.5", "accuracy=80", "accuracy=nan", "accuracy=x", "calibration_error=0.1"])
def test_a_senseless_gate_is_refused_before_the_run(labelled, cli, floor):
    done = cli("evaluate", "grounding", labelled, "--system", "overlap", "--fail-under", floor)
    assert (done.returncode, done.stdout) == (2, "")
    assert json.loads(cli("runs", "list", "--json").stdout) == []


def test_the_same_data_is_not_counted_twice(labelled):
    with pytest.raises(InputError, match="only once"):
        evaluate("grounding", labelled, labelled, system="overlap")


def test_a_run_of_a_loaded_model_profile_and_base_resumes_from_the_command_line(labelled, checker, cli, tmp_path):
    model, profile = checker.scorers.main.pipeline.model, checker.scorers.main.profile
    with RunStore() as store, factrail.KnowledgeBase(tmp_path / "kb") as kb:
        kb.add_facts(["Plants need light."])
        checking = {"model": model, "profile": replace(profile, weights={"support": 2.0}), "threads": 1}
        solving = {"solver": "entailment", "model": model, "kb": kb, "threads": 1}
        plans = [Plan("grounding", [labelled], checking, num_samples=1), Plan("exam", [], solving, num_samples=1)]
        runs = [Evaluation.start(store, plan).run for plan in plans]
    for run in runs:
        resumed = cli("runs", "resume", run.id, "--json")
        assert (resumed.returncode, json.loads(resumed.stdout or "{}").get("n")) == (0, 1), resumed.stderr


def test_a_run_keeps_its_figures_for_its_page(labelled, monkeypatch):
    report = evaluate("grounding", labelled, system="overlap")
    monkeypatch.setattr("factrail.evaluation.report.build_report", None)
    with RunStore() as store:
        assert load_metrics(store, report.run)["metrics"] == report.to_dict()["metrics"]


def test_resume_takes_a_cluster(labelled, cli):
    evaluate("grounding", labelled, system="overlap")
    assert "Ray Data cannot use a ray:// address" in cli("runs", "resume", "latest", "--ray", "ray://head").stderr
