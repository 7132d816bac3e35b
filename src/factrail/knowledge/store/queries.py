"""Reading facts and changes through any connection, so that a change can be described before it is committed."""

import json
import sqlite3
from collections.abc import Iterable
from typing import Any, get_args

from factrail.knowledge.facts import ABSENT, MAX_LISTED, Change, Fact, SourceChange, SourceEvent

PRESENT = f"state NOT IN {ABSENT}"
IN_FORCE = "corrections JOIN changes ON changes.id = corrections.change AND NOT is_undone"

_FACTS = """SELECT facts.id, text, state, action = 'edit', name, position, context, facts.change,
            topic, subject, value
            FROM facts CROSS JOIN changes ON changes.id = facts.change LEFT JOIN sources ON sources.id = source"""
_MOVED = "SELECT fact FROM transitions WHERE change = ?1 AND before != after"
# A new fact has a transition in its own change only if a correction held it back.
NEW_FACTS = f"""SELECT id FROM facts WHERE id <= (SELECT last_fact FROM changes WHERE id = ?1)
                AND id > (SELECT coalesce(max(last_fact), 0) FROM changes WHERE id = ?1 - 1) AND id NOT IN ({_MOVED})"""
_ADDED = f"{NEW_FACTS} UNION ALL {_MOVED} AND after = 'current'"
_ENDED = f"{_MOVED} AND before = 'current'"
_HELD = f"{_MOVED} AND before IN {ABSENT} AND after IN ('superseded', 'retracted')"


def among(column: str, values: Iterable[int | str]) -> tuple[str, str]:
    """A condition that `column` is one of any number of values, and its one parameter."""
    return f"{column} IN (SELECT value FROM json_each(?))", json.dumps(list(values))


def select_facts(database: sqlite3.Connection, clause: str, *parameters: Any) -> list[Fact]:
    """The facts that an SQL clause selects."""
    rows = database.execute(f"{_FACTS} {clause}", parameters).fetchall()
    return [Fact(number, text, state, bool(is_edit), *rest) for number, text, state, is_edit, *rest in rows]


def read_change(database: sqlite3.Connection, number: int) -> Change:
    """A change with its sources, and its facts in their present states."""
    at, action, undoes = database.execute("SELECT at, action, undoes FROM changes WHERE id = ?", (number,)).fetchone()

    def listed(ids: str) -> tuple[tuple[Fact, ...], int]:
        facts = select_facts(database, f"WHERE facts.id IN ({ids} LIMIT ?2) ORDER BY facts.id", number, MAX_LISTED)
        return tuple(facts), database.execute(f"SELECT count(*) FROM ({ids})", (number,)).fetchone()[0]

    (added, added_count), (ended, ended_count), (held, held_count) = map(listed, (_ADDED, _ENDED, _HELD))
    query = "SELECT name, event, nullif(previous_name, name) FROM source_changes WHERE change = ? ORDER BY name"
    rows = sorted(database.execute(query, (number,)), key=lambda row: get_args(SourceEvent).index(row[1]))
    sources = tuple(SourceChange(*row) for row in rows[:MAX_LISTED])
    return Change(
        number, at, action, added, ended, added_count, ended_count, undoes, held, held_count, sources, len(rows)
    )
