"""Keyword search, in the index that a knowledge base has chosen, which is first synchronised with the store."""

import json
import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, Protocol

from filelock import FileLock, Timeout

from factrail.errors import FactrailError, InputError, MissingExtraError, StorageError
from factrail.files.writing import atomic_write, storage_errors
from factrail.knowledge.index.sync import Index, LostIndexError, SearchServerError, synchronise
from factrail.knowledge.store.reader import Store, Watermark

if TYPE_CHECKING:
    from factrail.knowledge.index.opensearch import OpenSearchIndex
    from factrail.knowledge.index.opensearch_client import OpenSearchClient

_log = logging.getLogger(__name__)

Matches = list[tuple[int, float]]

EMBEDDED = "embedded"
_CHOICE_FILE = "index-choice.json"
_CHOICE_FORMAT = 1


class Searchable(Index, Protocol):
    def search(self, query: str, limit: int) -> Matches:
        """The ids and scores of the best matches."""


class _Synced(NamedTuple):
    choice: str
    mark: Watermark
    searchable: Searchable


class KeywordSearch:
    """The embedded index lives in `folder`. The choice is read at each use, since another process can change it."""

    def __init__(self, base_folder: Path, store: Store, folder: Path, locks: Path) -> None:
        self._base_folder, self._store, self._folder, self._locks = base_folder, store, folder, locks
        self._synced: _Synced | None = None
        self._servers: dict[str, OpenSearchClient] = {}

    def close(self) -> None:
        self._synced = None
        while self._servers:
            self._servers.popitem()[1].close()

    def search(self, query: str, limit: int, may_fall_back: bool) -> Matches:
        """The ids and scores of the best matches. They may lack an `add` that has yet to return."""
        choice = read_choice(self._base_folder)
        try:
            return self._search(choice, query, limit)
        except (SearchServerError, MissingExtraError) as error:
            if not may_fall_back:
                way_back = f"To search without it: factrail kb index {self._base_folder} {EMBEDDED}"
                raise type(error)(f"{str(error).rstrip('.')}. {way_back}") from None
            _log.warning("warning: %s The embedded index stands in for it during this edit.", error)
            return self._search(EMBEDDED, query, limit)

    @contextmanager
    def synchronised(self) -> Iterator[None]:
        """Synchronise the index before and after a write. If that fails afterwards, the index catches up later."""
        choice = read_choice(self._base_folder)
        if choice == EMBEDDED:
            self._sync(choice)
        yield
        try:
            self._sync(choice)
        except FactrailError as error:
            # The change is stored, so an error would invite the caller to make it twice.
            behind = "index" if choice == EMBEDDED else "server"
            _log.warning("warning: %s The change is stored, and the %s will catch up when next used.", error, behind)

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
                _log.warning("warning: %s The old index stays on that server.", error)

    def _search(self, choice: str, query: str, limit: int) -> Matches:
        with suppress(LostIndexError):
            return self._ready(choice).search(query, limit)
        with self._lock(choice):
            return self._with_rebuild(choice, lambda index: index.search(query, limit))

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
                self._with_rebuild(choice, lambda _: [])

    def _with_rebuild(self, choice: str, use: Callable[[Searchable], Matches]) -> Matches:
        """Use the index, rebuilding it if it is lost. It is opened afresh, in case another reader has rebuilt it."""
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

    def _lacks_only_an_add(self, mark: Watermark, latest: Watermark) -> bool:
        is_previous = mark.change == latest.change - 1 and self._store.has_passed(mark)
        return is_previous and self._store.change(latest.change).action == "add"


def _storable_url(url: str) -> str:
    from factrail.knowledge.index.opensearch_client import URL_VARIABLE, configured_login, login_in, shown_url

    if not isinstance(url, str) or "://" not in url:
        raise InputError(f"The index must be {EMBEDDED}, or an OpenSearch server's URL, such as http://localhost:9200.")
    shown = shown_url(url)
    if login_in(url) not in (None, configured_login(shown)):
        raise InputError(
            f"A knowledge base stores no login. Put the whole URL in {URL_VARIABLE}, and name {shown} here."
        )
    return shown


def read_choice(base_folder: Path) -> str:
    """`EMBEDDED`, or the URL of an OpenSearch server."""
    path = base_folder / _CHOICE_FILE
    try:
        stored = json.loads(path.read_bytes())
        if stored["format"] > _CHOICE_FORMAT:
            raise StorageError(f"{path} was written by a newer factrail (format {stored['format']}). Upgrade factrail.")
        return str(stored["opensearch"])
    except FileNotFoundError:
        return EMBEDDED
    except (OSError, ValueError, TypeError, KeyError) as error:
        raise StorageError(f"Cannot read {path}. Delete it, and choose again with factrail kb index.") from error


def write_choice(base_folder: Path, choice: str) -> None:
    """Remember `choice`, which has no login."""
    path = base_folder / _CHOICE_FILE
    if choice == EMBEDDED:
        with storage_errors(path):
            path.unlink(missing_ok=True)
    else:
        with atomic_write(path) as file:
            print(json.dumps({"format": _CHOICE_FORMAT, "opensearch": choice}), file=file)
