import json
from unittest.mock import Mock

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from factrail.checking.chunks import cut_into_chunks
from factrail.checking.inputs import Limits, read_evidence
from factrail.checking.notes import Notes, Sources, write_notes
from factrail.text.chunking import Chunker

FLIGHTS = {
    "flights": [
        {"airline": "Tern", "price_usd": 212, "cabin": "economy"},
        {"airline": "Boreal", "price_usd": 148, "cabin": "economy"},
        {"airline": "Meridian", "price_usd": 305, "cabin": "business"},
    ]
}
STATEMENT = "(In millions)\n\n| Item | 2029 | 2028 |\n|---|---|---|\n| Revenue | 4,310 | 3,980 |\n| Tax | (215) | 120 |"


def chunks_of(evidence):
    return cut_into_chunks(read_evidence(evidence, Limits()), Chunker(64))


def window_notes(segments, evidence, question="", earlier=""):
    chunks = chunks_of(evidence)
    return write_notes(segments, chunks, Sources(chunks, [question] if question else []), earlier)


def notes_on(segment, evidence, question="", earlier=""):
    return window_notes([segment], evidence, question, earlier)[0]


def certain_faults(segment, notes):
    return [(segment[found.start : found.end], found.reason) for found in notes.mismatches if found.certain]


@pytest.mark.parametrize(
    ("segment", "evidence"),
    [
        ("It has three wings.", "It has 3 wings."),
        ("It runs for over 3 km.", "It runs for 3 km."),
        ("It opened on 4 March 2021.", "It opened on March 4, 2021."),
        ("It is the Airbus 380.", "It is the Airbus A380."),
        ("The limit is 500,000 bytes.", "The limit is 500_000."),
        ("Data is kept for 15 days.", "The default retention is 15d."),
        ("It costs $7 per GB.", "A gigabyte costs $7."),
        ("2. Open the lid.", "Open the lid."),
        ("Step 14: open the lid, as passages 2 and 3 say.", "Open the lid."),
        ("Here is a summary in 120 words:", "Open the lid."),
        ("Call +44 20 7946 0321 or see https://www.acme.test/help/.", "Call 020 7946 0321 or see acme.test/help."),
        ('It says "prices rose ... during the year".', "Prices rose sharply, during the year."),
    ],
)
def test_what_stands_in_the_evidence_or_claims_nothing_gets_no_note(segment, evidence):
    assert notes_on(segment, evidence) == Notes()


@pytest.mark.parametrize(
    ("segment", "evidence", "line"),
    [
        ("The trail is 3,000 metres long.", "The trail is 3 km long.", "3,000 metres = 3 km."),
        ("About 2,000 people came.", "1,987 people came.", "2,000 ≈ 1,987."),
        ("It ends at 5 p.m.", "It ends at 17:00.", "5 p.m = 17:00."),
        ("It opened on March 4, 2021.", "opened: 2021-03-04", "March 4, 2021 = 2021-03-04."),
        ("She signed a 12-month lease.", "The lease is for a year.", "12-month = a year."),
        ("Revenue was $4.31 billion.", STATEMENT, "$4.31 billion = 4,310 million (Revenue, 2029)."),
        ("Revenue was $4,310 million.", STATEMENT, "$4,310 million is Revenue, 2029."),
        ("It costs $212.", FLIGHTS, "$212 is Tern, price usd."),
        ("Tax was $215 million.", STATEMENT, "(215) is negative (Tax, 2029)."),
        ("It costs £12.", {"amount": 1200, "currency": "gbp"}, "£12 = 1200 pence."),
        ("The fee is 50 cents.", "fee: 0.5", "50 cents = 0.5."),
        ("It costs $49.", {"amount": 4900}, "$49 = 4900 cents."),
        ("It came on 12 March 2025.", {"delivered_at": 1741780800}, "12 March 2025 = 1741780800."),
        ("It starts at 10 am EST.", {"start": "2026-01-14T15:00:00Z"}, "10 am EST = 15:00:00 UTC."),
        ("It starts at 2 pm GMT.", {"start": "2026-01-14T09:00:00-05:00"}, "2 pm GMT = 09:00:00 UTC-5."),
        ("It is on Tuesday, 10 March.", "It is on 10 March 2026.", "10 March is a Tuesday."),
        ("It is on a Friday.", "It is on 10 March 2026.", "10 March 2026 is a Tuesday."),
    ],
)
def test_another_spelling_is_explained(segment, evidence, line):
    notes = notes_on(segment, evidence)
    assert (notes.lines, notes.mismatches) == ((line,), ())


