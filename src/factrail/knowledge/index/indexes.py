"""The indexes of a knowledge base, each synchronised with the store before it is used."""

import json
import os
import tempfile
import threading
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np

from factrail.errors import StorageError
from factrail.files.writing import PRIVATE_FOLDER
from factrail.knowledge.facts import Fact
from factrail.knowledge.index.cache_file import CacheFile
from factrail.knowledge.index.keyword_search import KeywordSearch
from factrail.knowledge.index.triples import TripleIndex
from factrail.knowledge.store.reader import FILE_NAME, Store, Watermark
from factrail.models.load import shared_embedder
from factrail.models.protocols import Vectors
from factrail.progress import in_steps

MAX_FULLY_EMBEDDED = 5000

# In the file's name. Raise it when the embedder changes.
_VECTORS_VERSION = 1
_VECTORS_SCHEMA = "CREATE TABLE vectors (text TEXT PRIMARY KEY, vector BLOB NOT NULL)"
_TEXTS_PER_STEP = 64


class Embedded(NamedTuple):
    facts: list[Fact]
    vectors: Vectors


class _VectorCache:
    """The embeddings of facts, computed at first need. They are keyed by text, so no change can make one stale."""

    def __init__(self, folder: Path) -> None:
        self._database = CacheFile(folder / f"vectors-{_VECTORS_VERSION}.sqlite", _VECTORS_SCHEMA)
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
        for some in in_steps(new, "Embedding facts", _TEXTS_PER_STEP, len(new)):
            packed = {text: vector.tobytes() for text, vector in zip(some, shared_embedder().embed(some), strict=True)}
            with self._database.writing() as database:
                database.executemany("INSERT OR REPLACE INTO vectors VALUES (?, ?)", packed.items())
            known |= packed
        return np.frombuffer(b"".join(map(known.__getitem__, texts)), np.float32).reshape(len(texts), -1)


class Indexes:
    """They live in the knowledge base's `index` folder. If that cannot be written, they live in a temporary one."""

    def __init__(self, base_folder: Path, store: Store) -> None:
        self._store = store
        self._scratch = None if os.access(base_folder, os.W_OK) else tempfile.TemporaryDirectory(prefix="factrail-")
        home = Path(self._scratch.name) if self._scratch else base_folder
        self._folder, self._locks = home / "index", home / "locks"
        # The indexes that 0.1.0 made are open to other users.
        with suppress(OSError):
            if not (base_folder / FILE_NAME).stat().st_mode & ~PRIVATE_FOLDER & 0o777:
                self._folder.chmod(PRIVATE_FOLDER)
        self.keywords = KeywordSearch(base_folder, store, self._folder, self._locks)
        self._small: tuple[Watermark | None, Embedded | None] = None, None
        self._reading_triples, self._embedding = threading.Lock(), threading.Lock()

    def close(self) -> None:
        for name in {"_triples", "_vectors"} & vars(self).keys():
            getattr(self, name).close()
        self.keywords.close()
        if self._scratch:
            self._scratch.cleanup()

    def triples(self) -> TripleIndex:
        """The index of triples."""
        with self._reading_triples:
            self._triples.sync()
            return self._triples

    def vectors(self, facts: Sequence[Fact]) -> Vectors:
        """The embedding of each fact."""
        return self._vectors.vectors(facts)

    def embed(self, query: str) -> Vectors:
        """The embedding of a query, from the model that embeds the facts."""
        vector: Vectors = shared_embedder().embed([query])[0]
        return vector

    def all_embedded(self) -> Embedded | None:
        """Every current fact with its embedding, if there are any, and no more than `MAX_FULLY_EMBEDDED`."""
        with self._embedding:
            if self._small[0] != (latest := self._store.latest()):
                facts = (
                    list(self._store.facts()) if self._store.count(MAX_FULLY_EMBEDDED + 1) <= MAX_FULLY_EMBEDDED else []
                )
                self._small = latest, Embedded(facts, self.vectors(facts)) if facts else None
            return self._small[1]

    @cached_property
    def _vectors(self) -> _VectorCache:
        return _VectorCache(self._folder)

    @cached_property
    def _triples(self) -> TripleIndex:
        return TripleIndex(self._folder, self._store, self._locks / "links.lock")
