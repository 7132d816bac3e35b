import json
import signal
import subprocess
import sys
import threading
from types import SimpleNamespace

import pytest

from factrail import Guard, KnowledgeBase
from factrail.errors import InputError, StorageError
from factrail.guard.batch import check_file

pytestmark = pytest.mark.slow


class ScriptedGuard(Guard):
    """Passes an answer that is in its evidence, and calls `on_check` first, where tests bring about faults."""

    settings = None

    def __init__(self, threshold=0.5, threads=1, on_check=lambda answer: None):
        self.settings, self.on_check, self.seen = {"threshold": threshold}, on_check, []
        self.checker = SimpleNamespace(threads=threads)

    def check(self, answer, evidence, question):
        self.on_check(answer)
        self.seen.append(answer)
        passed = answer in evidence
        return SimpleNamespace(to_dict=lambda: {"status": "supported" if passed else "unsupported", "passed": passed})


@pytest.fixture
def source(tmp_path):
    path = tmp_path / "rows.csv"
    path.write_text("evidence,answer\n" + "".join(f"0 1 2,{number}\n" for number in range(40)))
    return path


@pytest.fixture
def output(tmp_path):
    return tmp_path / "out.jsonl"


@pytest.fixture
def whole(source, tmp_path):
    """The output of a run that nothing disturbed."""
    check_file(source, tmp_path / "whole.jsonl", ScriptedGuard())
    return (tmp_path / "whole.jsonl").read_bytes()


def run_in_child(source, output, setup):
    code = (
        f"import os, resource, runpy, sys, time\nscope = runpy.run_path({__file__!r})\nsource, output = sys.argv[1:]\n"
        f"on_check = lambda answer: None\n{setup}\n"
        "scope['check_file'](source, output, scope['ScriptedGuard'](on_check=on_check))"
    )
    return subprocess.run(
        [sys.executable, "-B", "-c", code, source, output], capture_output=True, text=True, timeout=120
    )


def test_the_command_writes_a_line_a_row_and_carries_on_past_bad_rows(cli, tmp_path, output):
    rows = [
        {"id": "a", "context": "The bridge opened in 1932.", "response": "The bridge opened in 1932."},
        {"id": "b", "context": "The bridge opened in 1932."},
        {"id": "c", "context": [{"text": "Pulse today was 104.", "source": "chart"}], "response": "The pulse was 140."},
        {"id": "d", "context": "Short.", "response": "Long. " * 20},
    ]
    (tmp_path / "rows.json").write_text(json.dumps(rows))
    result = cli("batch", tmp_path / "rows.json", "--output", output, "--threads", 1, "--max-answer-chars", 100)
    a, b, c, d = map(json.loads, output.read_text().splitlines())
    assert (a["id"], a["passed"], c["passed"], c["claims"][0]["citations"][0]["source"]) == ("a", True, False, "chart")
    assert b == {"id": "b", "error": f"{tmp_path / 'rows.json'}, row 2: answer is missing."}
    assert "--max-answer-chars" in d["error"]
    assert (result.returncode, b["error"] in result.stderr) == (2, True)
    assert "1 passed, 1 failed, 2 in error" in result.stdout


def test_failed_answers_do_not_change_the_status(cli, source, output, monkeypatch):
    monkeypatch.setattr("factrail.cli.options.GuardOptions.load", lambda *_: ScriptedGuard())
    result = cli("batch", source, "--output", output, "--json")
    assert (result.returncode, json.loads(result.stdout)["failed"]) == (0, 37)


def test_rows_are_checked_side_by_side_and_written_in_order(source, output, whole):
    pair = threading.Barrier(2, timeout=60)
    check_file(source, output, ScriptedGuard(threads=2, on_check=lambda answer: pair.wait()))
    assert output.read_bytes() == whole


def test_a_fault_of_the_checker_is_an_error_of_that_row(source, output):
    summary = check_file(source, output, ScriptedGuard(on_check=lambda answer: 1 / int(answer)))
    assert (summary.passed, summary.errors) == (2, 1)
    assert "row 2: the checker failed (ZeroDivisionError" in summary.first_errors[0]


@pytest.mark.parametrize("size", [0, 3, 20, 49, 500, -1, None])
def test_a_run_goes_on_from_wherever_its_output_ends(source, output, whole, size):
    check_file(source, output, ScriptedGuard())
    output.write_bytes(whole[:size])
    done, checker = whole[:size].count(b"\n"), ScriptedGuard()
    summary = check_file(source, output, checker)
    assert output.read_bytes() == whole
    assert (len(checker.seen), summary.resumed, summary.passed, summary.failed) == (40 - done, done, 3, 37)


