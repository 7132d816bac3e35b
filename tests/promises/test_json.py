"""The keys of what the commands print and write, taken from real runs on a few rows."""

import json
import typing
from dataclasses import fields, is_dataclass

import pytest

from factrail import Calibration, Estimate, Training
from factrail.evaluation.benchmark import find_benchmark
from factrail.tuning.metrics import _METRICS as FIGURES

# The keys under these are the user's data, or no promise.
OPEN = {
    "columns",
    "confidences",
    "curve_by_set",
    "evidence",
    "kinds",
    "labels",
    "labels_by_hans_scripts",
    "left_out",
    "settings",
    "skipped",
    "statuses",
    "usage",
}
# The keys under these are names that are promised, and whose values are all of one shape.
NAMED = {"after", "before", "breakdowns", "heuristics", "metrics"}

FILES = {
    "rows.jsonl": [
        {"evidence": {"price": "$5"}, "answer": "It costs $5.", "label": 1, "spans": [], "set": "a"},
        {"evidence": "It costs $5.", "answer": "It costs $7.", "label": 0, "spans": [[9, 11]], "set": "a"},
    ],
    "bad.jsonl": [{"evidence": "It costs $5.", "answer": "It costs $5."}, {"evidence": "It costs $5.", "answer": []}],
    "squad.json": [
        {
            "data": [
                {
                    "paragraphs": [
                        {"context": "Oslo.", "qas": [{"id": "1", "question": "Where?", "answers": [{"text": "Oslo"}]}]}
                    ]
                }
            ]
        }
    ],
}
HOP = {"question": "Who is the CEO of Acme?", "cloze": "The CEO of Acme is", "answer_alias": []}
REWRITE = {"prompt": "The CEO of {} is", "subject": "Acme", "relation_id": "P169", "question": HOP["question"]}
CASE = {
    "case_id": 1,
    "requested_rewrite": [REWRITE | {"target_new": {"str": "Bo Lind"}, "target_true": {"str": "Ada Moss"}}],
    "questions": [HOP["question"]],
    "answer": "Ada Moss",
    "answer_alias": [],
    "new_answer": "Bo Lind",
    "new_answer_alias": [],
    "single_hops": [HOP | {"answer": "Ada Moss"}],
    "new_single_hops": [HOP | {"answer": "Bo Lind"}],
    "orig": {
        "triples": [["Q1", "P169", "Q2"]],
        "triples_labeled": [["Acme", "chief executive officer", "Ada Moss"]],
        "new_triples": [["Q1", "P169", "Q3"]],
        "new_triples_labeled": [["Acme", "chief executive officer", "Bo Lind"]],
        "edit_triples": [["Q1", "P169", "Q3"]],
    },
}


@pytest.fixture
def rows(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, content in {**FILES, "mquake.json": [[CASE]]}.items():
        (tmp_path / name).write_text("\n".join(map(json.dumps, content)))


def test_the_commands_keep_their_json_keys(cli, rows, tmp_path, pin, checker):
    promises = []

    def note(heading, documents):
        assert documents, heading
        promises.extend((heading, key) for document in documents for key in _keys(document))

    def printed(command, *arguments):
        done = cli(*command.split(), *arguments, "--json")
        assert done.stdout, done.stderr
        note(f"{command} --json", [json.loads(done.stdout)])

    def lines(heading, text):
        note(heading, list(map(json.loads, text.splitlines())))

    printed("check", "It costs $7.", "--evidence", '{"price": "$5"}')
    for name in ("rows.jsonl", "bad.jsonl"):
        printed("batch", name, "--output", "out.jsonl", "--overwrite")
        lines("batch, in a line of its output", (tmp_path / "out.jsonl").read_text())
        printed("negatives", name, "--output", "negatives.jsonl")
        lines("negatives, in a line of its output", (tmp_path / "negatives.jsonl").read_text())

    printed("batch", "rows.jsonl", "--output", "first.jsonl")
    printed("batch", "rows.jsonl", "bad.jsonl", "--output", "both.jsonl", "--by", "file")
    lines("batch, in a line of its output", (tmp_path / "both.jsonl").read_text())
    printed("batch", "rows.jsonl", "--output", "second.jsonl", "--baseline", "first.jsonl")

    printed("kb add", "kb", "--text", "The CEO of Acme is Ada Moss.")
    printed("kb edit", "kb", "The CEO of Acme is Bo Lind.", "--replaces", 1)
    printed("ask", "Who is the CEO of Acme?", "--kb", "kb")
    printed("kb search", "kb", "Acme")
    lines("kb export", cli("kb", "export", "kb").stdout)
    printed("kb retract", "kb", 2)
    for command in ("kb undo", "kb history", "kb index"):
        printed(command, "kb")
    printed("kb add", "kb", "--text", "The CEO of Acme is Ada Moss.", "--name", "notes")
    printed("kb sources", "kb")
    printed("kb conflicts", "kb")

    printed("data list")
    printed("data convert", "squad.json", "--output", "converted.jsonl")
    lines("data convert, in a line of its output", (tmp_path / "converted.jsonl").read_text())
    printed("data probes", "--output", ".", "--train-size", 30, "--evaluation-size", 30, "--format", "jsonl")
    printed("data audit", "probes_train_set.jsonl")
    printed("models list")

    for benchmark, *arguments in [
        ("fact-checking", "--num-samples", 2, "--no-write-outputs", "--system", "overlap"),
        ("grounding", "rows.jsonl"),
        ("hans", "probes_evaluation_set.jsonl", "--system", "overlap"),
        ("mquake", "mquake.json"),
        ("exam", "--solver", "text-search"),
    ]:
        printed(f"evaluate {benchmark}", *arguments)
        # These few rows leave some metrics undefined.
        promises += [(f"evaluate {benchmark} --json", f".metrics.{name}") for name in find_benchmark(benchmark).metrics]
        lines(f"runs export, of {benchmark}", cli("runs", "export", "latest").stdout)
    first = json.loads(cli("evaluate", "exam", "--solver", "random", "--json").stdout)["run"]
    cli("evaluate", "exam", "--solver", "random", "--seed", 1)
    printed("runs list")
    printed("runs show", "latest")
    printed("runs compare", first, "latest")

    # These two need hundreds of rows, and print their result's fields.
    for command, result in (("calibrate", Calibration), ("train", Training)):
        figures = {name: _example(Estimate) for name in FIGURES}
        note(f"{command} --json", [{"output": None, **_example(result), "before": figures, "after": figures}])
    pin("json.txt", promises)


def _keys(value, path=""):
    parent = path.rpartition(".")[2]
    if isinstance(value, list):
        for each in value:
            yield from _keys(each, path + "[]")
    elif isinstance(value, dict) and parent not in OPEN:
        for key, each in value.items():
            if path.endswith("breakdowns.*"):  # A group, under the data's own name.
                key = "GROUP"
            elif not path.endswith("GROUP.metrics"):
                yield f"{path}.{key}"
            yield from _keys(each, f"{path}.{'*' if parent in NAMED else key}")


def _example(kind):
    hints = typing.get_type_hints(kind)
    return {each.name: _example(hints[each.name]) if is_dataclass(hints[each.name]) else None for each in fields(kind)}
