import json
import subprocess
import sys

import pytest

from factrail import evaluate, open_solver
from factrail.server.settings import Access
from factrail.server.solver import create_solver_app

CHOICES = [{"label": "A", "text": "lungs"}, {"label": "B", "text": "gills"}]
QUESTION = {"stem": "What do sharks take oxygen through?", "choices": CHOICES}


@pytest.fixture(scope="module")
def client(running):
    with open_solver("text-search") as solver, running(create_solver_app(solver, Access())) as started:
        yield started


@pytest.mark.parametrize("label", ["application/json", "application/x-www-form-urlencoded"])
def test_it_answers_as_aristo_minis_solvers_do(client, label):
    body = json.dumps({**QUESTION, "id_": "7", "answerKey": "A"})
    reply = client.post("/answer", content=body, headers={"Content-Type": label}).json()
    assert reply["solverInfo"] == client.get("/solver-info").text == "text-search"
    rated = reply["multipleChoiceAnswer"]["choiceConfidences"]
    assert [each["choice"] for each in rated] == CHOICES
    assert rated[1]["confidence"] > rated[0]["confidence"]


@pytest.mark.parametrize(
    ("body", "status", "cause"),
    [
        ("{", 400, "not valid JSON"),
        ("[" * 5000, 400, "not valid JSON"),
        ('{"stem": "\\ud83d"}', 400, "not valid JSON"),
        ("[]", 422, "must be an object"),
        ('{"stem": "Why?"}', 422, "has no choices"),
        (json.dumps({**QUESTION, "stem": 5}), 422, "The stem must be"),
        (json.dumps({**QUESTION, "choices": [CHOICES[0], {"text": "x"}]}), 422, "Choice 2 must have a label"),
        (json.dumps({**QUESTION, "stem": "x" * 100_001}), 413, "the most is 100,000"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_malformed_question_gets_the_cause(client, body, status, cause):
    response = client.post("/answer", content=body)
    assert response.status_code == status
    assert cause in response.json()["error"]


def test_aristo_minis_page_may_call_it_and_no_other_site(client):
    asking = {"Access-Control-Request-Method": "POST", "Access-Control-Request-Headers": "content-type"}
    page = {"Origin": "http://localhost:9000"}
    for response in (
        client.options("/answer", headers=page | asking),
        client.post("/answer", json=QUESTION, headers=page),
    ):
        assert (response.status_code, response.headers["Access-Control-Allow-Origin"]) == (200, page["Origin"])
    assert client.post("/answer", json=QUESTION, headers={"Origin": "http://other.example"}).status_code == 403


@pytest.mark.parametrize("fault", [KeyError("stem"), SystemExit("stem")])
def test_a_fault_in_your_solver_is_named_in_its_log_and_in_the_run(running, caplog, fault):
    def mine(question):
        raise fault

    cause = f"mine failed at test_solver.py:{mine.__code__.co_firstlineno + 1}: {type(fault).__name__}: {fault}"
    with open_solver(mine) as solver, running(create_solver_app(solver, Access())) as client:
        (result,) = evaluate("exam", solver=client.url, num_samples=1).results
        assert "POST /answer" in client.get("/answers").json()["error"]
    assert result.error.endswith(f"status 500: {cause}")
    assert f"error: {cause}" in caplog.messages


def test_a_served_solver_gives_what_it_gives_in_process():
    command = [sys.executable, "-m", "factrail", "solver", "serve", "text-search", "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            url = next(line.split()[2] for line in server.stderr if line.startswith("Listening on"))
            served = evaluate("exam", solver=url)
        finally:
            server.terminate()
    local = evaluate("exam", solver="text-search")
    named = [result.output | {"solver": "text-search"} for result in local.results]
    assert [result.output for result in served.results] == named
    assert server.returncode == 0
