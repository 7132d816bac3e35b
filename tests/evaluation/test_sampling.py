from collections import Counter

from factrail.evaluation.runner import stratified_sample
from factrail.evaluation.types import Item
from factrail.files.row_ids import distinct_ids

ITEMS = [Item(str(n), {}, {}, {"set": "big" if n < 900 else "small", "label": str(n % 2)}) for n in range(1000)]


def sample(size, seed=0):
    return stratified_sample(ITEMS, size, lambda item: tuple(item.groups.values()), seed)


def test_every_stratum_keeps_its_share():
    for seed in range(5):
        counts = Counter(tuple(item.groups.values()) for item in sample(40, seed))
        assert counts == {("big", "0"): 18, ("big", "1"): 18, ("small", "0"): 2, ("small", "1"): 2}


def test_the_seed_decides_the_sample():
    assert sample(40, 1) == sample(40, 1) != sample(40, 2)


def test_no_item_is_taken_twice():
    assert len({item.id for item in sample(999)}) == 999
    assert sample(5000) == ITEMS


def test_repeated_ids_become_distinct_whatever_they_look_like():
    assert distinct_ids(["a", "a#2", "a", "a#3", "b"]) == ["a", "a#2", "a#3", "a#3#2", "b"]
