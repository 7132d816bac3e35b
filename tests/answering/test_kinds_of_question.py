import pytest

from factrail import KnowledgeBase, ask
from factrail.answering.multihop.question import ParsedQuestion, mentions

FACTS = """
Acme is owned by Globex.
Hooli Ltd is owned by Umbra Capital.
Umbra Capital is owned by Norvale.
Ann Roe runs Umbra Capital.
Initech is a subsidiary of Hooli Ltd.
Bo Lind founded Vantor.
LedgerDB runs on Atlas Cluster.
Atlas Cluster is hosted in Frankfurt.
Quill is based in Austin.
Austin is in Texas.
Texas is in the United States.
The headquarters of Hooli Ltd is Leeds.
Norvale is based in Zembla.
Zembla is a small country.
Bo Lind lives in Norway.
The capital of Norway is Oslo.
Ann Roe lives in Paris.
Paris is the capital of France.
Ravi Rao was born in Pune.
Pune is twinned with Germany.
Air India employs Ravi Rao.
Eve Park reports to James Cole.
James Cole reports directly to Ann Roe.
Li Wei's manager is Eve Park.
Tom Hale lives in Dublin.
Tom Becker works for Quill.
The billing service is maintained by Li Wei.
Bo Lind wrote Winter in Umea.
"""


@pytest.fixture(scope="module")
def base(tmp_path_factory):
    with KnowledgeBase(tmp_path_factory.mktemp("kb")) as base:
        base.add_facts(FACTS.strip().splitlines())
        yield base


def answers(base, questions):
    return {question: ask(question, base).answer for question in questions}


def test_one_fact_does_not_answer_for_two_hops(base):
    expected = {
        "Who runs the parent company of Acme?": "Who runs Globex?",
        "Who runs Acme's parent company?": "Who runs Globex?",
        "Who bought the owner of Acme?": "Who bought Globex?",
        "Who is responsible for the owner of Acme?": "Who is responsible for Globex?",
        "Who is the owner of the owner of Acme?": "Who is the owner of Globex?",
        "Who is the manager of James Cole's manager?": "Who is the manager of Ann Roe?",
        "Who operates the cluster that LedgerDB runs on?": "Who operates Atlas Cluster?",
    }
    found = [ask(question, base) for question in expected]
    assert [(answer.answer, answer.missing) for answer in found] == [(None, hop) for hop in expected.values()]


def test_to_own_is_not_to_run(base):
    expected = {
        "Who runs the parent company of Hooli?": "Ann Roe",
        "Who owns Hooli's parent company?": "Norvale",
        "Who runs the parent company of Initech?": None,
        "Who runs Acme?": None,
    }
    assert answers(base, expected) == expected


@pytest.mark.parametrize(("held", "other"), [("state", "government"), ("government", "state")])
def test_a_role_is_not_taken_for_one_with_the_same_noun(tmp_path, held, other):
    with KnowledgeBase(tmp_path) as kb:
        kb.add_facts([f"The head of {held} of Zembla is Ana Ruiz.", "Ana Ruiz lives in Oslo."], find_conflicts=False)
        for question, answer in {
            "Who is the head of {} of Zembla?": "Ana Ruiz",
            "Who is Zembla's head of {}?": "Ana Ruiz",
            "Where does the head of {} of Zembla live?": "Oslo",
        }.items():
            assert [ask(question.format(role), kb).answer for role in (held, other)] == [answer, None]


def test_to_report_to_is_not_to_advise(base):
    expected = {"Who advises Eve Park?": None, "Who advises James Cole?": None, "Who manages Eve Park?": "James Cole"}
    assert answers(base, expected) == expected


def test_words_joined_by_and_leave_the_questions_reading_as_it_was():
    text = "In which language are the signs and forms written in the country where the boss of Eve lives?"
    read, unread = (ParsedQuestion(text, (text.index("Eve"), text.index(" lives"))) for _ in range(2))
    assert mentions(read)
    assert read.phrases == unread.phrases


def test_a_place_is_of_the_kind_that_is_asked_for(base):
    expected = {
        "Which city is Quill based in?": "Austin",
        "In which state is Quill based?": "Texas",
        "In which country is Quill based?": "the United States",
        "In which country is Norvale based?": "Zembla",
        "Which country does Ann Roe live in?": "France",
        "Which country does Bo Lind live in?": "Norway",
        "Which city does Bo Lind live in?": None,
        "In which city is Norvale based?": None,
        "What country is Hooli's headquarters in?": None,
        "Ravi Rao was born in which country?": None,
        "On which continent does Tom Hale live?": None,
    }
    assert answers(base, expected) == expected


