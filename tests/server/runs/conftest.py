import json
from dataclasses import replace

import pytest
from scripted_solver import scripted_solver

from factrail.server.app import create_app
from factrail.server.runs.manager import RunManager
from factrail.server.settings import Settings


@pytest.fixture
def solver():
    with scripted_solver() as solver:
        yield solver


@pytest.fixture
def questions(tmp_path):
    (tmp_path / "questions").mkdir()
    return tmp_path / "questions"


@pytest.fixture(scope="module")
def shared_client(running, checker, tmp_path_factory):
    """FastAPI takes longer to build an app's routes than most of these tests take to run."""
    with running(create_app(checker, Settings(kb=tmp_path_factory.mktemp("kb")))) as client:
        yield client


@pytest.fixture
def client(shared_client, solver, questions, until):
    """A server with its own runs, solver and folder of questions, and shorthands for what most tests do."""
    client, state = shared_client, shared_client.app.state
    state.settings = replace(state.settings, solver_url=solver.url, questions=questions)
    state.run_manager = RunManager(state.checker, state.settings)

    def offered(benchmark):
        (found,) = (each for each in client.get("/v1/benchmarks").json()["benchmarks"] if each["name"] == benchmark)
        return {data_set["name"]: data_set for data_set in found["data_sets"]}

    def upload(benchmark, rows, name="rows.jsonl"):
        content = "".join(json.dumps(row) + "\n" for row in rows)
        return client.post(f"/v1/benchmarks/{benchmark}/uploads", params={"name": name}, content=content)

    def start(benchmark, data_set, system, **more):
        return client.post("/v1/runs", json={"benchmark": benchmark, "data_sets": [data_set], "system": system, **more})

    def ended(response):
        assert response.status_code == 202, response.text
        path = f"/v1/runs/{response.json()['run']}"
        until(lambda: client.get(path).json()["status"] != "running")
        return client.get(path).json()

    client.offered, client.upload, client.start, client.ended = offered, upload, start, ended
    yield client
    solver.allow()
    state.run_manager.close()


@pytest.fixture
def rows():
    """Word overlap blocks the first wrongly, and misses the second and the last."""
    return [
        {"id": "a", "set": "pets", "evidence": "The dog slept.", "answer": "A hound dozed.", "label": 1},
        {"id": "b", "set": "pets", "evidence": "The dog bit the cat.", "answer": "The cat bit the dog.", "label": 0},
        {"id": "c", "set": "pets", "evidence": "The dog slept.", "answer": "The dog slept.", "label": 1},
        {"id": "d", "set": "o'clock", "evidence": "It opens at nine.", "answer": "Parking is free.", "label": 0},
        {"id": "e", "set": "o'clock", "evidence": "Ann follows Bo.", "answer": "Bo follows Ann.", "label": 0},
    ]
