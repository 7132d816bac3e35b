"""Kills, damage, and several processes at once."""

import shutil
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from unittest.mock import Mock

import confined
import pytest

from factrail import FactrailError, KnowledgeBase
from factrail.knowledge.store.reader import Store

pytestmark = pytest.mark.slow

KILLED = """
import os, sys
from factrail import KnowledgeBase
from factrail.knowledge.store import transaction
from factrail.knowledge.store import reader
base = KnowledgeBase(sys.argv[1])
base.add_facts(["The tram is blue."])
owner, name = {"store": (transaction.Transaction, "finish"), "index": (reader.Store, "added_or_revived")}[sys.argv[2]]
setattr(owner, name, lambda *_: os.kill(os.getpid(), 9))
base.edit("The bus is green.", replaces=1)
"""


@pytest.fixture
def kb(either_kb):
    return either_kb


def found(kb, query):
    return sorted(hit.fact.text for hit in kb.search(query, 100, by_meaning=False))


@pytest.mark.parametrize(("before", "bus"), [("store", "The bus is red."), ("index", "The bus is green.")])
def test_a_kill_loses_no_acknowledged_fact_and_leaves_no_index_stale(kb, before, bus):
    kb.add_facts(["The bus is red."])
    assert subprocess.run([sys.executable, "-c", KILLED, kb.folder, before]).returncode == -9
    assert found(kb, "bus tram") == [bus, "The tram is blue."]
    assert [triple.value for _, triple in kb.retriever.indexes.triples().about("the bus")] == [bus.split()[-1][:-1]]
    assert kb.add_facts(["The van is white."]).added_count == 1


@pytest.mark.parametrize("stage", ["store", "index"])
def test_readers_work_during_a_write(kb, monkeypatch, stage):
    kb.add_facts(["The bus is red."])
    is_inside, may_go_on = threading.Event(), threading.Event()

    def paused(items, at):
        if at == stage:
            is_inside.set()
            assert may_go_on.wait(30)
        yield from items

    gained = Store.added_or_revived
    monkeypatch.setattr(Store, "added_or_revived", lambda *arguments: paused(gained(*arguments), "index"))
    with ThreadPoolExecutor() as pool, KnowledgeBase(kb.folder) as other:
        writing = pool.submit(kb.add_facts, paused(["The tram is red."], "store"))
        assert is_inside.wait(30)
        assert found(kb, "red") == found(other, "red") == ["The bus is red."]
        may_go_on.set()
        writing.result()
        assert found(other, "red") == ["The bus is red.", "The tram is red."]


def test_two_processes_can_write_at_once(tmp_path):
    adding = "factrail.KnowledgeBase(sys.argv[1]).add_facts([f'Bus {n} of line {os.getpid()} is red.'])"
    script = f"import os, sys, factrail\nfor n in range(4): {adding}"
    writers = [subprocess.Popen([sys.executable, "-c", script, tmp_path / "kb"]) for _ in range(2)]
    assert [writer.wait() for writer in writers] == [0, 0]
    with KnowledgeBase(tmp_path / "kb") as kb:
        assert len(found(kb, "bus")) == 8


@pytest.mark.parametrize("pattern", ["*", "*.idx", "*.term", "*.fast", "links*"])
def test_damaged_indexes_are_rebuilt(kb, pattern):
    kb.add_facts(["The bus is red."])
    kb.retriever.indexes.triples()
    kb.close()
    for file in (kb.folder / "index").rglob(pattern):
        if file.is_file():
            file.write_bytes(b"rubbish" * 200)
    with KnowledgeBase(kb.folder) as reopened:
        assert found(reopened, "bus") == ["The bus is red."]
        assert reopened.retriever.indexes.triples().about("bus")


@pytest.mark.parametrize(
    ("suffix", "use"),
    [("idx", "search"), ("term", "search"), ("term", "write"), ("fast", "search"), ("fieldnorm", "write")],
)
def test_damage_that_shows_only_in_use_is_mended_too(tmp_path, suffix, use):
    with KnowledgeBase(tmp_path) as kb:
        kb.add_facts([f"Bus {number} is red." for number in range(300)])
        files = list((tmp_path / "index").rglob(f"*.{suffix}"))
        kb.add_facts(["The tram is blue."])
    for file in files:
        content = file.read_bytes()
        spoiled = len(content) - 150  # Its footer stays sound, and so does the newer segment, which holds the mark.
        file.write_bytes(b"\xff" * spoiled + content[spoiled:])
    with KnowledgeBase(tmp_path) as kb:
        if use == "write":
            kb.retract(1)
        assert len(kb.search("bus", 1000, by_meaning=False)) == 300 - (use == "write")


