"""Adding, searching, retracting and undoing."""

import pytest

from factrail import InputError, KnowledgeBase
from factrail.knowledge.index import indexes


@pytest.fixture
def kb(either_kb):
    return either_kb


def current(kb):
    return [fact.text for fact in kb.facts()]


def found(kb, query, **options):
    return [hit.fact.text for hit in kb.search(query, **options)]


def test_search_stems_words_and_ranks_rare_ones_higher(kb):
    kb.add_facts(["The ferry leaves at nine.", "The bus leaves at ten.", "Cafés open early."])
    assert found(kb, "ferries leaving", by_meaning=False) == ["The ferry leaves at nine.", "The bus leaves at ten."]
    assert found(kb, "CAFE", by_meaning=False) == ["Cafés open early."]


def test_a_small_base_is_searched_by_meaning_and_a_large_one_by_words(kb, monkeypatch):
    kb.add_facts(["Ana is married to Tom.", "The ferry leaves at nine."])
    assert found(kb, "spouse") == ["Ana is married to Tom."]
    monkeypatch.setattr(indexes, "MAX_FULLY_EMBEDDED", 2)
    kb.add_facts(["The bus leaves at ten."])
    assert found(kb, "spouse") == []
    assert found(kb, "when the boat leaves", by_meaning=True)[0] == "The ferry leaves at nine."


@pytest.mark.parametrize(
    "query", ['"ferry', "ferry AND NOT nine", "-ferry", "id:0 ferry*", "(ferry^9 [a TO", "ferry\0"]
)
def test_query_syntax_is_just_text(kb, query):
    kb.add_facts(["The ferry leaves at nine.", "Cafés open early."])
    assert found(kb, query, by_meaning=False) == ["The ferry leaves at nine."]


@pytest.mark.parametrize("query", ["", "*", "  ", "\ud800"])
def test_a_query_without_words_finds_nothing(kb, query):
    assert found(kb, query) == []
    kb.add_facts(["The ferry leaves at nine."])
    assert found(kb, query, by_meaning=False) == []


def test_a_query_can_have_thousands_of_words(kb):
    kb.add_facts(["The ferry leaves at nine.", "The bus is red.", "The bus takes the ferry."])
    query = " ".join(["bus", *(f"word{number}" for number in range(2500)), "ferry"])
    hits = found(kb, query, by_meaning=False)
    assert (hits[0], len(hits)) == ("The bus takes the ferry.", 3)


def test_a_changed_file_replaces_its_old_content_and_keeps_the_rest(kb, tmp_path):
    file = tmp_path / "notes.txt"
    file.write_text("The ferry leaves at nine.\nThe bus is red.\n")
    kb.add(file)
    assert kb.add(file).id is None
    file.write_text("The tram is blue.\n\nThe ferry leaves at nine.\n")

    change = kb.add(file)

    assert [[fact.text for fact in side] for side in (change.added, change.ended)] == [
        ["The tram is blue."],
        ["The bus is red."],
    ]
    assert (kb.fact(1).state, kb.fact(1).place, kb.fact(2).state) == ("current", f"{file}, line 3", "removed")
    assert found(kb, "bus", by_meaning=False) == []


def test_a_correction_outlives_the_next_version_of_its_file(kb, tmp_path):
    file = tmp_path / "notes.txt"
    file.write_text("The CEO of Acme is Bob Stone.\nThe bus is red.\n")
    kb.add(file)
    kb.edit("The CEO of Acme is Ana Ruiz.")
    kb.retract(2)
    file.write_text("The CEO of Acme is Bob Stone.\nThe bus is red.\nThe tram is blue.\n")
    kb.add(file)
    assert current(kb) == ["The CEO of Acme is Ana Ruiz.", "The tram is blue."]


def test_a_retracted_source_can_be_added_again(kb, tmp_path):
    file = tmp_path / "notes.txt"
    file.write_text("The bus is red.\n")
    kb.add(file)
    assert kb.retract(source=file).ended_count == 1
    assert current(kb) == []
    kb.add(file)
    assert current(kb) == ["The bus is red."]


