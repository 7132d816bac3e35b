import importlib
import importlib.util
import runpy
import sys
from pathlib import Path

import pytest

from factrail import Checker, ModelError


@pytest.fixture(autouse=True)
def _offline(monkeypatch, tmp_path):
    """No host reports anything, and what they store goes to a new folder."""
    monkeypatch.setenv("NEMO_GUARDRAILS_NO_USAGE_STATS", "1")
    monkeypatch.setenv("LANGSMITH_TRACING_V2", "false")
    monkeypatch.delenv("INSPECT_TELEMETRY", raising=False)
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def adapter(missing):
    """`adapter("nemo", "nemoguardrails")` is that module of factrail.integrations, if its host is installed."""

    def load(name, host):
        if importlib.util.find_spec(host) is None:
            missing(f"{host} is not installed: use the python that .ci/hosts.sh prints")
        return importlib.import_module(f"factrail.integrations.{name}")

    return load


@pytest.fixture(scope="session")
def examples():
    return Path(__file__).parents[2] / "examples"


@pytest.fixture
def run_example(examples, capsys, monkeypatch):
    """What an example prints."""

    def run(name):
        monkeypatch.setattr(sys, "argv", [name])
        runpy.run_path(str(examples / name), run_name="__main__")
        return capsys.readouterr().out

    return run


class _BrokenModel:
    name, revision, max_tokens = "broken", "0", 512
    max_segments, is_multilingual = 8, False

    def count_tokens(self, pair):
        return 1

    def score(self, pairs):
        raise ModelError("The model ran out of memory.")


@pytest.fixture(scope="session")
def broken_checker():
    return Checker(_BrokenModel(), threads=1)
