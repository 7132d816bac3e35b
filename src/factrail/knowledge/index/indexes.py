"""The indexes of a knowledge base, each synchronised with the store before it is used."""

import os
import tempfile
import threading
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from factrail.files.writing import PRIVATE_FOLDER
from factrail.knowledge.facts import Fact
from factrail.knowledge.index.keyword_search import KeywordSearch
from factrail.knowledge.index.triples import TripleIndex
from factrail.knowledge.index.vectors import VectorCache
from factrail.knowledge.store.reader import FILE_NAME, Mark, Store
from factrail.models.load import shared_embedder
from factrail.models.protocols import Vectors

SMALL_BASE = 5000


class Embedded(NamedTuple):
    facts: list[Fact]
    vectors: Vectors


class Indexes:
    """They live in the base's `index` folder. For a base that cannot be written, they live in a temporary one."""

    def __init__(self, base_folder: Path, store: Store) -> None:
        self._store = store
        self._scratch = None if os.access(base_folder, os.W_OK) else tempfile.TemporaryDirectory(prefix="factrail-")
        home = Path(self._scratch.name) if self._scratch else base_folder
        self._folder, self._locks = home / "index", home / "locks"
        # The indexes that 0.1.0 made are open to other users.
        with suppress(OSError):
            if not (base_folder / FILE_NAME).stat().st_mode & ~PRIVATE_FOLDER & 0o777:
                self._folder.chmod(PRIVATE_FOLDER)
        self.words = KeywordSearch(base_folder, store, self._folder, self._locks)
        self._small: tuple[Mark | None, Embedded | None] = None, None
        self._reading_triples, self._embedding = threading.Lock(), threading.Lock()

    def close(self) -> None:
        for name in {"_triples", "_vectors"} & vars(self).keys():
            getattr(self, name).close()
        self.words.close()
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
        vector: Vectors = self._vectors.embedder().embed([query])[0]
        return vector

    def small_base(self) -> Embedded | None:
        """Every current fact with its embedding, if there are any, and no more than `SMALL_BASE`."""
        with self._embedding:
            if self._small[0] != (latest := self._store.latest()):
                facts = list(self._store.facts()) if self._store.count(SMALL_BASE + 1) <= SMALL_BASE else []
                self._small = latest, Embedded(facts, self.vectors(facts)) if facts else None
            return self._small[1]

    @cached_property
    def _vectors(self) -> VectorCache:
        return VectorCache(self._folder, shared_embedder)

    @cached_property
    def _triples(self) -> TripleIndex:
        return TripleIndex(self._folder, self._store, self._locks / "links.lock")
