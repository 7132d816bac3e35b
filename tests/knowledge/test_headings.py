"""A heading is the context of the facts under it, and a fact only where it would otherwise be lost."""

import pytest

import factrail
from factrail.answering.multihop.passages import find_passages
from factrail.knowledge.ingest import documents

PAGE = "# Fees\n\nThe fee is $10.\n\n## How can I pay?\n\n- By card.\n\n**Rooms**\n\nName | Seats\n--|--\nOak | 4\n"


def stored(kb):
    return [(fact.context, fact.text) for fact in kb.facts()]


def test_a_heading_is_context_and_no_fact(kb):
    assert kb.add_text(PAGE, find_conflicts=False).added_count == 3
    assert stored(kb) == [
        ("Fees", "The fee is $10."),
        ("How can I pay?", "By card."),
        ("Rooms", "The Seats of Oak is 4."),
    ]
    assert [hit.fact.text for hit in kb.search("pay", by_meaning=False)] == ["By card."]


@pytest.mark.parametrize(
    "heading",
    ["Refunds take 5 days", "The Office Is Closed", "Acme acquires Globex", "Price: $10", "Bring a coat.", "Ab " * 60],
)
def test_a_heading_that_states_something_or_is_too_long_for_a_context_stays_a_fact(kb, heading):
    kb.add_text(f"# {heading}\n\nAsk at the desk.", find_conflicts=False)
    assert [text for _, text in stored(kb)] == [heading.strip(), "Ask at the desk."]


def test_a_heading_with_no_text_of_its_own_stays_a_fact(kb):
    kb.add_text("# Pro plan\n\n## Seats\n\nThere are ten.\n\n## Free parking", find_conflicts=False)
    assert stored(kb) == [("", "Pro plan"), ("Seats", "There are ten."), ("", "Free parking")]


def test_a_heading_that_is_only_context_still_supports_a_claim(kb):
    kb.add_text("# Never share your password\n\nAsk the help desk for a reset.", find_conflicts=False)
    assert (kb.count(), factrail.check("Never share your password.", kb).passed) == (1, True)


def test_a_passage_opens_with_its_heading_as_a_sentence(kb):
    kb.add_text(PAGE, source="fees.md", find_conflicts=False)
    texts = {passage.text for passage in find_passages("pay the fee", kb)}
    assert {"Fees. The fee is $10.", "How can I pay? By card."} <= texts


def test_headings_that_were_stored_as_facts_cause_no_change_and_do_not_come_back(kb, monkeypatch):
    def add(page):
        return kb.add_text(page, source="fees.md", find_conflicts=False)

    with monkeypatch.context() as earlier:
        earlier.setattr(documents, "_is_label", lambda *_: False)
        add(PAGE)
    assert (add(PAGE).id, kb.count()) == (None, 6)
    change = add(PAGE.replace("$10", "$12") + "\n# Hours\n\nWe open at nine.")
    assert [fact.text for fact in change.ended] == ["The fee is $10."]
    assert [fact.text for fact in change.added] == ["The fee is $12.", "We open at nine."]
    kb.retract(source="fees.md")
    assert add(PAGE).added_count == kb.count() == 3
