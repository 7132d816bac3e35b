import pytest

from factrail import InputError, KnowledgeBase, ModelError, ask
from factrail.models.generators import CutReplyError


def test_answers_follow_relations_in_both_directions(company):
    expected = {
        "where does the ceo of tessel freight live": "Utrecht",
        "Who is the chief executive officer of Tessel Freight?": "Tomas Reyl",
        "Who owns Nordvik Marine?": "Harbourline Holdings",
        "What does Nordvik Marine own?": "Skarv Robotics",
        "Who is the chief executive of the company that owns Skarv Robotics?": "Amara Okoye",
        "Who founded the company that owns the owner of Skarv Robotics?": "Ines Carvalho",
        "When was the company that owns Tessel Freight founded?": "1994",
        "Who does the leader of the team that maintains the routing service report to?": "Tomas Reyl",
        "Who reports to Tessel Freight's CEO?": "Jun Watanabe",
        "Which company is Amara Okoye the CEO of?": "Nordvik Marine",
    }
    assert {question: ask(question, company).answer for question in expected} == expected


def test_a_missing_hop_is_named_and_a_shorter_chain_is_no_answer(company):
    expected = {
        "Where was the CEO of Tessel Freight born?": "Where was Tomas Reyl born?",
        "Who is the spouse of the CEO of Tessel Freight?": "Who is the spouse of Tomas Reyl?",
        "Where does the CEO of Skarv Robotics live?": "What is the CEO of Skarv Robotics?",
        "How old is the CEO of Tessel Freight?": "How old is Tomas Reyl?",
        **{text: text for text in ("Who is the CFO of Tessel Freight?", "What does Skarv Robotics own?", "Why?")},
    }
    answers = [ask(question, company) for question in expected]
    assert [(answer.answer, answer.missing) for answer in answers] == [(None, hop) for hop in expected.values()]


def test_a_hop_that_parts_a_clause_from_its_head_still_reads_well(company):
    expected = {
        "In which country does Amara Okoye live?": "In which country is Oslo?",
        "What is the country where Amara Okoye lives?": "In which country is Oslo?",
        "What is the capital of the country where Amara Okoye lives?": "What is the capital of the country of Oslo?",
        "Who coaches the team that Tomas Reyl plays for?": "What is the team that Tomas Reyl plays for?",
        "Where does the person who founded Tessel Freight live?": "What is the person who founded Tessel Freight?",
    }
    assert {question: ask(question, company).missing for question in expected} == expected
    assert ask(next(iter(expected)), company).hops[0].question == "In which place does Amara Okoye live?"


def test_an_answer_follows_an_edit_and_its_undoing(company):
    question = "Where does the CEO of Tessel Freight live?"
    company.edit("The CEO of Tessel Freight is Jun Watanabe.")
    assert [(hop.answer, hop.origin) for hop in ask(question, company).hops] == [
        ("Jun Watanabe", "edit"),
        ("Leiden", "base"),
    ]
    company.undo()
    assert ask(question, company).answer == "Utrecht"


def test_further_answers_are_listed(company):
    company.add_facts(["Mia Lund reports to Tomas Reyl."])
    answer = ask("Who reports to Tomas Reyl?", company)
    assert (answer.answer, answer.others) == ("Mia Lund", ("Jun Watanabe",))


def test_the_llm_fills_only_the_hop_that_the_base_lacks(company, scripted):
    llm = scripted("**amara okoye**")
    answer = ask("Where does the spouse of the CEO of Tessel Freight live?", company, llm, method="chain")
    assert [(hop.answer, hop.origin) for hop in answer.hops] == [
        ("Tomas Reyl", "base"),
        ("Amara Okoye", "llm"),
        ("Oslo", "base"),
    ]
    assert answer.score is None
    assert len(llm.prompts) == 1
    assert "the spouse of Tomas Reyl?" in llm.prompts[0]


@pytest.mark.parametrize("reply", ["I don't know.", "Unknown", "The answer is unknown.", "", CutReplyError("cut")])
def test_an_llm_that_does_not_answer_leaves_the_hop_missing(company, scripted, reply):
    assert ask("Who is the spouse of Tomas Reyl?", company, scripted(reply), method="chain").answer is None


def test_an_llm_that_fails_is_an_error(company, scripted):
    with pytest.raises(ModelError):
        ask("Who is the spouse of Tomas Reyl?", company, scripted(ModelError("down")))


def test_an_empty_base_gives_no_answer(tmp_path):
    with KnowledgeBase(tmp_path) as empty:
        assert ask("Who is the CEO of Acme?", empty).missing == "Who is the CEO of Acme?"


@pytest.mark.parametrize(
    ("question", "options", "message"),
    [
        ("?", {}, "with a word"),
        ("Who " * 300, {}, "limit of 1,000"),
        ("Who?", {"method": "mello"}, "needs an LLM"),
        ("Who?", {"prompts": "x"}, "does not apply"),
        ("Who?", {"llm": "gpt"}, "load_generator"),
        ("Who?", {"checker": "large"}, "must be a Checker"),
        ("Who?", {"reader": "roberta"}, "with a read method"),
    ],
)
def test_bad_input_is_named(company, question, options, message):
    with pytest.raises(InputError, match=message):
        ask(question, company, **options)


def test_a_fact_that_is_only_near_the_question_is_no_answer(company):
    company.add_facts(
        [
            "The mother of Tim Roe is Ann Roe.",
            "The CTO of Skarv Robotics is Al Gray.",
            "Skarv Robotics was founded in 2011.",
        ]
    )
    questions = [
        "Who owns Harbourline Holdings?",
        "Who is the mother of Ann Roe?",
        "Who is the father of Tim Roe?",
        "Who is the CTO of Nordvik Marine?",
        "Who founded Skarv Robotics?",
        "Where does the deputy CEO of Tessel Freight live?",
        "Where does the spouse of the CEO of Tessel Freight live?",
        "What does the routing service not depend on?",
    ]
    assert {question: answer.answer for question in questions if (answer := ask(question, company))} == {}