@pytest.mark.parametrize("then_write", [False, True])
def test_links_and_vectors_are_rebuilt_when_only_their_pages_are_damaged(tmp_path, then_write):
    def use(kb):
        return kb.retriever.indexes.triples().about("the bus")[0][1].value, kb.search("red coach", 1)[0].fact.text

    with KnowledgeBase(tmp_path) as kb:
        kb.add_facts(["The bus is red.", "Ana lives in Oslo."])
        use(kb)
    # The first page holds the schema, and the second holds the links' mark.
    for pattern, sound in (("links*.sqlite", 2 * 4096), ("vectors*.sqlite", 4096)):
        (file,) = (tmp_path / "index").glob(pattern)
        file.write_bytes(file.read_bytes()[:sound].ljust(file.stat().st_size, b"\xff"))
    with KnowledgeBase(tmp_path) as kb:
        if then_write:
            kb.retract(2)
        assert use(kb) == ("red", "The bus is red.")


def test_a_stored_change_is_no_error_though_its_index_cannot_follow(tmp_path, monkeypatch, caplog):
    with KnowledgeBase(tmp_path) as kb:
        kb.add_facts(["The bus is red."])
        with monkeypatch.context() as full:
            full.setattr("tantivy.Document", Mock(side_effect=OSError("No space left on device")))
            assert kb.add_facts(["The tram is red."]).added_count == 1
        assert "No space left" in caplog.text
        assert found(kb, "red") == ["The bus is red.", "The tram is red."]


def test_a_full_disk_stores_none_of_a_write_and_says_so_in_one_line(tmp_path):
    (tmp_path / "buses.txt").write_text("".join(f"Bus {number} is blue.\n" for number in range(990)))
    with KnowledgeBase(tmp_path / "kb") as kb:
        kb.add_facts(["The bus is red."])
    full = confined.without_room(50_000, "kb", "add", kb.folder, tmp_path / "buses.txt")

    (line,) = full.stderr.splitlines()
    assert (full.returncode, "facts.sqlite: it cannot be written" in line) == (2, True)
    with KnowledgeBase(kb.folder) as kb:
        assert (found(kb, "bus"), len(kb.history())) == (["The bus is red."], 1)


def test_a_read_only_base_is_searched_and_refuses_a_write_in_one_line(tmp_path, missing):
    with KnowledgeBase(tmp_path) as kb:
        kb.add_facts(["The bus is red."])
    assert (
        "The bus is red." in confined.as_reader(tmp_path, missing, "kb", "search", tmp_path, "bus", "--by-words").stdout
    )
    (line,) = confined.as_reader(tmp_path, missing, "kb", "retract", tmp_path, 1).stderr.splitlines()
    assert "cannot be written" in line
    edit = "kb", "edit", tmp_path, "The bus is blue.", "--replaces", 1, "--dry-run"
    preview = confined.as_reader(tmp_path, missing, *edit)
    assert "superseded 1: The bus is red." in preview.stdout


def test_an_index_that_cannot_be_rebuilt_is_one_error(tmp_path, monkeypatch):
    def fail(*_):
        raise ValueError("No space left on device")

    with KnowledgeBase(tmp_path) as kb:
        kb.add_facts(["The bus is red."])
        monkeypatch.setattr("tantivy.Query.boolean_query", fail)
        with pytest.raises(FactrailError, match=r"Cannot rebuild the search index .*No space left.*facts are safe"):
            found(kb, "bus")


def test_an_index_of_another_history_is_rebuilt(kb, tmp_path):
    kb.add_facts(["The bus is red."])
    kb.close()
    with KnowledgeBase(tmp_path / "other") as other:
        other.add_facts(["The tram is blue."])
    shutil.copy(other.folder / "facts.sqlite", kb.folder)
    with KnowledgeBase(kb.folder) as restored:
        assert (found(restored, "bus"), found(restored, "tram")) == ([], ["The tram is blue."])


def test_a_damaged_record_is_refused_and_left_alone(kb):
    kb.close()
    path = kb.folder / "facts.sqlite"
    path.write_bytes(b"rubbish" * 200)
    with pytest.raises(FactrailError, match=r"facts\.sqlite: it is damaged"):
        KnowledgeBase(kb.folder)
    assert path.read_bytes() == b"rubbish" * 200


def test_an_emptied_record_is_not_taken_for_a_new_one(tmp_path):
    with KnowledgeBase(tmp_path) as kb:
        kb.add_facts(["The bus is red."])
    (tmp_path / "facts.sqlite").write_bytes(b"")
    with pytest.raises(FactrailError, match=r"damaged \(empty\)"):
        KnowledgeBase(tmp_path)
