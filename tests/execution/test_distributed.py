"""Real Ray clusters on loopback. What a worker runs is defined inside each test, so that it is sent whole."""

import importlib.util
import json
import os
import subprocess
import sys
import threading
from functools import partial
from types import SimpleNamespace

import pytest

from factrail import FactrailError
from factrail.checking.profile import Profile
from factrail.evaluation.runner import Evaluation, evaluate
from factrail.evaluation.store import RunStore
from factrail.evaluation.types import Plan
from factrail.execution.cluster import connected
from factrail.guard.batch import check_file
from factrail.guard.guard import Guard

pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("ignore::DeprecationWarning:ray")]


@pytest.fixture(scope="module", autouse=True)
def _ray_is_installed(missing):
    if not importlib.util.find_spec("ray"):
        missing("the ray extra is not installed")


@pytest.fixture
def rows(tmp_path):
    """Rows 0 to 11. The even ones are supported."""
    claims = [(f"The bridge opened in {1930 + n}.", f"The bridge opened in {1930 + n // 2 * 2}.") for n in range(12)]
    lines = [
        {"id": n, "evidence": said, "answer": claim, "label": said == claim} for n, (said, claim) in enumerate(claims)
    ]
    (tmp_path / "rows.jsonl").write_text("".join(json.dumps(line) + "\n" for line in lines))
    return tmp_path / "rows.jsonl"


def outcomes(report):
    return [result.to_dict() | {"seconds": None} for result in report.results]


def test_batch_on_a_cluster_of_its_own_writes_the_bytes_of_a_local_run(cli, rows, tmp_path, monkeypatch):
    monkeypatch.delenv("RAY_ADDRESS", raising=False)
    with rows.open("a") as file:
        print(json.dumps({"id": "bad", "answer": "Odd \ud800."}), file=file)
    Profile({"support": 0.5}, 0.6).save(tmp_path / "profile.json")
    options = [rows, "--profile", tmp_path / "profile.json", "--json", "--output"]

    local, on_ray = cli("batch", *options, tmp_path / "local"), cli("batch", "--ray", *options, tmp_path / "ray")

    assert (tmp_path / "ray").read_bytes() == (tmp_path / "local").read_bytes()
    assert (on_ray.returncode, json.loads(on_ray.stdout)["passed"]) == (local.returncode, 6)
    assert not sys.modules["ray"].is_initialized()


def test_a_private_cluster_starts_with_no_api_server_and_leaves_the_process_as_it_was(monkeypatch):
    from ray._private import node, ray_constants

    def state():
        return ray_constants.ENABLE_RAY_CLUSTER, node.Node.start_api_server, dict(os.environ)

    before, at_start = state(), []
    monkeypatch.setattr("ray.init", lambda *_, **__: at_start.extend(state()))
    with connected("local"):
        pass

    is_public, start_api_server, environment = at_start
    assert (is_public, environment["RAY_USAGE_STATS_ENABLED"]) == (False, "0")
    assert start_api_server is not before[1]
    assert state() == before


@pytest.fixture(scope="class")
def ray():
    with connected("local"):
        yield sys.modules["ray"]


