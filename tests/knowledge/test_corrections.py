"""A correction stays with its sentence and its heading, whatever happens to the page."""

import pytest

from factrail import InputError

OLD, NEW = "The fee is $10 a month.", "The fee is $12 a month."


def fees(kb):
    return sorted((fact.context, fact.text) for fact in kb.facts() if "fee" in fact.text)


@pytest.fixture
def publish(kb, tmp_path):
    """Make the folder hold these pages, each a text by its heading, and add it. Basic's fee has been corrected."""

    def publish(**pages):
        for file in folder.iterdir():
            file.unlink()
        for name, sections in pages.items():
            (folder / f"{name}.md").write_text("".join(f"# {title}\n\n{text}\n\n" for title, text in sections.items()))
        return kb.add(folder, find_conflicts=False)

    (folder := tmp_path / "docs").mkdir()
    publish(plans={"Basic": OLD})
    kb.edit(NEW, replaces=2)
    return publish


def test_the_same_sentence_under_a_new_heading_does_not_take_the_correction(kb, publish):
    publish(plans={"Starter": OLD, "Basic": OLD})
    assert fees(kb) == [("Basic", NEW), ("Starter", OLD)]
    publish(plans={"Starter": OLD})
    publish(plans={})
    publish(plans={"Starter": OLD})
    assert fees(kb) == [("Basic", NEW), ("Starter", OLD)]


def test_a_page_can_adopt_the_correction_and_give_the_old_fee_to_another_plan(kb, publish):
    assert publish(plans={"Starter": OLD, "Basic": NEW}).still_current == ()
    assert fees(kb) == [("Basic", NEW), ("Basic", NEW), ("Starter", OLD)]


@pytest.mark.parametrize(
    "versions",
    [
        [{"plans": {}}, {"plans": {"Basic": OLD}}],
        [{"plans": {}}, {"plans": {"Essential": OLD}}],
        [{"other": {"Staff": "We are ten."}}, {"prices": {"Basic": OLD}}],
        [{"plans": {"Starter": OLD, "Essential": OLD}}],
        [{"plans": {"Basic": OLD}, "copy": {"Basic": OLD}}],
        [{"plans": {"Trial": "It is free."}, "billing": {"Billing": f"We bill by card. {OLD}"}}],
    ],
    ids=["emptied", "retitled while empty", "deleted", "retitled in doubt", "copied", "moved to another page"],
)
def test_a_corrected_sentence_that_comes_back_is_held_until_the_correction_is_undone(kb, publish, versions):
    *_, change = [publish(**pages) for pages in versions]
    assert ([text for _, text in fees(kb)], {fact.text for fact in change.held}) == ([NEW], {OLD})
    assert OLD not in [fact.text for fact in change.added]
    kb.undo(2)
    assert [text for _, text in fees(kb)] == [OLD] * str(versions[-1]).count(OLD)


def test_an_edit_and_the_edit_of_it_follow_their_heading_when_it_is_renamed(kb, publish):
    def found(heading):
        return [hit.fact.text for hit in kb.search(heading, by_meaning=False) if hit.fact.is_edit]

    newer = "The fee is $14 a month."
    second = kb.edit(newer, replaces=3)
    renaming = publish(plans={"Essential": OLD})
    assert (fees(kb), found("Essential"), found("Basic")) == ([("Essential", newer)], [newer], [])
    assert [fact.text for fact in renaming.added + renaming.ended] == ["Essential", "Basic"]
    kb.undo(second.id)
    assert (fees(kb), found("Essential")) == ([("Essential", NEW)], [NEW])
    kb.undo(renaming.id)
    assert (fees(kb), found("Basic")) == ([("Basic", NEW)], [NEW])


def test_a_correction_that_its_page_adopted_goes_when_the_page_moves_on(kb, publish):
    publish(plans={"Basic": NEW})
    publish(plans={"Basic": "The fee is $15 a month."})
    assert fees(kb) == [("Basic", "The fee is $15 a month.")]


def test_a_correction_whose_sentence_was_rewritten_is_reported(publish):
    assert [fact.text for fact in publish(plans={"Basic": "The fee is $15 a month."}).still_current] == [NEW]


@pytest.mark.parametrize("correct", [lambda kb: kb.retract(2), lambda kb: kb.edit(NEW, replaces=2)])
def test_every_copy_is_corrected_and_the_same_words_elsewhere_are_reported(kb, correct):
    kb.add_text(f"# Basic\n\n{OLD} {OLD}\n\n# Starter\n\n{OLD}", source="plans")
    kb.add_text(f"# Basic\n\n{OLD}", source="summary")
    kb.add_facts([OLD, OLD.lower().removesuffix(".")])
    change = correct(kb)
    assert (change.ended_count, [fact.context for fact in change.still_current]) == (5, ["Starter"])
    assert kb.undo().added_count == 5


def test_a_sentence_can_be_stated_again_outright(kb, publish):
    assert [fact.state for fact in kb.add_facts([OLD]).added] == ["current"]
    publish(plans={"Basic": OLD, "Staff": "We are ten."})
    assert ("", OLD) in fees(kb)


def test_no_fact_stays_superseded_by_an_undone_edit(kb, publish):
    removal = publish(plans={"Basic": "It is popular."})
    kb.undo(2)
    kb.undo(removal.id)
    assert fees(kb) == [("Basic", OLD)]


def test_a_change_is_not_undone_twice_nor_redone_beside_a_rival(kb):
    kb.add_facts([OLD])
    first = kb.retract(1)
    undo = kb.undo()
    kb.retract(1)
    with pytest.raises(InputError, match="undone already"):
        kb.undo(first.id)
    with pytest.raises(InputError, match="since change 4, fact 1 is retracted"):
        kb.undo(undo.id)
    assert kb.count() == 0


def test_stating_a_correction_again_adds_no_duplicate(kb):
    kb.add_text(f"# Basic\n\n{OLD}", source="fees", find_conflicts=False)
    kb.edit(NEW, replaces=[fact.id for fact in kb.facts() if fact.text == OLD])
    assert kb.add_facts([NEW], find_conflicts=False).id is None
    assert kb.add_facts([f"{NEW} It is due in May."], find_conflicts=False).added_count == 2
