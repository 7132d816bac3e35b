"""A connection to an OpenSearch server, whose every failure is one line with no credential in it."""

import base64
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import Any
from urllib.parse import quote, unquote, urlsplit

from factrail.errors import InputError, require_extra
from factrail.knowledge.index.sync import SearchServerError
from factrail.models.generators import public_url
from factrail.models.generators.address import Address

URL_VARIABLE = "OPENSEARCH_URL"

_SECONDS_TO_WAIT = 30
_CONNECTIONS = 32
_MAX_REASON_CHARS = 300


class OpenSearchClient:
    """The server at `url`. Its login is the one in `url`, or in `OPENSEARCH_URL` if that names the same server."""

    def __init__(self, url: str) -> None:
        self.url = shown_url(url)
        require_extra("opensearch", "Searching through OpenSearch", "opensearchpy")
        from opensearchpy import OpenSearch

        self._address = _address(self.url, login_in(url) or configured_login(self.url))
        parts = urlsplit(self.url)
        is_secure = parts.scheme == "https"
        host = {"host": parts.hostname, "port": parts.port or (443 if is_secure else 80), "url_prefix": parts.path}
        self.client = OpenSearch(
            [host],
            use_ssl=is_secure,
            headers=self._address.headers,
            timeout=_SECONDS_TO_WAIT,
            max_retries=1,
            pool_maxsize=_CONNECTIONS,
        )

    def close(self) -> None:
        self.client.close()

    def search(self, index: str, body: Mapping[str, Any]) -> list[dict[str, Any]]:
        """The hits, from every shard or not at all. Call it within `translated_errors`."""
        path, whole = f"/{quote(index, safe=',*')}/_search", {"allow_partial_search_results": "false"}
        reply = self.client.transport.perform_request("POST", path, params=whole, body=body)
        return list(reply["hits"]["hits"])

    @contextmanager
    def translated_errors(self) -> Iterator[None]:
        """Turn the client's errors, and replies of the wrong shape, into a `SearchServerError`."""
        from opensearchpy import OpenSearchException

        try:
            yield
        except (OpenSearchException, AttributeError, LookupError, TypeError, ValueError) as error:
            raise self.error(_cause(error)) from None

    def error(self, cause: str) -> SearchServerError:
        """The error for a `cause` that may quote the server."""
        line = "".join(filter(str.isprintable, " ".join(self._address.scrub(cause).split())))
        return SearchServerError(f"Cannot use OpenSearch at {self.url}: {line[:_MAX_REASON_CHARS].rstrip('.')}.")


def shown_url(url: str) -> str:
    """`url` without its login. The refusal of a bad one does not repeat it, for it may hold a password."""
    with suppress(InputError):
        if isinstance(url, str) and "?" not in url:
            return public_url(url)
    raise InputError(
        "OpenSearch's address must be an HTTP URL with no query, such as http://localhost:9200, "
        "with any login percent-encoded."
    )


def login_in(url: str) -> str | None:
    """The `user:password` of a URL."""
    parts = urlsplit(url.strip())
    return f"{unquote(parts.username or '')}:{unquote(parts.password or '')}" if "@" in parts.netloc else None


def configured_login(url: str) -> str | None:
    """The environment's login, which goes to its own server alone: a copied folder may name any other."""
    configured = os.environ.get(URL_VARIABLE, "")
    with suppress(InputError):
        if shown_url(configured) == url:
            return login_in(configured)
    return None


def _address(url: str, login: str | None) -> Address:
    if login is None:
        return Address(url, "", {}, {}, ())
    encoded = base64.b64encode(login.encode()).decode()
    return Address(url, "", {"authorization": f"Basic {encoded}"}, {}, (login, login.partition(":")[2], encoded))


def _cause(error: Exception) -> str:
    from opensearchpy import exceptions

    if isinstance(error, exceptions.ConnectionTimeout):
        return f"it gave no reply in {_SECONDS_TO_WAIT} s"
    if isinstance(error, exceptions.SSLError):
        return f"TLS failed ({error.error}). SSL_CERT_FILE names the certificates to trust"
    if isinstance(error, exceptions.ConnectionError):
        return "it cannot be reached"
    if isinstance(error, exceptions.AuthenticationException):
        return f"it wants a valid login. Set {URL_VARIABLE} to its URL with USER:PASSWORD@ before the host"
    if isinstance(error, exceptions.TransportError):
        with suppress(LookupError, TypeError):
            details: Any = error.info
            return f"it replied with status {error.status_code} ({details['error']['root_cause'][0]['reason']})"
        return f"it replied with status {error.status_code}"
    return "its reply is not that of an OpenSearch server"
