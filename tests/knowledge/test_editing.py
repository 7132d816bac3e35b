"""Which fact an edit supersedes."""

from types import SimpleNamespace

import pytest

from factrail import AmbiguousEditError, InputError, KnowledgeBase
from factrail.models.protocols import Prediction

HANDBOOK = {
    "lockers": """# Lockers

If you cycle or run to work, you can ask the front desk for a locker, which is yours for a maximum of 90 days at a time.
Lockers are inspected on Mondays.

## Prices

| Size | Deposit | Hooks |
|---|---|---|
| Small | $5 | 2 |
| Large | $15 | 4 |

## Contacts

- Keys: Rita Voss
- Repairs: Sol Adler
""",
    "questions": "# Questions\n\nNobody can keep a locker for more than 90 days. Towels are free.\n",
}


def superseded(kb, sentence):
    """The texts that an edit supersedes. One that asks supersedes none."""
    try:
        return [fact.text for fact in kb.edit(sentence).ended]
    except AmbiguousEditError:
        return []


def scripted(scores):
    """A model that gives a stored fact the score of the word that it holds, and finds no other relation."""

    def judge(pairs):
        is_edit = [pair.claim.endswith("now.") for pair in pairs]
        found = [sum(score for word, score in scores.items() if f"is {word}" in pair.premise) for pair in pairs]
        return [Prediction(0, 1 - score * edit, score * edit) for score, edit in zip(found, is_edit, strict=True)]

    return SimpleNamespace(max_segments=2, judge=judge)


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
        ("Ana plays the position of point guard.", "Ana plays the position of defender."),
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
    assert superseded(kb, new) == []


@pytest.mark.parametrize(
    ("new", "olds"),
    [
        pytest.param(
            "Lockers can be kept for up to 120 days.",
            ["maximum of 90 days", "more than 90 days"],
            marks=pytest.mark.xfail(raises=AmbiguousEditError, reason="the long sentence says more, so it asks"),
        ),
        ("The deposit for a large locker has gone up to $20.", ["Deposit of Large"]),
        ("Locker repairs are now handled by Tim Orr.", ["Sol Adler"]),
        ("Padlocks are now sold at the front desk.", []),
    ],
)
def test_a_correction_is_found_in_long_sentences_tables_lists_and_several_pages(kb, new, olds):
    for name, text in HANDBOOK.items():
        kb.add_text(text, source=name, find_conflicts=False)
    ended = kb.edit(new).ended
    assert len(ended) == len(olds)
    assert all(old in fact.text for old, fact in zip(olds, ended, strict=True))


def test_another_owner_does_not_stay_in_force_unmentioned(kb):
    kb.add_facts(["Acme owns Globex."])
    try:
        change = kb.edit("Initech owns Globex.")
        mentioned = [*change.ended, *(conflict.other for conflict in change.conflicts)]
    except AmbiguousEditError as refusal:
        mentioned = refusal.candidates
    assert [fact.id for fact in mentioned] == [1]


@pytest.mark.parametrize(("red", "blue", "reason"), [(0.4, 0.6, "unsure"), (0.9, 0.99, "several")])
def test_a_doubt_changes_nothing_and_offers_the_likeliest_first(tmp_path, red, blue, reason):
    with KnowledgeBase(tmp_path, model=scripted({"red": red, "blue": blue})) as kb:
        kb.add_facts(["The bus is red.", "The bus is blue."])
        with pytest.raises(AmbiguousEditError) as refusal:
            kb.edit("We paint the bus green now.")
        assert (refusal.value.reason, [fact.id for fact in refusal.value.candidates]) == (reason, [2, 1])
        assert len(kb.history()) == 1


@pytest.mark.parametrize(("replaces", "ended", "left"), [(None, [1], [2]), (2, [2], [1]), ([], [], [1, 2])])
def test_a_possible_rival_that_stays_current_is_reported(tmp_path, replaces, ended, left):
    with KnowledgeBase(tmp_path, model=scripted({"red": 0.99, "blue": 0.5})) as kb:
        kb.add_facts(["The bus is red.", "The bus is blue."])
        change = kb.edit("We paint the bus green now.", replaces=replaces)
        assert ([fact.id for fact in change.ended], [each.other.id for each in change.conflicts]) == (ended, left)


