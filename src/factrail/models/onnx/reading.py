"""The reranker and the extractive reader on ONNX Runtime. Each reads a question beside a passage."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from tokenizers import Encoding, Tokenizer

from factrail.errors import LimitError
from factrail.models.onnx.runtime import Input, Runtime
from factrail.models.protocols import Extract
from factrail.models.tokens import MAX_TOKENS, encodable

_LONGEST_QUESTION_TOKENS = 350
_LONGEST_ANSWER_TOKENS = 30
# Neighbouring windows of a long passage share this many tokens, so that each possible answer is whole in one.
_OVERLAP = 2 * _LONGEST_ANSWER_TOKENS
_SPECIAL_TOKENS = 4


class OnnxReranker:
    """The `Reranker` for a compiled BERT cross-encoder. A long passage scores as its best window."""

    def __init__(self, folder: Path, threads: int) -> None:
        self._runtime = Runtime(folder, threads, spread=False)

    def rank(self, question: str, passages: Sequence[str]) -> list[float]:
        groups = [_windows(self._runtime.tokenizer, question, passage) for passage in passages]
        outputs = iter(self._runtime.run([reranker_input(window) for group in groups for window, _ in group]))
        return [max(next(outputs)[0].item() for _ in group) for group in groups]


class OnnxReader:
    """The `Reader` for a compiled RoBERTa model that was trained on SQuAD 2.0."""

    def __init__(self, folder: Path, threads: int) -> None:
        self._runtime = Runtime(folder, threads, spread=False)

    def read(self, question: str, passages: Sequence[str]) -> list[Extract]:
        groups = [_windows(self._runtime.tokenizer, question, passage) for passage in passages]
        outputs = iter(self._runtime.run([(window.ids, {}) for group in groups for window, _ in group]))
        return [
            max((_best_span(next(outputs)[0], *window) for window in group), key=lambda extract: extract.margin)
            for group in groups
        ]


def reranker_input(pair: Encoding) -> Input:
    """The reranker's inputs for an encoded pair."""
    return pair.ids, {"types": np.array(pair.type_ids, np.int64)}


def _windows(tokenizer: Tokenizer, question: str, passage: str) -> list[tuple[Encoding, list[tuple[int, int]]]]:
    """The question paired with each window of the passage, and the offsets of that window's tokens."""
    asked, whole = (tokenizer.encode(encodable(text), add_special_tokens=False) for text in (question, passage))
    if len(asked) > _LONGEST_QUESTION_TOKENS:
        raise LimitError(
            f"The question has {len(asked)} tokens, over the limit of {_LONGEST_QUESTION_TOKENS}. Shorten it."
        )
    whole.truncate(MAX_TOKENS - _SPECIAL_TOKENS - len(asked), _OVERLAP)
    return [(tokenizer.post_process(asked, part), part.offsets) for part in (whole, *whole.overflowing)]


def _best_span(bounds: NDArray[np.float32], pair: Encoding, offsets: list[tuple[int, int]]) -> Extract:
    """The first token stands for "no answer", and the passage ends just before the last."""
    if not offsets:
        return Extract(0, 0, -np.inf)
    starts, ends = bounds[len(pair) - 1 - len(offsets) : -1].T
    is_allowed = np.triu(np.tri(len(offsets), k=_LONGEST_ANSWER_TOKENS - 1, dtype=bool))
    scores = np.where(is_allowed, starts[:, None] + ends, -np.inf)
    first, last = divmod(int(scores.argmax()), len(offsets))
    return Extract(offsets[first][0], offsets[last][1], float(scores[first, last] - bounds[0].sum()))