@pytest.mark.parametrize(
    ("question", "segment", "evidence", "line"),
    [
        ("We are 8 people.", "You'd pay $72.", "A seat costs $9.", "$72 = 8 × $9."),
        ("We are 8 people.", "You'd pay $97.", "A seat costs $9, plus $25 for setup.", "$97 = 8 × $9 + $25."),
        ("", "There are 75 pupils.", "There are 40 girls and 35 boys.", "75 = 40 + 35."),
        ("", "The price rose by $15.", "The price rose from $40 to $55.", "$15 = $55 - $40."),
        ("", "Sales rose 25%.", "Sales rose from 400 to 500.", "25% = rise from 400 to 500."),
        ("", "About 37% passed.", "Of 412 pupils, 153 passed.", "37% ≈ 153 / 412."),
        ("Mine is $400.", "You'd pay $340.", "Charities get 15% off.", "$340 = $400 - 15%."),
        ("", "That is $228 a year.", "It costs $19 a month.", "$228 a year = $19 a month."),
        ("", "It is $174 in all.", "Rent is $115, heat $37 and the fee $22.", "$174 = $115 + $37 + $22."),
        ("My dog is 12 kg.", "Give 48 mg.", "Give 4 mg/kg.", "48 mg = 12 kg × 4 mg/kg."),
        ("", "He died aged 42.", "He was born in 1935 and died in 1977.", "42 = 1935 to 1977."),
        ("It came on March 3.", "You have until April 2.", "Return it in 30 days.", "April 2 = March 3 + 30 days."),
        (
            "",
            "It comes on 9 March.",
            "It left on 2026-03-05 and takes 2 business days.",
            "9 March = 2026-03-05 + 2 business days.",
        ),
        ("", "It ends at 3:30 pm.", "It starts at 14:00 and lasts 90 minutes.", "3:30 pm = 14:00 + 90 minutes."),
        ("", "Revenue grew by $330 million.", STATEMENT, "$330 million = 4,310 million - 3,980 million."),
        ("", "The prices add up to $665.", FLIGHTS, "$665 = total price usd."),
    ],
)
def test_a_derived_value_is_shown_with_its_working(question, segment, evidence, line):
    notes = notes_on(segment, evidence, question)
    assert (notes.lines[0], notes.mismatches) == (line, ())


def test_a_derived_value_is_an_operand_for_the_rest_of_the_answer():
    evidence, question = "A seat costs $9, plus $25 for setup. Tax is 17%.", "We are 8 people."
    total, subtotal = "With tax it is $113.49.", "It costs $97."
    line = ("$113.49 = $97 + 17%.",)
    assert window_notes([total, subtotal], evidence, question)[0].lines == line
    assert notes_on(total, evidence, question, earlier=subtotal).lines == line


def test_an_invented_value_is_no_operand():
    first, second = window_notes(["Setup is $613.", "That makes $622."], "A seat costs $9.")
    assert (first.lines, second.lines) == (("No source for $613.",), ("No source for $622.",))


@pytest.mark.parametrize(
    ("segment", "evidence", "flagged", "stated"),
    [
        ("Her pulse was 140.", "Her pulse today was 104.", "140", "104"),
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
        ("More than 300 people died.", "104 people died.", "300", "104"),
        ("Take 5-25 mg.", "Take 5-10 mg.", "25", "5-10 mg"),
        ("Revenue was $4,310.", STATEMENT, "$4,310", "4,310 million"),
        ("The pier cost $8.4 million.", ["The pier cost $8.4 billion.", STATEMENT], "million", "$8.4 billion"),
        ("The pier cost $913.", ["The pier cost $567.", "Sales are in thousands."], "913", "$567"),
        ("The balance is £9,200.", {"balance": 9200, "currency": "JPY"}, "£", "9200 JPY"),
        ("It costs £1,200.", {"price": 1200, "price_unit": "pence"}, "£1,200", "1200 pence"),
        ("Van 62 has 45% fuel.", {"van": 62, "fuel_percent": 70}, "45", "70"),
        ("It is 4°C.", {"temp_c": -4}, "4°C", "-4"),
        ("Change: +3.2%.", "The change was -3.2%.", "3.2%", "-3.2%"),
    ],
)
def test_a_wrong_value_is_flagged_narrowly_with_the_right_one(segment, evidence, flagged, stated):
    notes = notes_on(segment, evidence)
    assert certain_faults(segment, notes) == [(flagged, f"the evidence says {stated}")]
    assert notes.mismatches[0].conflict
    assert notes.lines


