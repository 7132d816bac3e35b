import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from factrail import LimitError
from factrail.checking.markup import lay_out
from factrail.checking.segments import find_segments
from factrail.checking.trimming import without

POOL = (
    "The Lido in Harwick opens at 7 am. Entry costs $5 for adults and $3 for children. Towels are not provided. "
    "The pool is 50 metres long and is heated. It was built in 1961 by Ada Norris."
)
TRUE = {"name": "Lido", "city": "Harwick", "length_m": 50, "heated": True, "towels_provided": False, "built": 1961}


def failed(verdict):
    return [claim.text for claim in verdict.claims if not claim.passed]


def test_a_bare_value_is_read_with_the_question(checker):
    def passes(question):
        return checker.check(json.dumps({"answer": "$3"}), POOL, question).passed

    assert (passes("What do children pay?"), passes("What do adults pay?")) == (True, False)


def test_a_true_record_passes(checker):
    verdict = checker.check(json.dumps(TRUE), POOL)
    assert (verdict.status, len(verdict.claims)) == ("supported", len(TRUE))


@pytest.mark.parametrize("form", ["{}", "```json\n{}\n```", "Here you go:\n\n~~~\n{}\n~~~\n\nThe pool is heated."])
@pytest.mark.parametrize("wrong", [{"city": "Leeds"}, {"length_m": 25}, {"towels_provided": True}])
def test_one_wrong_field_fails_alone(checker, form, wrong):
    verdict = checker.check(form.format(json.dumps(TRUE | wrong, indent=2)), POOL)
    assert failed(verdict) == [json.dumps(wrong)[1:-1]]
    assert verdict.without_failed_claims() == form.format(json.dumps(TRUE | dict.fromkeys(wrong), indent=2))


def test_only_an_invented_name_in_a_list_fails(checker):
    answer = json.dumps([{"name": "Aqua Centre", "built": 1961}, {"name": "Ada Norris", "role": "builder"}])
    assert [text for text in failed(checker.check(answer, POOL)) if "name" in text] == ['"name": "Aqua Centre"']


@pytest.mark.parametrize(("adults", "children", "passes"), [(3, 5, False), (5, 3, True)])
def test_only_values_that_change_owners_fail(checker, adults, children, passes):
    fees = {"prices": [{"group": "adults", "price": adults}, {"group": "children", "price": children}]}
    assert checker.check(json.dumps(fees), POOL).passed == passes


def test_a_value_keeps_its_true_sentences(checker):
    verdict = checker.check(json.dumps({"answer": 'The pool is heated. Its "café" is free.'}), POOL)
    assert json.loads(verdict.without_failed_claims()) == {"answer": "The pool is heated."}


def test_a_record_past_the_limit_of_depth_is_refused(checker):
    with pytest.raises(LimitError, match="The answer is nested more than 64 levels deep"):
        checker.check("[" * 65 + "1" + "]" * 65, POOL)


_TEXT = st.text(max_size=12) | st.sampled_from(["name", "answer", 'It is warm. It is 🙂 "new".', "a\n- b"])
_JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | _TEXT,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(_TEXT, inner, max_size=3),
    max_leaves=8,
)


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.dictionaries(_TEXT, _JSON, max_size=3), st.booleans())
def test_claims_do_not_overlap_and_any_can_be_cut_from_valid_json(record, is_ascii):
    answer = json.dumps(record, ensure_ascii=is_ascii)
    spans = [(claim.start, claim.end) for claim in find_segments(lay_out(answer, 64))]
    edges = [0, *(edge for span in spans for edge in span), len(answer)]
    assert edges == sorted(edges)
    assert json.loads(without(answer, spans[::2], spans[1::2])).keys() == record.keys()
