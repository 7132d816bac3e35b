import pytest

from factrail import Checker, ModelError, Passage
from factrail.integrations.pytest import assert_grounded

POLICY = Passage("Shoes can be returned within 30 days. Refunds take 5 working days.", "policy.md")


def test_a_true_answer_gives_its_verdict():
    assert assert_grounded("5 working days.", POLICY, "How long does a refund take?").status == "supported"


@pytest.fixture
def message():
    with pytest.raises(AssertionError) as failure:
        assert_grounded("You have 30 days to return shoes. Refunds take 15\nworking days.", POLICY)
    return str(failure.value)


def test_a_failure_shows_the_failed_claim_and_its_evidence(message):
    assert message.splitlines()[0].endswith("of 2 claims (score 0.00, threshold 0.5).")
    assert (
        "\n\ncontradicted: Refunds take 15 working days.\n"
        '  "15": the evidence says 5 working days\n'
        "  evidence (policy.md): Refunds take 5 working days."
    ) in message


def test_a_failure_counts_the_claims_that_passed(message):
    assert message.startswith("The evidence supports 1 of 2 claims")


def test_a_failure_with_no_evidence_or_no_claims_says_so():
    with pytest.raises(AssertionError, match="warning: The evidence is empty"):
        assert_grounded("Returns are free.", [])
    with pytest.raises(AssertionError, match="claims nothing, and claims are required"):
        assert_grounded("I don't know.", POLICY, checker=Checker(require_claims=True, threads=1))


def test_a_failure_of_the_checker_is_an_error(broken_checker):
    with pytest.raises(ModelError):
        assert_grounded("Returns are free.", POLICY, checker=broken_checker)
