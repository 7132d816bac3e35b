import pytest

from factrail.text.quantities import find_quantities, fits


def claim_fits(claimed, stated):
    (ours,), (theirs,) = find_quantities(claimed), find_quantities(stated)
    return fits(ours, theirs)


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("2,500,000", "2.5 million"),
        ("2.5m", "two and a half million"),
        ("a third", "33%"),
        ("0.25", "25 per cent"),
        ("3,000 metres", "3 km"),
        ("0.5 g", "500mg"),
        ("98.6°F", "37 °C"),
        ("5 pounds", "£5"),
        ("5 pounds", "80 oz"),
        ("50 cents", "$0.50"),
        ("USD 5", "five dollars"),
        ("1 GB", "1024 MB"),
        ("a year and a half", "18 months"),
        ("1 h 30 min", "90 minutes"),
        ("twice a day", "2 times per day"),
        ("60 mph", "60 miles an hour"),
        ("1 g/L", "100 mg/dL"),
        ("2 pm", "14:00"),
        ("noon", "12:0"),
        ("5-9 pm", "17:0-21:0"),
        ("03/04/2021", "3 April 2021"),
        ("03/04/2021", "March 4, 2021"),
        ("the '90s", "the 1990 's"),
        ("104", "104 mm"),
        ("70 kg", "weight_kg: 70"),
    ],
)
def test_the_same_value_fits_both_ways(first, second):
    assert claim_fits(first, second)
    assert claim_fits(second, first)


@pytest.mark.parametrize(
    ("vague", "precise"),
    [
        ("about 2,000", "1,987"),
        ("nearly 2,000", "1,987"),
        ("2.5 million", "2,487,000"),
        ("12%", "12.4%"),
        ("160 km", "100.2 miles"),
        ("more than 100", "104"),
        ("under 2 hours", "95 minutes"),
        ("18 or older", "21"),
        ("between 40 and 50 cm", "44 cm"),
        ("March 2021", "2021-03-04"),
        ("2021", "2021-03-04"),
        ("March 4", "2021-03-04"),
        ("the 1990s", "1994"),
        ("the 19th century", "the 1850s"),
        ("before 2000", "May 1987"),
    ],
)
def test_a_claim_may_be_vaguer_but_not_more_precise(vague, precise):
    assert claim_fits(vague, precise)
    assert not claim_fits(precise, vague)


def test_what_a_key_counts_per_is_not_its_unit():
    assert claim_fits("fee per day: 5", "$5")


def test_a_year_fits_either_end_of_a_span_of_dates():
    assert claim_fits("1977", "January 8, 1935 – August 16, 1977")


@pytest.mark.parametrize(
    ("claimed", "stated"),
    [
        ("5 g", "5 mg"),
        ("5 g", "dose_mg: 5"),
        ("5 mg", "5.2 mg"),
        ("5 mg", "5 mg/kg"),
        ("5 mg a day", "5 mg a week"),
        ("1,990", "1,987"),
        ("$1.6 billion", "$1.65 billion"),
        ("about 1958", "1932"),
        ("about 1,958", "1,932"),
        ("about 2,000", "in 1987"),
        ("nearly 2,000", "2,040"),
        ("3,000 metres", "3.2 km"),
        ("$5", "€5"),
        ("US$5", "5 Canadian dollars"),
        ("2%", "2 percentage points"),
        ("-5°C", "5°C"),
        ("32 degrees", "0 degrees"),
        ("2 am", "14:00"),
        ("9 pm", "9:0"),
        ("more than 100", "100"),
        ("at least 100", "at most 100"),
        ("up to 50 mg", "up to 40 mg"),
        ("more than 6", "5-10"),
        ("5-12 days", "5-10 days"),
        ("the early 1990s", "1998"),
        ("500 BC", "500 AD"),
    ],
)
def test_another_value_does_not_fit(claimed, stated):
    assert not claim_fits(claimed, stated)
