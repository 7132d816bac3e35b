import os
import re
import signal
import socket
import subprocess
import sys

import httpx
import pytest


@pytest.fixture(autouse=True)
def _no_key(monkeypatch):
    monkeypatch.delenv("FACTRAIL_API_KEY", raising=False)


@pytest.fixture
def taken_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        yield listener.getsockname()[1]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([], "it is in use. Choose another with --port"),
        (["--host", "0.0.0.0"], "--api-key, or pass --no-api-key"),
        (["--api-key", ""], "API key must be"),
        (["--api-key", "a", "--no-api-key"], "cannot apply"),
        (["--allow-host", "http://facts"], "no scheme"),
        (["--questions", __file__], "is not a folder"),
        (["--solver-url", "localhost:8000"], "must start with http://"),
    ],
)
def test_a_mistake_is_named_before_the_model_loads(cli, taken_port, arguments, cause):
    done = cli("serve", "--port", taken_port, "--model", "./no-such-model", *arguments)
    assert done.returncode == 2
    assert cause in done.stderr


@pytest.mark.parametrize("permission", [["--api-key", "s3cret"], ["--no-api-key"]])
def test_a_key_or_the_opt_out_allows_an_open_address(cli, monkeypatch, permission):
    def refuse(address, **_):
        raise OSError(f"asked for {address[0]}")

    monkeypatch.setattr(socket, "create_server", refuse)  # A test opens no port to other machines.
    assert "asked for 0.0.0.0" in cli("serve", "--host", "0.0.0.0", *permission).stderr


def test_it_serves_with_its_options_logs_no_text_and_ends_cleanly(home):
    command = [sys.executable, "-m", "factrail", "serve", "--port", "0", "--threads", "1", "--threshold", "0.6"]
    environment = {**os.environ, "FACTRAIL_API_KEY": "s3cret"}
    with subprocess.Popen(
        command, env=environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    ) as server:
        try:
            url = next(found[1] for line in server.stdout if (found := re.search(r"Listening on (\S+)", line)))
            with httpx.Client(base_url=url, auth=("", "s3cret"), timeout=60, trust_env=False) as client:
                verdict = client.post("/v1/check", json={"answer": "It costs $5.", "evidence": "It costs $7."}).json()
                assert (verdict["status"], verdict["threshold"]) == ("contradicted", 0.6)
                assert client.get("/v1/kb/search?query=private", auth=None).status_code == 401
        finally:
            server.send_signal(signal.SIGTERM)
        assert (server.stdout.read(), server.wait()) == ("", 0)
    assert (home / "knowledge" / "facts.sqlite").exists()
