"""A sentence embedder on ONNX Runtime."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np

from factrail.models.onnx.runtime import Input, Runtime
from factrail.models.protocols import Vectors
from factrail.models.tokens import encodable

# The length that sentence-transformers runs this model at, less its first and last token.
_WINDOW = 256 - 2


class OnnxEmbedder:
    """The `Embedder` for a compiled BERT sentence embedder."""

    def __init__(self, folder: Path, threads: int) -> None:
        self._runtime = Runtime(folder, threads, spread=False)
        self._first, self._last = self._runtime.tokenizer.encode("").ids
        self._width = self._runtime.token_table.shape[1]

    def embed(self, texts: Sequence[str]) -> Vectors:
        windows = [(row, window) for row, text in enumerate(texts) for window in _windows(self._tokenize(text))]
        inputs: list[Input] = [([self._first, *window, self._last], {}) for _, window in windows]
        sums = np.zeros((len(texts), self._width), np.float32)
        for (row, _), (mean,) in zip(windows, self._runtime.run(inputs), strict=True):
            sums[row] += mean
        return _normalised(sums)

    def static_embed(self, texts: Sequence[str]) -> Vectors:
        rows = {text: row for row, text in enumerate(dict.fromkeys(texts))}
        # No token spans a space, and tokenizing is the main cost, so each distinct word is tokenized once.
        tokenize_word = cache(self._tokenize)
        sums = np.zeros((len(rows), self._width), np.float32)
        for text, total in zip(rows, sums, strict=True):
            ids = [token for word in text.split() for token in tokenize_word(word)] or [self._first]
            for window in _windows(ids):
                total += self._runtime.token_table.take(window, axis=0).sum(axis=0)
        return _normalised(sums)[[rows[text] for text in texts]]

    def _tokenize(self, text: str) -> list[int]:
        ids: list[int] = self._runtime.tokenizer.encode(encodable(text), add_special_tokens=False).ids
        return ids


def _windows(ids: list[int]) -> list[list[int]]:
    """The fewest windows that hold all of `ids`. They are of equal length, so that they deserve equal weight."""
    count = max(1, -(-len(ids) // _WINDOW))
    return [ids[len(ids) * index // count : len(ids) * (index + 1) // count] for index in range(count)]


def _normalised(vectors: Vectors) -> Vectors:
    vectors /= np.sqrt(np.einsum("ij,ij->i", vectors, vectors))[:, None]
    return vectors
