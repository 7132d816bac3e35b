import json
import threading

import pytest

from factrail.evaluation import benchmarks
from factrail.evaluation.report import load_metrics
from factrail.evaluation.runner import Evaluation, evaluate
from factrail.evaluation.store import RunStore
from factrail.evaluation.types import Plan, Result

QUIZ = """
from factrail.evaluation.benchmark import Benchmark
from factrail.evaluation.types import Dataset, Item, System

BENCHMARK = Benchmark(
    read=lambda plan: Dataset([Item(key, {"stem": "?"}, {"key": key}, {"exam": key}) for key in "ABC"]),
    open_system=lambda plan: System("ties", {}, lambda item: {"best": ["A", "B"]}),
    score=lambda item, output: output["best"].count(item.expected["key"]) / len(output["best"]),
)
"""


def test_a_new_benchmark_is_one_file_and_may_give_partial_credit(labelled, cli, tmp_path, monkeypatch):
    (tmp_path / "pop_quiz.py").write_text(QUIZ)
    monkeypatch.setattr(benchmarks, "__path__", [str(tmp_path)])
    report = evaluate("pop-quiz", labelled)
    assert report.metrics["accuracy"].value == pytest.approx(1 / 3)
    assert report.breakdowns["exam"]["A"].metrics["accuracy"].value == 0.5
    assert "33.3" in cli("runs", "show", "latest").stdout


def test_the_json_has_the_promised_shape(labelled, cli):
    found = json.loads(cli("evaluate", "grounding", labelled, "--system", "overlap", "--json").stdout)
    assert (found["benchmark"], found["n"], found["errors"]) == ("grounding", 20, 0)
    assert found["breakdowns"]["set"]["rows"]["n"] == 20
    for metrics in (found["metrics"], found["breakdowns"]["set"]["rows"]["metrics"]):
        assert "accuracy" in metrics
        for estimate in metrics.values():
            assert list(estimate) == ["value", "low", "high", "n"]
            assert 0 <= estimate["low"] <= estimate["value"] <= estimate["high"] <= 1
            assert estimate["low"] < estimate["high"]


def test_users_text_stays_text_in_a_terminal(write_rows, cli):
    name = "[/bold]\x1b[2J:smile:"
    rows = write_rows({"id": name, "set": s, "evidence": "A.", "answer": name, "label": 1} for s in (name, "b"))

    def fail(answer, evidence):
        raise ValueError(answer)

    first, second = (evaluate("grounding", rows, system=system).run.id for system in (fail, lambda a, e: 1))
    for shown in (cli("runs", "show", first), cli("runs", "compare", first, second)):
        assert "[/bold]\\x1b[2J:smile:" in shown.stdout
        assert "\x1b" not in shown.stdout


def test_figures_are_worked_out_once_and_survive_a_damaged_copy(labelled, monkeypatch):
    run = evaluate("grounding", labelled, system="overlap").run
    with RunStore() as store:
        first = json.dumps(load_metrics(store, run))
        store.metrics_path(run).write_text('{"state": [')
        assert json.dumps(load_metrics(store, run)) == first

        monkeypatch.setattr(store, "results", lambda run: pytest.fail("the results were read again"))
        assert json.dumps(load_metrics(store, run)) == first


def test_kept_figures_follow_the_results(labelled):
    report = evaluate("grounding", labelled, system="overlap")
    with RunStore() as store:
        assert load_metrics(store, report.run)["errors"] == 0
        store.save(report.run, {0: Result(report.results[0].item, {}, 0.0, error="Lost.")}, {})
        assert load_metrics(store, store.run("latest"))["errors"] == 1


def test_a_stopped_run_says_that_it_covers_only_the_start(labelled, cli):
    cancel = threading.Event()
    cancel.set()
    with RunStore() as store:
        report = Evaluation.start(store, Plan("grounding", [labelled], {"system": "overlap"})).finish(cancel)
    assert "only the start of the data, 1 of 20 items" in report.to_dict()["warnings"][0]
    for command in (["show", "latest"], ["compare", "latest", "latest"], ["table", "latest"]):
        assert "only the start of the data" in cli("runs", *command).stdout


@pytest.mark.parametrize(
    ("ceiling", "status", "message"),
    [
        ("false_block_rate=1", 0, ""),
        ("false_block_rate=0.9", 1, "false_block_rate is 1, over 0.9"),
        ("accuracy=0.9", 2, "a higher accuracy is better. Use --fail-under"),
    ],
)
def test_a_ceiling_gates_a_rate_of_faults(labelled, cli, tmp_path, ceiling, status, message):
    (tmp_path / "blocker.py").write_text("def check(answer, evidence):\n    return 0\n")
    evaluate("grounding", labelled, system=f"{tmp_path}/blocker.py:check")
    start = ["evaluate", "grounding", labelled, "--system", f"{tmp_path}/blocker.py:check"]
    for command in (start, ["runs", "show", "latest"], ["runs", "resume", "latest"]):
        done = cli(*command, "--fail-over", ceiling)
        assert (done.returncode, message in done.stderr) == (status, True)
