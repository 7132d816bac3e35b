import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from factrail.checking.exact import compare_quantities


@pytest.mark.parametrize(
    ("claim", "premise", "respelled"),
    [
        ("The trail is 3,000 metres long.", "The trail is 3 km long.", "The trail is 3 km long."),
        ("About 2,000 people came.", "1,987 people came.", "1,987 people came."),
        ("It is not 3,000 metres long.", "It is 3 km long.", "It is not 3 km long."),
        ("It runs for over 3,000 metres.", "It runs for over 3 km.", "It runs for over 3 km."),
        ("More than 100 people died.", "In all, 104 people died.", "104 people died."),
        ("It ends at 5 p.m.", "It ends at 17:00.", "It ends at 17:00."),
        ("It opens at 5 PM.", "Monday: 17:0-21:0", "It opens at 17:0."),
        ("It opened on March 4, 2021.", "opened: 2021-03-04", "It opened on 2021-03-04."),
        ("Walk 2,000 or 5,000 metres.", "Walk 2,000 metres or 5 km.", "Walk 2,000 metres or 5 km."),
        (
            "All the fish are between 40 and 50 cm.",
            "The fish are 44, 41 and 48 cm.",
            "All the fish are between 41 cm and 48 cm.",
        ),
    ],
)
def test_a_fitting_quantity_is_written_as_the_premise_writes_it(claim, premise, respelled):
    comparison = compare_quantities(claim, premise)
    assert (comparison.claim, comparison.mismatches) == (respelled, ())


@pytest.mark.parametrize(
    ("claim", "premise"),
    [
        ("It does not have more than 100 beds.", "It has 104 beds."),
        ("Drivers must be at least 18 years old.", "Drivers must be 21 years old."),
        ("Orders over $50 ship free.", "An order of $60 ships free."),
        ("More than 100 people died.", "The bridge cost 5,000 in tolls."),
        ("It is sold in more than 80 countries.", "It is sold to 110 million readers."),
        ("Bake for 10-15 minutes.", "Bake for 12 minutes."),
        ("She signed a 12-month lease.", "The lease is for a year."),
        ("It opened in March 2021.", "It opened on 2021-03-04."),
    ],
)
def test_no_respelling_changes_what_the_claim_says(claim, premise):
    assert compare_quantities(claim, premise).claim == claim


@pytest.mark.parametrize(
    ("claim", "premise", "flagged", "evidence"),
    [
        ("Her pulse was 140.", "Pulse today was 104.", "140", "104"),
        ("Take 5 g daily.", "Take 5 mg daily for 5 weeks.", "g", "5 mg"),
        ("Take 5 g daily.", "Take 5 mg daily. Ward 5 is closed.", "g", "5 mg"),
        ("Revenue was $3.2 billion.", "Revenue was $3.2 million.", "billion", "$3.2 million"),
        ("Take it three times a day.", "Take it twice daily.", "three", "twice"),
        ("It takes 1 h 30 min.", "It takes 2 hours.", "1 h 30 min", "2 hours"),
        ("A berth costs €59.", "A seat costs €34 and a berth costs €95.", "59", "€95"),
        ("1988", "It came out in 1989.", "1988", "1989"),
        ("Inject 5 ml.", "Inject 5 mg.", "ml", "5 mg"),
        ("The fee is €40.", "The fee is $40.", "€", "$40"),
        ("The shop opens at 9 pm.", "The shop opens at 9 am.", "pm", "9 am"),
        ("The trail is 300 metres long.", "The trail is 3 km long.", "300 metres", "3 km"),
        ("The museum opened on May 4, 2021.", "The museum opened on 2021-03-04.", "May", "2021-03-04"),
        ("More than 200 people died.", "104 people died.", "200", "104"),
        ("Take 5-20 mg.", "Take 5-10 mg.", "20", "5-10 mg"),
        ("All the fish are between 40 and 45 cm.", "The fish are 41, 44 and 48 cm.", "between 40 and 45 cm", "48 cm"),
        ("All the fish are over 42 cm.", "The fish are 44, 41 and 48 cm.", "over 42 cm", "41 cm"),
    ],
)
def test_a_wrong_value_is_flagged_narrowly_with_the_right_one(claim, premise, flagged, evidence):
    (mismatch,) = compare_quantities(claim, premise).mismatches
    assert (claim[mismatch.start : mismatch.end], mismatch.reason) == (flagged, f"the evidence says {evidence}")
    assert mismatch.conflict
    assert mismatch.certain


