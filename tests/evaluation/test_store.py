import json
from functools import partial

import confined
import pytest

from factrail.evaluation.report import load_metrics, load_report
from factrail.evaluation.runner import evaluate
from factrail.evaluation.store import RunStore


def make_read_only(path):
    # Permissions do not bind root, but SQLite will not write to a file whose header has a higher write version.
    content = bytearray(path.read_bytes())
    content[18] = 3
    path.write_bytes(content)


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda path: path.write_text("not a database" * 100), "damaged"),
        (lambda path: path.write_bytes(path.read_bytes()[:5000]), "damaged"),
        (make_read_only, "cannot be written"),
    ],
)
def test_an_unusable_store_gives_one_line_and_is_left_alone(labelled, cli, home, spoil, cause):
    evaluate("grounding", labelled, system="overlap")
    path = home / "runs.sqlite"
    spoil(path)
    before = path.read_bytes()

    done = cli("evaluate", "grounding", labelled, "--system", "overlap")

    assert done.returncode == 2
    (line,) = done.stderr.splitlines()
    assert cause in line
    assert str(path) in line
    assert path.read_bytes() == before


@pytest.fixture
def as_reader(home, missing):
    return partial(confined.as_reader, home, missing)


def test_a_read_only_store_can_be_read_and_says_that_it_cannot_be_written(labelled, as_reader):
    def stop_at_the_fourth(answer, evidence):
        if answer.endswith("3"):
            raise KeyboardInterrupt
        return 1

    with pytest.raises(KeyboardInterrupt):
        evaluate("grounding", labelled, system=stop_at_the_fourth)

    shown = json.loads(as_reader("runs", "show", "latest", "--json").stdout)
    assert (shown["status"], shown["n"]) == ("interrupted", 3)
    assert "cannot be written" in as_reader("evaluate", "grounding", labelled, "--system", "overlap").stderr


def test_a_reader_sees_results_that_are_still_in_a_writers_log(labelled, as_reader):
    with RunStore():
        evaluate("grounding", labelled, system="overlap")
        assert len(as_reader("runs", "export", "latest").stdout.splitlines()) == 20


def test_a_definition_with_a_damaged_key_gives_one_line(labelled, cli, home):
    evaluate("grounding", labelled, system="overlap")
    path = home / "runs.sqlite"
    path.write_bytes(path.read_bytes().replace(b'"data_hashes"', b'"data_hazhes"'))
    (line,) = cli("runs", "list").stderr.splitlines()
    assert "it is damaged (the definition of grounding-" in line


def test_a_full_disk_stops_a_run_in_one_line_and_loses_nothing(labelled, cli):
    # The limit leaves room for the items, and for only some of the results in the store's log.
    full = confined.without_room(150_000, "evaluate", "grounding", labelled, "--system", "overlap")

    _, line = full.stderr.splitlines()
    assert (full.returncode, "cannot be written" in line) == (2, True)
    assert 0 < json.loads(cli("runs", "show", "latest", "--json").stdout)["n"] < 20
    assert json.loads(cli("runs", "resume", "latest", "--json").stdout)["n"] == 20


def test_a_home_that_is_a_file_gives_one_line(labelled, cli, monkeypatch):
    monkeypatch.setenv("FACTRAIL_HOME", str(labelled))
    (line,) = cli("runs", "list").stderr.splitlines()
    assert "set FACTRAIL_HOME" in line


def test_a_stored_run_gives_the_same_report_whatever_its_text(write_rows):
    odd = "naïve 😀 \ud83d \x00 '; --"
    rows = [
        {"id": odd + str(n), "set": odd, "evidence": {"note": odd}, "answer": odd, "label": n % 2} for n in range(4)
    ]

    def fail_on_odd_text(answer, evidence):
        raise ValueError(answer)

    for system in ("overlap", fail_on_odd_text):
        report = evaluate("grounding", write_rows(rows), system=system, seed=7)
        assert load_report(report.run.id) == report


def test_an_unknown_run_is_named(cli):
    done = cli("runs", "show", "hans-0")
    assert done.returncode == 2
    assert "no run 'hans-0'" in done.stderr


def test_delete_leaves_nothing_of_a_run_and_all_of_the_others(labelled, cli):
    kept, deleted = (evaluate("grounding", labelled, system="overlap").run for _ in range(2))
    with RunStore() as store:
        load_metrics(store, deleted)
        with store.claim(deleted):
            assert "still running" in cli("runs", "delete", deleted.id).stderr
        assert cli("runs", "delete", "latest").returncode == 0
        assert (store.runs(), store.metrics_path(deleted).exists()) == ([kept], False)
    # SQLite gives the next run the deleted one's number.
    assert evaluate("grounding", labelled, system="overlap", num_samples=4).run.done == 4


def test_a_deleted_run_leaves_none_of_its_text_while_another_connection_is_open(write_rows, labelled, home):
    rows = write_rows(
        ({"evidence": "Patient Zed. " * 500, "answer": f"Zed {n}", "label": 1} for n in range(9)), "p.jsonl"
    )
    with RunStore() as server, RunStore() as store:
        kept = evaluate("grounding", labelled, system="overlap").run
        store.delete(evaluate("grounding", rows, system="overlap").run)
        assert [file.name for file in home.rglob("*") if file.is_file() and b"Zed" in file.read_bytes()] == []
        assert len(server.results(kept)) == 20
