"""What factrail 0.1.0 wrote must open for ever. Never change a file in 0.1.0/: a new format gets a new folder.

expected.json holds what that release read back. Later ones may add keys to it, and may change nothing.
"""

import csv
import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import confined
import numpy as np
import pytest
from stored_samples import assert_holds

import factrail
from factrail.checking.profile import read_profile
from factrail.files.journal import open_journal
from factrail.models.adapter import read_adapter

STORED = Path(__file__).with_name("0.1.0")
EXPECTED = json.loads((STORED / "expected.json").read_text("utf-8"))
CHECKED, WITH_AN_ERROR, *_, INTERRUPTED = EXPECTED["runs"]
# That release gave a figure where the items define none: with nothing blocked, or with one label.
del EXPECTED["runs"][WITH_AN_ERROR]["report"]["metrics"]["precision"]
del EXPECTED["runs"][INTERRUPTED]["report"]["metrics"]["precision"]
del EXPECTED["runs"][INTERRUPTED]["report"]["metrics"]["balanced_accuracy"]


@pytest.fixture
def stored(tmp_path, monkeypatch):
    """A copy, since opening a file may migrate it."""
    copy = shutil.copytree(STORED, tmp_path / "stored")
    monkeypatch.setenv("FACTRAIL_HOME", str(copy / "home"))
    return copy


@pytest.fixture
def later_release(monkeypatch):
    monkeypatch.setattr(factrail, "__version__", "99.0")


@pytest.mark.usefixtures("stored", "later_release")
def test_the_runs_are_listed(cli):
    runs = json.loads(cli("runs", "list", "--json").stdout)
    assert [(run["benchmark"], run["status"], run["n"], run["accuracy"]) for run in reversed(runs)] == [
        ("grounding", "finished", 4, 1),
        ("grounding", "finished", 4, 0.5),
        ("fact-checking", "finished", 3, 1),
        ("hans", "finished", 2, 0.5),
        ("mquake", "finished", 2, 0.5),
        ("exam", "finished", 2, 0.75),
        ("grounding", "interrupted", 1, 1),
    ]


@pytest.mark.usefixtures("later_release")
@pytest.mark.parametrize("run", EXPECTED["runs"])
def test_a_run_is_shown_and_exported_whole(stored, cli, run):
    report, items = EXPECTED["runs"][run].values()
    assert_holds(factrail.load_report(run).to_dict(), report)
    assert f"Run {run}: {len(items)} item" in cli("runs", "show", run).stdout
    assert_holds([json.loads(line) for line in cli("runs", "export", run).stdout.splitlines()], items)
    table = csv.DictReader(cli("runs", "export", run, "--format", "csv").stdout.splitlines())
    assert [row["id"] for row in table] == [item["id"] for item in items]
    assert run in cli("runs", "export", run, "--format", "html").stdout


@pytest.mark.usefixtures("later_release")
def test_a_run_is_compared_with_an_old_one_and_a_new_one(stored):
    assert factrail.compare_runs(CHECKED, WITH_AN_ERROR).to_dict()["broken"] == ["ferry-2", "museum-2"]
    new = factrail.evaluate("grounding", stored / "data/labelled.jsonl", system=lambda answer, evidence: 0)
    assert_holds(factrail.compare_runs(CHECKED, new.run.id).to_dict(), {"n": 4, "broken": ["ferry-1", "museum-1"]})


def test_a_stopped_run_holds_all_that_resuming_needs(stored, monkeypatch):
    monkeypatch.setattr(factrail, "__version__", "0.1.0")
    report = factrail.evaluate("grounding", stored / "data/labelled.jsonl", system="overlap", resume=INTERRUPTED)
    assert (report.run.status, report.n, report.errors) == ("finished", 4, 0)


def test_the_knowledge_base_opens_whole_and_goes_on(stored):
    with factrail.KnowledgeBase(stored / "kb", create=False) as kb:
        assert_holds([fact.to_dict() for fact in kb.facts(ended_too=True)], EXPECTED["kb"]["facts"])
        assert_holds([change.to_dict() for change in kb.history()], EXPECTED["kb"]["history"])
        assert [hit.fact.text for hit in kb.search("CEO anvils", by_meaning=False)] == ["Ana Ruiz is the CEO of Acme."]
        assert factrail.ask("Where is the owner of Acme based?", kb).answer == "Leeds"
        assert [fact.text for fact in kb.undo(3).added] == ["Bob Stone is the CEO of Acme."]
        assert [fact.id for fact in kb.add_facts([("Acme", "owner", "Globex")], source="register").ended] == [6]


def test_the_knowledge_base_becomes_private_and_can_be_read_where_it_cannot_be_migrated(stored, missing):
    kb = stored / "kb"
    assert "Ana Ruiz" in confined.as_reader(kb, missing, "kb", "search", kb, "CEO", "--by-words").stdout
    assert (kb / "facts.sqlite").read_bytes() == (STORED / "kb/facts.sqlite").read_bytes()
    (kb / "index").mkdir()
    with factrail.KnowledgeBase(kb):
        assert [(kb / name).stat().st_mode & 0o777 for name in ("facts.sqlite", "index")] == [0o600, 0o700]


