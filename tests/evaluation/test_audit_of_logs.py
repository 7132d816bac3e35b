import csv
import json
from dataclasses import dataclass

import pytest
from markdown_it import MarkdownIt

import factrail
import factrail.guard.guard  # Before `Checker` is patched, so that it keeps the real one.
from factrail.checking.verdict import Citation, ClaimVerdict, Doubt, Flag, Verdict

HOSTILE = "=cmd|<script>alert(1)</script> [x](http://a.example) \x1b[2J"


class ScriptedChecker(factrail.Checker):
    """An answer is one claim, whose score is the number that it ends in. With no number it claims nothing."""

    threads, settings, threshold = 1, None, None

    def __init__(self, threshold=0.5):
        self.threshold, self.settings = threshold, {"threshold": threshold}

    def session(self, evidence, question):
        return ScriptedSession(evidence, self.threshold)


@dataclass
class ScriptedSession:
    evidence: str
    threshold: float
    given_threshold: None = None

    def check(self, answer):
        evidence = self.evidence
        start, claims = answer.rfind(" ") + 1, ()
        if answer[-1:].isdigit():
            doubt = Doubt("contradicted", (Flag(start, len(answer), answer[start:], "the evidence says 1"),))
            cited = (Citation(0, evidence, 0, len(evidence), evidence),)
            claims = (ClaimVerdict(answer, 0, len(answer), float(answer[start:]), self.threshold, cited, doubt),)
        return Verdict(answer, claims, self.threshold, "scripted")


@pytest.fixture
def batch(cli, write_rows, tmp_path, monkeypatch):
    """Run the command on answers, or on whole rows."""
    monkeypatch.setattr("factrail.checking.checker.Checker", ScriptedChecker)
    monkeypatch.chdir(tmp_path)

    def run(answers, *options, output="out.jsonl"):
        rows = [{"evidence": "E."} | (each if isinstance(each, dict) else {"answer": each}) for each in answers]
        return cli("batch", write_rows(rows), "--output", output, "--overwrite", *options)

    return run


def test_each_outcome_is_counted_apart_and_by_group(batch):
    answers = {
        "Is 0.9": "tea",
        "Is 0.8": "tea",
        "Is 0.2": "ice",
        "Is 0.1": "tea",
        "Sorry.": "ice",
        " ": None,
        None: "ice",
    }
    done = batch([{"answer": answer, "topic": topic} for answer, topic in answers.items()], "--by", "topic", "--json")
    found = json.loads(done.stdout)
    assert found["outcomes"] == {"passed": 2, "failed": 2, "no_claims": 1, "empty": 1, "error": 1}
    rates = {name: (each["value"], each["n"]) for name, each in found["metrics"].items()}
    assert (rates["pass_rate"], rates["pass_rate_with_claims"], done.returncode) == ((2 / 7, 7), (2 / 5, 5), 2)
    assert [(name, each["n"]) for name, each in found["breakdowns"]["topic"].items()] == [
        ("ice", 3),
        ("(none)", 1),
        ("tea", 3),
    ]
    assert [line["answer"] for line in found["worst"]] == ["Is 0.1", "Is 0.2"]


@pytest.mark.parametrize(
    ("answers", "gate", "status"),
    [
        (["Is 1"] * 9 + ["Is 0"], "--fail-under pass_rate=0.9", 0),
        (["Is 1"] * 8 + ["Is 0"], "--fail-under pass_rate=0.9", 1),
        ([""] * 3, "--fail-under pass_rate=0.9", 1),
        (["I cannot help.", "Is 1"], "--fail-under pass_rate=0.9", 1),
        (["I cannot help."], "--fail-under pass_rate_with_claims=0.9", 2),
        (["I cannot help.", "Is 1"], "--fail-over no_claims_rate=0.4", 1),
        (["I cannot help.", "Is 1"], "--fail-over empty_rate=0", 0),
    ],
)
def test_gates_set_the_status_and_a_silent_bot_cannot_pass(batch, answers, gate, status):
    assert batch(answers, *gate.split()).returncode == status


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--fail-under accuracy=0.9", "Choose from: pass_rate"),
        ("--fail-if-worse", "needs --baseline"),
        ("--baseline absent.jsonl", "does not exist"),
        ("--baseline rows.jsonl", "line 1 is not a verdict"),
        ("--csv rows.jsonl", "is the input"),
        ("--html out.jsonl", "a file of their own"),
    ],
)
def test_bad_options_are_refused_before_any_row_is_checked(batch, tmp_path, options, message):
    done = batch(["Is 1"], *options.split())
    assert (done.returncode, message in done.stderr, (tmp_path / "out.jsonl").exists()) == (2, True, False)


