import json
import re
import subprocess
import sys

import pytest

from factrail.datasets.negatives import write_negative
from factrail.errors import InputError


def negatives(answer, evidence=None, question=None, kind=None):
    found = (write_negative(answer, evidence or answer, question, seed=seed) for seed in range(60))
    return {negative.text for negative in found if negative and kind in (None, negative.kind)}


@pytest.mark.parametrize(
    ("kind", "answer", "form"),
    [
        ("number", "Rent is $1,200.", r"Rent is \$(\d,\d|\d)00\."),
        ("number", "Turnout was 98%.", r"Turnout was \d\d%\."),
        ("number", "It is rated 4.5 stars.", r"It is rated [0-4]\.\d stars\."),
        ("number", "Two men left.", r"(Three|Four|Five) men left\."),
        ("number", "She came 3rd.", r"She came (2nd|[4-6]th)\."),
        ("date", "It opened in the 1920s.", r"It opened in the 19[013]0s\."),
        ("date", "It opened on 3 May 1988.", r"It opened on \d+ [A-Z]\w+ 19\d\d\."),
        ("unit", "Take 5 mg.", r"Take 5 (mcg|g)\."),
        ("antonym", "It was an easy climb.", r"It was a difficult climb\."),
        ("substitution", "the band is from canada .", r"the band is from [a-z ]+ \."),
        ("negation", "The shop sells bread.", r"The shop does not sell bread\."),
        ("negation", "Mills has a dog.", r"Mills does not have a dog\."),
        ("negation", "Mills has bought it.", r"Mills has not bought it\."),
        ("negation", "Common causes include stress.", r"Common causes do not include stress\."),
        ("negation", "She didn't win the race.", r"She won the race\."),
        ("negation", "It can't fly.", r"It can fly\."),
        ("negation", "Yes, it is vegan.", r"No, it is not vegan\."),
        ("roles", "Mary Hill hired John Ames.", r"John Ames hired Mary Hill\."),
        ("roles", "The tenant evicted the lodger.", r"The lodger evicted the tenant\."),
        ("roles", "In all, 4 died and 12 were hurt.", r"In all, 12 died and 4 were hurt\."),
        ("detail", "Bees make wax.", r"Bees make wax,? .{7,}\."),
    ],
)
def test_each_kind_of_change_keeps_the_answer_well_formed(kind, answer, form):
    texts = negatives(answer, kind=kind)
    assert texts
    assert [text for text in texts if text == answer or not re.fullmatch(form, text)] == []


@pytest.mark.parametrize(
    ("kind", "answer", "evidence"),
    [
        ("roles", "Mary Hill married John Ames.", None),
        ("roles", "Mary Hill sang and John Ames sang.", None),
        ("negation", "Some birds are flightless.", None),
        ("negation", "It may be cold.", None),
        ("negation", "It is not open yet.", None),
        ("antonym", "She left high school.", None),
        ("antonym", "It lies in the north.", "It lies in the north and in the south."),
        ("swap", "It is sold in Peru.", "It is sold in Peru, Chile and Cuba."),
        ("swap", "It is sold in Peru.", "It is sold in Peru. Since last spring, as planned, it is also sold in Chile."),
        ("swap", "1988", "It opened in 1988. The owner died in 1999."),
        ("number", "It takes 7 days.", "It takes 2 to 20 days, often 7 days."),
        ("number", "Repeat steps 4 and 5 for it.", None),
        ("number", "2 Stir the soup.", None),
        ("date", "She did not sing in 2007.", None),
    ],
)
def test_a_change_that_may_be_true_or_reads_badly_is_not_made(kind, answer, evidence):
    assert negatives(answer, evidence, kind=kind) == set()


@pytest.mark.parametrize(
    ("answer", "evidence", "low", "high"),
    [("It costs $500.", "It costs $500 or more.", 500, 10_000), ("Boil 10 to 25 minutes.", None, 10, 25)],
)
def test_a_new_number_lies_outside_what_the_evidence_allows(answer, evidence, low, high):
    texts = negatives(answer, evidence, kind="number")
    assert texts
    assert all(any(not low <= int(number) <= high for number in re.findall(r"\d+", text)) for text in texts)


def test_a_bound_is_never_loosened():
    texts = negatives("It has more than 50 rooms.", "It has 52 rooms.", kind="number")
    assert texts
    assert all(int(re.search(r"\d+", text)[0]) > 52 for text in texts)


@pytest.mark.parametrize(
    ("question", "answer", "wrong"),
    [
        ("When was the mill built?", "1988", "1999"),
        ("Who built the mill?", "Mary Hill", "John Ames"),
        ("Is there a mill?", "Yes", "No"),
    ],
)
def test_short_replies_get_a_wrong_reply(question, answer, wrong):
    evidence = "The mill was built by Mary Hill in 1988. Floods, storms, rot and long neglect ruined its wheel. " + (
        "Repairs paid for by John Ames ended in 1999."
    )
    assert wrong in negatives(answer, evidence, [{"role": "user", "content": question}])


@pytest.mark.parametrize("form", [lambda record: record, json.dumps, lambda record: ["Orders follow.", record]])
def test_a_value_is_swapped_for_another_under_the_same_key(form):
    record = {"orders": [{"item": "kettle", "state": "shipped"}, {"item": "lamp", "state": "cancelled"}]}
    assert "The kettle was cancelled." in negatives("The kettle was shipped.", form(record), kind="swap")


def test_only_claims_are_changed_and_the_span_marks_the_change():
    before, after = "Sure! Here is a summary in 50 words:\n\n1. According to passage 2, ", " [3]\nI hope this helps!"
    answer = before + "the café 🍰 is 40 km away." + after
    for seed in range(30):
        negative = write_negative(answer, "The café is 40 km away. See 50, 1, 2 or 3.", seed=seed)
        assert negative.text.startswith(before)
        assert negative.text.endswith(after)
        assert len(before) <= negative.start < negative.end <= len(negative.text) - len(after)
        assert negative.text[negative.start : negative.end] not in answer[len(before) : -len(after)].split()


@pytest.mark.parametrize("answer", ["", "  ", "Hello!", "I don't know.", "Unable to answer based on given passages."])
def test_an_answer_that_claims_nothing_gets_none(answer):
    assert write_negative(answer, "It is 5 km.", seed=0) is None


def test_bad_evidence_is_an_input_error():
    with pytest.raises(InputError, match="evidence"):
        write_negative("It is 5 km.", 5, seed=0)


def test_a_negative_is_the_same_in_another_process():
    answer = "Mary Hill hired John Ames in Peru in 1988, for a large fee of $300."
    script = (
        "from factrail.datasets.negatives import write_negative as w;"
        f"print(sorted({{w({answer!r}, {answer!r}, seed=seed).text for seed in range(60)}}))"
    )
    printed = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert printed.strip() == str(sorted(negatives(answer)))
