"""What the rest of factrail needs from a model."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

Vectors = NDArray[np.float32]


class Pair(NamedTuple):
    """One question for an entailment model: does `premise` support `claim`?"""

    premise: str
    claim: str

    @property
    def segments(self) -> tuple[str]:
        """A pair is a model's input of one segment."""
        return (self.claim,)


class ModelInput(NamedTuple):
    """Neighbouring segments of an answer, which one pass judges against one premise."""

    premise: str
    segments: tuple[str, ...]


class TokenRisk(NamedTuple):
    """The probability that the claim's characters from `start` to `end` are part of what is unsupported."""

    start: int
    end: int
    risk: float


@dataclass(frozen=True, slots=True)
class Prediction:
    """Probabilities that sum to 1. A two-way model's "not entailed" is all `neutral`."""

    entailment: float
    neutral: float
    contradiction: float
    token_risks: tuple[TokenRisk, ...] = ()
    """One for each token of the claim, from models that have a token head."""
    claim: float = 1.0
    """The probability that the text claims anything, from models that have a claim head."""


class NLIModel(Protocol):
    """A thread-safe entailment model. An input's predictions do not depend on the inputs beside it."""

    name: str
    revision: str
    """Changes whenever the predictions may: the weights, the adapter, the precision."""
    max_tokens: int
    max_segments: int
    """Plain NLI models take one. A model that takes more also reads notes and chats, and has a claim head."""
    is_multilingual: bool = False

    def __hash__(self) -> int:
        """By identity, so that what a model gave can be cached under it."""
        return object.__hash__(self)

    def count_tokens(self, item: ModelInput | Pair) -> int:
        """The length of the model's input, special tokens included."""

    def score(self, inputs: Sequence[ModelInput | Pair]) -> list[list[Prediction]]:
        """Judge each segment of each input. One that is longer than `max_tokens` is an error, never cut."""

    def judge(self, pairs: Sequence[Pair]) -> list[Prediction]:
        """`score`, for plain pairs."""
        return [prediction for (prediction,) in self.score(pairs)]


class Embedder(Protocol):
    """A thread-safe model that gives unit vectors, one row a text, each independent of the other texts."""

    def __hash__(self) -> int:
        """By identity, so that what a model gave can be cached under it."""
        return object.__hash__(self)

    def embed(self, texts: Sequence[str]) -> Vectors:
        """Vectors of whole sentences or passages."""

    def static_embed(self, texts: Sequence[str]) -> Vectors:
        """Rough vectors from the token table alone: far cheaper, and good for single words and for shortlists."""


class Reranker(Protocol):
    """A thread-safe model that says how well passages answer a question."""

    def rank(self, question: str, passages: Sequence[str]) -> list[float]:
        """The log-odds that each passage is relevant."""


class Extract(NamedTuple):
    """A passage's characters from `start` to `end`, and the log-odds by which they lead "no answer"."""

    start: int
    end: int
    margin: float


class Reader(Protocol):
    """A thread-safe model that finds the words of a passage that answer a question."""

    def read(self, question: str, passages: Sequence[str]) -> list[Extract]:
        """The likeliest answer in each passage."""
