import pytest

from factrail import ClaimVerdict, Flag, InputError, Verdict
from factrail.checking.verdict import Doubt


def verdict(answer, scores, **settings):
    claims = []
    for text, score in scores.items():
        start = answer.index(text)
        doubt = Doubt("contradicted" if score < 0.1 else "unsupported", (Flag(start, start + 1, text[0], "why"),))
        claims.append(ClaimVerdict(text, start, start + len(text), score, 0.5, (), doubt))
    return Verdict(answer, tuple(claims), 0.5, "model", **settings)


def test_the_worst_claim_decides():
    result = verdict("A. B. C.", {"A.": 0.9, "B.": 0.3, "C.": 0.05})
    assert (result.status, result.score, result.passed, bool(result)) == ("contradicted", 0.05, False, False)


def test_another_threshold_changes_statuses_and_flags():
    result = verdict("A.", {"A.": 0.7})
    strict = result.at_threshold(0.8)
    assert (result.status, result.claims[0].flags) == ("supported", ())
    assert (strict.status, strict.claims[0].flags[0].text, strict.to_dict()["threshold"]) == ("unsupported", "A", 0.8)
    assert strict.at_threshold(0.7).passed


@pytest.mark.parametrize("threshold", [0, -1, 1.01, float("nan"), "0.5", True])
def test_a_threshold_out_of_range_is_refused(threshold):
    with pytest.raises(InputError, match="above 0 and at most 1"):
        verdict("", {}).at_threshold(threshold)


def test_no_claims_passes_unless_claims_are_required():
    assert (verdict("Hi", {}).status, verdict("Hi", {}).score) == ("no_claims", 1)
    assert (verdict("Hi", {}, require_claims=True).status, verdict("Hi", {}, require_claims=True).passed) == (
        "no_claims",
        False,
    )


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        ("Good. Bad. Fine.", "Good. Fine."),
        ("Good. \ue000 Bad. Fine.", "Good. \ue000 Fine."),
        ("Good. Bad.\nFine.", "Good.\nFine."),
        ("Good.\n\nBad.\n\nFine.", "Good.\n\nFine."),
        ("- Good.\r\n- Bad.\r\n- Fine.", "- Good.\r\n- Fine."),
        ("**Bad.** Good. Fine.", "Good. Fine."),
        ("1. Bad. Good.\n2. Fine.", "1. Good.\n2. Fine."),
    ],
)
def test_failed_claims_are_cut_out_cleanly(answer, expected):
    assert (
        verdict(
            answer,
            {text: 0.2 if text == "Bad." else 0.9 for text in sorted(("Good.", "Bad.", "Fine."), key=answer.index)},
        ).without_failed_claims()
        == expected
    )
