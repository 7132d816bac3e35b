import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from factrail.checking.claims import find_claims
from factrail.text.excerpt import Excerpt
from factrail.text.markdown import read_blocks


def claims(answer, question=None):
    return find_claims(read_blocks(Excerpt.of(answer)), question)


def readings(answer, question=None):
    return [claim.readings[0].text for claim in claims(answer, question)]


@pytest.mark.parametrize(
    "answer",
    [
        "",
        "Hello there! 👋",
        "Thanks for asking. How can I help?",
        "I'm sorry, but I don't have enough information to answer that.",
        "Unfortunately, the provided documents do not mention parking.",
        "Parking is not mentioned in the context.",
        "I don’t know.",
        "I'm afraid I can't share that. Please contact our support team.",
        "The question cannot be answered from the context.",
        "The passages do not mention the fee, the date or the place.",
        "Sure! Here's a summary of the article in 80 words:",
        "Hope this helps! If you have any other questions, feel free to ask.",
        "```python\nprint('The fee is $5.')\n```",
    ],
)
def test_talk_is_no_claim(answer):
    assert readings(answer) == []


@pytest.mark.parametrize(
    "answer",
    [
        "The toll is $8",
        "I can't be certain, but the toll is $8.",
        "I couldn't find the hours; however, the toll is $8.",
        "The passages do not say when it opened, although the toll is $8.",
        "Sorry, I can't help with refunds because the toll is $8.",
        "While the context doesn't specify the hours, the toll is $8.",
        "The toll is $8, want me to pay it?",
        "The toll is $8 😊 Anything else?",
        "Hi Sam, thanks for your patience! The toll is $8 (tolls.pdf, p. 2).\n\nSource: tolls.pdf",
        "The toll is &#36;8<sup>1</sup>.\n\n[^1]: Road atlas, page 12",
        "Sorry for the wait, the toll is $8.",
        "The toll is ~~$7~~ $8.",
        "According to passage 2, the toll is $8.",
        "The toll is $8, as stated in the second document.",
        "The toll is $8, but I don't know the hours.",
        "The toll is **$8** [1][3].",
        "The toll is $8, would you like to pay now?",
        "Here is the answer: the toll is $8.",
        "## The toll is $8\n\nThanks!",
        "The toll is $8.\n\nSources:\n- Road atlas",
        "Hi!\n\nSources:\n- The toll is $8.",
    ],
)
def test_a_claim_is_found_inside_talk(answer):
    assert readings(answer) == ["The toll is $8."]


@pytest.mark.parametrize(
    "answer",
    [
        "No further details about the crash have been released.",
        "We do not accept cash.",
        "We don't provide towels.",
        "There is no data cap.",
        "We don't share your personal information.",
        "Documents do not have a size limit.",
        "The function returns [1, 2, 4].",
        "I can help you get your $500 refund today.",
        "> 5 mg is toxic.",
        "The material does not contain nuts.",
        "Please contact us on 555 0100.",
        "The default is [1, 2].",
        "According to the mayor, taxes will fall.",
        "Documents are kept for six years.",
        "Great Britain is an island.",
        "Thanks to the grant, the school reopened.",
        'She wrote the song "Where Are You?"',
    ],
)
def test_a_claim_that_resembles_talk_is_kept_whole(answer):
    assert readings(answer) == [answer]


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        ("The fare includes:\n- A meal\n- Wi-Fi", ["The fare includes a meal.", "The fare includes Wi-Fi."]),
        ("The colours are as follows:\n* red", ["The colours include red."]),
        ("You must not:\n1. Drive after taking it at night.", ["You must not Drive after taking it at night."]),
        ("Here are the things to avoid:\n- Salt", ["The things to avoid: Salt."]),
        ("## Gold card\n- Costs $5 a month", ["Gold card: Costs $5 a month."]),
        ("## Key points\n- The card costs $5.", ["The card costs $5."]),
        ("- Gold\n  - $5\n- Tin\n  - $1", ["Gold: $5.", "Tin: $1."]),
        (
            "The city has two zoos:\n- The old zoo was built in 1901.",
            ["The city has two zoos.", "The old zoo was built in 1901."],
        ),
        ("Steps: 1. Wash the jar well. 2. Dry the lid too.", ["Wash the jar well.", "Dry the lid too."]),
        ("Hi!\n\nSources:\n- Manual\n\n## Extras\n- Towels", ["Extras: Towels."]),
        ("| Card | Fee |\n|-|-|\n| Gold | $5 |", ["Card is Gold, Fee is $5."]),
    ],
)
def test_items_and_rows_are_read_with_what_stands_above_them(answer, expected):
    assert readings(answer) == expected


