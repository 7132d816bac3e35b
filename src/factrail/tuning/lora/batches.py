"""Examples as tokens, dealt into batches, and each batch into shards that workers take."""

import hashlib
import math
from array import array
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from factrail.errors import LimitError
from factrail.text.spans import overlaps_any
from factrail.tuning.examples import Example
from factrail.tuning.lora.base import Base
from factrail.tuning.lora.recipe import Recipe

# Enough rows for a matrix product to reach full speed, and few enough for its activations to stay in the cache.
_SHARD_TOKENS = 800


class Encoded(NamedTuple):
    """An example as the model reads it. `wrong` has the token head's target for each of `places`."""

    ids: Sequence[int]
    places: Sequence[int]
    wrong: Sequence[bool]
    support: float
    contradiction: float | None
    weight: float


def encode_examples(examples: Iterable[Example], base: Base) -> list[Encoded]:
    encoded = []
    for number, example in enumerate(examples, start=1):
        try:
            ids, tokens = base.encode(example.pair)
        except LimitError as error:
            raise LimitError(f"Example {number:,}: {error}") from error
        spans = example.wrong_spans
        tokens = [] if spans is None else tokens
        wrong = [overlaps_any((token.start, token.end), spans or ()) for token in tokens]
        places = [token.place for token in tokens]
        encoded.append(Encoded(array("i", ids), places, wrong, example.support, example.contradiction, example.weight))
    return encoded


def digest(examples: Iterable[Encoded]) -> str:
    """Changes with any token or target, and with the order."""
    result = hashlib.sha256()
    for example in examples:
        result.update(repr(tuple(example)).encode())
    return result.hexdigest()[:16]


def plan_batches(examples: Sequence[Encoded], recipe: Recipe) -> list[list[Encoded]]:
    """The batch for each step of the run. Lengths cost no padding, so a batch is a plain random sample."""
    random = np.random.default_rng(recipe.seed)
    per_epoch = math.ceil(len(examples) / recipe.batch_size)
    orders = (random.permutation(len(examples)) for _ in range(recipe.epochs))
    return [[examples[index] for index in batch] for order in orders for batch in np.array_split(order, per_epoch)]


def count_shards(batch: Sequence[Encoded]) -> int:
    """An even number, so that two workers end together. It ignores the workers, so that the result does too."""
    tokens = sum(len(example.ids) for example in batch)
    return min(2 * math.ceil(tokens / (2 * _SHARD_TOKENS)), len(batch))


def split_batch(batch: Sequence[Encoded]) -> list[list[Encoded]]:
    """Shards with about the same number of tokens."""
    shards: list[list[Encoded]] = [[] for _ in range(count_shards(batch))]
    for example in sorted(batch, key=lambda example: -len(example.ids)):
        min(shards, key=lambda shard: sum(len(other.ids) for other in shard)).append(example)
    return shards
