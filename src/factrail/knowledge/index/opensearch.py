"""Keyword search on an OpenSearch server.

A server has no transactions, and copies of a knowledge base may reach it from anywhere. So before an update changes
anything, it claims the index for its own history, by compare-and-swap on the document that holds the watermark. A copy
that finds an index claimed for a history that is not its own leaves it alone, and takes the next name.
"""

import hashlib
import logging
import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import chain, count
from pathlib import Path
from typing import Any, NamedTuple

from opensearchpy import ConflictError, NotFoundError, RequestError
from opensearchpy.helpers import streaming_bulk

from factrail.knowledge.facts import Fact
from factrail.knowledge.index.bm25 import new_analyzer, query_terms, searched_text
from factrail.knowledge.index.opensearch_client import OpenSearchClient
from factrail.knowledge.index.sync import LostIndexError
from factrail.knowledge.store.reader import Store, Watermark

_log = logging.getLogger(__name__)

# Part of the index's name.
_VERSION = 1
_MARK_ID = "mark"
_MISSING_INDEX = "index_not_found_exception"
_FACTS_PER_REQUEST = 5000
_BYTES_PER_REQUEST = 5_000_000
_TRIES_WHEN_BUSY = 4
# A server's usual limits are 10,000 hits and 1,024 clauses a request.
_HITS_PER_REQUEST = 10_000
_TERMS_PER_REQUEST = 1000
_LAYOUT = {
    "settings": {"refresh_interval": -1},
    "mappings": {
        "dynamic": False,
        "properties": {
            "id": {"type": "long"},
            "words": {"type": "text", "analyzer": "whitespace", "index_options": "freqs"},
        },
    },
}


class _Progress(NamedTuple):
    held: Watermark = Watermark()
    claimed: Watermark = Watermark()
    """Later than `held` while an update is under way, or if it was cut short."""
    version: dict[str, int] | None = None


