import csv

import pytest

from factrail import InputError, evaluate, load_report, runs_table

HOSTILE = "=a_b & <i>|[x](y) 5% \\"


@pytest.fixture
def pairs(write_rows):
    rows = (
        {"sentence1": f"P{n}.", "sentence2": "H.", "gold_label": label, "heuristic": heuristic}
        for n, heuristic in enumerate(["subsequence", "constituent"] * 5)
        for label in ("entailment", "non-entailment")
    )
    return write_rows(rows, "pairs.jsonl")


@pytest.fixture
def runs(pairs):
    for name, score in (("yes", 1), (HOSTILE, 0)):
        evaluate("hans", pairs, system=lambda answer, evidence, score=score: score, name=name)
    return "yes", HOSTILE


def test_a_name_stands_for_its_newest_run(pairs, cli):
    for _ in range(2):
        cli("evaluate", "hans", pairs, "--system", "overlap", "--name", "mine")
    assert load_report("mine").run.id == load_report("latest").run.id
    assert cli("evaluate", "hans", pairs, "--system", "overlap", "--name", "latest").returncode == 2


def test_markdown_has_a_column_for_each_group_and_label(runs, cli):
    header, _, first, second, counts, *_ = cli("runs", "table", *runs, "--by", "heuristic").stdout.splitlines()
    assert header.startswith("| Run | subsequence: Entailment accuracy | subsequence: Non-entailment accuracy |")
    assert first.startswith("| yes | 100.0 (56.6-100.0) | 0.0 (0.0-43.4) |")
    assert second.startswith(r"| =a\_b \& \<i\>\|\[x\](y) 5% \\ |")
    assert counts == "| n | 5 | 5 | 5 | 5 | 10 | 10 |"


def test_latex_escapes_a_name(runs):
    lines = runs_table(*runs, metrics=["accuracy"], format="latex").splitlines()
    assert lines[0] == r"\begin{tabular}{lr}"
    assert lines[5].startswith(r"=a\_b \& \textless{}i\textgreater{}\textbar{}{[}x{]}(y) 5\% \textbackslash{} & 50.0 (")


def test_csv_has_unrounded_figures_and_no_formula(runs):
    rows = list(csv.DictReader(runs_table(*runs, by="heuristic", metrics=["accuracy"], format="csv").splitlines()))
    assert [(row["group"], row["value"], row["n"]) for row in rows[:3]] == [
        ("subsequence", "0.5", "10"),
        ("constituent", "0.5", "10"),
        ("", "0.5", "20"),
    ]
    assert rows[3]["name"] == f"'{HOSTILE}"


def test_a_table_says_what_makes_its_runs_unlike(runs, pairs, labelled):
    sample = evaluate("hans", pairs, system=lambda answer, evidence: "maybe", num_samples=4, name="few").run.id
    table = runs_table("yes", sample)
    assert ("not on the same items" in table, "4 of 4 items are in error" in table, "20 / 4" in table) == (True,) * 3
    with pytest.raises(InputError, match="same benchmark"):
        runs_table("yes", evaluate("grounding", labelled, system="overlap").run.id)
    with pytest.raises(InputError, match=r"no breakdown 'topic' \(found: heuristic\)"):
        runs_table("yes", by="topic")