def test_the_llm_is_asked_only_for_the_country_of_a_stored_city(base, scripted):
    llm = scripted("Ireland")
    answer = ask("In which country does Tom Hale live?", base, llm, method="chain")
    assert [(hop.answer, hop.origin) for hop in answer.hops] == [("Dublin", "base"), ("Ireland", "llm")]
    assert "Dublin" in llm.prompts[0]


def test_a_relation_is_found_in_other_words_and_only_the_right_way_round(base):
    expected = {
        "Who is Eve Park's manager?": "James Cole",
        "Who is Eve Park's line manager?": "James Cole",
        "Who is the boss of Eve Park's supervisor?": "Ann Roe",
        "Who does Li Wei report to?": "Eve Park",
        "Who are James Cole's direct reports?": "Eve Park",
        "What is Initech's parent company?": "Hooli Ltd.",
        "What is Hooli's parent company?": "Umbra Capital",
        "Who is Ann Roe's manager?": None,
        "Who is Eve Park's assistant?": None,
    }
    assert answers(base, expected) == expected


def test_a_part_of_a_name_is_enough_if_only_one_name_has_it(base):
    expected = {
        "Where does Ann live?": "Paris",
        "Where does Dr. Roe live?": "Paris",
        "where does ann live": "Paris",
        "Who runs Umbra?": "Ann Roe",
        "Who is James' manager?": "Ann Roe",
        "Who maintains billing?": "Li Wei",
        "Where does Tom live?": None,
        "Where does Ann Miller live?": None,
        "Who does India employ?": None,
        "Who wrote Winter?": None,
    }
    assert answers(base, expected) == expected
    assert ask("Where does Ann live?", base).hops[0].question == "Where does Ann Roe live?"


def test_a_retracted_name_no_longer_makes_a_surname_ambiguous(company):
    (other,) = company.add_facts(["Mia Reyl lives in Ghent."]).added
    assert ask("Where does Mr Reyl live?", company).answer is None
    company.retract(other.id)
    assert ask("Where does Mr Reyl live?", company).answer == "Utrecht"


def test_an_edit_in_other_words_supersedes_the_fact(company):
    (ended,) = company.edit("Jun Watanabe's manager is Amara Okoye.").ended
    assert ended.text == "Jun Watanabe reports to Tomas Reyl."
    assert ask("Who does Jun Watanabe report to?", company).answer == "Amara Okoye"


def test_a_list_does_not_make_its_own_item_ambiguous(company):
    assert ask("Who runs the parent company of Tessel?", company).answer == "Ines Carvalho"


@pytest.mark.parametrize(
    ("facts", "question"),
    [
        (["A reports to C.", "B reports to C.", "C lives in Madrid."], "Where does A live?"),
        (
            ["Ana Ruiz reports to Cy Dahl.", "Bo Lind reports to Cy Dahl.", "Cy Dahl lives in Madrid."],
            "Where does Ana Ruiz live?",
        ),
        (["Ana Ruiz joined in 2019."], "Which team did Ana Ruiz join?"),
        ([("Ana Ruiz", "joined", "2019")], "Which team did Ana Ruiz join?"),
        (["Lady Macbeth lives in Inverness."], "Where does Macbeth live?"),
        (["For most of the play, Lady Macbeth stays at the castle, where she plots."], "Where does Macbeth stay?"),
    ],
)
def test_a_fact_about_someone_or_something_else_is_no_answer(tmp_path, facts, question):
    with KnowledgeBase(tmp_path) as base:
        base.add_facts(facts)
        assert ask(question, base).answer is None


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("Is the Tarn ferry blue or red?", "red"),
        ("Do returns go to Derby or Hull?", "Hull"),
        ("Do I need a receipt for £25 or more?", "Yes"),
    ],
)
def test_a_question_that_offers_alternatives_gets_one_of_them(tmp_path, question, answer):
    text = (
        "The Tarn ferry is painted red, and leaves from Mill Quay. Receipts are needed for purchases of £25 or more. "
        "Send all returns to our depot in Hull."
    )
    with KnowledgeBase(tmp_path) as kb:
        kb.add_text(text, source="notes", find_conflicts=False)
        assert ask(question, kb).answer == answer
