import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from factrail.errors import LimitError
from factrail.text.records import describe_owners, is_record, read_fields


def fields(record):
    return list(read_fields(record if isinstance(record, str) else json.dumps(record), 64))


def test_fields_are_put_into_words():
    record = {
        "OutdoorSeating": False,
        "in_stock": False,
        "isActive": False,
        "has_lift": "no",
        "WiFi": True,
        "bar": None,
        "allergens": [],
        "open": "9:0-17:30",
    }
    assert [field.in_words() for field in fields(record)] == [
        "no outdoor seating",
        "not in stock",
        "is not active",
        "has no lift",
        "WiFi: yes",
        "unknown whether there is bar",
        "no allergens",
        "open: 9 am to 5:30 pm",
    ]


def test_numbers_stay_as_typed():
    assert fields('{"version": 1.10}')[0].in_words() == "version: 1.10"


def test_each_object_of_a_list_is_told_from_the_others():
    record = {"name": "Lido", "rooms": [{"kind": "Twin", "beds": 2}, {"beds": 1}]}
    assert describe_owners(fields(record)) == ("Lido", ["", "rooms Twin", "rooms Twin", "rooms B"])


def test_a_pointer_escapes_its_keys():
    assert fields({"a/b": [None, {"~": 1}]})[1].pointer == "/a~1b/1/~0"


def test_prose_in_brackets_is_no_record():
    assert not is_record("[1] The fee is $5.")


def test_deep_nesting_names_the_limit():
    record = "[" * 5000 + "]" * 5000
    assert is_record(record)
    with pytest.raises(LimitError, match="64 levels"):
        fields(record)


def test_a_long_key_is_refused_only_over_a_long_list():
    assert len(fields({"k" * 5000: [1] * 100})) == 100
    with pytest.raises(LimitError, match="under a very long key"):
        fields({"k" * 5000: [1] * 5000})


TEXTS = st.text('a1 "\\/~:,[]{}\né🙂', max_size=6)
VALUES = st.recursive(
    TEXTS | st.integers(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(TEXTS, inner, max_size=3),
    max_leaves=6,
)


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.dictionaries(TEXTS, VALUES, max_size=4))
def test_every_path_leads_to_its_value(record):
    for field in fields(record):
        value = record
        for step in field.path:
            value = value[step]
        assert field.value.text == str(value)
