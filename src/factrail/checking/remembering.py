"""Models that work out each input once, for a streaming check's drafts and for rows that share evidence."""

from collections.abc import Sequence

import numpy as np

from factrail.models.protocols import Embedder, Entailer, Judgement, Pair, Vectors

_TEXTS_REMEMBERED = 20_000


class RememberingEntailer:
    """An `Entailer` that judges each pair once."""

    def __init__(self, model: Entailer) -> None:
        self.name, self.revision, self.max_tokens = model.name, model.revision, model.max_tokens
        self._model = model
        self._judgements: dict[Pair, Judgement] = {}

    def count_tokens(self, pair: Pair) -> int:
        return self._model.count_tokens(pair)

    def judge(self, pairs: Sequence[Pair]) -> list[Judgement]:
        if new := [pair for pair in dict.fromkeys(pairs) if pair not in self._judgements]:
            self._judgements.update(zip(new, self._model.judge(new), strict=True))
        return [self._judgements[pair] for pair in pairs]


class RememberingEmbedder:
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

    def sketch(self, texts: Sequence[str]) -> Vectors:
        return self._embedder.sketch(texts)
