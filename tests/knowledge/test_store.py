"""The folder on disk: backups, permissions, and rebuilding it while it is open."""

import shutil
import stat
import subprocess
import sys

import pytest

from factrail import InputError, KnowledgeBase, StorageError

CRASH = """
import os, sys, factrail
kb = factrail.KnowledgeBase(sys.argv[1])
kb.add_facts(["The bus is red.", "The tram is blue."])
kb.retract(1)
os._exit(0)
"""


def found(kb):
    return [hit.fact.text for hit in kb.search("bus tram", by_meaning=False)]


def test_a_backup_after_a_crash_has_every_write_and_overwrites_nothing(cli, tmp_path):
    subprocess.run([sys.executable, "-c", CRASH, tmp_path / "kb"], check=True)
    assert (tmp_path / "kb/facts.sqlite-wal").stat().st_size
    assert cli("kb", "backup", tmp_path / "kb", tmp_path / "copy").returncode == 0
    assert [file.name for file in (tmp_path / "copy").iterdir()] == ["facts.sqlite"]
    with KnowledgeBase(tmp_path / "copy", create=False) as copy:
        assert (found(copy), copy.undo().undoes) == (["The tram is blue."], 2)
        for taken in ("kb", "copy", "kb/facts.sqlite"):
            with pytest.raises(InputError, match="Name a new folder"):
                copy.backup(tmp_path / taken)


def test_an_open_base_follows_its_folder_when_that_is_rebuilt_or_restored(kb, tmp_path):
    kb.add_facts(["The bus is red."])
    assert found(kb) == ["The bus is red."]
    kb.backup(tmp_path / "copy")
    shutil.rmtree(kb.folder)
    for use in (found, lambda kb: kb.add_facts(["The van is white."])):
        with pytest.raises(StorageError, match="being rebuilt"):
            use(kb)
    assert not kb.folder.exists()

    with KnowledgeBase(kb.folder) as rebuilt:
        rebuilt.add_facts(["The bus is green."])
        assert found(kb) == ["The bus is green."]
        assert [fact.text for fact in kb.retract(1).ended] == ["The bus is green."]
        assert found(rebuilt) == []

    kb.folder.rename(tmp_path / "old")
    (tmp_path / "copy").rename(kb.folder)
    kb.add_facts(["The tram is blue."])
    kb.close()
    with KnowledgeBase(kb.folder) as reopened:
        assert found(reopened) == ["The bus is red.", "The tram is blue."]


def test_no_other_user_can_read_the_facts(kb, tmp_path):
    kb.add_facts(["The bus is red."])
    kb.search("bus")
    kb.backup(tmp_path / "copy")
    stores = [*tmp_path.rglob("*.sqlite*"), kb.folder / "index/words"]
    assert len(stores) > 5
    assert {stat.S_IMODE(path.stat().st_mode) for path in stores} == {0o600, 0o700}
