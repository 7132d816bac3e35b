"""The open files of a knowledge base, which follow its folder if that is rebuilt or restored."""

import threading
from pathlib import Path

from factrail.errors import StorageError
from factrail.knowledge.index.indexes import Indexes
from factrail.knowledge.retriever import Retriever
from factrail.knowledge.store.reader import FILE_NAME, Store


class WatchedFolder:
    """An open connection goes on reading a file that has been deleted, so each use looks at what the folder holds."""

    def __init__(self, folder: Path) -> None:
        self._folder, self._mutex, self._is_closed = folder, threading.Lock(), False
        self._opened: list[Retriever] = []
        self._open(self._stamp() if (folder / FILE_NAME).exists() else None)

    def current(self) -> Retriever:
        """The store that is in the folder now, and its indexes."""
        with self._mutex:
            if not self._is_closed:
                stamp = self._stamp()
                # A snapshot misses writes, so it is also taken again when the file has been written to.
                compared = None if self._opened[-1].store.is_snapshot else 2
                if stamp[:compared] != self._opened_stamp[:compared]:
                    self._open(stamp)
            return self._opened[-1]

    def close(self) -> None:
        with self._mutex:
            self._is_closed = True
            for files in self._opened:
                _close(files)

    def _open(self, stamp: tuple[int, ...] | None) -> None:
        store = Store(self._folder)
        self._opened.append(Retriever(store, Indexes(self._folder, store)))
        self._opened_stamp = stamp or self._stamp()
        # The files before these stay open, for the threads that are still reading them.
        if len(self._opened) > 2:
            _close(self._opened.pop(0))

    def _stamp(self) -> tuple[int, ...]:
        """The file's device and inode, its last write, and whether it has a log."""
        path = self._folder / FILE_NAME
        try:
            status = path.stat()
            return status.st_dev, status.st_ino, status.st_mtime_ns, Path(f"{path}-wal").exists()
        except OSError as error:
            raise StorageError(
                f"Cannot use the knowledge base {path}: {error.strerror}. If it is being rebuilt, try again. "
                f"Otherwise restore it, or make it anew with: factrail kb add {self._folder} FILE"
            ) from error


def _close(files: Retriever) -> None:
    files.indexes.close()
    files.store.close()
