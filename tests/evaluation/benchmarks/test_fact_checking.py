import json
from pathlib import Path

import confined
import pytest

from factrail.evaluation.benchmarks import fact_checking
from factrail.evaluation.runner import evaluate

ROW = {"question": "How long?", "evidence": "The tunnel is 12 km long.", "answer": "The tunnel is 12 km long."}
WRONG = "The tunnel is 17 km long."
OVERLAP = ("evaluate", "fact-checking", "--system", "overlap")


@pytest.fixture(autouse=True)
def _in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def llm(scripted_server):
    """A chat server that rewrites 12 as 17 or judges, and the (model, job) of each request that it gets."""
    requests = []

    def reply(path, body):
        prompt = body["messages"][-1]["content"]
        judging = "yes" in prompt.lower() and "no" in prompt.lower().replace(".", " ").replace('"', " ").split()
        requests.append((body["model"], "judge" if judging else "write"))
        text = ("No" if WRONG in prompt else "Yes") if judging else WRONG
        choice = {"index": 0, "finish_reason": "stop", "message": {"role": "assistant", "content": text}}
        return 200, {"choices": [choice], "usage": {"prompt_tokens": 10, "completion_tokens": 1}}

    return ("--base-url", f"http://me:hunter2secret@{scripted_server(reply)}/v1", "--no-llm-cache"), requests


def test_it_reads_prints_and_writes_as_nemo_guardrails_does(cli):
    rows = [{**ROW, "incorrect answer": "Cats purr."}, {**ROW, "incorrect answer": WRONG}, ROW]
    Path("facts.v2.json").write_text("[" + "".join(json.dumps(row) + "," for row in rows) + "]")

    done = cli(*OVERLAP, "--dataset-path", "facts.v2.json", "--create-negatives", "False", "--num-samples", 2)

    assert "Positive Accuracy: 100.0\nNegative Accuracy: 50.0\nOverall Accuracy: 75.0\n---Time" in done.stdout
    positive, negative = (
        json.loads(Path(f"eval_outputs/factchecking/facts_{split}_fact_check_predictions.json").read_text())
        for split in ("positive", "negative")
    )
    assert positive == [{**ROW, "fact_check": "yes", "label": "yes"}] * 2
    assert negative[0] == {**ROW, "answer": "Cats purr.", "fact_check": "no", "label": "no"}


@pytest.mark.parametrize(
    ("switch", "written"),
    [
        (["--write-outputs", "False"], False),
        (["--write-outputs=false"], False),
        (["--no-write-outputs"], False),
        (["--write-outputs", "True"], True),
        (["--write-outputs"], True),
    ],
)
def test_switches_work_in_both_spellings(cli, switch, written):
    assert cli(*OVERLAP, *switch, "--num-samples", 1).returncode == 0
    assert Path("eval_outputs").exists() == written


def test_the_bundled_sample_gets_negatives_of_many_kinds(cli):
    report = json.loads(cli(*OVERLAP, "--json").stdout)
    assert report["n"] >= 95
    assert len(report["breakdowns"]["kind"]) >= 6
    assert sum(kind["n"] for kind in report["breakdowns"]["kind"].values()) == report["n"] - 50


def test_rows_without_a_negative_are_reported(write_rows, cli):
    rows = write_rows([{**ROW, "incorrect_answer": WRONG}, {**ROW, "id": "bare"}])
    assert "Rows with no negative: 1 (bare)" in cli(*OVERLAP, "--dataset-path", rows, "--no-create-negatives").stdout
    none = cli(*OVERLAP, "--dataset-path", write_rows([ROW]), "--no-create-negatives")
    assert none.returncode == 2
    assert "No row has an incorrect_answer" in none.stderr


def test_a_resumed_run_asks_about_the_negatives_that_it_began_with(write_rows, monkeypatch):
    asked = []

    def check(answer, evidence):
        asked.append(answer)
        return 1 if len(asked) != 2 else None

    rows = write_rows([ROW])
    first = evaluate("fact-checking", rows, system=check, output="out")
    assert json.loads(Path("out/rows_negative_fact_check_predictions.json").read_text())[0]["fact_check"] == "error"
    monkeypatch.setattr(fact_checking, "negatives_for", None)
    assert evaluate("fact-checking", rows, system=check, resume=first.run.id).errors == 0
    assert asked[0] != asked[1] == asked[2]


@pytest.mark.parametrize(
    ("choice", "expected"),
    [
        ("--llm openai --model-name a", {("a", "write"), ("a", "judge")}),
        (
            "--llm openai --model-name a --negatives-llm openai --negatives-model-name b",
            {("b", "write"), ("a", "judge")},
        ),
        ("--llm openai --model-name a --negatives-llm rules", {("a", "judge")}),
        ("--system overlap --negatives-llm openai --negatives-model-name b", {("b", "write")}),
    ],
)
def test_the_options_choose_the_judge_and_the_writer(write_rows, cli, llm, home, choice, expected):
    server, requests = llm
    done = cli("evaluate", "fact-checking", "--dataset-path", write_rows([ROW]), *choice.split(), *server, "--json")
    report = json.loads(done.stdout)
    assert (set(requests), report["n"], report["errors"]) == (expected, 2, 0)
    assert report["usage"]["prompt_tokens"] == 10 * len(requests)
    assert b"hunter2" not in (home / "runs.sqlite").read_bytes() + (done.stdout + done.stderr).encode()


