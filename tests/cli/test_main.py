import os
import subprocess
import sys

import pytest

import factrail
from factrail.cli.output import plain, printable


@pytest.mark.parametrize(
    ("fault", "status", "message"),
    [
        (KeyboardInterrupt(), 130, "Interrupted."),
        (KeyError("at http://me:hunter2@127.0.0.1\n\x1b[2J"), 2, "error: unexpected KeyError at cli/test_main.py:"),
        (EOFError("cut short"), 2, "error: unexpected EOFError"),
    ],
)
@pytest.mark.crashes
def test_a_fault_never_looks_like_a_failed_answer(cli, monkeypatch, fault, status, message):
    def fail():
        raise fault

    monkeypatch.setattr("factrail.datasets.catalogue.data_sets", fail)
    done = cli("data", "list")
    assert done.returncode == status
    assert done.stderr.splitlines()[-1].startswith(message)
    assert "hunter2" not in done.stderr


@pytest.mark.parametrize(
    "command",
    ["data list", "--help", "evaluate fact-checking --system overlap --num-samples 1 --no-write-outputs"],
    ids=["at exit", "in typer", "in rich"],
)
def test_a_closed_pipe_gives_one_line_and_status_2(command):
    reading, writing = os.pipe()
    os.close(reading)
    program = [sys.executable, "-c", "from factrail.cli import main; main()", *command.split()]
    done = subprocess.run(program, stdout=writing, stderr=subprocess.PIPE, text=True)
    os.close(writing)
    assert done.returncode == 2
    assert done.stderr.endswith("error: the output was closed before all of it was written.\n")
    assert "Traceback" not in done.stderr


@pytest.mark.parametrize("encoding", ["ascii", "cp1252"])
def test_redirected_output_is_utf8_whatever_the_locale(cli, tmp_path, encoding):
    fact = "Zoë Müller lives in 東京."
    cli("kb", "add", tmp_path / "kb", "--text", fact)
    program = [sys.executable, "-m", "factrail", "kb", "export", tmp_path / "kb"]
    done = subprocess.run(program, capture_output=True, env=os.environ | {"PYTHONIOENCODING": encoding})
    assert (done.returncode, fact.encode() in done.stdout) == (0, True), done.stderr


@pytest.mark.parametrize("group", ["", "kb", "solver", "evaluate", "runs", "data", "models"])
def test_no_summary_of_a_command_is_cut_off(cli, group):
    assert "..." not in cli(*group.split(), "--help").stdout.partition("Commands:")[2]


def test_it_tells_its_version(cli):
    assert cli("--version").stdout == f"factrail {factrail.__version__}\n"


def test_only_what_a_terminal_would_act_on_is_escaped():
    assert printable("a\x1b[2J\u202e\r\n\t👩\u200d🔬") == "a\\x1b[2J\\u202e\n\t👩\u200d🔬"
    assert plain("a\n b\x07") == "a b\\x07"
