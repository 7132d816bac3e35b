"""What factrail 0.2.0 wrote must open for ever. Never change a file in 0.2.0/: a new format gets a new folder."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from starlette.testclient import TestClient
from stored_samples import assert_holds

import factrail
from factrail.checking.profile import read_profile
from factrail.models.adapter import read_adapter
from factrail.server.app import create_app
from factrail.server.settings import Settings

STORED = Path(__file__).with_name("0.2.0")
EXPECTED = json.loads((STORED / "expected.json").read_text("utf-8"))


@pytest.fixture
def stored(tmp_path, monkeypatch):
    """A copy, as a later release finds it."""
    copy = shutil.copytree(STORED, tmp_path / "stored")
    monkeypatch.setenv("FACTRAIL_HOME", str(copy / "home"))
    monkeypatch.setattr(factrail, "__version__", "99.0")
    return copy


@pytest.mark.usefixtures("stored")
def test_the_run_opens():
    report = factrail.load_report(EXPECTED["run"]["id"])
    assert (report.n, report.metrics["accuracy"].value) == (EXPECTED["run"]["n"], EXPECTED["run"]["accuracy"])


def test_the_knowledge_base_opens_whole_and_goes_on(stored):
    with factrail.KnowledgeBase(stored / "kb", create=False) as kb:
        assert_holds([fact.to_dict() for fact in kb.facts(ended_too=True)], EXPECTED["kb"]["facts"])
        assert_holds([change.to_dict() for change in kb.history()], EXPECTED["kb"]["history"])
        assert [fact.text for fact in kb.undo(2).added] == ["The fee is $10."]


def test_the_audit_opens_whole(stored, checker):
    about, rows = EXPECTED["audit"].values()
    with TestClient(create_app(checker, Settings(kb=stored / "kb")), base_url="http://localhost") as client:
        assert_holds(client.get("/internal/audits").json()["audits"], [about])
        assert_holds(client.get(f"/internal/audits/{about['id']}/rows").json(), rows)


def test_the_profile_opens_whole():
    profile = read_profile(STORED / "profile.json")
    assert (profile.threshold, profile.model, profile.revision, profile.notes) == (
        0.35,
        "base",
        "abc123",
        {"rows": 120},
    )
    assert profile.weights == {"bias": 0.5, "support": 0.4, "answer_length": -0.1}


def test_the_adapter_makes_the_same_changes():
    adapter = read_adapter(STORED / "adapter")
    assert (adapter.base, adapter.base_revision, adapter.max_segments) == ("owner/model", "abc123", 8)
    assert adapter.merge("dense.weight", np.ones((2, 2))).tolist() == [[1.5, 0], [2, -1]]
    assert (adapter.heads["claim_head"].weight.tolist(), adapter.heads["claim_head"].bias) == ([1, -2], 0.25)
