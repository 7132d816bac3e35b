"""Applying edits and retractions to every copy of a sentence, now and whenever it comes back.

Two facts are copies if they have the same sentence, heading and topic. A fact with no heading is a copy of the same
sentence under any heading. A fact that is in its source is current unless a correction in force applies to it.
"""

import sqlite3
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from typing import NamedTuple

from factrail.knowledge.facts import ABSENT, State
from factrail.knowledge.store.queries import IN_FORCE, PRESENT, among
from factrail.knowledge.store.transaction import Transaction


class _Row(NamedTuple):
    id: int
    text: str
    context: str
    topic: str
    source: int | None
    change: int
    state: State

    @property
    def heading(self) -> str:
        return self.context.rpartition(": ")[2]

    @property
    def sentence(self) -> tuple[str, str]:
        """What it says, apart from its heading. A topic that merely repeats the heading changes with it."""
        return plain_text(self.text), "" if self.topic == self.heading else self.topic

    @property
    def section(self) -> tuple[int | None, str]:
        return self.source, self.context


_COLUMNS = ", ".join(f"facts.{name}" for name in _Row._fields)
# What a source held before it was last emptied.
_LAST_CONTENT = f"""source = ?1 AND id IN (SELECT fact FROM transitions WHERE after IN {ABSENT} AND change = (
                        SELECT max(transitions.change) FROM facts JOIN transitions ON fact = id
                        WHERE source = ?1 AND after IN {ABSENT}
                    ))"""


def plain_text(text: str) -> str:
    """A sentence without the differences that do not make it another."""
    return text.casefold().removesuffix(".")


def correct(transaction: Transaction, facts: Iterable[int], change: int) -> None:
    """Apply the edit or retraction `change` to these facts and to their copies."""
    database = transaction.database
    targets = list(_rows(database, *among("id", facts)))
    if not targets:
        return
    spellings = {row.text.removesuffix(".") + stop for row in targets for stop in ("", ".")}
    alike = _grouped(_rows(database, *among("text COLLATE NOCASE", spellings)), lambda row: row.sentence)
    covered = {row.id for row in targets}
    for target in targets:
        rows = [row for row in alike[target.sentence] if row.change != change]
        headings = {row.context for row in rows if row.state == "current"} - {""}
        contexts = {"", target.context, *(headings if not target.context and len(headings) == 1 else ())}
        covered |= {row.id for row in rows if row.context in contexts and row.state in ("current", "removed")}
        transaction.still_current += [row.id for row in rows if row.context not in contexts]
    _cover(database, ((number, change) for number in covered))
    _settle(transaction, *among("id", covered))


def restore(transaction: Transaction, facts: Iterable[int]) -> None:
    """Give facts the states that the corrections in force call for, after an undo."""
    scope = among("id", facts)
    _inherit(transaction.database, *scope)
    _settle(transaction, *scope)
    _follow_headings(transaction)


def reapply(transaction: Transaction) -> None:
    """Apply earlier corrections to the new content of the sources that `transaction` has rewritten."""
    database, scope = transaction.database, among("source", transaction.rewritten)
    if not transaction.rewritten or not database.execute("SELECT 1 FROM corrections LIMIT 1").fetchall():
        return
    moved = "id IN (SELECT fact FROM transitions WHERE change = ? AND {} IN " + f"{ABSENT})"
    left = list(_rows(database, moved.format("after"), transaction.id))
    came = f"id > ? OR {moved.format('before')}", transaction.last_old_fact, transaction.id
    _inherit(database, *scope)
    _follow_moved_sentences(transaction, left, _rows(database, *came))
    _settle(transaction, *scope)
    _review_edits(transaction, left, {row.section for row in _rows(database, *came) if row.state == "current"})
    _follow_headings(transaction)


def _inherit(database: sqlite3.Connection, scope: str, parameter: str) -> None:
    """Extend corrections to copies. A sentence that was stated afterwards, with no source, overrules them."""
    corrected = defaultdict(list)
    for *columns, change in database.execute(
        f"SELECT {_COLUMNS}, changes.id FROM {IN_FORCE} JOIN facts ON facts.id = fact"
    ):
        row = _Row(*columns)
        corrected[row.sentence].append((row.context, change))
    pairs = [
        (row.id, change)
        for row in (_rows(database, f"{scope} AND {PRESENT}", parameter) if corrected else ())
        for context, change in corrected.get(row.sentence, ())
        if row.context in ("", context) and (row.source or row.change < change)
    ]
    _cover(database, pairs)


def _follow_moved_sentences(transaction: Transaction, left: list[_Row], came: Iterable[_Row]) -> None:
    """Keep the correction of a sentence whose heading was renamed, or that moved to another heading or page."""
    database = transaction.database
    changes = defaultdict(list)
    for fact, change in database.execute(f"SELECT fact, change FROM {IN_FORCE}"):
        changes[fact].append(change)
    refilled = (source for source, had_facts in transaction.rewritten.items() if not had_facts)
    left = [*left, *(row for source in refilled for row in _rows(database, _LAST_CONTENT, source))]
    departures = _grouped(left, lambda row: row.sentence)
    corrected = {row.sentence for row in left if row.id in changes}
    earlier = {(row.section, row.sentence) for row in left}
    arrivals, reworded = defaultdict(list), set()
    for row in came:
        if row.sentence in corrected:
            arrivals[row.sentence].append(row)
        elif (row.section, row.sentence) not in earlier:
            reworded.add(row.section)
    for sentence, new in arrivals.items():
        # Where new text took its place, the sentence was rewritten, and the one under another heading is another fact.
        pairs = _pair(departures[sentence], new, lambda row: row.section not in reworded)
        _cover(database, ((after.id, change) for before, after in pairs for change in changes.get(before.id, ())))