def test_an_unknown_column_is_refused_with_those_that_there_are(batch):
    assert "no other column 'topik' (found: topic)" in batch([{"answer": "Is 1", "topic": "a"}], "--by", "topik").stderr


def test_the_baseline_is_never_overwritten(batch):
    batch(["Is 1"])
    assert "is the input" in batch(["Is 0"], "--baseline", "out.jsonl").stderr
    assert factrail.audit("out.jsonl").outcomes["passed"] == 1


@pytest.mark.parametrize(("broken", "status"), [(4, 0), (8, 1)])
def test_a_baseline_is_paired_by_id_and_only_a_clear_fall_misses_the_gate(batch, broken, status):
    batch([{"id": n, "answer": "Is 1"} for n in range(21)], output="old.jsonl")
    now = [{"id": n, "answer": "" if n < broken else "Is 1"} for n in reversed(range(20))]
    done = batch(now, "--baseline", "old.jsonl", "--fail-if-worse", "--json")
    found = json.loads(done.stdout)["baseline"]
    assert (found["n"], sorted(found["broken"]), done.returncode) == (20, [str(n) for n in range(broken)], status)
    assert found["metrics"]["pass_rate"]["p_value"] == 2 / 2**broken
    assert "0 now, and 1 in the baseline" in found["warnings"][0]


def test_a_baseline_of_other_questions_or_another_threshold_is_pointed_out(batch):
    batch([{"question": question, "answer": "Is 1"} for question in "AB"], "--threshold", 0.9, output="old.jsonl")
    shown = batch([{"question": question, "answer": "Is 1"} for question in "AC"], "--baseline", "old.jsonl").stdout
    assert ("1 paired rows" in shown, "another question" in shown, "another model or threshold" in shown) == (True,) * 3
    assert "none can be paired" in batch([{"question": "Z", "answer": "Is 1"}], "--baseline", "old.jsonl").stderr


def test_a_users_text_stays_text_in_every_report(batch, tmp_path):
    row = {
        "id": HOSTILE,
        "question": HOSTILE,
        "evidence": HOSTILE,
        "answer": f"{HOSTILE} 0",
        "score": 5,
        HOSTILE: HOSTILE,
    }
    reports = ["--csv", "r.csv", "--html", "r.html", "--markdown", "r.md"]
    done = batch([row], "--by", HOSTILE, "--fail-under", "pass_rate=1", *reports)
    assert (done.returncode, "\x1b" in done.stdout) == (1, False)

    (cells,) = csv.DictReader((tmp_path / "r.csv").read_text("utf-8-sig").splitlines())
    assert (cells["id"], cells[f"'{HOSTILE}"]) == (f"'{HOSTILE}", f"'{HOSTILE}")
    assert (cells["outcome"], cells["score"], cells["column_score"]) == ("failed", "0.0", "5")

    html = (tmp_path / "r.html").read_text()
    assert '<mark class="flag">0</mark>' in html
    for page in (html, MarkdownIt("commonmark").enable("table").render((tmp_path / "r.md").read_text())):
        assert ("<script" in page, "<a " in page, "=cmd|&lt;script&gt;" in page, "Gate missed" in page) == (
            False,
            False,
            True,
            True,
        )
