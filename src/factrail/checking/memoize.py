"""An embedder that works out each text once, for the windows of one answer and for rows that share evidence."""

from collections.abc import Sequence

import numpy as np

from factrail.models.protocols import Embedder, Vectors

_TEXTS_REMEMBERED = 20_000


class MemoizedEmbedder:
    """An `Embedder` that embeds each text once, until it holds too many and starts afresh. Threads may share it."""

    def __init__(self, embedder: Embedder) -> None:
        self._embedder = embedder
        self._vectors: dict[str, Vectors] = {}

    def embed(self, texts: Sequence[str]) -> Vectors:
        known = self._vectors
        if len(known) > _TEXTS_REMEMBERED:
            # Not `clear`: another thread may be about to read what it has just added.
            known = self._vectors = {}
        if new := [text for text in dict.fromkeys(texts) if text not in known]:
            known.update(zip(new, self._embedder.embed(new), strict=True))
        return np.array([known[text] for text in texts], np.float32)

    def static_embed(self, texts: Sequence[str]) -> Vectors:
        return self._embedder.static_embed(texts)
