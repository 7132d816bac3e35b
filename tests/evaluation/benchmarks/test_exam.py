import json
import socket
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from factrail import InputError, KnowledgeBase, evaluate, load_report


def rated(*confidences, labels="ABCDE"):
    listed = [{"choice": {"label": labels[n], "text": ""}, "confidence": each} for n, each in enumerate(confidences)]
    return {"solverInfo": "theirs", "multipleChoiceAnswer": {"choiceConfidences": listed}}


class TheirSolver(ThreadingHTTPServer):
    """A solver as Aristo mini's are: its replies are labelled as HTML."""

    def __init__(self, reply, port=0):
        super().__init__(("127.0.0.1", port), _Handler)
        self.info = "theirs"
        self.reply, self.asked, self.url = reply, [], f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def handle_error(self, *_):
        """A client that has timed out has closed its end."""


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self._send(self.server.info)

    def do_POST(self):
        self.server.asked.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        reply = self.server.reply(self.server.asked[-1])
        self._send(reply if isinstance(reply, str) else json.dumps(reply))

    def _send(self, text):
        self.send_response(200)
        self.send_header("Content-Type", "text/html")
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def exam(write_rows):
    return write_rows(
        ({"question": f"Q{n}?", "choices": ["x", "y", "z"], "answerKey": "B"} for n in range(4)), "e.jsonl"
    )


def test_the_sample_exam_runs_with_no_options_and_stores_the_evidence(cli):
    report = json.loads(cli("evaluate", "exam", "--json").stdout)
    assert (report["n"], report["errors"]) == (16, 0)
    assert report["metrics"]["accuracy"]["value"] > 0.8
    first = json.loads(cli("runs", "export", "latest").stdout.splitlines()[0])["output"]
    assert first["chosen"] == ["B"]
    assert sum(first["confidences"].values()) == pytest.approx(1)
    assert "release oxygen" in first["evidence"]["B"][0]["text"]


def test_tied_choices_share_the_credit_and_each_exam_has_its_result(exam, write_rows):
    other = write_rows([{"question": "Q?", "choices": ["x", "y", "z"], "answerKey": "C"}], "other.jsonl")
    report = evaluate("exam", exam, other, solver=lambda question: [1, 1, 0])
    assert {name: group.metrics["accuracy"].value for name, group in report.breakdowns["exam"].items()} == {
        "e": 0.5,
        "other": 0,
    }
    assert (report.metrics["accuracy"].value, report.metrics["tie_rate"].value) == (0.4, 1)


def test_a_new_solver_runs_as_it_is_and_is_never_overwritten(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert "--solver my-idea.py:MyIdea" in cli("solver", "new", "my-idea").stdout
    assert cli("solver", "new", "my-idea").returncode == cli("solver", "new", "2 bad").returncode == 2
    (tmp_path / "facts.txt").write_text("Plants release nitrogen during photosynthesis.")
    cli("kb", "add", "kb", "facts.txt")
    for options, chosen in (([], ["B"]), (["--kb", "kb"], ["A"])):
        assert cli("evaluate", "exam", "--solver", "my-idea.py:MyIdea", *options).returncode == 0
        assert json.loads(cli("runs", "export", "latest").stdout.splitlines()[0])["output"]["chosen"] == chosen


def test_a_solver_written_for_aristo_mini_is_asked_without_the_key(exam):
    with TheirSolver(lambda question: rated(-3, -1, -2)) as solver:
        report = evaluate("exam", exam, solver=solver.url)
    assert (report.metrics["accuracy"].value, report.run.definition.system_name) == (1, f"theirs at {solver.url}")
    choices = [{"label": label, "text": text} for label, text in zip("ABC", "xyz", strict=True)]
    assert solver.asked[0] == {"stem": "Q0?", "choices": choices}


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        (lambda: rated(0, float("nan"), 0), "confidence in B is nan"),
        (lambda: rated(0, 10**400, 0), "not a finite number"),
        (lambda: rated(0, 1, labels="AQ"), "unknown label 'Q'"),
        (lambda: rated(0, 1, labels="BB"), "a second confidence for 'B'"),
        (lambda: rated(), "no confidence"),
        (list, "must have multipleChoiceAnswer"),
        (lambda: "<h1>Oops</h1>", "did not reply with JSON"),
        (lambda: time.sleep(3), "took over 1.5 s"),
    ],
)
def test_a_faulty_reply_is_that_items_error(exam, fault, cause):
    with TheirSolver(lambda question: fault() if question["stem"] == "Q1?" else rated(0, 1, 0)) as solver:
        report = evaluate("exam", exam, solver=solver.url, solver_timeout=1.5)
    assert [result.credit for result in report.results] == [1, 0, 1, 1]
    assert cause in report.results[1].error


