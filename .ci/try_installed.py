"""Use the factrail that this interpreter has installed, in an empty folder. wheel.sh runs this."""

import importlib.util
import json
import os
import re
import shlex
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

import httpx

MAX_MEGABYTES = 400
FACTRAIL = Path(sys.executable).with_name("factrail")
STATIC = Path(__file__).resolve().parents[1] / "src/factrail/server/pages/static"


def factrail(command, status=0):
    result = subprocess.run([FACTRAIL, *shlex.split(command)], capture_output=True, text=True)
    assert result.returncode == status, f"factrail {command} exited with {result.returncode}: {result.stderr}"
    return result


def accuracy(command):
    return json.loads(factrail(f"evaluate {command} --json").stdout)["metrics"]["accuracy"]["value"]


def try_size():
    assert Path(importlib.util.find_spec("factrail").origin).is_relative_to(sys.prefix)
    assert importlib.util.find_spec("torch") is None
    megabytes = sum(path.lstat().st_size for path in Path(sys.prefix).rglob("*")) / 10**6
    assert megabytes < MAX_MEGABYTES, f"The environment takes {megabytes:.0f} MB."
    return megabytes


def try_commands():
    verdict = factrail("check 'Her pulse was 140.' --evidence 'Pulse today was 104.' --json", status=1)
    assert json.loads(verdict.stdout)["status"] == "contradicted"
    assert accuracy("fact-checking --num-samples 10") > 0.75
    assert accuracy("exam --num-samples 6") > 0.5
    factrail("solver new mine")
    assert accuracy("exam --solver mine.py:Mine") > 0
    factrail("kb add kb --text 'Ana Ruiz is the CEO of Acme.' --text 'Ana Ruiz lives in Lima.'")
    assert "Answer: Lima" in factrail("ask 'Where does the CEO of Acme live?' --kb kb").stdout
    assert f"{sys.executable} -m pip install" in factrail("train rows.csv --output adapter", status=2).stderr
    factrail("runs export latest -o run.html")


def try_pages():
    # A port that is held and refuses, so that no other program is taken for a solver.
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        command = [FACTRAIL, "serve", "--port", "0", "--solver-url", f"http://127.0.0.1:{held.getsockname()[1]}"]
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
            try:
                url = next(found[1] for line in server.stderr if (found := re.match(r"Listening on (\S+)", line)))
                fetch_pages(url)
            finally:
                server.terminate()


def fetch_pages(url):
    files = [path.relative_to(STATIC).as_posix() for path in STATIC.rglob("*.*") if path.name != "index.html"]
    assert "main.js" in files
    with httpx.Client(base_url=url, trust_env=False, timeout=60) as client:
        for route in ["/", "/openapi.json", "/v1/benchmarks", *(f"/static/{name}" for name in files)]:
            assert client.get(route).raise_for_status().content
        assert client.post("/v1/check", json={"answer": "It rained.", "evidence": "It rained."}).json()["passed"]


if __name__ == "__main__":
    megabytes = try_size()
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        os.environ["FACTRAIL_HOME"] = folder
        try_commands()
        try_pages()
    print(f"The install works, and its environment takes {megabytes:.0f} MB.")
