import numpy as np

from factrail.checking import case
from factrail.checking.case import MemoizedEmbedder


class LengthEmbedder:
    def __init__(self):
        self.embedded = []

    def embed(self, texts):
        self.embedded += texts
        return np.array([[len(text)] for text in texts], np.float32)


def test_each_text_is_embedded_once():
    inner = LengthEmbedder()
    embedder = MemoizedEmbedder(inner)
    assert embedder.embed(["a", "bb", "a"]).tolist() == [[1], [2], [1]]
    assert embedder.embed(["ccc", "bb"]).tolist() == [[3], [2]]
    assert inner.embedded == ["a", "bb", "ccc"]


def test_a_full_memory_starts_afresh(monkeypatch):
    monkeypatch.setattr(case, "_TEXTS_REMEMBERED", 2)
    inner = LengthEmbedder()
    embedder = MemoizedEmbedder(inner)
    assert embedder.embed(["a", "bb", "ccc"]).tolist() == [[1], [2], [3]]
    assert embedder.embed(["bb"]).tolist() == [[2]]
    assert inner.embedded == ["a", "bb", "ccc", "bb"]