@pytest.mark.parametrize(
    ("segment", "evidence", "flagged", "reason"),
    [
        ("It opened on March 4, 2021.", "It opened in March 2021.", "March 4, 2021", "does not give this date"),
        ("The book is due on 5 May 2015.", "The book is due on May 5.", "2015", "does not give this date"),
        ("See https://acme.test/v4.", "See https://acme.test/v3.", "https://acme.test/v4", "does not give this link"),
        ("Write to help@acme.test.", "Write to care@acme.test.", "help@acme.test", "does not give this address"),
        ("Call 020 7946 0312.", "Call 020 7946 0321.", "020 7946 0312", "does not give this number"),
        ("It is on Monday, 10 March 2026.", "It is on 2026-03-10.", "Monday", "10 March 2026 is a Tuesday"),
        ("It starts at 3 pm EST.", "It starts at 15:00 UTC.", "3 pm", "15:00 UTC = 10:00 EST"),
    ],
)
def test_other_certain_faults(segment, evidence, flagged, reason):
    ((text, given_reason),) = certain_faults(segment, notes_on(segment, evidence))
    assert text == flagged
    assert given_reason.endswith(reason)


@pytest.mark.parametrize(
    ("segment", "evidence"),
    [
        ("She has three pets.", "She has a cat, a dog and a parrot."),
        ("It has 4.5 out of 5 stars.", "stars: 4.5"),
        ("It opens seven days a week.", "It opens every day."),
        ("They meet at 7 pm.", "Dinner at 7?"),
        ("The 35th anniversary is near.", "That was 35 years ago."),
        ("The fall was on March 4, 2021.", "News of 2021. The fall was on March 4."),
        ("Shares fell 5%.", "change: -5%"),
        ("It is 4°C below zero.", {"temp_c": -4}),
        ("Rest for 7 days.", "Rest for 5-10 days."),
        ("Bake for 10-15 minutes.", "Bake for 12 minutes."),
        ("More than 100 people died.", "The bridge cost 5,000 in tolls."),
        ("It starts at 4 pm Berlin time.", "It starts at 15:00 UTC."),
        ("Sales were $578,000.", ["| Item | 2017 |\n|---|---|\n| Sales | 578 |", "Our sales (in thousands):"]),
        ("Use --dry-run with version 2.4.1, or set MAX_ROWS.", "Use the tool."),
        ("Open http://localhost:8000/docs.", "Open the docs."),
    ],
)
def test_the_model_decides_what_a_true_answer_could_hold(segment, evidence):
    assert certain_faults(segment, notes_on(segment, evidence)) == []


@pytest.mark.parametrize(
    ("question", "segment", "evidence", "line"),
    [
        ("", "More than 100 people died.", "In all, 104 people died.", "104 > 100."),
        ("I bought it 40 days ago.", "No.", "Returns are accepted within 30 days.", "40 days > 30 days."),
        ("My order is $42.", "Shipping is free from $50.", "Shipping is free from $50.", "$42 < $50."),
        ("I joined on 2 May.", "The cut-off was 30 April.", "The cut-off is 30 April.", "2 May > 30 April."),
        ("I run 3.9.", "It needs 3.10.", "It needs 3.10.", "version 3.9 < 3.10."),
        ("", "It fell from 9.15 kg to 9.08 kg.", "It was 9.15 kg, then 9.08 kg.", "9.15 kg > 9.08 kg."),
        ("", "It takes three days.", "It is quick.", "No source for three days."),
        ("", "It is two years.", "It is 18 months.", "No source for two years."),
        ("", "I found 3 flights.", FLIGHTS, "3 rows in flights."),
        ("", "I found 6 flights.", FLIGHTS, "3 rows in flights."),
        ("", "Two are in economy.", FLIGHTS, "2 rows with cabin economy."),
        ("", "Tern is the cheapest.", FLIGHTS, "price usd: lowest Boreal 148, highest Meridian 305."),
        ("", "Use --dry-run.", "Use --dry.", "No source for --dry-run."),
        ("", "It is CVE-2031-40871.", "It is CVE-2031-40817.", "No source for CVE-2031-40871."),
        ("", 'It says "wood got dearer".', "Timber prices rose.", "Quotation not verbatim."),
    ],
)
def test_comparisons_counts_and_identifiers_are_stated(question, segment, evidence, line):
    assert notes_on(segment, evidence, question).lines == (line,)


@pytest.mark.parametrize(
    ("segment", "evidence"),
    [
        ("It grew from 370 to 435.", "It had 370, and then 435."),
        ("It fell from 2% to 0.5%.", "It was 2%, and then 0.5%."),
        ("Rent rose in 2029.", "| Item | 2029 |\n|---|---|\n| Rent | 31 |\n| Tax | 18 |\n| Debt | 24 |"),
        ("Ayr had a round.", "| Round | Track |\n|---|---|\n| 1 | Ayr |\n| 2 | Bath |\n| 3 | Cork |"),
        ("It has 12 901 homes.", "It has 12,901 homes."),
    ],
)
def test_idle_orders_and_extremes_get_no_line(segment, evidence):
    assert notes_on(segment, evidence) == Notes()


