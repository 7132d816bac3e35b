"""Synchronising an index with the store."""

from collections.abc import Iterable, Sequence
from itertools import chain
from typing import Protocol

from factrail.errors import StorageError
from factrail.knowledge.facts import Fact
from factrail.knowledge.store.reader import Store, Watermark
from factrail.progress import in_steps

_FACTS_PER_STEP = 1000


class LostIndexError(StorageError):
    """An index turned out to be damaged, deleted or taken over, after its mark was read."""


class SearchServerError(StorageError):
    """A search server is down, or refused a request."""


class Index(Protocol):
    """An index stores how far it has followed the store, and never before its content, so it is never stale without
    knowing it."""

    def mark(self) -> Watermark | None:
        """How far it has come, or None if it must be rebuilt."""

    def clear(self) -> None: ...

    def update(self, dropped: Sequence[int], gained: Iterable[Fact], mark: Watermark) -> None:
        """Drop facts by their ids, then gain facts, then store the mark."""


def synchronise(index: Index, store: Store, description: str) -> Watermark:
    """Bring `index` to the present, rebuilding it if need be. The caller holds the index's lock."""
    since, until = index.mark(), store.latest()
    if since is None or not store.has_passed(since):
        index.clear()
        since = None
    if since != until:
        since = since or Watermark()
        gained = store.added_or_revived(since, until)
        steps = in_steps(gained, description, _FACTS_PER_STEP, until.last_fact - since.last_fact)
        index.update(store.touched(since, until), chain.from_iterable(steps), until)
    return until