def _follow_headings(transaction: Transaction) -> None:
    """Move each edit to the heading that its targets now have. The oldest go first, since an edit can be a target."""
    moved: dict[int, str] = {}
    for edit, targets in _edits(transaction.database, f"targets.state NOT IN {ABSENT}").items():
        contexts = {moved.get(target.id, target.context) for target in targets} - {""}
        if len(contexts) == 1 and edit.context not in contexts:
            now = edit._replace(context=contexts.pop())
            moved[edit.id] = now.context
            transaction.retitle(edit.id, now.context, now.heading if edit.topic == edit.heading != "" else edit.topic)


def _pair(old: list[_Row], new: list[_Row], may_have_moved: Callable[[_Row], bool]) -> Iterator[tuple[_Row, _Row]]:
    """Which old occurrence each new one continues. Where that cannot be told, it continues them all."""
    keys: list[Callable[[_Row], Hashable]] = [
        lambda row: row.section,
        lambda row: row.context,
        lambda row: (row.source, row.heading),
        lambda row: row.heading,
    ]
    for key in keys:
        before, after = _grouped(old, key), _grouped(new, key)
        yield from ((one, other) for shared in after for one in before.get(shared, ()) for other in after[shared])
        old, new = [row for row in old if key(row) not in after], [row for row in new if key(row) not in before]
        old = list(filter(may_have_moved, old))
    if len(old) == len(new) and len({row.source for row in old + new}) == 1:
        yield from zip(old, new, strict=True)
    else:
        yield from ((one, other) for one in old for other in new)


def _review_edits(transaction: Transaction, left: list[_Row], reworded: set[tuple[int | None, str]]) -> None:
    """Retire an edit that its page adopted and has now rewritten. Report one whose page no longer has its target."""
    left_ids, departures = {row.id for row in left}, _grouped(left, lambda row: row.sentence)
    for edit, targets in _edits(transaction.database, "facts.state = 'current'").items():
        if any(target.state not in ABSENT for target in targets):
            continue
        numbers, sources = {target.id for target in targets}, {target.source for target in targets}
        # An edit of an edit has no source among its targets, so the heading alone ties it to a page.
        adopted = [
            row for row in departures[edit.sentence] if row.source in sources or row.context == edit.context != ""
        ]
        if any(row.section in reworded for row in adopted):
            transaction.move([edit.id], "removed")
        elif adopted or (left_ids & numbers and not _is_stated(transaction.database, edit, sources)):
            transaction.still_current.append(edit.id)


def _edits(database: sqlite3.Connection, condition: str) -> dict[_Row, list[_Row]]:
    """The fact of each edit in force, the oldest first, with the facts that it corrects."""
    query = f"""SELECT {_COLUMNS}, {_COLUMNS.replace("facts.", "targets.")} FROM {IN_FORCE}
                JOIN facts AS targets ON targets.id = fact JOIN facts ON facts.id = last_fact
                WHERE action = 'edit' AND facts.change = changes.id AND {condition} ORDER BY facts.id"""
    edits, width = defaultdict(list), len(_Row._fields)
    for row in database.execute(query):
        edits[_Row(*row[:width])].append(_Row(*row[width:]))
    return edits


def _is_stated(database: sqlite3.Connection, edit: _Row, sources: Iterable[int | None]) -> bool:
    condition, ids = among("source", filter(None, sources))
    return any(row.sentence == edit.sentence for row in _rows(database, f"{condition} AND state = 'current'", ids))


def _settle(transaction: Transaction, scope: str, parameter: str) -> None:
    query = f"""SELECT id, due FROM (
                    SELECT id, state, coalesce((
                        SELECT iif(action = 'edit', 'superseded', 'retracted') FROM {IN_FORCE}
                        WHERE fact = facts.id ORDER BY changes.id LIMIT 1
                    ), 'current') AS due FROM facts WHERE {scope} AND {PRESENT}
                ) WHERE state != due"""
    by_state = defaultdict(list)
    for number, state in transaction.database.execute(query, (parameter,)).fetchall():
        by_state[state].append(number)
    for state, numbers in by_state.items():
        transaction.move(numbers, state)


def _cover(database: sqlite3.Connection, facts_and_changes: Iterable[tuple[int, int]]) -> None:
    database.executemany("INSERT OR IGNORE INTO corrections VALUES (?, ?)", facts_and_changes)


def _rows(database: sqlite3.Connection, condition: str, *parameters: object) -> Iterator[_Row]:
    query = f"SELECT {_COLUMNS} FROM facts WHERE {condition} ORDER BY source, ordinal"
    return map(_Row._make, database.execute(query, parameters))


def _grouped(rows: Iterable[_Row], key: Callable[[_Row], Hashable]) -> defaultdict[Hashable, list[_Row]]:
    groups = defaultdict(list)
    for row in rows:
        groups[key(row)].append(row)
    return groups
