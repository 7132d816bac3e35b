import shutil

import huggingface_hub
import pytest

from factrail.errors import ModelError
from factrail.models import hub
from factrail.models.presets import PRESETS


def test_a_presets_hub_name_has_the_presets_pin():
    assert hub.resolve(PRESETS["large"].hub_name) == hub.resolve("large")


def test_a_branch_is_looked_up_once(model_cache, monkeypatch):
    commits = iter(["a" * 40, "b" * 40])
    monkeypatch.setattr(huggingface_hub, "hf_hub_download", lambda *_, **__: f"snapshots/{next(commits)}/config.json")
    revisions = [hub.resolve(name).revision for name in ("o/m", "o/m@main", "o/m@v2", "o/m", "o/m@" + "c" * 40)]
    assert revisions == [letter * 40 for letter in "aabac"]


@pytest.mark.parametrize("name", ["", "bsae", "./no/such/folder", "a/b/c", "x" * 5000, "a\0b"], ids=range(6))
def test_a_name_of_no_known_kind_is_refused(name):
    with pytest.raises(ModelError, match=r"not a preset \(base, fast, large, multilingual\)"):
        hub.resolve(name)


def test_a_folders_revision_follows_its_contents(tiny_deberta, tmp_path):
    folder = tiny_deberta()
    before = hub.resolve(folder).revision
    assert hub.resolve(shutil.copytree(folder, tmp_path / "copy")).revision == before
    assert hub.resolve(tiny_deberta(seed=1)).revision != before