@pytest.mark.parametrize(
    ("claim", "premise", "flagged"),
    [
        ("The museum opened on March 4, 2021.", "The museum opened in March 2021.", "March 4, 2021"),
        ("The book is due on 5 May 2015.", "The book is due on May 5.", "2015"),
    ],
)
def test_an_added_detail_is_certain_but_no_conflict(claim, premise, flagged):
    (mismatch,) = compare_quantities(claim, premise).mismatches
    assert (claim[mismatch.start : mismatch.end], mismatch.reason) == (flagged, "the evidence does not give this date")
    assert (mismatch.conflict, mismatch.certain) == (False, True)


@pytest.mark.parametrize(
    ("claim", "premise"),
    [
        ("She has three pets.", "She has a cat, a dog and a parrot."),
        ("There are 75 pupils.", "There are 40 girls and 35 boys."),
        ("The price rose by $15.", "The price rose from $40 to $55."),
        ("Sales rose 25%.", "Sales rose from 400 to 500."),
        ("He died aged 42.", "He was born in 1935 and died in 1977."),
        ("It has 4.5 out of 5 stars.", "stars: 4.5"),
        ("It opens seven days a week.", "It opens every day."),
        ("They meet at 7 pm.", "Dinner at 7?"),
        ("The 35th anniversary is near.", "That was 35 years ago."),
        ("The fall was on March 4, 2021.", "News of 2021. The fall was on March 4."),
        ("Shares fell 5%.", "change: -5%"),
        ("The fee is 50 cents.", "fee: 0.5"),
        ("Rest for 7 days.", "Rest for 5-10 days."),
        ("Over 100 people came.", "100 people came."),
        ("More than 100 people died.", "The bridge cost 5,000 in tolls."),
    ],
)
def test_the_model_decides_what_a_true_answer_could_derive(claim, premise):
    mismatches = compare_quantities(claim, premise).mismatches
    assert mismatches
    assert not any(mismatch.certain for mismatch in mismatches)


def test_a_number_inside_a_name_in_the_premise_is_not_missing():
    assert compare_quantities("It is the Airbus 380.", "It is the Airbus A380.").mismatches == ()


def test_spans_of_the_respelled_claim_lead_back_to_the_original():
    claim = "About 2,000 people walked 3,000 metres uphill."
    comparison = compare_quantities(claim, "1,987 people walked 3 km downhill.")
    for words, original in [("people", "people"), ("km", "3,000 metres"), ("uphill", "uphill"), ("987", "About 2,000")]:
        start = comparison.claim.index(words)
        assert claim[slice(*comparison.original_span(start, start + len(words)))] == original


PHRASES = """3 km|3,000 metres|5 km|3,000|5,000 m|about 2,000|1,987|over|between|all|people|and|to|or|-|,
|a third|33%|2 pm|14:00|2|March 3|5, 2021|2021-03-03|2019|20|$5|10 million|1 h 30 min|90 minutes|one in five
|20%|0|0 mg|mg/kg|not"""
sentences = st.lists(st.sampled_from(PHRASES.replace("\n", "").split("|")), max_size=9).map(" ".join)


@settings(derandomize=True, max_examples=500, deadline=None, database=None)
@given(sentences, sentences)
def test_every_character_maps_back_to_itself_or_to_its_quantity(claim, premise):
    comparison = compare_quantities(claim, premise)
    respelled = {(respelling.start, respelling.end) for respelling in comparison.respellings}
    spans = [comparison.original_span(offset, offset + 1) for offset in range(len(comparison.claim))]
    assert "".join(claim[start:end] for start, end in dict.fromkeys(spans)) == claim
    assert all(span in respelled or claim[slice(*span)] == c for span, c in zip(spans, comparison.claim, strict=True))
    assert all(0 <= mismatch.start < mismatch.end <= len(claim) for mismatch in comparison.mismatches)


@settings(derandomize=True, max_examples=300, deadline=None, database=None)
@given(sentences)
def test_a_claim_agrees_with_itself(claim):
    comparison = compare_quantities(claim, claim)
    assert not any(mismatch.certain for mismatch in comparison.mismatches)
