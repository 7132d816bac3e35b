import json
import re
from collections import Counter

import pytest

from training import synthetic


@pytest.fixture(scope="module")
def rows():
    return synthetic.generate(4000, seed=1)


def test_the_seed_decides_the_rows():
    assert synthetic.generate(101, 3) == synthetic.generate(101, 3) != synthetic.generate(101, 4)
    assert len(synthetic.generate(101, 3)) == 101


def test_kinds_can_be_chosen_and_an_unknown_one_is_refused():
    assert {row.kind for row in synthetic.generate(60, 0, ["table", "scope"])} == {"table", "scope"}
    with pytest.raises(ValueError, match="poem"):
        synthetic.generate(2, 0, ["poem"])


def test_half_the_rows_are_records(rows):
    counts = Counter(row.kind for row in rows)
    assert set(counts) == set(synthetic.KINDS)
    assert 0.45 < counts["record"] / len(rows) < 0.55


def test_only_the_evidence_gives_the_label_away(rows):
    for good, bad in zip(rows[::2], rows[1::2], strict=True):
        assert (good.answer, good.question) == (bad.answer, bad.question)
        assert good.evidence != bad.evidence
        assert good.status == "supported"
        assert bad.status in ("contradicted", "unsupported")


def test_spans_enclose_whole_words_of_wrong_answers_only(rows):
    for row in rows:
        assert bool(row.spans) == (row.status != "supported")
        for start, end in row.spans:
            assert row.answer[start:end].strip() == row.answer[start:end] != ""
            assert not row.answer[start - 1 : start].isalnum()
            assert not row.answer[end].isalnum()


def test_no_template_syntax_is_left(rows):
    for row in rows:
        assert not re.search(r"[<>{}\[\]|#]| [,.]", row.answer)
        assert not re.search(r"[<>]|\{\w", json.dumps(row.evidence))


def test_the_cheapest_plan_is_supported_only_when_its_price_is_lowest():
    claims = [row for row in synthetic.generate(4000, 2, ["table"]) if row.answer.endswith("is the cheapest.")]
    assert claims
    for row in claims:
        prices = {name: int(price) for name, price in re.findall(r"^\| (\w+) .*\$(\d+)", row.evidence, re.MULTILINE)}
        assert (min(prices, key=prices.get) in row.answer) == (row.status == "supported")


def test_an_unknown_boolean_supports_neither_its_affirmation_nor_its_denial():
    seen = set()
    for row in synthetic.generate(6000, 2, ["record"]):
        wrong = "".join(row.answer[start:end] for start, end in row.spans)
        values = re.findall(r'reservations": "?(\w+)', json.dumps(row.evidence).lower())
        if re.search("reservations|bookings", wrong) and len(values) == 1 and values[0] == "null":
            seen.add(("not" in wrong, row.status))
    assert seen == {(True, "unsupported"), (False, "unsupported")}