class OpenSearchIndex:
    """The current facts' ids by their terms, which are made here so that they are those of the embedded index."""

    def __init__(self, server: OpenSearchClient, store: Store, base_folder: Path) -> None:
        self._server, self._client, self._store = server, server.client, store
        self._place = os.fsencode(base_folder.resolve())
        self._analyzer = new_analyzer()
        self._number, self._progress = 0, _Progress()

    @property
    def name(self) -> str:
        """The alias that every request uses. It depends on the folder, so that a copy starts an index of its own."""
        digest = hashlib.sha256(self._store.origin().encode() + self._place).hexdigest()
        return f"factrail-{digest[:16]}-{self._number}-v{_VERSION}"

    def mark(self) -> Watermark:
        with self._translated_errors():
            for self._number in count():
                self._progress = self._read_progress()
                if self._store.has_passed(self._progress.claimed):
                    break
        return self._progress.held

    def clear(self) -> None:
        """Nothing is to be done: `mark` passes over an index that cannot be synchronised."""

    def identity(self) -> list[str]:
        """The id that the server gave the index, if it has one."""
        self.mark()
        with self._translated_errors():
            found = self._client.indices.get_settings(index=self.name, ignore_unavailable=True)
            return [index["settings"]["index"]["uuid"] for index in found.values()]

    def delete(self) -> None:
        """Remove the index from the server."""
        self.mark()
        with self._translated_errors():
            self._client.indices.delete(index=f"{self.name}-facts", ignore_unavailable=True)

    def update(self, dropped: Sequence[int], gained: Iterable[Fact], mark: Watermark) -> None:
        held, claimed, version = self._progress
        if claimed != held:
            # An update that was cut short may have loaded facts that have ended since.
            dropped = self._store.touched(held._replace(last_fact=claimed.last_fact), mark)
        with self._translated_errors():
            if version is None:
                self._create()
            # Copies that are all making the same update would otherwise keep taking the claim from each other.
            if claimed != mark:
                self._write_progress(held, mark)
            # Emptied, not deleted: a deletion ignores `require_alias`, and its version is soon forgotten.
            blanks = ({"_id": number, "_source": {}} for number in dropped)
            self._load(chain(blanks, map(self._document, gained)), mark)
            if self._client.indices.refresh(index=self.name)["_shards"]["failed"]:
                raise self._server.error(f"some shards of {self.name} failed")
            self._write_progress(mark, mark)

    def search(self, query: str, limit: int) -> list[tuple[int, float]]:
        """The ids and scores of the best matches."""
        if self._progress.held == Watermark():
            return []
        terms = query_terms(query, self._analyzer)
        scores: dict[int, float] = defaultdict(float)
        with self._translated_errors():
            for first in range(0, len(terms), _TERMS_PER_REQUEST):
                for score, number in self._matches(terms[first : first + _TERMS_PER_REQUEST], limit):
                    scores[number] += score
            # Asked afterwards, because a claim comes before any change.
            now = self._read_progress()
        if now.held.change < self._progress.held.change or not self._store.has_passed(now.claimed):
            raise self._lost()
        return sorted(scores.items(), key=lambda hit: (-hit[1], hit[0]))[:limit]

    def _matches(self, terms: Sequence[str], limit: int) -> Iterator[tuple[float, int]]:
        request: dict[str, Any] = {
            "query": {"match": {"words": " ".join(terms)}},
            "sort": ["_score", "id"],
            "stored_fields": "_none_",
            "track_total_hits": False,
        }
        for first in range(0, limit, _HITS_PER_REQUEST):
            hits = self._server.search(self.name, request | {"size": min(limit - first, _HITS_PER_REQUEST)})
            yield from (hit["sort"] for hit in hits)
            if len(hits) < _HITS_PER_REQUEST:
                return
            request["search_after"] = hits[-1]["sort"]

    def _create(self) -> None:
        if self._number:
            _log.warning(
                "warning: another copy of this knowledge base, or a later state of it, has an index at %s. "
                "This one gets %s.",
                self._server.url,
                self.name,
            )
        try:
            # Writes go through an alias, because a write to the name of a deleted index would make a bare one.
            self._client.indices.create(index=f"{self.name}-facts", body=_LAYOUT | {"aliases": {self.name: {}}})
        except RequestError as error:
            if error.error != "resource_already_exists_exception":
                raise

    def _document(self, fact: Fact) -> dict[str, Any]:
        words = " ".join(self._analyzer.analyze(searched_text(fact)))
        return {"_id": fact.id, "_source": {"id": fact.id, "words": words}}

    def _load(self, actions: Iterable[dict[str, Any]], mark: Watermark) -> None:
        # With versions, a request that timed out here and arrives late cannot undo a newer one.
        versioned = (action | {"version": mark.change, "version_type": "external_gte"} for action in actions)
        failures = streaming_bulk(
            self._client,
            versioned,
            _FACTS_PER_REQUEST,
            _BYTES_PER_REQUEST,
            raise_on_error=False,
            yield_ok=False,
            max_retries=_TRIES_WHEN_BUSY,
            index=self.name,
            require_alias=True,
            filter_path="items.*.status,items.*.error",
        )
        for _, failure in failures:
            (outcome,) = failure.values()
            if outcome["error"]["type"] == _MISSING_INDEX:
                raise self._lost()
            if outcome["error"]["type"] != "version_conflict_engine_exception":
                raise self._server.error(f"it refused a fact ({outcome['error']['reason']})")

    def _read_progress(self) -> _Progress:
        # Any copy of the shard will do: a write returns only once every copy has it, and a get needs no refresh.
        found = self._client.get(index=self.name, id=_MARK_ID, ignore=404)
        # Any web server can reply with a mere 404.
        if found.get("error", {}).get("type") == _MISSING_INDEX or not found["found"]:
            return _Progress()
        return _Progress(
            Watermark(*found["_source"]["held"]), Watermark(*found["_source"]["claimed"]), _version_of(found)
        )

    def _write_progress(self, held: Watermark, claimed: Watermark) -> None:
        unchanged: Mapping[str, object] = self._progress.version or {"op_type": "create"}
        body = {"held": list(held), "claimed": list(claimed)}
        written = self._client.index(index=self.name, id=_MARK_ID, body=body, require_alias=True, **unchanged)
        self._progress = _Progress(held, claimed, _version_of(written))

    @contextmanager
    def _translated_errors(self) -> Iterator[None]:
        with self._server.translated_errors():
            try:
                yield
            except (ConflictError, NotFoundError) as error:
                if isinstance(error, ConflictError) or error.error == _MISSING_INDEX:
                    raise self._lost() from None
                raise

    def _lost(self) -> LostIndexError:
        return LostIndexError(f"Another program keeps changing the index {self.name} at {self._server.url}. Try again.")


def _version_of(reply: dict[str, Any]) -> dict[str, int]:
    return {"if_seq_no": reply["_seq_no"], "if_primary_term": reply["_primary_term"]}