@pytest.mark.parametrize("rows", [2, 50])
def test_a_writer_that_is_down_stops_the_run_before_it_starts(cli, llm_server, rows):
    llm_server.script = lambda call: llm_server.fails(401, "no such key")
    done = cli("evaluate", "fact-checking", *llm_server.options, "--num-samples", rows)
    assert (done.returncode, done.stdout) == (2, "")
    assert "no such key" in done.stderr
    assert json.loads(cli("runs", "list", "--json").stdout) == []


def test_true_answers_alone_never_pass_for_a_measurement(write_rows, cli):
    rows = write_rows([{**ROW, "id": "greeting", "answer": "Hello!"}])
    done = cli(*OVERLAP, "--dataset-path", rows, "--fail-under", "accuracy=0")
    assert (done.returncode, done.stdout) == (2, "")
    assert "No row got a negative (greeting)" in done.stderr


def test_a_negative_that_could_not_be_written_is_an_error_that_only_a_new_run_mends(write_rows, cli, llm_server):
    llm_server.script = lambda call: llm_server.fails(401) if "How wide?" in call.prompt else WRONG
    writer = ("--negatives-llm", "openai", "--negatives-model-name", "b", "--negatives-base-url", llm_server.url)
    done = cli(*OVERLAP, "--dataset-path", write_rows([ROW, {**ROW, "question": "How wide?"}]), *writer, "--json")
    assert (done.returncode, [item["id"] for item in json.loads(done.stdout)["error_items"]]) == (2, ["2:negative"])
    assert "start a new run" in done.stderr


def test_a_writer_that_would_not_be_used_is_refused(cli):
    done = cli(*OVERLAP, "--no-create-negatives", "--negatives-llm", "rules")
    assert (done.returncode, "needs no writer" in done.stderr) == (2, True)


def test_a_run_stopped_before_its_first_negative_shows_no_figure_for_them(write_rows, cli):
    def check(answer, evidence):
        if answer != ROW["answer"]:
            raise KeyboardInterrupt
        return 1

    with pytest.raises(KeyboardInterrupt):
        evaluate("fact-checking", write_rows([ROW]), system=check)
    shown = cli("runs", "show", "latest").stdout
    assert "Positive Accuracy: 100.0" in shown
    assert "Negative Accuracy" not in shown


def test_a_read_only_output_folder_is_found_before_the_run(write_rows, cli, missing):
    Path("outputs").mkdir()

    done = confined.as_reader("outputs", missing, *OVERLAP, "--dataset-path", write_rows([ROW]), "--output-dir=outputs")

    (line,) = done.stderr.splitlines()
    assert (done.returncode, "cannot be written" in line) == (2, True)
    assert json.loads(cli("runs", "list", "--json").stdout) == []


@pytest.mark.slow
def test_a_real_server_judges_through_the_harness_and_a_rerun_is_free(write_rows, cli, ollama):
    command = ("evaluate", "fact-checking", "--dataset-path", write_rows([ROW]), *ollama.options, "--json")
    done, again = (cli(*command, "--negatives-llm", "rules") for _ in range(2))

    report, rerun = json.loads(done.stdout), json.loads(again.stdout)
    assert (report["n"], report["usage"]["calls"]) == (2, 2)
    assert min(report["usage"]["prompt_tokens"], report["usage"]["completion_tokens"]) > 0
    # So small a model may ramble. That is its error, and nothing else may be one.
    assert all("yes or no" in item["error"] or "token limit" in item["error"] for item in report["error_items"])
    assert done.returncode == (2 if report["errors"] else 0)
    assert (rerun["metrics"], rerun["usage"]["calls"], rerun["usage"]["cached"]) == (report["metrics"], 0, 2)


def test_a_file_that_labels_an_answer_as_false_is_sent_to_grounding(write_rows, cli):
    def run(*labels):
        rows = [{"evidence": "It costs $5.", "answer": "It costs $5.", "label": label} for label in labels]
        options = ["--system", "overlap", "--num-samples", 1, "--no-write-outputs"]
        return cli("evaluate", "fact-checking", "--dataset-path", write_rows(rows), *options)

    refused = run(1, 1, 1, 0)
    assert (refused.returncode, "row 4" in refused.stderr, "evaluate grounding" in refused.stderr) == (2, True, True)
    assert run(1, 1).returncode == run("prices", "prices").returncode == 0