def test_a_plain_nli_model_leaves_editing_to_the_default_model(tmp_path):
    with KnowledgeBase(tmp_path, model=SimpleNamespace(max_segments=1)) as kb:
        kb.add_facts(["The fare is 3 euros."])
        assert superseded(kb, "The fare is 4 euros.") == ["The fare is 3 euros."]


def test_a_triple_replaces_the_other_value_of_its_subject_and_relation_whatever_the_model_says(tmp_path):
    with KnowledgeBase(tmp_path, model=scripted({})) as kb:
        kb.add_facts([("Ana", "works on", "Apollo"), ("Ana", "works in", "Oslo"), ("Bob", "works on", "Apollo")])
        assert superseded(kb, ("Ana", "works on", "Gemini")) == ["Ana works on Apollo."]


def test_several_values_change_nothing_until_one_is_named(kb):
    kb.add_facts(["Ana works on Apollo.", "Ana works on Gemini."])
    with pytest.raises(AmbiguousEditError, match="Gemini") as refusal:
        kb.edit("Ana works on Mercury.")
    assert {fact.id for fact in refusal.value.candidates} == {1, 2}
    assert kb.edit("Ana works on Mercury.", replaces=2, dry_run=True).ended[0].id == 2
    assert len(kb.history()) == 1

    kb.edit("Ana works on Mercury.", replaces=2)

    assert [fact.text for fact in kb.facts()] == ["Ana works on Apollo.", "Ana works on Mercury."]
    with pytest.raises(InputError, match="already superseded"):
        kb.edit("Ana works on Skylab.", replaces=2)


def test_an_owner_keeps_what_else_it_owns(kb):
    kb.add_facts(["Initech owns Hooli.", "Globex is owned by Acme."])
    assert superseded(kb, "Initech owns Globex.") == ["Globex is owned by Acme."]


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
    assert superseded(kb, "Bob Stone lives in Rome.") == []
    assert superseded(kb, "Tom Hart lives in Rome.") == ["He lives in Oslo."]


def test_a_preview_names_no_change(kb):
    kb.add_facts(["The fare is 3 euros."])
    assert kb.edit("The fare is 4 euros.", replaces=1, dry_run=True).added[0].place == "not stored yet"


@pytest.mark.parametrize(
    ("heading", "sentence", "edit"),
    [
        ("Students ride at half price", "Show a student card at any kiosk.", "Students ride at 30% off."),
        ("Delivery is free", "Kiosks open at 8am.", "Delivery costs £4."),
    ],
)
def test_an_edit_of_what_a_heading_states_spares_the_sentence_under_it(tmp_path, heading, sentence, edit):
    with KnowledgeBase(tmp_path) as kb:
        kb.add_text(f"## {heading}\n\n{sentence}\n", find_conflicts=False)
        try:
            named = superseded(kb, edit)
        except AmbiguousEditError as refusal:
            named = [fact.text for fact in refusal.candidates]
        assert named == [heading]
        assert sentence in [fact.text for fact in kb.facts()]


@pytest.mark.parametrize("correct", [lambda kb: kb.retract(1), lambda kb: kb.edit("Delivery costs £4.", replaces=1)])
def test_a_corrected_heading_supports_nothing_through_the_facts_under_it(kb, checker, correct):
    kb.add_text("## Delivery is free\n\nParcels arrive in two days.\n", source="shop", find_conflicts=False)
    correct(kb)
    assert not checker.check("Delivery is free.", kb).passed
    assert checker.check("Parcels arrive in two days.", kb).passed
    kb.undo()
    assert checker.check("Delivery is free.", kb).passed


def test_a_value_that_means_nothing_without_its_heading_is_still_superseded(tmp_path):
    with KnowledgeBase(tmp_path) as kb:
        kb.add_text("## CEO\n\nNora Quill\n\n## Gift cards\n\nNot refundable.\n", find_conflicts=False)
        assert superseded(kb, "The CEO is Sam Idris.") == ["Nora Quill"]
        assert superseded(kb, "Gift cards can be refunded.") == ["Not refundable."]


def test_the_candidates_of_an_edit_are_listed_with_their_headings(tmp_path):
    with KnowledgeBase(tmp_path) as kb:
        kb.add_text("## E-bikes\n\nThe deposit is £50.\n\n## Vans\n\nThe deposit is £120.\n", find_conflicts=False)
        with pytest.raises(AmbiguousEditError, match=r"4: 'The deposit is £120\.' under 'Vans'"):
            kb.edit("The deposit is £60.")