def test_a_solver_that_is_down_gives_errors_that_a_resumed_run_mends(cli, exam):
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        port = held.getsockname()[1]
        down = cli("evaluate", "exam", exam, "--solver", f"http://127.0.0.1:{port}", "--json")
    assert (down.returncode, json.loads(down.stdout)["errors"]) == (2, 4)
    with TheirSolver(lambda question: rated(0, 1, 0), port):
        assert json.loads(cli("runs", "resume", "latest", "--json").stdout)["metrics"]["accuracy"]["value"] == 1


def test_a_run_waits_out_a_restart(exam):
    second = []

    def reply(question):
        if question["stem"] != "Q1?":
            return rated(0, 1, 0)
        first.__exit__()
        threading.Timer(0.5, lambda: second.append(TheirSolver(lambda _: rated(0, 1, 0), first.server_port))).start()
        raise ConnectionError

    first = TheirSolver(reply)
    first.block_on_close = False
    report = evaluate("exam", exam, solver=first.url)
    with second[0]:
        assert (report.errors, [question["stem"] for question in second[0].asked]) == (0, ["Q1?", "Q2?", "Q3?"])


def test_a_solver_whose_replies_need_no_parsing_has_no_unparsed_rate():
    assert list(evaluate("exam", solver="random").metrics) == ["accuracy", "tie_rate"]


@pytest.mark.parametrize("signs_replies", [True, False])
def test_another_solver_at_the_same_address_stops_the_run(exam, cli, signs_replies):
    def reply(question):
        if question["stem"] == "Q2?":
            solver.info = "another"
        body = rated(0, 1, 0) | {"solverInfo": solver.info}
        return body if signs_replies else {"multipleChoiceAnswer": body["multipleChoiceAnswer"]}

    with TheirSolver(reply) as solver:
        stopped = cli("evaluate", "exam", exam, "--solver", solver.url)
        assert (stopped.returncode, "'theirs', and now it is 'another'" in stopped.stderr) == (2, True)
        assert "Cannot resume" in cli("runs", "resume", "latest").stderr
        assert load_report("latest").n == 2

        solver.info, solver.reply = "theirs", lambda question: rated(0, 1, 0) | {"solverInfo": "a third"}
        assert "now it is 'a third'" in cli("runs", "resume", "latest").stderr
        solver.reply = lambda question: rated(0, 1, 0)
        assert cli("runs", "resume", "latest").returncode == 0


def test_a_knowledge_base_that_changes_stops_the_run(exam, tmp_path):
    class Meddler:
        def __init__(self, kb):
            self.kb = kb

        def solve(self, question):
            if question.stem == "Q2?":
                self.kb.add_facts(["It is y."])
            return [0, 1, 0]

    with KnowledgeBase(tmp_path / "kb") as kb:
        kb.add_facts(["It is x."])
    with pytest.raises(InputError, match=r"stopped.*knowledge base 'change 1 .*now it is 'change 2 "):
        evaluate("exam", exam, solver=Meddler, kb=tmp_path / "kb")
    assert load_report("latest").n == 2


def test_an_empty_knowledge_base_is_refused(exam, tmp_path):
    KnowledgeBase(tmp_path / "kb").close()
    with pytest.raises(InputError, match="has no facts"):
        evaluate("exam", exam, solver="text-search", kb=tmp_path / "kb")


def test_a_report_says_when_another_exam_was_searched_against_the_sample_corpus(exam):
    other, sample = (evaluate("exam", *files, solver="text-search", num_samples=1).to_dict() for files in ([exam], []))
    assert other["system"]["name"].endswith("with the sample corpus")
    assert ("--kb" in other["warnings"][0], sample["warnings"]) == (True, [])


def test_resuming_asks_the_llm_again_where_it_named_no_choice(exam, cli, llm_server):
    llm_server.script = lambda call: "Hard to say." if "Q1?" in call.prompt else "B"
    cli("evaluate", "exam", exam, "--solver", "llm", *llm_server.options)
    llm_server.replies("B")
    assert json.loads(cli("runs", "resume", "latest", "--json").stdout)["metrics"]["accuracy"]["value"] == 1


def test_predictions_name_a_choice_or_give_confidences(exam, write_rows, cli):
    rows = [{"prediction": "b"}, {"prediction": "z"}, {"prediction": ["A", "B"]}, {"confidences": {"A": 0, "B": 2}}]
    cli("evaluate", "exam", exam, "--predictions", write_rows(rows))
    assert [result.credit for result in load_report("latest").results] == [1, 0, 0.5, 1]
    with pytest.raises(InputError, match="id 4: Its prediction 'E' is none of its labels"):
        evaluate("exam", exam, predictions=write_rows([*rows[:3], {"prediction": "E"}]))
    with pytest.raises(InputError, match="--solver does not apply"):
        evaluate("exam", exam, predictions=write_rows(rows), solver="random")
