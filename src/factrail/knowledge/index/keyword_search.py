"""Searching by words, in the index that a base has chosen, which is first synchronised with the store."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, Protocol

from filelock import FileLock, Timeout

from factrail.errors import FactrailError, InputError, MissingExtraError
from factrail.files.writing import storage_errors
from factrail.knowledge.index.choice import EMBEDDED, read_choice, write_choice
from factrail.knowledge.index.sync import Index, LostIndexError, SearchServerError, synchronise
from factrail.knowledge.store.reader import Mark, Store

if TYPE_CHECKING:
    from factrail.knowledge.index.opensearch import OpenSearchIndex
    from factrail.knowledge.index.opensearch_client import OpenSearchClient

_log = logging.getLogger(__name__)

Matches = list[tuple[int, float]]


class Searchable(Index, Protocol):
    def search(self, query: str, limit: int) -> Matches:
        """The ids and scores of the best matches."""


class _Synced(NamedTuple):
    choice: str
    mark: Mark
    searchable: Searchable


class KeywordSearch:
    """The embedded index lives in `folder`. The choice is read at each use, since another process can change it."""

    def __init__(self, base_folder: Path, store: Store, folder: Path, locks: Path) -> None:
        self._base_folder, self._store, self._folder, self._locks = base_folder, store, folder, locks
        self._synced: _Synced | None = None
        self._servers: dict[str, OpenSearchClient] = {}
        self._this_thread = threading.local()

    def close(self) -> None:
        self._synced = None
        while self._servers:
            self._servers.popitem()[1].close()

    def search(self, query: str, limit: int) -> Matches:
        """The ids and scores of the best matches. They may lack an `add` that has yet to return."""
        choice = read_choice(self._base_folder)
        try:
            return self._search(choice, query, limit)
        except (SearchServerError, MissingExtraError) as error:
            if not getattr(self._this_thread, "may_fall_back", False):
                way_back = f"To search without it: factrail kb index {self._base_folder} {EMBEDDED}"
                raise type(error)(f"{str(error).rstrip('.')}. {way_back}") from None
            _log.warning("warning: %s The embedded index stands in for it during this edit.", error)
            return self._search(EMBEDDED, query, limit)

    @contextmanager
    def falling_back(self) -> Iterator[None]:
        """Let this thread search the embedded index if the server fails, however long that takes to build."""
        self._this_thread.may_fall_back = True
        try:
            yield
        finally:
            self._this_thread.may_fall_back = False

    @contextmanager
    def following(self) -> Iterator[None]:
        """Around a write, which leaves the index level. An index that fails afterwards catches up later."""
        choice = read_choice(self._base_folder)
        if choice == EMBEDDED:
            self._sync(choice)
        yield
        try:
            self._sync(choice)
        except FactrailError as error:
            # The change is stored, so an error would invite the caller to make it twice.
            behind = "index" if choice == EMBEDDED else "server"
            _log.warning("warning: %s The base is up to date, and the %s will catch up when next used.", error, behind)

    def choose(self, choice: str) -> None:
        """Fill the chosen index, and only then give up the old one. The caller holds the write lock."""
        old, new = read_choice(self._base_folder), choice if choice == EMBEDDED else _storable_url(choice)
        self._synced = None
        self._sync(new)
        write_choice(self._base_folder, new)
        if old not in (EMBEDDED, new):
            try:
                # Two URLs can lead to one server.
                if new == EMBEDDED or self._on_server(old).identity() != self._on_server(new).identity():
                    self._on_server(old).delete()
            except FactrailError as error:
                _log.warning("warning: %s The base's old index stays on that server.", error)

    def _search(self, choice: str, query: str, limit: int) -> Matches:
        with suppress(LostIndexError):
            return self._ready(choice).search(query, limit)
        with self._lock(choice):
            return self._mending(choice, lambda index: index.search(query, limit))

    def _ready(self, choice: str) -> Searchable:
        latest, synced = self._store.latest(), self._synced
        if synced and (synced.choice, synced.mark) == (choice, latest):
            return synced.searchable
        index = self._open(choice)
        with self._lock(choice, wait=False) as is_held:
            if is_held:
                return self._caught_up(choice, index)
        if (mark := index.mark()) and (mark == latest or self._lacks_only_an_add(mark, latest)):
            return index
        with self._lock(choice):
            return self._caught_up(choice, index)

    def _sync(self, choice: str) -> None:
        synced = self._synced
        if not synced or (synced.choice, synced.mark) != (choice, self._store.latest()):
            with self._lock(choice):
                self._mending(choice, lambda _: [])

    def _mending(self, choice: str, use: Callable[[Searchable], Matches]) -> Matches:
        """Use the index, rebuilding it if it is lost. It is opened afresh, in case another reader has mended it."""
        index = self._open(choice)
        with suppress(LostIndexError):
            return use(self._caught_up(choice, index))
        self._synced = None
        index.clear()
        return use(self._caught_up(choice, index))

    def _caught_up(self, choice: str, index: Searchable) -> Searchable:
        self._synced = _Synced(choice, synchronise(index, self._store, "Indexing"), index)
        return index

    def _open(self, choice: str) -> Searchable:
        from factrail.knowledge.index.bm25 import Bm25Index

        return Bm25Index(self._folder / "words") if choice == EMBEDDED else self._on_server(choice)

    def _on_server(self, url: str) -> "OpenSearchIndex":
        from factrail.knowledge.index.opensearch_client import OpenSearchClient

        server = self._servers.get(url) or self._servers.setdefault(url, OpenSearchClient(url))
        from factrail.knowledge.index.opensearch import OpenSearchIndex  # Only now is the extra known to be there.

        return OpenSearchIndex(server, self._store, self._base_folder)

    @contextmanager
    def _lock(self, choice: str, *, wait: bool = True) -> Iterator[bool]:
        lock = FileLock(self._locks / ("words.lock" if choice == EMBEDDED else "server.lock"))
        with storage_errors(self._folder), suppress(Timeout):
            lock.acquire(blocking=wait)
        try:
            yield lock.is_locked
        finally:
            lock.release()

    def _lacks_only_an_add(self, mark: Mark, latest: Mark) -> bool:
        is_previous = mark.change == latest.change - 1 and self._store.has_passed(mark)
        return is_previous and self._store.change(latest.change).action == "add"


def _storable_url(url: str) -> str:
    from factrail.knowledge.index.opensearch_client import URL_VARIABLE, configured_login, login_in, shown_url

    if not isinstance(url, str) or "://" not in url:
        raise InputError(f"The index must be {EMBEDDED}, or an OpenSearch server's URL, such as http://localhost:9200.")
    shown = shown_url(url)
    if login_in(url) not in (None, configured_login(shown)):
        raise InputError(f"A base stores no login. Put the whole URL in {URL_VARIABLE}, and name {shown} here.")
    return shown