@pytest.mark.usefixtures("ray")
class TestOnOneCluster:
    def test_it_is_private(self, ray):
        import psutil  # Ray brings it.

        processes = [child for child in psutil.Process().children(recursive=True) if "ray" in " ".join(child.cmdline())]
        listening = {each.laddr.ip for child in processes for each in child.net_connections() if not each.raddr}
        assert listening
        assert listening <= {"127.0.0.1", "::1", "::ffff:127.0.0.1"}
        assert [node["NodeManagerAddress"] for node in ray.nodes()] == ["127.0.0.1"]
        assert not any(part.endswith("dashboard.py") for child in processes for part in child.cmdline())

    def test_a_batch_outlives_a_killed_worker_and_stops_for_a_row_that_kills_them_all(self, rows, tmp_path):
        def load(kills):
            def check(answer, evidence, question):
                deaths = tmp_path / f"deaths-{evidence}"
                if len(deaths.read_text() if deaths.exists() else "") < kills.get(evidence[-5:-1], 0):
                    with deaths.open("a") as file:
                        file.write("x")
                    os.kill(os.getpid(), 9)
                return SimpleNamespace(to_dict=lambda: {"status": "supported", "passed": answer == evidence})

            with (tmp_path / "loads").open("a") as file:
                print(os.getpid(), file=file)
            fields = {"settings": {}, "checker": SimpleNamespace(threads=1), "check": staticmethod(check)}
            return object.__new__(type("ScriptedGuard", (Guard,), fields))

        output = tmp_path / "ray.jsonl"
        with pytest.raises(FactrailError, match="3 Ray workers in turn died on the rows with the ids 9"):
            check_file(rows, output, partial(load, {"1939": 99}), ray="auto")
        assert len(output.read_text().splitlines()) < 10
        (tmp_path / "loads").unlink()

        summary = check_file(rows, output, partial(load, {"1940": 1}), ray="auto")

        loads = (tmp_path / "loads").read_text().split()
        assert len(loads) == len(set(loads)) >= 2
        assert [len(path.read_text()) for path in sorted(tmp_path.glob("deaths-*"))] == [3, 1]
        check_file(rows, tmp_path / "local.jsonl", partial(load, {}))
        assert (output.read_bytes(), summary.resumed > 0) == ((tmp_path / "local.jsonl").read_bytes(), True)

    def test_an_evaluation_is_stored_as_a_local_one_with_what_its_llm_spent(self, rows, llm_server):
        llm_server.script = lambda call: "yes" if "1934" in call.prompt else "no"
        llm = {"llm": "openai", "model_name": "scripted", "base_url": llm_server.url, "llm_cache": False}
        local, on_ray = (evaluate("grounding", rows, ray=ray, **llm) for ray in (None, "auto"))
        assert (outcomes(on_ray), on_ray.run.definition) == (outcomes(local), local.run.definition)
        assert on_ray.run.usage == local.run.usage != {}

    def test_a_function_that_is_sent_whole_has_the_same_fingerprint_on_a_worker(self, rows):
        def same(first, second):
            return json.dumps(first) == json.dumps(second)

        assert evaluate("grounding", rows, system=lambda a, e: same(a, e), ray="auto").metrics["accuracy"].value == 1

    def test_a_cancelled_run_resumes_from_the_command_line_at_the_clusters_address(self, ray, rows, tmp_path):
        (tmp_path / "mine.py").write_text("def same(answer, evidence):\n    return answer == evidence\n")
        system, cancel = f"{tmp_path / 'mine.py'}:same", threading.Event()
        cancel.set()
        with RunStore() as store:
            plan = Plan("grounding", [str(rows)], {"system": system})
            stopped = Evaluation.start(store, plan).finish(cancel, ray="auto")
        assert len(stopped.results) == 1

        command = ["evaluate", "grounding", rows, "--system", "mine.py:same", "--resume", stopped.run.id, "--json"]
        address = ray.get_runtime_context().gcs_address
        done = subprocess.run(
            [sys.executable, "-m", "factrail", *command, "--ray", address], cwd=tmp_path, capture_output=True, text=True
        )

        assert done.returncode == 0, done.stderr
        report = json.loads(done.stdout)
        assert (report["n"], report["metrics"]["accuracy"]["value"]) == (12, 1)

    @pytest.mark.parametrize(
        ("script", "message"),
        [
            (None, r"worker on .* cannot start: .*mine\.py.*same path"),
            ("same = lambda a, b: 0", "has code .*mine.py.*, where"),
        ],
    )
    def test_a_worker_that_lacks_the_script_or_has_another_is_refused(self, rows, tmp_path, script, message):
        path = tmp_path / "mine.py"
        path.write_text("same = lambda a, b: a == b")
        with RunStore() as store:
            evaluation = Evaluation.start(store, Plan("grounding", [str(rows)], {"system": f"{path}:same"}))
            path.write_text(script) if script else path.unlink()
            rows.unlink()
            with pytest.raises(FactrailError, match=message):
                evaluation.finish(ray="auto")
            assert store.results(evaluation.run) == []

    def test_what_cannot_work_is_refused_before_any_worker_starts(self, rows):
        lock = threading.Lock()
        with pytest.raises(FactrailError, match="cannot be sent to Ray's workers"):
            evaluate("grounding", rows, system=lambda answer, evidence: lock.locked(), ray="auto")
        with pytest.raises(FactrailError, match="largest machine has"):
            evaluate("grounding", rows, system="overlap", threads=10_000, ray="auto")
        with pytest.raises(FactrailError, match="already connected"):
            evaluate("grounding", rows, system="overlap", ray="local")
