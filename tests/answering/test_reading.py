from pathlib import Path

import pytest

from factrail import Checker, KnowledgeBase, ask
from factrail.answering.multihop.kinds import is_yes_or_no
from factrail.models.protocols import Extract

DOCS = Path(__file__).parents[2] / "benchmarks" / "handbook" / "docs"
RECEIPTS = "Above what amount are receipts required?"


@pytest.fixture(scope="module")
def handbook(tmp_path_factory):
    with KnowledgeBase(tmp_path_factory.mktemp("kb")) as base:
        base.add(DOCS / "travel.md", DOCS / "money.md", DOCS / "contacts.md")
        yield base


def test_a_short_answer_comes_from_prose_and_passes_against_its_evidence(handbook, checker):
    answer = ask(RECEIPTS, handbook)
    (hop,) = answer.hops
    assert (answer.answer, hop.fact.text) == ("£25", "You need a receipt for anything over £25.")
    assert hop.fact in answer.evidence
    assert answer.score >= checker.threshold


def test_a_table_is_read(handbook):
    assert ask("What is the most I can spend on a hotel in London?", handbook).answer == "£190"


def test_a_description_is_followed_and_each_hop_is_cited(handbook):
    answer = ask("Who leads the office that clears conference talks?", handbook)
    assert [(hop.answer.removeprefix("the "), Path(hop.fact.source).name) for hop in answer.hops] == [
        ("Press Office", "money.md"),
        ("Noor Haddad", "contacts.md"),
    ]


def test_the_first_hop_is_no_answer_when_the_second_is_missing(handbook):
    answer = ask("In which room is the office that clears conference talks?", handbook)
    assert answer.answer is None
    assert "Press Office" in answer.missing


def test_a_corrected_fact_is_no_longer_read(tmp_path):
    with KnowledgeBase(tmp_path) as base:
        base.add(DOCS / "travel.md")
        old = ask(RECEIPTS, base).hops[0].fact
        base.edit("You need a receipt for anything over £40.", replaces=old.id)
        assert [(hop.answer, hop.origin) for hop in ask(RECEIPTS, base).hops] == [("£40", "edit")]


@pytest.mark.parametrize(
    ("question", "expected"),
    [("Can I claim for alcohol on a trip?", "No"), ("Can cyclists claim mileage?", "Yes"), ("Is there a gym?", None)],
)
def test_yes_or_no(handbook, question, expected):
    assert ask(question, handbook).answer == expected


def test_a_question_for_yes_or_no_is_told_by_its_main_clause():
    assert all(map(is_yes_or_no, ["can't I go", "When I move, do I tell HR?", "I am ill. Must I call?"]))
    assert not any(
        map(is_yes_or_no, ["If I move, who do I tell?", "Can you tell me who runs it?", "Who, if any, is in?"])
    )


@pytest.mark.parametrize(
    ("question", "kind"),
    [
        ("How many companies does Harbourline Holdings own?", "count"),
        ("Who is older, Tomas Reyl or Jun Watanabe?", "comparison"),
        ("What does the routing service not depend on?", "negation"),
        ("Who is the CFO of Tessel Freight?", None),
    ],
)
def test_a_kind_of_question_that_cannot_be_answered_is_named(company, question, kind):
    answer = ask(question, company)
    assert (answer.answer, answer.unsupported_kind) == (None, kind)
    assert (answer.reason == "The facts do not say.") == (kind is None)


def test_the_callers_checker_has_the_last_word(handbook, company):
    strict = Checker(threshold=1)
    assert ask(RECEIPTS, handbook, checker=strict).answer is None
    assert ask("Who owns Nordvik Marine?", company, checker=strict).answer is None


def test_a_reader_that_is_sure_of_a_wrong_answer_is_overruled(handbook):
    class Wrong:
        def read(self, question, passages):
            return [Extract(max(text.find("Ledgerly"), 0), text.find("Ledgerly") + 8, 5) for text in passages]

    assert ask(RECEIPTS, handbook, reader=Wrong()).answer is None


def test_an_llm_writes_the_answer_from_the_retrieved_facts(handbook, scripted):
    llm = scripted("You need a receipt for any expense over £25.")
    answer = ask(RECEIPTS, handbook, llm)
    assert answer.answer == "You need a receipt for any expense over £25."
    assert "You need a receipt for anything over £25." in {hop.fact.text for hop in answer.hops}
    assert "anything over £25" in llm.prompts[0]


@pytest.mark.parametrize("reply", ["You need a receipt for anything over £75.", "UNKNOWN", "Happy to help!", ""])
def test_an_llms_answer_that_the_facts_do_not_support_is_no_answer(handbook, scripted, reply):
    assert ask(RECEIPTS, handbook, scripted(reply)).answer is None