def test_a_value_in_a_row_that_is_not_shown_is_placed_and_not_derived():
    chunks = chunks_of("| Shop | Sales |\n|---|---|\n| North | 317 |\n| South | 182 |\n| East | 499 |")
    (notes,) = write_notes(
        ["That is 499."], [chunk for chunk in chunks if "East" not in chunk.text], Sources(chunks, [])
    )
    assert notes.lines == ("499 is East, Sales.",)


@pytest.mark.parametrize(
    ("question", "segment", "evidence"),
    [
        ("I gave notice on June 10.", "On July 31.", "It ends 30 days after the next rent is due."),
        ("It came out in 2020.", "That is 2115 and 120 years is longer.", "It lasts ninety-five years or 120 years."),
        ("", "Write it as 120000.", "The timeout is 120 seconds."),
    ],
)
def test_what_a_rule_may_lead_to_is_no_certain_fault(question, segment, evidence):
    assert certain_faults(segment, notes_on(segment, evidence, question)) == []


def test_a_total_row_is_not_an_extreme():
    table = "| Shop | Sales |\n|---|---|\n| North | 31 |\n| South | 18 |\n| East | 24 |\n| Total | 73 |"
    assert notes_on("North sold most.", table).lines == ("Sales: lowest South 18, highest North 31.",)


def test_the_users_own_value_is_a_source():
    assert notes_on("Order 4412 has shipped.", "It has shipped.", "Where is order 4412?") == Notes()


def test_only_a_related_chunk_that_is_not_shown_excuses_a_value():
    def is_failed(other_passage):
        chunks = chunks_of(["The hall is large.", other_passage])
        return bool(write_notes(["The hall seats 640."], chunks[:1], Sources(chunks, []))[0].mismatches)

    assert not is_failed("The hall has room for 640.")
    assert is_failed("Bake 640 loaves.")


def test_a_line_is_written_once_a_window():
    first, second = window_notes(["It ends at 2 pm.", "Yes, at 2 pm."], "It ends at 14:00.")
    assert (first.lines, second.lines) == (("2 pm = 14:00.",), ())


def test_lines_are_capped_but_mismatches_are_not():
    notes = notes_on("It lists " + ", ".join(f"${price}" for price in range(1013, 1400, 19)) + ".", "It lists prices.")
    assert len(notes.lines) < 6
    assert len(notes.mismatches) == 21


def test_evidence_that_is_not_shown_is_not_parsed_unless_needed():
    chunks = chunks_of([f"Shop {number} sold {number * 7} hats." for number in range(3000)])
    sources = Sources(chunks, [])
    sources.mentions_in = parsed = Mock(wraps=sources.mentions_in)
    write_notes(["Shop 3 sold 21 hats.", "Thank you."], chunks[:5], sources)
    assert {call.args[0] for call in parsed.call_args_list} == set(chunks[:5])


PHRASES = """3 km|3,000 metres|5 km|3,000|5,000 m|about 2,000|1,987|over|between|people|and|to|or|-|,|a third|33%|2 pm
|14:00|2|March 3|5, 2021|2021-03-03|2019|20|$5|10 million|1 h 30 min|90 minutes|one in five|20%|0|0 mg|mg/kg|100%|UTC
|EST|Monday|February 30|-4|999999999999 days|3 business days|1741780800|1.2.3|(in millions)|44 BC|{}|1e99|twice|1990s"""
sentences = st.lists(st.sampled_from(PHRASES.replace("\n", "").split("|")), max_size=9).map(" ".join)


@settings(derandomize=True, max_examples=300, deadline=None, database=None)
@given(sentences, sentences, sentences, st.lists(sentences, max_size=3))
def test_any_mixture_of_values_gives_spans_inside_the_segment(segment, passage, question, cells):
    record = json.dumps({"currency": "USD", "rows": [{"name": "people", "value": cell} for cell in cells]})
    notes = notes_on(segment, [passage, record], question)
    assert all(0 <= found.start < found.end <= len(segment) for found in notes.mismatches)


@settings(derandomize=True, max_examples=200, deadline=None, database=None)
@given(sentences)
def test_a_segment_agrees_with_itself(text):
    segment = f"It is {text} now."
    assert certain_faults(segment, notes_on(segment, segment)) == []


@pytest.mark.parametrize(
    ("segment", "evidence", "line"),
    [
        ("It has 1987 beds.", "It has 1,987 beds.", "1987 = 1,987."),
        ("Bags weigh between 5 and 9 kg.", "One bag is 6 kg, the other 8 kg.", "6 kg to 8 kg is between 5 and 9 kg."),
        ("Call pool.drain() or close().", "Call pool.empty(), then close it.", "No source for drain."),
    ],
)
def test_spellings_ranges_and_functions_get_a_line(segment, evidence, line):
    assert notes_on(segment, evidence).lines == (line,)