def test_a_killed_run_is_resumed(source, output, whole):
    child = run_in_child(source, output, "on_check = lambda answer: answer == '30' and os.kill(os.getpid(), 9)")
    assert child.returncode == -signal.SIGKILL
    assert check_file(source, output, ScriptedGuard()).resumed > 0
    assert output.read_bytes() == whole


def test_a_run_that_filled_the_disk_says_so_and_is_resumed(source, output, whole):
    child = run_in_child(source, output, "resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))")
    assert child.stderr.splitlines()[-1].endswith("out.jsonl cannot be written: File too large.")
    assert check_file(source, output, ScriptedGuard()).resumed == whole[:1000].count(b"\n")
    assert output.read_bytes() == whole


def test_ctrl_c_stops_with_advice(cli, source, output, whole, monkeypatch):
    def interrupt(answer):
        if answer == "20":
            raise KeyboardInterrupt

    monkeypatch.setattr("factrail.cli.options.GuardOptions.load", lambda *_: ScriptedGuard(on_check=interrupt))
    result = cli("batch", source, "--output", output)
    assert (result.returncode, "Run the command again" in result.stderr) == (130, True)
    assert check_file(source, output, ScriptedGuard()).resumed == 20


def test_results_of_changed_settings_or_input_are_never_mixed(source, output, whole):
    check_file(source, output, ScriptedGuard())
    with pytest.raises(InputError, match=r"changed: threshold.*--overwrite"):
        check_file(source, output, ScriptedGuard(threshold=0.9))
    source.write_text("evidence,answer\na,a\n")
    with pytest.raises(InputError, match="changed: input"):
        check_file(source, output, pytest.fail)
    assert output.read_bytes() == whole
    assert check_file(source, output, ScriptedGuard(), overwrite=True).rows == 1
    assert output.read_bytes().count(b"\n") == 1


def test_an_input_that_changes_under_the_run_is_an_error(source, output):
    with pytest.raises(InputError, match="changed while"):
        check_file(source, output, ScriptedGuard(on_check=lambda _: source.write_text("evidence,answer\na,a\n")))


@pytest.mark.parametrize("content", ["my notes", "my notes\n", '{"id": 1, "status": "mine"}\n'])
@pytest.mark.parametrize("was_output", [False, True])
def test_an_unrelated_file_is_left_alone(source, output, content, was_output):
    if was_output:
        check_file(source, output, ScriptedGuard())
    output.write_text(content)
    with pytest.raises(InputError, match="--overwrite"):
        check_file(source, output, pytest.fail)
    assert output.read_text() == content


def test_an_output_with_a_line_taken_out_is_not_resumed(source, output, whole):
    check_file(source, output, ScriptedGuard())
    lines = whole.splitlines(keepends=True)
    output.write_bytes(b"".join(lines[:5] + lines[6:]))
    with pytest.raises(InputError, match="line 6"):
        check_file(source, output, pytest.fail)


def test_damage_to_a_line_or_to_the_note_is_named(source, output, whole):
    check_file(source, output, ScriptedGuard())
    output.write_bytes(whole.replace(b'"unsupported"', b"[]", 1))
    assert check_file(source, output, ScriptedGuard()).first_errors == ("Line 4 of the output has no verdict.",)
    output.with_name(".out.jsonl.resume").write_text('{"form')
    with pytest.raises(InputError, match=r"without a sound \.out\.jsonl\.resume"):
        check_file(source, output, pytest.fail)


def test_an_output_of_a_newer_version_is_refused(source, output):
    check_file(source, output, ScriptedGuard())
    output.with_name(".out.jsonl.resume").write_text('{"format": 2}\n')
    with pytest.raises(InputError, match="newer factrail"):
        check_file(source, output, pytest.fail)


def test_a_second_run_on_one_output_is_refused(source, output, whole):
    def start_another():
        assert "Another process is writing" in run_in_child(source, output, "").stderr
        return ScriptedGuard()

    check_file(source, output, start_another)
    assert output.read_bytes() == whole


def test_faults_of_the_files_are_found_before_the_model_is_loaded(source, output):
    with pytest.raises(InputError, match="has no column 'docs'"):
        check_file(source, output, pytest.fail, columns={"evidence": "docs"})
    with pytest.raises(InputError, match="is the input"):
        check_file(source, source, pytest.fail, overwrite=True)
    with pytest.raises(StorageError, match="cannot be written"):
        check_file(source, source / "out.jsonl", pytest.fail)
    assert not output.exists()


