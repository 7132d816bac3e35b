import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from factrail.text.quantities import Date, Qualifier, find_quantities, fits

NUMBERS = "0 1 2 5 12 30 1987 2021 000 2.5 ½ 1/2 one two twenty hundred million a an half third quarter 4th twice"
WORDS = "and of to in out per day mg kg km m k h min years USD C pm am noon March May century s about over between or"
MARKS = "% $ £ ° - – , . : / ( ) ' \" + İ ſ ² ٣ \u00a0"
PIECES = f"{NUMBERS} {WORDS} {MARKS}".split(" ")
texts = st.lists(st.tuples(st.sampled_from(PIECES), st.sampled_from(["", " ", " "])).map("".join), max_size=14).map(
    "".join
)


@pytest.mark.parametrize(
    ("text", "kind", "value"),
    [
        ("2,500,000", "number", 2.5e6),
        ("2.500.000", "number", 2.5e6),
        ("12,50,000", "number", 1.25e6),
        ("3bn", "number", 3e9),
        ("1.5 x 10^6", "number", 1.5e6),
        ("−7", "number", -7),
        (".5", "number", 0.5),
        ("two million three hundred and five thousand", "number", 2_305_000),
        ("a hundred and one", "number", 101),
        ("three point one four", "number", 3.14),
        ("half a million", "number", 5e5),
        ("two and a half million", "number", 2.5e6),
        ("two dozen", "number", 24),
        ("twenty-first", "ordinal", 21),
        ("103rd", "ordinal", 103),
        ("three quarters", "percent", 75),
        ("one in five", "percent", 20),
        ("50 basis points", "points", 0.5),
        ("-$2.5m", "money", -2.5e6),
        ("3 dollars and 50 cents", "money", 3.5),
        ("1,5 km", "length", 1500),
        ("1½ litres", "volume", 1.5),
        ("5 ft 10 in", "length", 1.778),
        ("212 degrees Fahrenheit", "temperature", 100),
        ("36 km/h", "speed", 10),
        ("1h30min", "duration", 5400),
        ("three quarters of an hour", "duration", 2700),
        ("half past three", "time", 210),
        ("12:15 a.m.", "time", 15),
    ],
)
def test_a_quantity_is_read_whole(text, kind, value):
    (quantity,) = find_quantities(f"It was {text}, they said.")
    assert (quantity.text, quantity.kind) == (text, kind)
    assert math.isclose(quantity.value, value)


@pytest.mark.parametrize(
    "text", ["2021-03-04", "March 4th, 2021", "4 Mar. 2021", "4th of March 2021", "03/04/2021", "March 4 , 2021"]
)
def test_a_date_is_read_in_any_format(text):
    assert [quantity.value for quantity in find_quantities(f"On {text} it rained.")] == [Date(2021, 3, 4)]


@pytest.mark.parametrize(
    "text",
    [
        "It is one of the best, and no one minds.",
        "First, get a second opinion.",
        "You may march in the other half.",
        "COVID-19, B12, 5G, H1N1 and v2.1.3 or 2.1.3",
        "Call (805) 555-1234 or +44 20 7946 0958.",
        "See https://example.org/2021/05/7.",
        "She is in her 20s, and once lived there.",
    ],
)
def test_look_alikes_are_not_quantities(text):
    assert find_quantities(text) == []


@pytest.mark.parametrize(
    ("text", "spellings"),
    [
        ("41, 44 and 48 cm", ["41 cm", "44 cm", "48 cm"]),
        ("$5-10 million", ["$5 million", "$10 million"]),
        ("from 500 to 2 million", ["500", "2 million"]),
        ("between one hundred and two hundred", ["one hundred", "two hundred"]),
        ("2-4 pm", ["2 pm", "4 pm"]),
        ("11-2 pm", ["11 am", "2 pm"]),
        ("3-5 March 2021", ["3 March 2021", "5 March 2021"]),
        ("1999-02", ["1999-02"]),
        ("2019-20", ["2019", "2020"]),
        ("On day 3, 50 mg", ["3", "50 mg"]),
        ("in 2020 and 5 km away", ["2020", "5 km"]),
    ],
)
def test_lists_and_ranges_share_what_is_written_once(text, spellings):
    assert [part.spelling for found in find_quantities(text) for part in found.parts or [found]] == spellings


def test_qualifier_number_and_unit_have_their_own_offsets():
    text = "It cost about $2.5 million."
    (quantity,) = find_quantities(text)
    assert (quantity.text, quantity.qualifier) == ("about $2.5 million", Qualifier.ABOUT)
    assert (text[slice(*quantity.number_span)], text[slice(*quantity.unit_span)]) == ("2.5 million", "$")


@pytest.mark.parametrize(
    "piece", ["1", "1,", "1.", "1-", "1 and ", "one hundred ", "1 h ", "$", "a ", "1/", "9" * 400 + " "]
)
def test_long_runs_give_short_finite_quantities(piece):
    for quantity in find_quantities(piece * (6000 // len(piece))):
        assert len(quantity.text) < 100
        assert all(math.isfinite(amount.value) for amount in quantity.amounts)


@settings(derandomize=True, max_examples=600, deadline=None, database=None)
@given(texts | st.text(max_size=30))
def test_offsets_are_exact_and_ordered_and_a_quantity_fits_itself(text):
    position = 0
    for quantity in find_quantities(text):
        assert position <= quantity.start <= quantity.number_span[0] < quantity.number_span[1] <= quantity.end
        assert text[quantity.start : quantity.end] == quantity.text
        assert quantity.unit_span is None or text[slice(*quantity.unit_span)].strip()
        assert fits(quantity, quantity)
        position = quantity.end


def test_a_python_date_is_read_as_a_date():
    assert [quantity.value for quantity in find_quantities("datetime.date(2019, 6, 3)")] == [Date(2019, 6, 3)]


@pytest.mark.parametrize("text", ["10 calendar days", "10 business days", "10d"])
def test_other_ways_to_write_days(text):
    assert fits(*find_quantities(text), *find_quantities("10 days"))
