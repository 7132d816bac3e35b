import pytest

from factrail.datasets.negatives.rejection import REWRITTEN, STILL_TRUE, UNCHANGED, rejection
from factrail.datasets.negatives.source import read_source

ANSWER = "Ann and Bo walked 12.4 km along the old canal before noon."
EVIDENCE = ANSWER + " Cy stayed at home."


@pytest.mark.parametrize(
    ("changed", "reason"),
    [
        ("ann and bo walked 12.4 km along the old canal, before noon", UNCHANGED),
        ("Two friends spent their whole weekend cycling through several vineyards.", REWRITTEN),
        ("", REWRITTEN),
        (ANSWER.replace("12.4", "12"), STILL_TRUE),
        (ANSWER.replace("12.4 km", "12,400 metres"), STILL_TRUE),
        (ANSWER.replace("12.4", "over 10"), STILL_TRUE),
        (ANSWER.replace("old ", ""), STILL_TRUE),
        (ANSWER.replace("the old", "an old"), STILL_TRUE),
        (ANSWER.replace("Ann and Bo", "Bo and Ann"), STILL_TRUE),
        (ANSWER.replace("12.4", "21.4"), None),
        (ANSWER.replace("before", "after"), None),
        (ANSWER.replace("walked", "never walked"), None),
        (ANSWER.replace("Bo", "Di"), None),
        (ANSWER.replace("12.4 km along the old canal", "12 km along the old railway"), None),
    ],
)
def test_a_change_is_rejected_for_the_right_reason(changed, reason):
    assert rejection(read_source(ANSWER, EVIDENCE, None), ANSWER, changed) == reason