def test_a_dry_run_of_a_retraction_says_what_would_go_and_changes_nothing(kb):
    [fact] = kb.add_facts(["The bus is red."], find_conflicts=False).added
    assert [each.text for each in kb.retract(fact.id, dry_run=True).ended] == ["The bus is red."]
    assert (current(kb), len(kb.history())) == (["The bus is red."], 1)


def test_one_bad_file_adds_nothing(kb, tmp_path):
    (tmp_path / "good.txt").write_text("The bus is red.\n")
    (tmp_path / "bad.csv").write_text("subject,relation,object\nAcme,owns,Globex\nAcme,owns,\n")
    with pytest.raises(InputError, match=r"bad\.csv, row 3: object is empty"):
        kb.add(tmp_path / "good.txt", tmp_path / "bad.csv")
    assert (current(kb), kb.history()) == ([], [])


def test_undo_steps_back_through_the_changes_and_can_itself_be_undone(kb):
    kb.add_facts(["The capital of Ruritania is Strelsau."])
    kb.edit("The capital of Ruritania is Zenda.")
    kb.edit("The capital of Ruritania is Hentzau.")
    with pytest.raises(InputError, match="since change 3, fact 2 is superseded"):
        kb.undo(2)

    kb.undo()
    last = kb.undo()
    assert found(kb, "capital", by_meaning=False) == ["The capital of Ruritania is Strelsau."]
    kb.undo(last.id)

    assert found(kb, "capital", by_meaning=False) == ["The capital of Ruritania is Zenda."]
    assert [fact.state for fact in kb.facts(ended_too=True)] == ["superseded", "current", "undone"]
    assert [(change.id, change.undoes) for change in kb.history(1)] == [(6, 5), (5, 2), (2, None), (1, None)]
    assert kb.undo().undoes == 2


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda kb: kb.retract(7), "no fact 7"),
        (lambda kb: kb.retract(10**30), "no fact 1000"),
        (lambda kb: kb.retract(), "nothing to retract"),
        (lambda kb: kb.retract(source="x.md"), "No facts were added from x.md"),
        (lambda kb: kb.undo(), "no change to undo"),
        (lambda kb: kb.undo(3), "no change 3"),
        (lambda kb: kb.add("Acme owns Globex."), "add_facts"),
        (lambda kb: kb.add_facts([" "]), "needs text"),
        (lambda kb: kb.add_facts([("a", "b")]), "a sentence or a"),
        (lambda kb: kb.edit("x" * 10_001), "at most 10,000"),
        (lambda kb: kb.search("x", 0), "limit from 1"),
        (lambda kb: KnowledgeBase(kb.folder / "other", create=False), "no knowledge base"),
    ],
)
def test_bad_input_is_named(kb, call, message):
    with pytest.raises(InputError, match=message):
        call(kb)


def test_a_correction_outlives_a_renamed_heading_and_a_retracted_file(kb, tmp_path):
    file = tmp_path / "staff.md"
    for heading in ("Staff", "People"):
        file.write_text(f"# {heading}\nThe CEO of Acme is Bob Stone.\n")
        kb.add(file)
        kb.edit("The CEO of Acme is Ana Ruiz.")
    assert (found(kb, "Bob", by_meaning=False), len(kb.history())) == ([], 3)
    kb.retract(source=file)
    kb.undo(2)
    assert current(kb) == []


def test_an_old_version_of_a_file_cannot_be_undone_under_a_newer_one(kb):
    for city in ("Oslo", "Rome", "Paris"):
        kb.add_facts([f"Acme is in {city}."], source="notes")
    with pytest.raises(InputError, match="since change 3"):
        kb.undo(2)


def test_one_triple_is_one_fact_and_two_sentences_are_two(kb):
    kb.add_facts(("Acme", "CEO", "Bob"))
    kb.add_facts("Acme is in Oslo. Acme calls Globex.")
    assert current(kb) == ["The CEO of Acme is Bob.", "Acme is in Oslo.", "Acme calls Globex."]
