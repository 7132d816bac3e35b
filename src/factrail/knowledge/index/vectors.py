"""The embeddings of facts, worked out when a search first needs them and then kept."""

import json
import threading
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from factrail.errors import StorageError
from factrail.knowledge.facts import Fact
from factrail.knowledge.index.disposable import Disposable
from factrail.models.protocols import Embedder, Vectors
from factrail.progress import in_steps

# In the file's name. Raise it when the embedder changes.
_VERSION = 1
_SCHEMA = "CREATE TABLE vectors (text TEXT PRIMARY KEY, vector BLOB NOT NULL)"
_TEXTS_A_STEP = 64


class VectorCache:
    """Vectors by their texts, so that no change to the store can make one stale."""

    def __init__(self, folder: Path, embedder: Callable[[], Embedder]) -> None:
        self.embedder = embedder
        self._database = Disposable(folder / f"vectors-{_VERSION}.sqlite", _SCHEMA)
        self._mutex = threading.Lock()

    def close(self) -> None:
        self._database.close()

    def vectors(self, facts: Sequence[Fact]) -> Vectors:
        """A vector for each fact."""
        texts = [f"{fact.setting}: {fact.text}" if fact.setting else fact.text for fact in facts]
        with self._mutex:
            try:
                return self._of_texts(texts)
            except StorageError:
                self._database.renew()
                return self._of_texts(texts)

    def _of_texts(self, texts: list[str]) -> Vectors:
        query = "SELECT text, vector FROM vectors WHERE text IN (SELECT value FROM json_each(?))"
        with self._database.reading() as database:
            known = dict(database.execute(query, (json.dumps(texts),)).fetchall())
        new = [text for text in dict.fromkeys(texts) if text not in known]
        for some in in_steps(new, "Embedding facts", _TEXTS_A_STEP, len(new)):
            packed = {text: vector.tobytes() for text, vector in zip(some, self.embedder().embed(some), strict=True)}
            with self._database.writing() as database:
                database.executemany("INSERT OR REPLACE INTO vectors VALUES (?, ?)", packed.items())
            known |= packed
        return np.frombuffer(b"".join(map(known.__getitem__, texts)), np.float32).reshape(len(texts), -1)
