"""Which fact an edit supersedes."""

import pytest

from factrail import AmbiguousEditError, InputError


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("The CEO of Acme is Bob Stone.", "The CEO of Acme is Ana Ruiz."),
        ("Bob Stone is the CEO of Acme Ltd.", "Ana Ruiz is the CEO of Acme."),
        ("Bob Stone is the CEO of Acme.", "Acme's chief executive is Ana Ruiz"),
        ("Acme is headquartered in Oslo.", "The headquarters of Acme is in Lima."),
        ("Acme owns Globex.", "Globex is owned by Initech."),
        ("Globex is owned by Acme.", "Initech owns Globex."),
        ("The Platform team is led by Bob Stone.", "Ana Ruiz leads the Platform team."),
        ("The author of Tidewater is Bob Stone.", "Ana Ruiz wrote Tidewater."),
        ("Acme was founded by Bob Stone in 1990.", "Acme was founded in 1992."),
        ("Refunds are accepted within 30 days.", "Refunds are accepted within 60 days."),
        ("Acme has 400 employees.", "Acme has 520 employees."),
        ("Acme owns Globex.", "Acme does not own Globex."),
        ("The balance of Acme is -50.", "The balance of Acme is 50."),
        ("The fee of Acme is $5.", "The fee of Acme is €5."),
        ("The shop opens at 9 am on Monday.", "The shop opens at 8 am on Monday."),
        (("Acme", "ceo", "Bob Stone"), "The CEO of Acme is Ana Ruiz."),
    ],
)
def test_another_value_is_superseded(kb, old, new):
    kb.add_facts([old, "The CEO of Umbrella is Bob Stone.", "Acme sells anvils."])
    assert [fact.id for fact in kb.edit(new).ended] == [1]
    assert [fact.id for fact in kb.facts()] == [2, 3, 4]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("The CEO of Acme is Bob Stone.", "The CFO of Acme is Ana Ruiz."),
        ("The CEO of Acme is Bob Stone.", "The CEO of Acme Robotics is Ana Ruiz."),
        ("Ana was born in Oslo.", "Ana died in Lima."),
        ("Ana was born in Oslo.", "Ana lives in Lima."),
        ("Ana was born in Oslo.", "Ana was born in 1970."),
        ("Ana is a doctor.", "Ana is tall."),
        ("Acme has 400 employees.", "Acme has 3 offices."),
        ("Acme owns Globex.", "Globex owns Initech."),
        ("Ana lives in Oslo.", "Bob lives in Oslo."),
        ("France borders Spain.", "Italy borders France."),
        ("Globex was founded by Bob Stone.", "Ana Ruiz joined Globex."),
        ("The CEO of Globex is Bob Stone.", "Ana Ruiz works for Globex."),
        ("Mia teaches Physics.", "Mia teaches at Oak School."),
        ("In 2022, the profit of Acme was 2 million.", "In 2023, the profit of Acme was 3 million."),
        ("In 2019, the CEO of Acme was Al Gray.", "The CEO of Acme is Jo Park."),
        ("Acme employs 40 people.", "Acme employs Tom Hart."),
        ("Acme Inc is based in Boston.", "Acme GmbH is based in Berlin."),
        ("The shop opens at 9 am on Saturday.", "The shop opens at 8 am on Monday."),
        ("Gate 4 opens at 9.", "Gate 5 opens at 10."),
    ],
)
def test_a_fact_about_something_else_stays(kb, old, new):
    kb.add_facts([old])
    assert kb.edit(new).ended == ()
    assert kb.count() == 2


def test_several_values_change_nothing_until_one_is_named(kb):
    kb.add_facts(["Ana works on Apollo.", "Ana works on Gemini."])
    with pytest.raises(AmbiguousEditError, match="Gemini") as refusal:
        kb.edit("Ana works on Mercury.")
    assert [fact.id for fact in refusal.value.candidates] == [1, 2]
    assert kb.edit("Ana works on Mercury.", replaces=2, dry_run=True).ended[0].id == 2
    assert len(kb.history()) == 1

    kb.edit("Ana works on Mercury.", replaces=2)

    assert [fact.text for fact in kb.facts()] == ["Ana works on Apollo.", "Ana works on Mercury."]
    with pytest.raises(InputError, match="already superseded"):
        kb.edit("Ana works on Skylab.", replaces=2)


def test_an_edit_that_could_correct_either_of_its_ends_asks_which(kb):
    kb.add_facts(["Initech owns Hooli.", "Globex is owned by Acme."])
    with pytest.raises(AmbiguousEditError) as refusal:
        kb.edit("Initech owns Globex.")
    assert [fact.id for fact in refusal.value.candidates] == [1, 2]


def test_one_value_stated_twice_is_one_fact(kb):
    kb.add_facts(["The CEO of Acme is Bob Stone.", "Bob Stone is the CEO of Acme."])
    assert kb.edit("The CEO of Acme is Ana Ruiz.").ended_count == 2


def test_repeating_an_edit_changes_nothing(kb):
    kb.edit("The CEO of Acme is Ana Ruiz.")
    assert kb.edit("the CEO of Acme is Ana Ruiz").id is None


def test_an_edit_finds_a_pronoun_and_takes_its_heading(kb, tmp_path):
    (tmp_path / "plans.md").write_text("# Europe\n\nThe Pro plan includes support. It costs $30 a month.\n")
    kb.add(tmp_path / "plans.md")
    change = kb.edit("The Pro plan costs $40 a month.")
    assert (change.ended[0].text, change.added[0].context) == ("It costs $30 a month.", "Europe")


@pytest.mark.parametrize("new", ["Initech is owned by Umbrella.", "Acme no longer owns Initech."])
def test_one_item_of_a_list_is_not_corrected_at_the_cost_of_the_rest(kb, new):
    kb.add_facts(["Acme owns Globex and Initech."])
    with pytest.raises(AmbiguousEditError, match="also says other things"):
        kb.edit(new)


def test_the_same_sentence_under_another_heading_is_another_fact(kb, tmp_path):
    (tmp_path / "offices.md").write_text("# Acme\nThe office is in Oslo.\n# Globex\nThe office is in Rome.\n")
    kb.add(tmp_path / "offices.md")
    assert [fact.context for fact in kb.edit("The office is in Rome.", replaces=2).added] == ["Acme"]


def test_a_pronoun_follows_the_name_before_it_when_that_changes(kb):
    kb.add_facts(["Bob Stone is the CEO of Acme. He lives in Oslo."], source="staff")
    kb.add_facts(["The CEO of Acme is Tom Hart. He lives in Oslo."], source="staff")
    assert kb.edit("Bob Stone lives in Rome.").ended == ()
    assert [fact.text for fact in kb.edit("Tom Hart lives in Rome.").ended] == ["He lives in Oslo."]
