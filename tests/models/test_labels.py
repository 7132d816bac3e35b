import numpy as np
import pytest

from factrail.errors import ModelError
from factrail.models.labels import label_meanings, label_names, to_prediction


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        (["CONTRADICTION", "Neutral", "entailment"], (0.5, 0.3, 0.2)),
        (["SUPPORTS", "REFUTES", "NOT ENOUGH INFO"], (0.2, 0.5, 0.3)),
        (["not_entailment", "entailment"], (0.6, 0.4, 0)),
        (["entailment", "non-entailment"], (0.4, 0.6, 0)),
        (["contradiction", "entailment"], (0.6, 0.4, 0)),
    ],
)
def test_outputs_are_mapped_by_name(names, expected):
    logits = np.log([0.2, 0.3, 0.5][: len(names)]).astype(np.float32)
    prediction = to_prediction("m", logits, label_meanings("m", names))
    assert (prediction.entailment, prediction.neutral, prediction.contradiction) == pytest.approx(expected)


def test_names_follow_their_numbers_not_their_order_in_the_file():
    assert label_names({"id2label": {"1": "entailment", "0": "neutral"}}) == ["neutral", "entailment"]


@pytest.mark.parametrize(
    ("names", "labels"),
    [
        (["LABEL_0", "LABEL_1", "LABEL_2"], None),
        (["NEGATIVE", "POSITIVE"], None),
        (["entailment", "LABEL_1"], None),
        (["neutral", "contradiction"], None),
        (["LABEL_0", "LABEL_1"], ["entailment", "entailment"]),
        (["LABEL_0", "LABEL_1"], ["entailment", "neutral", "contradiction"]),
    ],
)
def test_unclear_labels_are_never_guessed(names, labels):
    with pytest.raises(ModelError, match="--labels"):
        label_meanings("m", names, labels)


def test_a_score_that_is_not_a_number_is_an_error():
    with pytest.raises(ModelError, match="not a number"):
        to_prediction("m", np.array([np.nan, 0], np.float32), ["entailment", "neutral"])
