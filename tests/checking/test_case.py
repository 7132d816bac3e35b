import threading
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import numpy as np

from factrail.checking import case
from factrail.checking.case import Case, MemoizedEmbedder
from factrail.checking.inputs import Limits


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


def test_a_case_is_indexed_once_and_does_not_wait_for_another():
    long, short = (Case(text, None, LengthEmbedder(), Limits()) for text in ("Long.", "Short."))
    started, may_end, cut = threading.Event(), threading.Event(), long.chunker.cut

    def slow_cut(text):
        started.set()
        may_end.wait()
        return cut(text)

    long.chunker = SimpleNamespace(cut=slow_cut)
    with ThreadPoolExecutor(2) as pool:
        try:
            pool.submit(lambda: long.index)
            assert started.wait(10)
            index = pool.submit(lambda: short.index).result(10)
        finally:
            may_end.set()
    assert (index.texts, index is short.index) == (["Short."], True)