@pytest.mark.parametrize(
    ("question", "answer", "expected"),
    [
        ("Who wrote the report?", "Ines Berg.", "Ines Berg wrote the report."),
        ("When was the dam built?", "1961.", "The dam was built in 1961."),
        ("How many rooms does the inn have?", "12", "The inn have 12 rooms."),
        ("How much do I pay for a permit?", "$40", "I pay $40 for a permit."),
        ("How long do I have to wait for a visa?", "Ten days.", "I have to wait ten days for a visa."),
        ("How long did she live in Rome?", "2 years", "She live in Rome for 2 years."),
        ("Hi. Can you tell me what the fee is?", "$4", "The fee is $4."),
        ("Where's the depot?", "In Leeds", "The depot is in Leeds."),
        ("boiling point of water", "100 °C", "Boiling point of water: 100 °C."),
        ("Who wrote the report?", "It's Ines Berg.", "Ines Berg wrote the report."),
        ("Is the pool open?", "Absolutely! Let me know if you need more.", "The pool is open."),
        ("Is the pool open?", "Certainly! The pool is shut.", "The pool is shut."),
        ("The pool is open, right?", "Yes.", "The pool is open."),
        ("True or false: otters eat crabs", "True", "Otters eat crabs."),
        ("How many seats are left?", "None.", "No seats are left."),
        ("Can I bring a dog?", "Yes, you can.", "I can bring a dog."),
        ("Can't I bring a dog?", "Yes.", "I can bring a dog."),
        ("Won't it rain?", "Yes.", "It will rain."),
        ("Where do swifts nest?", "Swifts favour old roofs.", "Swifts favour old roofs."),
    ],
)
def test_a_short_answer_is_read_with_its_question(question, answer, expected):
    assert readings(answer, question) == [expected]


def test_no_denies_the_question_and_the_rest_is_a_claim_of_its_own():
    denial, rest = claims("No, the pool closes at six.", "Is the pool open at night?")
    assert (denial.readings[0].text, denial.denied, denial.end) == ("The pool is open at night.", True, 2)
    assert (rest.readings[0].text, rest.denied) == ("The pool closes at six.", False)


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        ("Omar Diaz is a vet. He was born in Lima. His clinic is new.", ["Omar Diaz's clinic is new."]),
        ("A new bridge opened in May. It cost $4m.", ["The new bridge cost $4m."]),
        ("Lena married Piet. He is a cook.", ["Lena is a cook.", "Piet is a cook."]),
        ("Lena bought a boat. It is red.", ["It is red."]),
        ("The path is steep. It is wise to wear boots.", ["It is wise to wear boots."]),
    ],
)
def test_a_pronoun_is_resolved_only_where_there_is_little_doubt(answer, expected):
    assert [reading.text for reading in claims(answer)[-1].readings] == expected


def test_markers_are_read_before_or_after_the_full_stop():
    found = claims("Tea is hot [1, 3]. Ice is cold.[2] Jam is sweet (passage 4).")
    assert [claim.markers for claim in found] == [(1, 3), (2,), (4,)]


PARTS = ["Ada is here. ", "It costs $5", "\n", "\n- ", "**", ":", "No, ", "🙂", " [1]", "| a |", "Sure! ", "?", "\n# "]


@settings(derandomize=True, deadline=None, max_examples=400)
@given(st.lists(st.sampled_from(PARTS), max_size=12), st.sampled_from([None, "Is it?", "Who?", "what", "?"]))
def test_claims_are_in_order_and_never_overlap(parts, question):
    answer = "".join(parts)
    edges = [edge for claim in claims(answer, question) for edge in (claim.start, claim.end)]
    assert edges == sorted(edges)
    assert all(0 <= edge <= len(answer) for edge in edges)
