import numpy as np
import pytest

from factrail.tuning.fitting import threshold_for_catches, threshold_for_false_blocks
from factrail.tuning.labelled import LabelledRow, assign_folds
from factrail.tuning.targets import with_inferred_spans


def test_thresholds_meet_their_rates_on_new_scores():
    rng = np.random.default_rng(0)
    samples = rng.random((2000, 39))
    # A new uniform score falls below t with probability t.
    assert np.mean([threshold_for_false_blocks(scores, 0.1) for scores in samples]) == pytest.approx(0.1, abs=0.005)
    assert np.mean([threshold_for_catches(scores, 0.9) for scores in samples]) == pytest.approx(0.9, abs=0.005)


def test_a_threshold_is_always_a_valid_one():
    assert threshold_for_false_blocks(np.zeros(20), 0.1) > 0
    assert threshold_for_catches(np.ones(20), 0.9) == 1


def test_rows_of_one_source_share_a_fold_and_false_answers_reach_every_fold():
    rows = [LabelledRow("a", f"evidence {number % 20}", supported=number >= 5) for number in range(60)]
    folds = assign_folds(rows, 5, seed=1)
    assert folds[:20] == folds[20:40]
    assert sorted(folds[:5]) == [0, 1, 2, 3, 4]


@pytest.mark.parametrize(
    ("false", "blamed"),
    [
        ("The mill opened in May. It does not grind old rye.", ["old"]),
        ("The mill opened in May. It does grind rye.", ["grind"]),
        ("Something else entirely.", []),
    ],
)
def test_wrong_words_are_found_from_a_true_twin(false, blamed):
    rows = [LabelledRow("The mill opened in May. It does not grind rye.", "e", True), LabelledRow(false, "e", False)]
    assert [false[start:end] for start, end in with_inferred_spans(rows)[1].spans or ()] == blamed
