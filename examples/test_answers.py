"""`pytest examples/test_answers.py`. The second test fails, to show what a failure looks like."""

from factrail.integrations.pytest import assert_grounded

POLICY = "Shoes can be returned within 30 days. Refunds take 5 working days."


def test_returns():
    assert_grounded("You have 30 days to return shoes.", POLICY)


def test_refunds():
    assert_grounded("Refunds take 15 working days.", POLICY)
