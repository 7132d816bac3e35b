"""A SQLite file with a versioned schema, which several threads and processes can use at once."""

import json
import os
import re
import sqlite3
import textwrap
import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager, suppress
from pathlib import Path, PurePath

from filelock import FileLock

from factrail.errors import StorageError
from factrail.files.writing import PRIVATE_FILE, atomic_path

_SECONDS_TO_WAIT_FOR_WRITERS = 60
_LONGEST_CAUSE = 120
_CANNOT_WRITE = ("SQLITE_READONLY", "SQLITE_CANTOPEN", "SQLITE_FULL", "SQLITE_IOERR")
_LATER_VERSION = re.compile(r"^(?=-- Version (?!1\b)\d+)", re.MULTILINE)


def _uri(path: PurePath) -> str:
    """SQLite refuses a host in a URI, so the server of a Windows share goes in the path: file:////server/share."""
    return re.sub(r"^file://(?!/)", "file:////", path.as_uri())


class Database:
    """One connection. Messages call the file `what`, and offer `remedy` as a way to do without it.

    `schema` is SQL. A change of format is a section appended to it, which opens with the line `-- Version N` and
    migrates the version before. A new file runs every section, and an older one those that it lacks.

    A commit survives a killed process. If `durable`, it waits for the disk, and survives a power cut too.

    A file is made private to its user when it is created or migrated. SQLite gives its log the same permissions.
    """

    def __init__(self, path: Path, what: str, remedy: str, schema: str, *, durable: bool = False) -> None:
        self._path, self._what, self._remedy = path, what, remedy
        self._steps = _LATER_VERSION.split(schema)
        self._mutex = threading.RLock()
        self.is_snapshot = False
        """Whether this connection misses later writes to the file."""
        with self.explained():
            path.parent.mkdir(parents=True, exist_ok=True)
            with suppress(FileExistsError):
                path.touch(PRIVATE_FILE, exist_ok=False)
            try:
                self._open(_uri(path))
            except sqlite3.OperationalError:
                # Even to read, SQLite makes a log beside the file. Where there is none, the file holds everything.
                if os.access(path.parent, os.W_OK) or path.with_name(f"{path.name}-wal").exists():
                    raise
                self._open(f"{_uri(path)}?mode=ro&immutable=1")
                self.is_snapshot = True
            self._connection.execute(f"PRAGMA synchronous = {'FULL' if durable else 'NORMAL'}")

    def close(self) -> None:
        """Close the file."""
        with self._mutex:
            self._connection.close()

    def reading(self) -> AbstractContextManager[sqlite3.Connection]:
        """A transaction that sees the file as it is now."""
        return self._transaction("DEFERRED")

    def writing(self) -> AbstractContextManager[sqlite3.Connection]:
        """A transaction that is stored whole, or not at all."""
        return self._transaction("IMMEDIATE")

    def copy_to(self, path: Path) -> None:
        """Write a consistent, private copy, which appears whole or not at all. Writers go on meanwhile."""
        with atomic_path(path) as draft:
            draft.touch(PRIVATE_FILE)
            try:
                with self.reading() as source, closing(sqlite3.connect(draft)) as copy:
                    source.backup(copy)
            except StorageError as error:
                raise StorageError(f"{path} was not written. {error}") from error

    def erase_deleted(self) -> None:
        """Rewrite the file and empty its write-ahead log, since both keep the bytes of deleted rows."""
        with self._mutex, self.explained():
            self._connection.execute("VACUUM")
            is_busy, *_ = self._connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
        if is_busy:
            raise StorageError(
                f"The rows are deleted, but their text stays in {self._path} and its log until every process that is "
                "reading it has ended."
            )

    @contextmanager
    def explained(self) -> Iterator[None]:
        """Turn a fault of the file into one line."""
        try:
            yield
        except (sqlite3.Error, OSError, json.JSONDecodeError, UnicodeDecodeError) as error:
            raise StorageError(f"Cannot use {self._what} {self._path}: {self._cause_and_remedy(error)}.") from error

    @contextmanager
    def _transaction(self, kind: str) -> Iterator[sqlite3.Connection]:
        with self._mutex, self.explained(), self._connection:
            self._connection.execute(f"BEGIN {kind}")
            self._known_version()  # A newer factrail may have upgraded it since it was opened.
            yield self._connection

    def _open(self, uri: str) -> None:
        self._connection = sqlite3.connect(
            uri, uri=True, timeout=_SECONDS_TO_WAIT_FOR_WRITERS, isolation_level=None, check_same_thread=False
        )
        try:
            self._upgrade()
        except BaseException:
            self.close()
            raise

    def _upgrade(self) -> None:
        """Take the steps that the file lacks, all or none."""
        if self._known_version() == len(self._steps):
            return
        if self._known_version() and not all(os.access(path, os.W_OK) for path in (self._path, self._path.parent)):
            self._migrate_a_copy()
            return
        # SQLite does not wait for other processes while it changes the journal mode.
        with FileLock(self._path.parent / "locks" / "schema.lock"):
            if (version := self._known_version()) == len(self._steps):
                return
            if not version and self._connection.execute("SELECT 1 FROM sqlite_master").fetchall():
                raise StorageError(f"{self._path} is not a file of factrail's. Move it aside, or {self._remedy}.")
            for suffix in ("", "-wal", "-shm"):
                # Only its owner can change a file's permissions, and some drives have none.
                with suppress(OSError):
                    Path(f"{self._path}{suffix}").chmod(PRIVATE_FILE)
            self._connection.execute("PRAGMA journal_mode = WAL")
            self._migrate()

    def _migrate(self) -> None:
        steps = self._steps[self._known_version() :]
        self._connection.executescript(
            "\n;".join(["BEGIN IMMEDIATE", *steps, f"PRAGMA user_version = {len(self._steps)}", "COMMIT"])
        )

    def _migrate_a_copy(self) -> None:
        """An older file that cannot be written is read through a temporary copy."""
        with closing(self._connection) as original:
            self._connection = sqlite3.connect("", isolation_level=None, check_same_thread=False)
            original.backup(self._connection)
        self._migrate()
        self._connection.execute("PRAGMA query_only = ON")
        self.is_snapshot = True

    def _known_version(self) -> int:
        """The file's version, unless it is newer than the schema."""
        version = int(self._connection.execute("PRAGMA user_version").fetchone()[0])
        if version > len(self._steps):
            raise StorageError(
                f"{self._path} was written by a newer factrail (format {version}; this one reads up to "
                f"{len(self._steps)}). Upgrade factrail, or {self._remedy}."
            )
        return version

    def _cause_and_remedy(self, error: Exception) -> str:
        code = getattr(error, "sqlite_errorname", "")
        if code.startswith("SQLITE_BUSY"):
            return "another process has kept it locked for a minute. Try again when that process has ended"
        if code.startswith(("SQLITE_PROTOCOL", "SQLITE_IOERR_SHM", "SQLITE_IOERR_LOCK")):
            return f"its drive is full, or cannot lock it, as a network share may not. Move it, or {self._remedy}"
        if isinstance(error, OSError) or code.startswith(_CANNOT_WRITE):
            cause = getattr(error, "strerror", None) or error
            return f"it cannot be written ({cause}). Make its folder writable, with room to spare, or {self._remedy}"
        if isinstance(error, sqlite3.ProgrammingError) and "closed" in str(error):
            return "it has been closed. Open it again"
        # SQLite may quote the damaged bytes.
        cause = textwrap.shorten(ascii(str(error))[1:-1], _LONGEST_CAUSE)
        return f"it is damaged ({cause}). Move it aside, or {self._remedy}"
