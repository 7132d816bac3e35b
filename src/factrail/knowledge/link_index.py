"""The links that the current facts make between names."""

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
from factrail.knowledge.disposable import Disposable
from factrail.knowledge.facts import Fact
from factrail.knowledge.following import catch_up
from factrail.knowledge.grammar import read_links
from factrail.knowledge.links import Link, name_key
from factrail.knowledge.record import Mark, Record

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
_LINKS = "SELECT fact, subject, relation, value, is_part FROM links"


class _LinkTable(Disposable):
    """The file, as an index that follows the record."""

    def mark(self) -> Mark | None:
        with self.reading() as database:
            return next((Mark(*json.loads(mark)) for (mark,) in database.execute("SELECT mark FROM mark")), None)

    def clear(self) -> None:
        with self.writing() as database:
            for table in ("mark", "links", "last_words"):
                database.execute(f"DELETE FROM {table}")

    def update(self, dropped: Sequence[int], gained: Iterable[Fact], mark: Mark) -> None:
        with self.writing() as database:
            database.executemany("DELETE FROM links WHERE fact = ?", ((number,) for number in dropped))
            for fact in gained:
                for link in read_links(fact):
                    _insert(database, fact.id, link)
            database.execute("DELETE FROM mark")
            database.execute("INSERT INTO mark VALUES (?)", (json.dumps(mark),))


class LinkIndex:
    """Built when it is first needed, so that adding a big corpus does not wait for it, and again if it is damaged."""

    def __init__(self, folder: Path, record: Record, lock: Path) -> None:
        self._folder, self._record, self._lock = folder, record, lock
        self._table = _LinkTable(folder / f"links-{_VERSION}.sqlite", _SCHEMA)
        self._mutex = threading.RLock()
        self._mark: Mark | None = None
        self._usual: tuple[Mark | None, tuple[Link, ...]] = None, ()

    def close(self) -> None:
        self._table.close()

    def bring_level(self) -> None:
        """Follow the record to the present."""
        with self._mutex:
            if self._mark != self._record.latest():
                try:
                    self._catch_up(afresh=False)
                except StorageError:
                    self._catch_up(afresh=True)

    def about(self, name: str) -> list[tuple[int, Link]]:
        """The links whose subject is `name`, each with its fact's id, the newest first."""
        return self._links("WHERE subject_key = ? AND NOT is_part ORDER BY fact DESC", name_key(name))

    def pointing_to(self, name: str) -> list[tuple[int, Link]]:
        """The links whose value is `name`."""
        return self._links("WHERE value_key = ? ORDER BY fact DESC", name_key(name))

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
        """How often a link of the second relation starts at the value of one of the first, and at its subject."""
        query = """SELECT count(*) FROM links AS one CROSS JOIN links AS other INDEXED BY links_by_subject
                   WHERE one.relation = ? AND other.subject_key = one.{}_key AND other.relation = ?"""
        after, beside = (self._rows(query.format(end), first, second)[0][0] for end in ("value", "subject"))
        return after, beside

    def usual_relations(self) -> tuple[Link, ...]:
        """An example of each of the most frequent relations."""
        mark = self._mark
        if self._usual[0] != mark:
            found = self._links("GROUP BY relation ORDER BY count(*) DESC, relation LIMIT ?", _USUAL_RELATIONS)
            self._usual = mark, tuple(link for _, link in found)
        return self._usual[1]

    def _links(self, clause: str, *parameters: object) -> list[tuple[int, Link]]:
        rows = self._rows(f"{_LINKS} {clause}", *parameters)
        return [(fact, Link(subject, relation, value, bool(part))) for fact, subject, relation, value, part in rows]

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
            self._mark = catch_up(self._table, self._record, "Linking facts")


def _insert(database: sqlite3.Connection, fact: int, link: Link) -> None:
    keys = name_key(link.subject), name_key(link.value)
    database.execute("INSERT INTO links VALUES (?, ?, ?, ?, ?, ?, ?)", (fact, *keys, *link))
    for name, key in zip((link.subject, link.value), keys, strict=True):
        if " " in key and name.rpartition(" ")[2][:1].isupper():
            database.execute("INSERT OR IGNORE INTO last_words VALUES (?, ?)", (key.rpartition(" ")[2], key))
