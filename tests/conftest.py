import importlib.util
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
# A shell's background job ignores Ctrl+C, and so would the processes that tests send it to.
signal.signal(signal.SIGINT, signal.default_int_handler)


def _missing(reason):
    """A missing component fails in CI, and skips elsewhere."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


@pytest.fixture(scope="session")
def missing():
    return _missing


@pytest.fixture(scope="session")
def data():
    """The folder of public data sets."""
    folder = os.environ.get("FACTRAIL_DATA")
    if not folder or not Path(folder).is_dir():
        _missing("FACTRAIL_DATA does not name the folder of public data sets")
    return Path(folder)


@pytest.fixture(scope="session")
def torch():
    """torch, for a test that needs the torch extra."""
    if not all(map(importlib.util.find_spec, ["torch", "transformers"])):
        _missing("the torch extra is not installed")
    return importlib.import_module("torch")


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    """Stored runs go to a new folder. Compiled models stay in the user's cache, so that they are built once."""
    folder = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("FACTRAIL_HOME", str(folder))
    return folder


@pytest.fixture
def cli(monkeypatch, capsys, request):
    """Run the command line in this process: `cli("check", ...)` has `returncode`, `stdout` and `stderr`."""
    from factrail.cli import main

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["factrail", *map(str, arguments)])
        capsys.readouterr()
        with pytest.raises(SystemExit) as stop:
            main()
        result = subprocess.CompletedProcess(sys.argv, stop.value.code or 0, *capsys.readouterr())
        # A crash has status 2 as well, and must not pass for a clear refusal.
        assert "error: unexpected" not in result.stderr or request.node.get_closest_marker("crashes"), result.stderr
        return result

    return run


@pytest.fixture(scope="session")
def checker():
    """The default checker, with the real model."""
    from factrail import Checker

    return Checker()
