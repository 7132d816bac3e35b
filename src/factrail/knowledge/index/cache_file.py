"""A SQLite file that holds only what can be worked out again."""

import sqlite3
from contextlib import AbstractContextManager
from pathlib import Path

from factrail.errors import StorageError
from factrail.files.database import Database
from factrail.files.writing import storage_errors


class CacheFile:
    """It is made anew if it cannot be opened. Most damage shows only in use, and then its owner calls `renew`."""

    def __init__(self, path: Path, schema: str) -> None:
        self._path, self._schema = path, schema
        try:
            self._database = self._open()
        except StorageError:
            self._database = self._open_empty()

    def close(self) -> None:
        self._database.close()

    def reading(self) -> AbstractContextManager[sqlite3.Connection]:
        return self._database.reading()

    def writing(self) -> AbstractContextManager[sqlite3.Connection]:
        return self._database.writing()

    def renew(self) -> None:
        """Start again with an empty file. No other thread may be using the old one."""
        self._database.close()
        self._database = self._open_empty()

    def _open_empty(self) -> Database:
        with storage_errors(self._path):
            for file in self._path.parent.glob(f"{self._path.name}*"):
                file.unlink(missing_ok=True)
        return self._open()

    def _open(self) -> Database:
        return Database(self._path, "the index", "delete it, and it will be rebuilt", self._schema)
