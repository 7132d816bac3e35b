"""Searching an OpenSearch index that another program made, such as Aristo mini's."""

from typing import Any

from factrail.errors import InputError
from factrail.knowledge.index.opensearch_client import OpenSearchClient


class ForeignIndex:
    """The text in `field` of the documents in `index`, on the server at `url`. It is only ever read.

    A failure of the server is a `StorageError`.
    """

    def __init__(self, url: str, index: str = "knowledge", field: str = "body") -> None:
        for what, name in (("index", index), ("field", field)):
            if not isinstance(name, str) or not name.strip(". ") or not name.isprintable():
                raise InputError(f"The {what} to search needs a name, not {name!r}.")
        self._server, self._index, self._field = OpenSearchClient(url), index, field
        self._has_field = False

    @property
    def name(self) -> str:
        """The server, the index and the field, with no login."""
        return f"{self._server.url}/{self._index} ({self._field})"

    def close(self) -> None:
        """Close its connections."""
        self._server.close()

    def search(self, query: str, limit: int) -> list[tuple[str, float]]:
        """The texts and scores of the best matches. The index's own analyzer reads `query`, which has no syntax."""
        if not isinstance(query, str) or not isinstance(limit, int) or limit < 1:
            raise InputError(f"A search takes a string and a limit from 1, not {query!r} and {limit!r}.")
        encodable = query.encode(errors="replace").decode()
        with self._server.explained():
            hits = self._hits({"match": {self._field: {"query": encodable}}}, limit)
            # A mistyped field matches nothing, which would pass for a search that found nothing.
            if not (hits or self._has_field or self._hits({"exists": {"field": self._field}}, 1)):
                raise self._server.error(f"no document of the index {self._index} has the field {self._field}")
            self._has_field = True
            return [(self._text(hit), float(hit["_score"])) for hit in hits]

    def _hits(self, query: dict[str, Any], limit: int) -> list[dict[str, Any]]:
        return self._server.search(self._index, {"query": query, "size": limit, "_source": [self._field]})

    def _text(self, hit: dict[str, Any]) -> str:
        if texts := _leaves(hit.get("_source", {})):
            return "\n".join(texts)
        raise self._server.error(f"the index {self._index} does not keep the text of the field {self._field}")


def _leaves(value: Any) -> list[str]:
    """A field can lie within objects, and can hold a list."""
    if isinstance(value, dict | list):
        return [leaf for inner in (value.values() if isinstance(value, dict) else value) for leaf in _leaves(inner)]
    return [] if value is None else [str(value)]
