"""Writing to the record: one change, inside one transaction."""

import secrets
import sqlite3
from collections.abc import Iterable
from datetime import UTC, datetime

from factrail.errors import InputError
from factrail.knowledge.facts import Action, State, Statement

_INSERT = """INSERT INTO facts
             (change, state, source, ordinal, text, position, context, continues, topic, subject, value)
             VALUES (?, 'current', ?, ?, ?, ?, ?, ?, ?, ?, ?)"""
# A corrected sentence stays corrected even under a heading that has been renamed.
_TAKE_EARLIER = """DELETE FROM earlier WHERE rowid = coalesce(
                       (SELECT min(rowid) FROM earlier WHERE text = ?1 AND context = ?2 AND topic = ?3),
                       (SELECT min(rowid) FROM earlier WHERE text = ?1 AND is_corrected = 1 AND topic IN (?3, context))
                   ) RETURNING id"""
_KEEP = "UPDATE facts SET ordinal = ?, position = ?, context = ?, continues = ?, topic = ? WHERE id = ?"


class Revision:
    """A change in the making."""

    def __init__(self, database: sqlite3.Connection, action: Action) -> None:
        self._database, self.action = database, action
        self.id = self._one("SELECT coalesce(max(id), 0) + 1 FROM changes")
        self._last_fact = self._one("SELECT coalesce(max(id), 0) FROM facts")
        self._undoes: int | None = None
        self.is_stored = False

    def finish(self) -> None:
        """Enter the change in the history, unless it changed nothing."""
        last_fact = self._one("SELECT coalesce(max(id), 0) FROM facts")
        moved = self._one("SELECT EXISTS (SELECT 1 FROM transitions WHERE change = ?)", self.id)
        if last_fact == self._last_fact and not moved:
            return
        now = datetime.now(UTC).isoformat(timespec="seconds")
        row = self.id, secrets.token_hex(8), now, self.action, self._undoes, last_fact
        self._database.execute("INSERT INTO changes VALUES (?, ?, ?, ?, ?, ?)", row)
        self.is_stored = True

    def insert(self, statements: Iterable[Statement], source: int | None = None) -> None:
        """Add facts."""
        self._database.executemany(_INSERT, ((self.id, source, place, *each) for place, each in enumerate(statements)))

    def end(self, facts: Iterable[int], state: State) -> None:
        """Take facts out of use."""
        for fact in facts:
            self._move("SELECT id, state, ?2 FROM facts WHERE id = ?3 AND state = 'current'", state, fact)

    def end_source(self, keys: Iterable[str]) -> None:
        """Remove the facts of the first of `keys` that is a source's key or name. Adding it again brings them back."""
        for key in keys:
            sources = self._database.execute("SELECT id, key FROM sources WHERE ? IN (key, name)", (key,)).fetchall()
            if len(sources) > 1:
                raise InputError(f"{key} could be {' or '.join(path for _, path in sources)}. Name one in full.")
            if sources:
                query = (
                    "SELECT id, state, 'removed' FROM facts WHERE source = ?2 AND state NOT IN ('removed', 'undone')"
                )
                self._move(query, sources[0][0])
                return
        raise InputError(f"No facts were added from {key}. A search shows the sources of facts.")

    def replace_source(self, key: str, name: str, statements: Iterable[Statement]) -> None:
        """Make `statements` the content of a source.

        A sentence that is still there keeps its id and its state, so a correction outlives the file's next version.
        """
        database = self._database
        source = self._one(
            "INSERT INTO sources (key, name) VALUES (?1, ?2) ON CONFLICT DO UPDATE SET name = ?2 RETURNING id",
            key,
            name,
        )
        if not self._one("SELECT EXISTS (SELECT 1 FROM facts WHERE source = ?)", source):
            self.insert(statements, source)
            return
        database.execute("CREATE TEMP TABLE earlier (id, text, context, topic, is_corrected)")
        database.execute(
            """INSERT INTO earlier SELECT id, text, context, topic, state != 'current' FROM facts
               WHERE source = ? AND state NOT IN ('removed', 'undone') ORDER BY ordinal""",
            (source,),
        )
        database.execute("CREATE INDEX temp.earlier_by_text ON earlier (text, context)")
        database.execute("CREATE INDEX temp.corrected_by_text ON earlier (text, is_corrected)")
        for ordinal, statement in enumerate(statements):
            text, position, context, continues, topic, *_ = statement
            if kept := database.execute(_TAKE_EARLIER, (text, context, topic)).fetchall():
                database.execute(_KEEP, (ordinal, position, context, continues, topic, kept[0][0]))
            else:
                database.execute(_INSERT, (self.id, source, ordinal, *statement))
        self._move("SELECT id, state, 'removed' FROM facts WHERE id IN (SELECT id FROM earlier)")
        database.execute("DROP TABLE earlier")

    def undo(self, change: int | None) -> None:
        """Reverse `change`, or the last one that is still in force."""
        change = self._undoes = self._last_in_force() if change is None else change
        added = """SELECT id, state FROM facts WHERE id <= (SELECT last_fact FROM changes WHERE id = ?2)
                   AND id > (SELECT coalesce(max(last_fact), 0) FROM changes WHERE id = ?2 - 1)"""
        moved = "FROM transitions JOIN facts ON facts.id = fact WHERE transitions.change = ?2"
        # A corrected sentence that has left its file since then stays out, and holds nothing up.
        blocked = f"""SELECT id, state, (SELECT max(change) FROM transitions WHERE fact = id) FROM (
                          {added} AND state != 'current'
                          UNION ALL SELECT id, state {moved} AND state NOT IN (after, 'removed')
                      ) LIMIT 1"""
        for fact, state, later in self._database.execute(blocked, (None, change)):
            raise InputError(
                f"Change {change} cannot be undone: since change {later}, fact {fact} is {state}. Undo that one first."
            )
        self._move(f"SELECT id, state, before {moved} AND state = after", change)
        self._move(f"SELECT id, state, 'undone' FROM ({added} AND state = 'current')", change)

    def _last_in_force(self) -> int:
        undone: set[int] = set()
        for change, undoes in self._database.execute("SELECT id, undoes FROM changes ORDER BY id DESC").fetchall():
            if change in undone:
                undone.remove(change)
            elif undoes is None:
                return int(change)
            else:
                undone.add(undoes)
        raise InputError("There is no change to undo.")

    def _move(self, selection: str, *parameters: object) -> None:
        """Change the states of facts. `selection` gives each one's id, its state and its new state."""
        rows = self._database.execute(f"SELECT ?1, * FROM ({selection})", (self.id, *parameters)).fetchall()
        self._database.executemany("INSERT INTO transitions VALUES (?, ?, ?, ?)", rows)
        self._database.executemany("UPDATE facts SET state = ? WHERE id = ?", ((row[3], row[1]) for row in rows))

    def _one(self, query: str, *parameters: object) -> int:
        return int(self._database.execute(query, parameters).fetchall()[0][0])
