import socket

import pytest

from factrail.cli.options import with_address


@pytest.mark.parametrize(
    ("given", "filled"),
    [
        ("rows.csv --ray", "rows.csv --ray=local"),
        ("--ray rows.csv", "--ray=local rows.csv"),
        ("--ray --json", "--ray=local --json"),
        ("--ray auto rows.csv", "--ray auto rows.csv"),
        ("--ray [::1]:6379", "--ray [::1]:6379"),
        ("-- --ray", "-- --ray"),
    ],
)
def test_the_address_can_be_left_out(monkeypatch, given, filled):
    monkeypatch.delenv("RAY_ADDRESS", raising=False)
    assert with_address(given.split()) == filled.split()


def test_the_environment_names_the_default(monkeypatch):
    monkeypatch.setenv("RAY_ADDRESS", "127.0.0.1:6379")
    assert with_address(["--ray"]) == ["--ray=127.0.0.1:6379"]


@pytest.mark.parametrize("command", [["batch", "--output", "out.jsonl"], ["evaluate", "grounding"]])
def test_a_bad_or_dead_address_is_refused_before_anything_is_stored(cli, command, tmp_path, home, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("factrail.execution.cluster.require_extra", lambda *_: None)
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        dead = f"127.0.0.1:{unused.getsockname()[1]}"
        for address, message in [(f"ray://{dead}", "cannot use a ray:// address"), (dead, "No Ray cluster answers")]:
            result = cli(*command, "rows.csv", "--ray", address)
            assert (result.returncode, message in result.stderr) == (2, True)
    assert [*tmp_path.iterdir(), *home.iterdir()] == []
