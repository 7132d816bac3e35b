"""Searching an OpenSearch index that another program made, such as Aristo mini's."""

from typing import Any

from factrail.knowledge.index.opensearch_client import OpenSearchClient

INDEX, FIELD = "knowledge", "body"


class ForeignIndex:
    """Aristo mini's corpus on the server at `url`. It is only ever read."""

    def __init__(self, url: str) -> None:
        self._server = OpenSearchClient(url)
        self._has_field = False

    @property
    def name(self) -> str:
        """The server, the index and the field, with no login."""
        return f"{self._server.url}/{INDEX} ({FIELD})"

    def close(self) -> None:
        """Close its connections."""
        self._server.close()

    def search(self, query: str, limit: int) -> list[tuple[str, float]]:
        """The texts and scores of the best matches. The index's own analyzer reads `query`, which has no syntax."""
        encodable = query.encode(errors="replace").decode()
        with self._server.translated_errors():
            hits = self._hits({"match": {FIELD: {"query": encodable}}}, limit)
            # A missing field matches nothing, which would pass for a search that found nothing.
            if not (hits or self._has_field or self._hits({"exists": {"field": FIELD}}, 1)):
                raise self._server.error(f"no document of the index {INDEX} has the field {FIELD}")
            self._has_field = True
            return [(self._text(hit), float(hit["_score"])) for hit in hits]

    def _hits(self, query: dict[str, Any], limit: int) -> list[dict[str, Any]]:
        return self._server.search(INDEX, {"query": query, "size": limit, "_source": [FIELD]})

    def _text(self, hit: dict[str, Any]) -> str:
        if texts := _leaves(hit.get("_source", {})):
            return "\n".join(texts)
        raise self._server.error(f"the index {INDEX} does not keep the text of the field {FIELD}")


def _leaves(value: Any) -> list[str]:
    """A field can lie within objects, and can hold a list."""
    if isinstance(value, dict | list):
        return [leaf for inner in (value.values() if isinstance(value, dict) else value) for leaf in _leaves(inner)]
    return [] if value is None else [str(value)]
