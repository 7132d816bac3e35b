import json
from contextlib import suppress

from hypothesis import given, settings
from hypothesis import strategies as st

from factrail.errors import InputError
from factrail.files.cells import parse_literal
from factrail.files.json_text import parse_values

TEXTS = st.text('a ,]}"\\\n', max_size=6)
VALUES = st.recursive(
    TEXTS | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | st.none() | st.booleans(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(TEXTS, inner, max_size=3),
    max_leaves=6,
)
QUICK = settings(derandomize=True, deadline=None, max_examples=80, database=None)


@QUICK
@given(st.lists(VALUES, min_size=1, max_size=3))
def test_trailing_commas_and_pythons_spelling_change_no_value(values):
    with_commas = "".join(f"[{json.dumps(value)},\n],\n" for value in values)
    assert list(parse_values(with_commas)) == [[value] for value in values]
    assert parse_literal(str(values)) == values


@QUICK
@given(st.lists(st.sampled_from([*"[]{}(),:'\"\\ 1", "array(", "nan", "'a'", ", dtype=a"])).map("".join))
def test_any_text_is_read_or_refused_and_never_crashes(text):
    with suppress(InputError):
        list(parse_values(text, open_lists=True))
    assert isinstance(parse_literal(f"[{text}]"), list | str)
