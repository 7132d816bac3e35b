"""Examples as tokens, dealt into batches, and each batch into shards that workers take."""

import hashlib
import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from factrail.errors import LimitError
from factrail.models.tokens import Tokens
from factrail.tuning.examples import Example, Target
from factrail.tuning.lora.base import Base
from factrail.tuning.lora.recipe import Recipe

# Enough rows for a matrix product to reach full speed, and few enough for its activations to stay in the cache.
_SHARD_TOKENS = 800


class Encoded(NamedTuple):
    """An example as the model reads it. `wrong` has the token head's target for each token of each segment."""

    tokens: Tokens
    targets: Sequence[Target]
    wrong: Sequence[Sequence[float | None]]
    hides_error: bool

    @property
    def size(self) -> int:
        return len(self.tokens.ids)


def encode_examples(examples: Iterable[Example], base: Base) -> list[Encoded]:
    encoded = []
    for number, example in enumerate(examples, start=1):
        try:
            tokens = base.encode(example.input)
        except LimitError as error:
            raise LimitError(f"Example {number:,}: {error}") from error
        wrong = [
            [target.risk_at(token.start, token.end) for token in words]
            for words, target in zip(tokens.words, example.targets, strict=True)
        ]
        encoded.append(Encoded(tokens, example.targets, wrong, example.hides_error))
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
    tokens = sum(example.size for example in batch)
    return min(2 * math.ceil(tokens / (2 * _SHARD_TOKENS)), len(batch))


def split_batch(batch: Sequence[Encoded]) -> list[list[Encoded]]:
    """Shards with about the same number of tokens."""
    shards: list[list[Encoded]] = [[] for _ in range(count_shards(batch))]
    for example in sorted(batch, key=lambda example: -example.size):
        min(shards, key=lambda shard: sum(other.size for other in shard)).append(example)
    return shards
