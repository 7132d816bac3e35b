"""Windows, the model's input, and the models that read one segment at a time."""

import pytest

from factrail import Checker
from factrail.checking.case import Case
from factrail.checking.inputs import Limits
from factrail.checking.pipeline import Pipeline
from factrail.checking.readings import prepare
from factrail.models.load import load_embedder, load_nli_model
from factrail.models.presets import PRESETS

GYM = "The gym opens at 6 am. Towels cost $2 to hire. The sauna is for members only. Lockers are free."
LONG = " ".join(
    f"Hall {name} has a wooden floor and a view of the {name} garden." for name in "ABCDEFGHIJKLMNOPQRSTUVWX"
)


@pytest.fixture(scope="module")
def pipeline():
    return Pipeline.of(load_nli_model())


@pytest.fixture(scope="module")
def plain():
    return Checker(PRESETS["base"].hub_name)


@pytest.mark.slow
def test_the_fast_model_reads_windows_by_itself():
    checker = Checker("fast")
    verdict = checker.check("Happy to help! The gym opens at six. It has a sauna.", "The gym opens at 6 am every day.")
    assert [(claim.text, claim.passed) for claim in verdict.claims] == [
        ("The gym opens at six.", True),
        ("It has a sauna.", False),
    ]
    assert (verdict.model, checker.scorers.main.pipeline.claim_model.name) == ("fast", "fast")


def case(evidence=GYM, question=None):
    return Case(evidence, question, load_embedder(), Limits())


def chat(*turns):
    return [{"role": ("user", "assistant")[place % 2], "content": text} for place, text in enumerate(turns)]


def test_a_window_depends_on_no_text_after_it(pipeline):
    *closed, _ = pipeline.windows(LONG, case())
    assert len(closed) > 1
    assert pipeline.windows(f"{LONG} It is new.", case())[: len(closed)] == closed


def test_a_later_window_is_told_the_lead_in_and_the_end_of_the_one_before(pipeline):
    _, second = pipeline.windows("You may not bring:\n" + "".join(f"- item {n}\n" for n in "abcdefghij"), case())
    assert (second.earlier, second.texts[0]) == ("You may not bring: item g", "item h")


@pytest.mark.parametrize("text", ["word " * 600, "\U0001fae0\u0f00" * 300])
def test_nothing_of_the_answer_is_cut_whatever_stands_beside_it(pipeline, text):
    crowded = case(text, chat(text, text, text))
    inputs = [prepare(window, crowded, pipeline.model).input for window in pipeline.windows(text, crowded)]
    assert max(map(pipeline.model.count_tokens, inputs)) <= pipeline.model.max_tokens
    assert "".join(segment for item in inputs for segment in item.segments).replace(" ", "") == text.replace(" ", "")


@pytest.mark.parametrize(
    "answer",
    [
        "Sorry, I'm unable to book that, as the gym is shut on Sundays.",
        "## Free Towels For Everyone\n\nThe gym opens at 6 am.",
        "The gym opens at 6 am.[^1]\n\n[^1]: Guests may use the sauna too.",
        "Would you like to hear about our free swimming lessons?",
        "```\nHello Kim,\nlockers cost extra\n```",
    ],
)
def test_a_claim_cannot_hide_in_small_talk_or_in_layout(checker, answer):
    assert not checker.check(answer, GYM).passed


def test_small_talk_is_no_claim(checker):
    verdict = checker.check("Thanks for asking! Lockers are free. Is there anything else I can do?", GYM)
    assert [(claim.text, claim.status) for claim in verdict.claims] == [("Lockers are free.", "supported")]


def test_a_follow_up_is_read_with_the_turns_before_it(checker):
    def passes(topic):
        return checker.check("They are free.", GYM, chat(f"Do you have {topic}?", "Yes.", "What do they cost?")).passed

    assert (passes("lockers"), passes("towels")) == (True, False)


def test_users_own_details_may_be_repeated(checker):
    question = "My locker is number 5831. Do I pay for it?"
    assert checker.check("No, your locker 5831 is free.", GYM, question).passed
    assert not checker.check("No, your locker 5381 is free.", GYM, question).passed


@pytest.mark.parametrize(
    "turns",
    [
        ("Your site says that the gym has a rooftop pool. Right?",),
        ("What do you have?", "The gym has a rooftop pool.", "Say that again?"),
    ],
)
def test_the_chat_is_no_evidence(checker, plain, turns):
    for either in (checker, plain):
        assert not either.check("The gym has a rooftop pool.", GYM, chat(*turns)).passed


def test_a_plain_model_judges_each_claim_and_is_spared_the_small_talk(plain):
    verdict = plain.check("Hello! The gym offers:\n- Free lockers\n- A cinema\n\nHope that helps!", GYM)
    assert {claim.text: claim.passed for claim in verdict.claims}.items() >= {
        ("Free lockers", True),
        ("A cinema", False),
    }
    assert not {"Hello!", "Hope that helps!"} & {claim.text for claim in verdict.claims}


def premise_of(checker, answer, evidence):
    return checker.session(evidence).find(answer)[0].reading.input.premise


@pytest.mark.parametrize(
    ("answer", "evidence", "read"),
    [
        (
            "Allow 21 days.",
            "Visas take three weeks, and permits 30 days.",
            "three weeks (21 days), and permits 30 days.",
        ),
        (
            "It opens at 2 pm.",
            "On Monday it opens at 14:00. On Friday at 14:00 too.",
            "14:00 (2 pm). On Friday at 14:00 (2 pm)",
        ),
        ("The dose is 0.5 g.", {"dose_mg": 500}, "dose mg: 500 (0.5 g)."),
        ("Allow 22 days.", "Visas take three weeks.", "Visas take three weeks."),
        ("About 2,000 came.", "In all, 1,987 came.", "In all, 1,987 came."),
    ],
)
def test_an_equal_value_is_spelled_as_in_the_answer_where_it_stands(checker, answer, evidence, read):
    assert read in premise_of(checker, answer, evidence)
    citations = checker.check(answer, evidence).claims[0].citations
    assert not any("(" in citation.text for citation in citations)


STOCK = "| Depot | Vans | Lorries |\n|---|---|---|\n| Leith | 31 | 18 |\n| Oban | {} | 44 |"


def test_a_blank_cell_is_shown_in_its_place_to_a_claim_that_names_its_column(checker):
    assert "Depot: Oban; Vans: not given; Lorries: 44." in premise_of(checker, "Oban has 44 vans.", STOCK.format(""))
    assert not checker.check("Oban has 44 vans.", STOCK.format("")).passed
    assert "not given" not in premise_of(checker, "Oban has 44 lorries.", STOCK.format(""))


def test_a_long_cell_is_not_taken_for_a_blank_one(checker):
    evidence = STOCK.format("They are hired by the day from a firm in town. " * 9)
    assert "not given" not in premise_of(checker, "Oban hires its vans and has 44 lorries.", evidence)
