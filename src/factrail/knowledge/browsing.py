"""Paging through the facts and the history, narrowed by parts of words. It reads the store, and no index."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from factrail.knowledge.facts import MAX_LISTED, Change, Fact
from factrail.knowledge.store.queries import among, read_change, select_facts
from factrail.knowledge.store.reader import open_database
from factrail.knowledge.store.undo import is_in_force, root_of

_MATCHES = "has_words(context || ' ' || topic || ' ' || text)"
# A fact is new in the change that added it, unless a correction held it back there.
_MOVES = """SELECT change, fact, before, after FROM transitions
            UNION ALL SELECT change, id, NULL, 'current' FROM facts
            WHERE NOT EXISTS (SELECT 1 FROM transitions WHERE change = facts.change AND fact = facts.id)"""
_LINEAGE = """WITH RECURSIVE lineage (id) AS (
                  SELECT ? UNION SELECT corrections.fact FROM lineage JOIN facts USING (id)
                  JOIN corrections ON corrections.change = facts.change
                  JOIN changes ON changes.id = facts.change AND action = 'edit'
              ) SELECT id FROM lineage UNION SELECT facts.id FROM lineage JOIN corrections ON fact = lineage.id
              JOIN facts ON facts.change = corrections.change JOIN changes ON changes.id = facts.change
              WHERE action = 'edit'"""


class Entry(NamedTuple):
    """A change in the history. It lists only the facts that were looked for, and counts them all."""

    change: Change
    is_in_force: bool
    is_redo: bool
    """Whether undoing it would put an earlier change in force again."""


def page_of_facts(folder: Path, words: str, source: str | None, offset: int, limit: int) -> tuple[int, list[Fact]]:
    """How many current facts of `source` hold all of `words`, whole or in part, and a page of them."""
    where = f"""WHERE state = 'current' AND {_MATCHES if words.strip() else "TRUE"}
                AND (?1 IS NULL OR source IN (SELECT id FROM sources WHERE name = ?1))"""
    with _reading(folder, words) as database:
        (total,) = database.execute(f"SELECT count(*) FROM facts {where}", (source,)).fetchone()
        return total, select_facts(database, f"{where} ORDER BY facts.id LIMIT ?2 OFFSET ?3", source, limit, offset)


def page_of_history(folder: Path, words: str, fact: int | None, offset: int, limit: int) -> tuple[int, list[Entry]]:
    """The same for changes, the newest first. Those of `fact` include what it replaced, and what replaced it."""
    with _reading(folder, words) as database:
        if fact is not None:
            ids = [number for (number,) in database.execute(_LINEAGE, (fact,))]
        elif words.strip():
            ids = [number for (number,) in database.execute(f"SELECT id FROM facts WHERE {_MATCHES}")]
        else:
            ids = None
        changes = _changes_to(database, ids)
        return len(changes), [_entry(database, number, ids) for number in changes[offset : offset + limit]]


@contextmanager
def _reading(folder: Path, words: str) -> Iterator[sqlite3.Connection]:
    parts = words.casefold().split()

    def has_words(text: str) -> bool:
        return all(map(text.casefold().__contains__, parts))

    with closing(open_database(folder)) as database, database.reading() as connection:
        connection.create_function("has_words", 1, has_words)
        yield connection


def _changes_to(database: sqlite3.Connection, ids: list[int] | None) -> list[int]:
    if ids is None:
        return [number for (number,) in database.execute("SELECT id FROM changes ORDER BY id DESC")]
    condition, listed = among("fact", ids)
    query = f"SELECT DISTINCT change FROM ({_MOVES}) WHERE {condition} ORDER BY change DESC"
    return [number for (number,) in database.execute(query, (listed,))]


def _entry(database: sqlite3.Connection, number: int, ids: list[int] | None) -> Entry:
    change = read_change(database, number)
    if ids is not None:
        condition, listed = among("fact", ids)

        def moved(side: str) -> tuple[Fact, ...]:
            chosen = f"SELECT fact FROM ({_MOVES}) WHERE {condition} AND change = ? AND {side} = 'current' LIMIT ?"
            return tuple(select_facts(database, f"WHERE facts.id IN ({chosen})", listed, number, MAX_LISTED))

        change = replace(change, added=moved("after"), ended=moved("before"), held=())
    return Entry(change, is_in_force(database, number), root_of(database, number)[1])
