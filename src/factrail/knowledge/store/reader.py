"""Reading the store of a knowledge base: the SQLite file from which everything else can be rebuilt."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from factrail import bundled
from factrail.errors import InputError, StorageError
from factrail.files.database import Database
from factrail.knowledge.facts import Change, Fact, Source
from factrail.knowledge.store.queries import IN_FORCE, among, read_change, select_facts
from factrail.knowledge.store.sources import list_sources

FILE_NAME = "facts.sqlite"

_PAGE = 5000
_MAX_ID = 2**63 - 1


class Watermark(NamedTuple):
    """A point in the store's history: the moment after a change."""

    change: int = 0
    token: str = ""
    last_fact: int = 0


def open_database(folder: Path) -> Database:
    """A connection to the store in `folder`, which is made if it is missing."""
    path = folder / FILE_NAME
    # SQLite takes an empty file for a new one. An index shows that this one had content.
    if (folder / "index").exists() and path.exists() and not path.stat().st_size:
        raise StorageError(f"Cannot use the knowledge base {path}: it is damaged (empty). Use a copy of it.")
    schema = bundled.read_text(__package__, "schema.sql")
    return Database(path, "the knowledge base", "use a copy of it", schema, durable=True)


class Store:
    """The facts and the changes so far. It has its own connection, so a write in progress never holds it up."""

    def __init__(self, folder: Path) -> None:
        self._database = open_database(folder)
        self.is_snapshot = self._database.is_snapshot

    def close(self) -> None:
        self._database.close()

    def latest(self) -> Watermark:
        """The point after the last change."""
        return Watermark(
            *next(iter(self._rows("SELECT id, token, last_fact FROM changes ORDER BY id DESC LIMIT 1")), ())
        )

    def origin(self) -> str:
        """The token of the first change, which only copies of this store share. Empty before there is one."""
        return "".join(token for (token,) in self._rows("SELECT token FROM changes WHERE id = 1"))

    def has_passed(self, mark: Watermark) -> bool:
        """Whether `mark` is in this store's history."""
        return mark == Watermark() or bool(self._rows("SELECT 1 FROM changes WHERE id = ? AND token = ?", *mark[:2]))

    def count(self, most: int = -1) -> int:
        """How many facts are current, counting no further than `most`."""
        return int(self._rows("SELECT count(*) FROM (SELECT 1 FROM facts WHERE state = 'current' LIMIT ?)", most)[0][0])

    def fact(self, number: int) -> Fact:
        """The fact with this id, in whichever state."""
        found = self._facts("WHERE facts.id = ?", number) if _is_id(number) else []
        if not found:
            raise InputError(f"There is no fact {number!r}. A search shows the ids of facts.")
        return found[0]

    def current(self, numbers: Iterable[int]) -> dict[int, Fact]:
        """Those of the facts with these ids that are current."""
        condition, ids = among("facts.id", numbers)
        return {fact.id: fact for fact in self._facts(f"WHERE {condition} AND state = 'current'", ids)}

    def facts(self, after: int = 0, until: int = _MAX_ID, *, ended_too: bool = False) -> Iterator[Fact]:
        """The facts in a range of ids, a page at a time."""
        clause = "WHERE facts.id > ? AND facts.id <= ? AND (? OR state = 'current') ORDER BY facts.id LIMIT ?"
        while page := self._facts(clause, after, until, ended_too, _PAGE):
            yield from page
            after = page[-1].id

    def touched(self, since: Watermark, until: Watermark) -> list[int]:
        """The ids of the facts that were there at `since`, and have changed their state."""
        query = "SELECT DISTINCT fact FROM transitions WHERE change > ? AND change <= ? AND fact <= ? ORDER BY fact"
        return [fact for (fact,) in self._rows(query, since.change, until.change, since.last_fact)]

    def added_or_revived(self, since: Watermark, until: Watermark) -> Iterator[Fact]:
        """The facts that an index must gain, once it has dropped the `touched` ones."""
        touched = self.touched(since, until)
        for first in range(0, len(touched), _PAGE):
            yield from self.current(touched[first : first + _PAGE]).values()
        yield from self.facts(since.last_fact, until.last_fact)

    def neighbour(self, fact: Fact, step: int) -> Fact | None:
        """The current sentence before (-1) or after (1) `fact` in its paragraph."""
        clause = """JOIN (SELECT source AS own, ordinal AS place, continues AS follows FROM facts WHERE id = ?1)
                    WHERE source = own AND ordinal = place + ?2 AND state = 'current'
                    AND CASE ?2 WHEN 1 THEN continues ELSE follows END"""
        return next(iter(self._facts(clause, fact.id, step)), None)

    def around(self, fact: Fact, reach: int) -> list[Fact]:
        """The current facts of its source that are at most `reach` places from `fact`, in order."""
        clause = """JOIN (SELECT source AS own, ordinal AS place FROM facts WHERE id = ?1)
                    WHERE source = own AND ordinal BETWEEN place - ?2 AND place + ?2 AND state = 'current'
                    ORDER BY ordinal"""
        return self._facts(clause, fact.id, reach)

    def corrected_headings(self, headings: Iterable[str]) -> dict[tuple[str | None, str], str]:
        """By source and text, what now stands for each of these that is corrected: an edit's sentence, or nothing."""
        condition, texts = among("old.text", headings)
        query = f"""SELECT name, old.text, (SELECT text FROM facts WHERE id = last_fact AND change = changes.id
                                            AND state = 'current')
                    FROM {IN_FORCE} CROSS JOIN facts AS old ON old.id = fact JOIN sources ON sources.id = old.source
                    WHERE {condition} AND old.state IN ('superseded', 'retracted')"""
        return {(source, text): successor or "" for source, text, successor in self._rows(query, texts)}

    def change(self, number: int) -> Change:
        """A change with its facts, in their present states."""
        with self._database.reading() as database:
            if not _is_id(number) or not database.execute("SELECT 1 FROM changes WHERE id = ?", (number,)).fetchall():
                raise InputError(f"There is no change {number!r}. The history shows the ids of changes.")
            return read_change(database, number)

    def changes(self, fact: int | None, limit: int | None) -> list[Change]:
        """The changes, or those to one fact, the newest first."""
        query = """SELECT id FROM changes WHERE ?1 IS NULL OR id = (SELECT change FROM facts WHERE id = ?1)
                   OR id IN (SELECT change FROM transitions WHERE fact = ?1) ORDER BY id DESC LIMIT ?2"""
        return [self.change(number) for (number,) in self._rows(query, fact, -1 if limit is None else limit)]

    def sources(self) -> list[Source]:
        """The sources that have facts or were retracted, by name."""
        with self._database.reading() as database:
            return list_sources(database)

    def _facts(self, clause: str, *parameters: Any) -> list[Fact]:
        with self._database.reading() as database:
            return select_facts(database, clause, *parameters)

    def _rows(self, query: str, *parameters: Any) -> list[Any]:
        with self._database.reading() as database:
            return database.execute(query, parameters).fetchall()


def _is_id(number: object) -> bool:
    return type(number) is int and 0 < number <= _MAX_ID
