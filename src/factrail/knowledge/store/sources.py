"""The sources that a knowledge base holds, and finding them by a name or a path."""

import os
import reprlib
import sqlite3
from pathlib import Path
from typing import NamedTuple

from factrail.errors import InputError
from factrail.knowledge.facts import Source
from factrail.knowledge.store.queries import PRESENT


class StoredSource(NamedTuple):
    """A row of the table `sources`. Its paths have forward slashes, and `path` is empty if it has no file."""

    id: int
    name: str
    path: str
    path_from_base: str | None
    digest: str | None
    is_retracted: bool
    has_facts: bool

    @property
    def is_held(self) -> bool:
        """False once it has been removed, or emptied."""
        return self.has_facts or self.is_retracted


def stored_sources(database: sqlite3.Connection, called: str | None = None) -> list[StoredSource]:
    """Every source that there has been, or those that have exactly this name or path."""
    query = f"""SELECT id, name, coalesce(path, ''), path_from_base, digest, is_marked AND NOT has_facts, has_facts
                FROM (
                    SELECT *, EXISTS (SELECT 1 FROM changes WHERE id = retracted_by AND NOT is_undone) AS is_marked,
                    EXISTS (SELECT 1 FROM facts WHERE source = sources.id AND {PRESENT}) AS has_facts FROM sources
                    WHERE ?1 IS NULL OR name = ?1 OR path = ?2
                )"""
    rows = database.execute(query, (called, None if called is None else location_of(require_name(called))))
    return [StoredSource(*row) for row in rows]


def list_sources(database: sqlite3.Connection) -> list[Source]:
    """The sources that have facts or were retracted, by name."""
    counts = dict(database.execute("SELECT source, count(*) FROM facts WHERE state = 'current' GROUP BY source"))
    return [
        Source(
            source.name,
            "retracted" if source.is_retracted else "missing" if source.path and is_gone(source.path) else "current",
            counts.get(source.id, 0),
            source.path or None,
        )
        for source in sorted(stored_sources(database), key=lambda source: source.name)
        if source.is_held
    ]


def find_sources(sources: list[StoredSource], given: str, *, by_path: bool = True) -> dict[str, StoredSource]:
    """The source or the folder's sources that a name or a path stands for, by what follows it: "" or "/page.md"."""
    name, path = require_name(given).rstrip("/") or given, location_of(given)
    named = [
        ("" if source.name == given else source.name[len(name) :], source)
        for source in sources
        if source.name == given or (source.path and is_within(source.name, name))
    ]
    # A source that has no file can only be named, so its name is never ambiguous.
    if fileless := [source for _, source in named if not source.path and source.is_held]:
        return {"": fileless[0]}
    placed = [(source.path[len(path) :], source) for source in sources if by_path and is_within(source.path, path)]
    if named and {source for _, source in placed if source.is_held} <= {source for _, source in named}:
        placed = []
    matches = [(rest, source) for rest, source in named + placed if source.is_held] or placed or named[-1:]
    places = sorted({source.path.removesuffix(rest) for rest, source in matches})
    if len(places) > 1:
        raise InputError(f"{given} could be {' or '.join(places)}. Name one in full.")
    return dict(matches)


def require_name(name: object) -> str:
    """Refuse what cannot be stored as a source's name."""
    if not isinstance(name, str) or not name.strip() or any(c == "\0" or "\ud800" <= c <= "\udfff" for c in name):
        raise InputError(f"A source's name must be text in UTF-8, not {reprlib.repr(name)}. Give it another name.")
    return name


def location_of(path: str | os.PathLike[str]) -> str:
    """A path as it is stored."""
    return Path(os.path.realpath(path)).as_posix()


def is_within(path: str, root: str) -> bool:
    """Whether `path` is `root`, or lies under it."""
    return path.startswith(root) and path[len(root) : len(root) + 1] in ("", "/")


def is_gone(path: str) -> bool:
    """Whether there is surely no file at `path`. One that cannot be reached may still be there."""
    try:
        Path(path).lstat()
    except OSError as error:
        return isinstance(error, FileNotFoundError | NotADirectoryError)
    return Path(path).is_dir()