def test_the_first_synchronisation_clears_what_that_release_left_stale(stored):
    """Its folder was moved and added again, which doubled it, lost a correction, and kept a deleted page."""
    pages = {"fees.md": "The fee is $10. Cards are accepted. Bills come by mail.", "trips.md": "Trains are preferred."}
    (docs := stored / "docs").mkdir()
    for name, text in pages.items():
        (docs / name).write_text(text)
    with factrail.KnowledgeBase(stored / "kb-doubled", create=False) as kb:
        assert (kb.count(), len(kb.sources()), len(kb.history())) == (9, 5, 7)
        kb.add(docs)
        assert sorted(fact.text for fact in kb.facts()) == [
            "Bills come by mail.",
            "Cards are accepted.",
            "The fee is $12.",
            "Trains are preferred.",
        ]
        assert [source.path for source in kb.sources()] == [str(docs / name) for name in pages]
        with pytest.raises(factrail.InputError, match="undone already"):
            kb.undo(4)
        assert [fact.text for fact in kb.undo(2).added] == ["The fee is $10."]


def test_the_choice_of_index_is_remembered(stored):
    shutil.copy(stored / "index-choice.json", stored / "kb")
    with factrail.KnowledgeBase(stored / "kb") as kb:
        assert kb.index == "http://search.example:9200"


def test_the_profile_opens_whole():
    profile, written = read_profile(STORED / "profile.json"), json.loads((STORED / "profile.json").read_bytes())
    assert (profile.threshold, profile.model, profile.notes) == (0.35, "base", {"rows": 120})
    assert (profile.weights, profile.revision) == (written["weights"], written["revision"])


def test_the_profile_asks_to_be_fitted_again_and_its_low_threshold_does_not_count():
    verdict = factrail.Checker(profile=STORED / "profile.json").check("Staff get a free car.", "Staff get a desk.")
    assert (verdict.threshold, verdict.passed) == (0.5, False)
    assert "factrail calibrate" in verdict.warnings[0]


def test_the_adapter_makes_the_same_changes():
    adapter = read_adapter(STORED / "adapter")
    assert (adapter.base, adapter.base_revision, adapter.training) == ("owner/model", "abc123", {"seed": 1})
    assert adapter.merge("dense.weight", np.ones((2, 2))).tolist() == [[1.5, 0], [2, -1]]
    assert adapter.merge("dense.bias", np.ones(2)).tolist() == [1.25, 1.5]
    assert [(name, head.weight.tolist(), head.bias) for name, head in adapter.heads.items()] == [
        ("token_head", [1, -2], 0.25)
    ]
    assert adapter.max_segments == 1


@pytest.mark.slow
def test_the_adapter_that_the_release_shipped_still_tells_true_answers_from_false_ones():
    report = factrail.evaluate("fact-checking", num_samples=20, model=STORED / "shipped-adapter")
    assert report.errors == 0
    assert report.metrics["accuracy"].value >= 0.9


def test_a_stopped_batch_is_known_for_what_it_is(stored):
    with open_journal(stored / "batch/verdicts.jsonl", {"factrail version": "0.1.0", "threshold": 0.5}) as journal:
        lines = journal.earlier_lines(["ferry-1", "ferry-2", "museum-1", "museum-2"])
        assert [line["status"] for line in lines] == ["supported", "contradicted"]


@pytest.mark.parametrize(
    ("name", "command"),
    [
        ("home/runs.sqlite", "runs delete latest"),
        ("kb/facts.sqlite", "kb undo kb"),
        ("kb/index-choice.json", "kb index kb embedded"),
        ("profile.json", "check A. --evidence B. --profile profile.json"),
        ("adapter/adapter.json", "check A. --evidence B. --model ./adapter"),
        ("batch/.verdicts.jsonl.resume", "batch data/labelled.jsonl --output batch/verdicts.jsonl"),
    ],
)
def test_a_newer_format_is_refused_in_one_line_and_nothing_changes(stored, cli, monkeypatch, name, command):
    monkeypatch.chdir(stored)
    factrail.KnowledgeBase("kb").close()  # Opening it migrates it.
    shutil.copy("index-choice.json", "kb")
    if name.endswith(".sqlite"):
        with closing(sqlite3.connect(name)) as database:
            database.execute("PRAGMA user_version = 99")
    else:
        Path(name).write_text(Path(name).read_text().replace(": 1,", ": 99,", 1))
    before = {file: file.read_bytes() for file in stored.rglob("*") if file.is_file()}

    refused = cli(*command.split())

    (line,) = refused.stderr.splitlines()
    assert (refused.returncode, "Upgrade" in line) == (2, True)
    assert {file: file.read_bytes() for file in before} == before
