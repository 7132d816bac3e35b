"""Reversing a change, in any order that leaves the knowledge base consistent."""

import sqlite3

from factrail.errors import InputError
from factrail.knowledge.facts import ABSENT
from factrail.knowledge.store import corrections
from factrail.knowledge.store.queries import IN_FORCE, NEW_FACTS, PRESENT, among
from factrail.knowledge.store.transaction import Transaction

# The facts that change ?1 brought in or took out, as opposed to those that it corrected.
_CAME_OR_WENT = f"""SELECT fact, before, after FROM transitions
                    WHERE change = ?1 AND (before IN {ABSENT}) != (after IN {ABSENT})
                    UNION ALL SELECT id, 'undone', 'current' FROM ({NEW_FACTS})"""
_LAST_MOVE = "(SELECT max(change) FROM transitions WHERE fact = facts.id)"
_MOVED_SINCE = f"""SELECT id, state, coalesce(later, {_LAST_MOVE}) FROM (
                       SELECT fact AS id, after, (
                           SELECT max(id) FROM transitions JOIN changes ON id = change
                           WHERE fact = moved.fact AND id > ?2 AND transitions.before != transitions.after
                           AND undoes IS NULL AND NOT is_undone
                       ) AS later FROM ({_CAME_OR_WENT}) AS moved
                   ) JOIN facts USING (id) WHERE later OR ({PRESENT}) = (after IN {ABSENT}) LIMIT 1"""
_CORRECTED_SINCE = f"""SELECT id, state, coalesce(other, {_LAST_MOVE}) FROM (
                           SELECT fact AS id, (
                               SELECT max(changes.id) FROM {IN_FORCE} WHERE fact = own.fact
                           ) AS other FROM corrections AS own WHERE change = ?2
                       ) JOIN facts USING (id)
                       WHERE other OR (state = 'undone' AND id IN (SELECT fact FROM transitions WHERE change = ?2))
                       LIMIT 1"""


def undo(transaction: Transaction, change: int | None) -> None:
    """Reverse `change`, or the last one that is in force."""
    database = transaction.database
    change = _last_in_force(transaction) if change is None else change
    root, is_redo = root_of(database, change)
    _require_reversible(database, change, root, is_redo)
    database.execute("UPDATE changes SET undoes = ? WHERE id = ?", (change, transaction.id))
    database.execute("UPDATE changes SET is_undone = ? WHERE id = ?", (not is_redo, root))

    moves = database.execute(_CAME_OR_WENT, (change,)).fetchall()
    for state in ABSENT:
        transaction.move((fact for fact, before, _ in moves if before == state), state)
    returning = [fact for fact, before, _ in moves if before not in ABSENT]
    transaction.move(returning, "current")
    corrected = [fact for (fact,) in database.execute("SELECT fact FROM corrections WHERE change = ?", (root,))]
    if is_redo:
        corrections.correct(transaction, corrected, root)
    corrections.restore(transaction, returning + corrected)

    # These sources no longer match their files, so the next `add` must read them.
    condition, ids = among("id", (fact for fact, _, _ in moves))
    database.execute(
        f"UPDATE sources SET digest = NULL WHERE id IN (SELECT source FROM facts WHERE {condition})", (ids,)
    )
    _restore_names(database, root, is_redo)


def _last_in_force(transaction: Transaction) -> int:
    query = "SELECT max(id) FROM changes WHERE action != 'undo' AND NOT is_undone"
    if (change := transaction.database.execute(query).fetchone()[0]) is None:
        raise InputError("There is no change to undo.")
    return int(change)


def is_in_force(database: sqlite3.Connection, change: int) -> bool:
    """False once `change` has been undone."""
    root, is_redo = root_of(database, change)
    return bool(database.execute("SELECT is_undone FROM changes WHERE id = ?", (root,)).fetchone()[0] == is_redo)


def root_of(database: sqlite3.Connection, change: int) -> tuple[int, bool]:
    """The change that a chain of undos leads back to, and whether undoing `change` puts it in force again."""
    is_redo = False
    while undone := database.execute("SELECT undoes FROM changes WHERE id = ?", (change,)).fetchone()[0]:
        change, is_redo = undone, not is_redo
    return change, is_redo


def _require_reversible(database: sqlite3.Connection, change: int, root: int, is_redo: bool) -> None:
    if not is_in_force(database, change):
        raise InputError(f"Change {change} cannot be undone: it has been undone already. The history shows when.")
    for query in [_MOVED_SINCE, *[_CORRECTED_SINCE] * is_redo]:
        for fact, state, later in database.execute(query, (change, root)).fetchall():
            raise InputError(
                f"Change {change} cannot be undone: since change {later}, fact {fact} is {state}. Undo that one first."
            )


def _restore_names(database: sqlite3.Connection, root: int, is_redo: bool) -> None:
    """Put back the names and paths that `root` changed, unless they have changed again, or been taken."""
    query = "SELECT source, previous_name, previous_path, name, path FROM source_changes WHERE change = ?"
    for source, *places in database.execute(f"{query} AND path IS NOT previous_path", (root,)).fetchall():
        now, due = (places[:2], places[2:]) if is_redo else (places[2:], places[:2])
        database.execute(
            """UPDATE sources SET name = ?1, path = ?2, path_from_base = '' WHERE id = ?3 AND name = ?4 AND path IS ?5
               AND NOT EXISTS (SELECT 1 FROM sources WHERE path = ?2)""",
            (*due, source, *now),
        )