def test_overwriting_loses_nothing_if_the_model_does_not_load(source, output):
    output.write_text("old")
    with pytest.raises(ZeroDivisionError):
        check_file(source, output, lambda: 1 / 0, overwrite=True)
    assert output.read_text() == "old"


def test_several_files_keep_their_other_columns_and_number_their_rows_apart(tmp_path, output):
    (tmp_path / "mon.csv").write_text("docs,response,topic,status\na,a,tea,open\n")
    (tmp_path / "tue.jsonl").write_text(
        '{"docs": "a", "answer": "b", "id": 7, "tags": [1]}\n{"docs": "a", "topic": "x"}\n'
    )
    files = [tmp_path / "mon.csv", tmp_path / "tue.jsonl"]
    check_file(files, output, ScriptedGuard(), columns={"evidence": "docs"})
    lines = [json.loads(line) for line in output.read_text().splitlines()]
    assert [(line["id"], line["file"], line.get("status"), line["columns"]) for line in lines] == [
        ("mon:1", "mon", "supported", {"topic": "tea", "status": "open"}),
        (7, "tue", "unsupported", {"tags": [1]}),
        ("tue:2", "tue", None, {"topic": "x"}),
    ]
    assert check_file(files, output, ScriptedGuard(), columns={"evidence": "docs"}).resumed == 3
    with pytest.raises(InputError, match="changed: input"):
        check_file(files[::-1], output, pytest.fail, columns={"evidence": "docs"})
    with pytest.raises(InputError, match="named twice"):
        check_file(files * 2, output, pytest.fail)


def test_a_knowledge_base_is_the_evidence_of_rows_that_have_none(tmp_path, output, checker):
    source = tmp_path / "answers.csv"
    source.write_text("answer,evidence\nThe bridge opened in 1932.,\nThe bridge opened in 1987.,Tea is hot.\n")
    with KnowledgeBase(tmp_path / "kb") as kb:
        with pytest.raises(InputError, match="has no facts"):
            check_file(source, output, pytest.fail, kb=kb)
        kb.add_facts(["The bridge opened in 1932."])
    assert check_file(source, output, checker, kb=tmp_path / "kb").errors == 0
    assert [json.loads(line)["passed"] for line in output.read_text().splitlines()] == [True, False]


def test_verdicts_from_two_states_of_a_knowledge_base_are_never_mixed(source, output, tmp_path):
    with KnowledgeBase(tmp_path / "kb") as kb:
        kb.add_facts(["Tea is hot."])

        def edit(answer):
            if answer == "20":
                kb.add_facts(["Ice is cold."])

        with pytest.raises(InputError, match="changed in mid-run"):
            check_file(source, output, ScriptedGuard(on_check=edit), kb=kb)
        assert 0 < output.read_text().count("\n") <= 20
        with pytest.raises(InputError, match="changed: knowledge base"):
            check_file(source, output, pytest.fail, kb=kb)


def test_a_log_of_chats_is_guarded(cli, tmp_path, checker):
    system, user = {"role": "system", "content": "Refunds take 5 days."}, {"role": "user", "content": "How long?"}
    true, false = ({"role": "assistant", "content": f"Refunds take {days} days."} for days in (5, 9))
    rows = [
        {"messages": [system, user, false]},
        {"messages": [system, user, false, user | {"content": "Are you sure?"}, true]},
        {"messages": [user], "system": system["content"], "response": true["content"]},
        {"messages": [{"role": "assistant", "content": [{"type": "hologram"}]}]},
    ]
    log, output = tmp_path / "chats.jsonl", tmp_path / "out.jsonl"
    log.write_text("\n".join(map(json.dumps, rows)))

    def lines(*options):
        assert cli("batch", log, "-o", output, "--overwrite", *options).returncode == 2
        return list(map(json.loads, output.read_text().splitlines()))

    repaired = lines("--on-fail", "repair")
    assert [line.get("passed") for line in repaired] == [False, True, True, None]
    assert (repaired[0]["answer"], repaired[0]["output"]["text"]) == (false["content"], true["content"])
    assert "hologram" in repaired[3]["error"]
    assert "on_fail" in cli("batch", log, "-o", output).stderr.replace(" fail", "_fail")
    every = lines("--every-reply")
    assert [line.get("passed") for line in every] == [False, False, True, None]
    assert (repaired[1]["question"], every[1]["question"]) == ("Are you sure?", "How long?")
