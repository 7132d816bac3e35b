"""The triples that the current facts make between names."""

import json
import sqlite3
import threading
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from filelock import FileLock

from factrail.errors import StorageError
from factrail.files.writing import storage_errors
from factrail.knowledge.facts import Fact
from factrail.knowledge.grammar import read_triples
from factrail.knowledge.index.cache_file import CacheFile
from factrail.knowledge.index.sync import synchronise
from factrail.knowledge.store.reader import Store, Watermark
from factrail.knowledge.triples import Triple, name_key

# In the file's name. Raise it when sentences come to be read differently.
_VERSION = 2
_USUAL_RELATIONS = 64
_SCHEMA = """
    CREATE TABLE mark (mark TEXT NOT NULL);
    CREATE TABLE links (fact INTEGER, subject_key TEXT, value_key TEXT, subject TEXT, relation TEXT, value TEXT,
                        is_part INTEGER);
    CREATE INDEX links_by_fact ON links (fact);
    CREATE INDEX links_by_subject ON links (subject_key);
    CREATE INDEX links_by_relation ON links (relation);
    CREATE INDEX links_by_value ON links (value_key);
    CREATE TABLE last_words (word TEXT, key TEXT, PRIMARY KEY (word, key)) WITHOUT ROWID
"""
_TRIPLES = "SELECT fact, subject, relation, value, is_part FROM links"


class _TripleTable(CacheFile):
    """The file, as an index that follows the store."""

    def mark(self) -> Watermark | None:
        with self.reading() as database:
            return next((Watermark(*json.loads(mark)) for (mark,) in database.execute("SELECT mark FROM mark")), None)

    def clear(self) -> None:
        with self.writing() as database:
            for table in ("mark", "links", "last_words"):
                database.execute(f"DELETE FROM {table}")

    def update(self, dropped: Sequence[int], gained: Iterable[Fact], mark: Watermark) -> None:
        with self.writing() as database:
            database.executemany("DELETE FROM links WHERE fact = ?", ((number,) for number in dropped))
            for fact in gained:
                for triple in read_triples(fact):
                    _insert(database, fact.id, triple)
            database.execute("DELETE FROM mark")
            database.execute("INSERT INTO mark VALUES (?)", (json.dumps(mark),))


class TripleIndex:
    """Built when it is first needed, so that adding a big corpus does not wait for it, and again if it is damaged."""

    def __init__(self, folder: Path, store: Store, lock: Path) -> None:
        self._folder, self._store, self._lock = folder, store, lock
        self._table = _TripleTable(folder / f"links-{_VERSION}.sqlite", _SCHEMA)
        self._mutex = threading.RLock()
        self._mark: Watermark | None = None
        self._usual: tuple[Watermark | None, tuple[Triple, ...]] = None, ()

    def close(self) -> None:
        self._table.close()

    def sync(self) -> None:
        """Follow the store to the present."""
        with self._mutex:
            if self._mark != self._store.latest():
                try:
                    self._catch_up(afresh=False)
                except StorageError:
                    self._catch_up(afresh=True)

    def about(self, name: str) -> list[tuple[int, Triple]]:
        """The triples whose subject is `name`, each with its fact's id, the newest first."""
        return self._triples("WHERE subject_key = ? AND NOT is_part ORDER BY fact DESC", name_key(name))

    def pointing_to(self, name: str) -> list[tuple[int, Triple]]:
        """The triples whose value is `name`."""
        return self._triples("WHERE value_key = ? ORDER BY fact DESC", name_key(name))

    def known(self, keys: Iterable[str]) -> set[str]:
        """Those of `keys` that name a subject or a value."""
        query = """SELECT value FROM json_each(?) AS asked WHERE EXISTS (SELECT 1 FROM links WHERE subject_key = atom)
                   OR EXISTS (SELECT 1 FROM links WHERE value_key = atom)"""
        return {key for (key,) in self._rows(query, json.dumps(list(keys)))}

    def subjects_beginning(self, name: str, limit: int) -> list[str]:
        """The subjects whose first words are `name`."""
        query = "SELECT subject FROM links WHERE subject_key > ?1 || ' ' AND subject_key < ?1 || '!'"
        return [subject for (subject,) in self._rows(f"{query} GROUP BY subject_key LIMIT ?2", name_key(name), limit)]

    def names_with_end(self, first: str, last: str, limit: int) -> list[str]:
        """The names whose key has `first` as its first word of several, or, if capitalised, `last` as its last."""
        query = """SELECT subject_key AS key FROM links WHERE subject_key > ?1 || ' ' AND subject_key < ?1 || '!'
                   UNION SELECT value_key FROM links WHERE value_key > ?1 || ' ' AND value_key < ?1 || '!'
                   UNION SELECT key FROM last_words WHERE word = ?2"""
        # A row of last_words outlives its facts, so each key is looked up again.
        spelled = f"""SELECT coalesce((SELECT subject FROM links WHERE subject_key = key),
                                      (SELECT value FROM links WHERE value_key = key)) AS name
                      FROM ({query}) WHERE name IS NOT NULL LIMIT ?3"""
        return [name for (name,) in self._rows(spelled, first, last, limit)]

    def count_pairs(self, first: str, second: str) -> tuple[int, int]:
        """How often a triple of the second relation starts at the value of one of the first, and at its subject."""
        query = """SELECT count(*) FROM links AS one CROSS JOIN links AS other INDEXED BY links_by_subject
                   WHERE one.relation = ? AND other.subject_key = one.{}_key AND other.relation = ?"""
        after, beside = (self._rows(query.format(end), first, second)[0][0] for end in ("value", "subject"))
        return after, beside

    def usual_relations(self) -> tuple[Triple, ...]:
        """An example of each of the most frequent relations."""
        mark = self._mark
        if self._usual[0] != mark:
            found = self._triples("GROUP BY relation ORDER BY count(*) DESC, relation LIMIT ?", _USUAL_RELATIONS)
            self._usual = mark, tuple(triple for _, triple in found)
        return self._usual[1]

    def _triples(self, clause: str, *parameters: object) -> list[tuple[int, Triple]]:
        rows = self._rows(f"{_TRIPLES} {clause}", *parameters)
        return [(fact, Triple(subject, relation, value, bool(part))) for fact, subject, relation, value, part in rows]

    def _rows(self, query: str, *parameters: object) -> list[Any]:
        with self._mutex:
            if self._mark is not None:
                with suppress(StorageError), self._table.reading() as database:
                    return database.execute(query, parameters).fetchall()
            self._catch_up(afresh=True)
            with self._table.reading() as database:
                return database.execute(query, parameters).fetchall()

    def _catch_up(self, afresh: bool) -> None:
        with storage_errors(self._folder), FileLock(self._lock):
            if afresh:
                self._mark = None
                self._table.renew()
            self._mark = synchronise(self._table, self._store, "Parsing facts")


def _insert(database: sqlite3.Connection, fact: int, triple: Triple) -> None:
    keys = name_key(triple.subject), name_key(triple.value)
    database.execute("INSERT INTO links VALUES (?, ?, ?, ?, ?, ?, ?)", (fact, *keys, *triple))
    for name, key in zip((triple.subject, triple.value), keys, strict=True):
        if " " in key and name.rpartition(" ")[2][:1].isupper():
            database.execute("INSERT OR IGNORE INTO last_words VALUES (?, ?)", (key.rpartition(" ")[2], key))
