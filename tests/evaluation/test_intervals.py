import numpy as np
import pytest

from factrail.evaluation import checker_metrics
from factrail.evaluation.intervals import Resampler, wilson
from factrail.evaluation.metrics import accuracy
from factrail.evaluation.types import Item, Result


def results(credits):
    return [Result(Item(str(n), {}, {"supported": n % 2 == 0}), {}, float(c)) for n, c in enumerate(credits)]


def estimate(credits, sources=None, seed=0, metric=accuracy):
    return Resampler(sources or [None] * len(credits), seed).estimate([metric(results(credits))])[0]


def test_wilson_gives_the_textbook_interval():
    assert wilson(81 / 263, 263) == pytest.approx((0.2553, 0.3662), abs=1e-4)


@pytest.mark.parametrize("sources", [None, list("aabbccddee"), ["a"] * 10])
@pytest.mark.parametrize("metric", [accuracy, checker_metrics.balanced_accuracy])
def test_a_small_sample_that_is_all_right_is_not_certain(sources, metric):
    found = estimate([1] * 10, sources, metric=metric)
    assert found.low < 0.75
    assert found.value == found.high == 1


def test_copies_of_a_row_from_one_source_do_not_narrow_the_interval():
    credits = [1, 1, 0, 1] * 10
    alone = estimate(credits)
    copied = estimate(np.repeat(credits, 20), [str(n) for n in range(40) for _ in range(20)])
    assert copied.high - copied.low == pytest.approx(alone.high - alone.low, rel=0.2)


def test_the_seed_decides_the_interval():
    credits = np.random.default_rng(1).random(200)
    sources = [str(n // 20) for n in range(200)]
    credits[:60] = 0
    assert (
        estimate(credits, sources, seed=3) == estimate(credits, sources, seed=3) != estimate(credits, sources, seed=4)
    )


@pytest.mark.parametrize("documents", [8, 30])
def test_intervals_cover_the_truth_when_rows_share_documents(documents):
    random = np.random.default_rng(0)
    sources = [str(n) for n in range(documents) for _ in range(6)]
    covered = 0
    for _ in range(150):
        found = estimate(random.random(len(sources)) < np.repeat(random.beta(1.5, 0.5, documents), 6), sources)
        covered += found.low <= 0.75 <= found.high
    assert 0.9 <= covered / 150 < 1


def test_pairing_finds_a_difference_that_separate_intervals_hide():
    before = [1] * 100 + [0] * 100
    after = [1] * 112 + [0] * 88
    (difference,) = Resampler([None] * 200, 0).estimate_differences(
        [(accuracy(results(before)), accuracy(results(after)))]
    )
    assert estimate(before).high > estimate(after).low
    assert 0 < difference.low < difference.value == pytest.approx(0.06)


def test_agreement_on_a_few_items_does_not_prove_equality():
    same = accuracy(results([1, 0, 1, 1]))
    (difference,) = Resampler([None] * 4, 0).estimate_differences([(same, same)])
    assert difference.low < -0.3 < difference.value == 0 < 0.3 < difference.high
