"""Writing to the store: one change, inside one transaction."""

import secrets
import sqlite3
from collections.abc import Iterable, Iterator
from dataclasses import replace
from datetime import UTC, datetime
from itertools import pairwise

from factrail.knowledge.facts import MAX_LISTED, Action, Change, Fact, SourceEvent, State, Statement
from factrail.knowledge.store.queries import PRESENT, among, read_change, select_facts
from factrail.knowledge.store.sources import StoredSource

_INSERT = """INSERT INTO facts
             (change, state, source, ordinal, text, position, context, continues, topic, subject, value)
             VALUES (?, 'current', ?, ?, ?, ?, ?, ?, ?, ?, ?)"""
_TAKE_EARLIER = """DELETE FROM earlier WHERE rowid = (
                       SELECT min(rowid) FROM earlier WHERE text = ? AND context = ? AND topic = ?
                   ) RETURNING id, is_present"""
_KEEP = "UPDATE facts SET ordinal = ?, position = ?, continues = ? WHERE id = ?"


class Transaction:
    """A change in the making."""

    def __init__(self, database: sqlite3.Connection, action: Action, *, dry_run: bool = False) -> None:
        self.database, self._is_dry_run = database, dry_run
        self.id = self._one("SELECT coalesce(max(id), 0) + 1 FROM changes")
        self.last_old_fact = self._one("SELECT coalesce(max(id), 0) FROM facts")
        self.rewritten: dict[int, bool] = {}
        """The sources whose content this change replaces, and whether each had any before."""
        self.still_current: list[int] = []
        self._retitled: list[int] = []
        row = self.id, secrets.token_hex(8), datetime.now(UTC).isoformat(timespec="seconds"), action, self.last_old_fact
        database.execute("INSERT INTO changes (id, token, at, action, last_fact) VALUES (?, ?, ?, ?, ?)", row)

    def finish(self) -> Change:
        """Describe the change. It stays in the history only if it changed a fact, and is no dry run."""
        database, last_fact = self.database, self._one("SELECT coalesce(max(id), 0) FROM facts")
        database.execute("UPDATE changes SET last_fact = ? WHERE id = ?", (last_fact, self.id))
        database.execute("DELETE FROM transitions WHERE change = ? AND before = after", (self.id,))
        # The indexes read a fact again only if it has a transition, so a new heading gets one that changes no state.
        retitled = (
            "INSERT OR IGNORE INTO transitions SELECT ?, id, state, state FROM facts WHERE id = ? AND state = 'current'"
        )
        database.executemany(retitled, ((self.id, number) for number in self._retitled))
        condition, ids = among("facts.id", self.still_current)
        left = select_facts(database, f"WHERE {condition} AND state = 'current' LIMIT ?", ids, MAX_LISTED)
        change = replace(read_change(database, self.id), still_current=tuple(left))
        if self._is_dry_run:
            database.rollback()
            return replace(
                change, id=None, at=None, added=self._unstored(change.added), held=self._unstored(change.held)
            )
        moved = self._one("SELECT EXISTS (SELECT 1 FROM transitions WHERE change = ?)", self.id)
        if last_fact > self.last_old_fact or moved or change.undoes:
            return change
        database.execute("UPDATE sources SET retracted_by = NULL WHERE retracted_by = ?", (self.id,))
        database.execute("DELETE FROM source_changes WHERE change = ?", (self.id,))
        database.execute("DELETE FROM changes WHERE id = ?", (self.id,))
        return replace(change, id=None, at=None)

    def insert(self, statements: Iterable[Statement], source: int | None = None) -> int:
        """Add facts, and count them."""
        rows = ((self.id, source, place, *each) for place, each in enumerate(statements))
        return self.database.executemany(_INSERT, rows).rowcount

    def without_repeats(self, statements: list[Statement]) -> Iterator[Statement]:
        """Leave out each lone sentence that is already current with no source, as a correction is."""
        condition, texts = among("text", {each.text for each in statements})
        query = f"SELECT text FROM facts WHERE source IS NULL AND state = 'current' AND topic = '' AND {condition}"
        known = {text for (text,) in self.database.execute(query, (texts,))}
        for each, following in pairwise([*statements, Statement("")]):
            if following.continues or each != Statement(each.text) or each.text not in known:
                yield each

    def move(self, facts: Iterable[int], state: State) -> None:
        """Change the state of facts."""
        condition, ids = among("id", facts)
        self.database.execute(
            f"""INSERT INTO transitions SELECT ?, id, iif(id > ?, 'undone', state), ? FROM facts WHERE {condition}
                ON CONFLICT DO UPDATE SET after = excluded.after""",
            (self.id, self.last_old_fact, state, ids),
        )
        self.database.execute(f"UPDATE facts SET state = ? WHERE {condition}", (state, ids))

    def retitle(self, fact: int, context: str, topic: str) -> None:
        """Put a fact under another heading."""
        self.database.execute("UPDATE facts SET context = ?, topic = ? WHERE id = ?", (context, topic, fact))
        self._retitled.append(fact)

    def new_source(self, name: str, path: str = "") -> StoredSource:
        """A source with no facts yet."""
        number = self._one("INSERT INTO sources (name, path) VALUES (?, nullif(?, '')) RETURNING id", name, path)
        return StoredSource(number, name, path, None, None, False, False)

    def note(self, event: SourceEvent, source: StoredSource, before: StoredSource | None = None) -> None:
        """Record what happened to a source."""
        before = before or source
        row = self.id, source.id, event, source.name, source.path or None, before.name, before.path or None
        self.database.execute("INSERT INTO source_changes VALUES (?, ?, ?, ?, ?, ?, ?)", row)

    def remove_source(self, source: StoredSource, before: StoredSource | None = None) -> None:
        """Take out all the facts of a source. Adding it again brings them back."""
        if source.has_facts:
            self.replace_source(source, [])
            self.note("removed", source, before)

    def replace_source(self, source: StoredSource, statements: Iterable[Statement]) -> bool:
        """Make `statements` the content of a source, and say whether any fact came or went.

        A sentence that is still there, or is back, keeps its id. `corrections.reapply` must follow.
        """
        database = self.database
        self.rewritten[source.id] = source.has_facts
        database.execute("UPDATE sources SET digest = NULL WHERE id = ?", (source.id,))
        if source.is_retracted:
            database.execute("UPDATE sources SET retracted_by = NULL WHERE id = ?", (source.id,))
        if not self._one("SELECT EXISTS (SELECT 1 FROM facts WHERE source = ?)", source.id):
            return self.insert(statements, source.id) > 0
        database.execute("CREATE TEMP TABLE IF NOT EXISTS earlier (id, text, context, topic, is_present)")
        database.execute("CREATE INDEX IF NOT EXISTS temp.earlier_by_text ON earlier (text, context, topic)")
        database.execute(
            f"""INSERT INTO earlier SELECT id, text, context, topic, {PRESENT} AS is_present FROM facts
                WHERE source = ? ORDER BY is_present DESC, ordinal""",
            (source.id,),
        )
        returning, has_new = [], False
        for ordinal, statement in enumerate(statements):
            text, position, context, continues, topic, *_ = statement
            if kept := database.execute(_TAKE_EARLIER, (text, context, topic)).fetchall():
                ((number, is_present),) = kept
                database.execute(_KEEP, (ordinal, position, continues, number))
                returning += [] if is_present else [number]
            else:
                database.execute(_INSERT, (self.id, source.id, ordinal, *statement))
                has_new = True
        leaving = [number for (number,) in database.execute("SELECT id FROM earlier WHERE is_present")]
        database.execute("DELETE FROM earlier")
        self.move(returning, "current")
        self.move(leaving, "removed")
        return bool(has_new or returning or leaving)

    def _unstored(self, facts: tuple[Fact, ...]) -> tuple[Fact, ...]:
        return tuple(replace(fact, id=0, change=0) if fact.id > self.last_old_fact else fact for fact in facts)

    def _one(self, query: str, *parameters: object) -> int:
        return int(self.database.execute(query, parameters).fetchall()[0][0])
