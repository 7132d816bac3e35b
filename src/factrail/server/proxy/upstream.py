"""The LLM server behind the proxy: what is sent to it, and how its replies are read."""

import re
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import httpx
from starlette.datastructures import Headers
from starlette.requests import Request

from factrail.server.errors import ApiError
from factrail.server.security import credentials_of
from factrail.server.settings import Settings

# Cookies and the like are for this server, or for a gateway in front of it.
_REQUEST_HEADERS = re.compile(r"authorization|(x-)?api-key|content-type|accept|idempotency-key|openai-.+|x-title")
_KEY_HEADERS = ("authorization", "api-key", "x-api-key")
_RESPONSE_HEADERS = re.compile(r"content-type|retry-after(-ms)?|x-should-retry|x-ratelimit-.+|openai-.+")
_TIMEOUT = httpx.Timeout(600, connect=10)
_MOST_BYTES = 64 * 2**20
_END_OF_EVENT = re.compile(rb"\r\n\r\n|\n\n|\r\r")


class Upstream:
    """Its address is fixed when the server starts."""

    def __init__(self, settings: Settings) -> None:
        self._url = httpx.URL(settings.upstream or "")
        self._key = settings.upstream_key
        self._own_keys = {key.encode() for key in (settings.api_key, settings.check_key) if key}
        # The queue bounds the number of connections.
        self.client = httpx.AsyncClient(timeout=_TIMEOUT, limits=httpx.Limits(max_connections=None))

    @asynccontextmanager
    async def call(self, request: Request, route: str, body: bytes) -> AsyncIterator[httpx.Response]:
        """Pass `request` on to `route`. Leaving the block closes the connection, which cancels the generation."""
        query = httpx.QueryParams(request.url.query).merge(self._url.params)
        url = self._url.copy_with(path=f"{self._url.path.rstrip('/')}/{route}", params=query or None)
        # Not the client's `build_request`, which would send one user's cookies with the next one's call.
        outgoing = httpx.Request(request.method, url, headers=self._headers(request.headers), content=body)
        try:
            response = await self.client.send(outgoing, stream=True)
            try:
                if not (response.is_success or response.is_error):
                    # A client that followed a redirect would get the text unchecked.
                    raise ApiError(502, f"The upstream answered {response.status_code}. Check the URL of --upstream.")
                yield response
            finally:
                await response.aclose()
        except httpx.HTTPError as error:
            # The error's own message could show the URL's password.
            status = 504 if isinstance(error, httpx.TimeoutException) else 502
            raise ApiError(status, f"The call to the upstream failed ({type(error).__name__}).") from None

    def _headers(self, given: Headers) -> dict[bytes, bytes]:
        headers = {
            name: value
            for name, value in given.items()
            if _REQUEST_HEADERS.fullmatch(name)
            and self._own_keys.isdisjoint([value.encode("latin-1"), credentials_of(value)])
            and not (self._key and name in _KEY_HEADERS)
        }
        headers |= {"authorization": f"Bearer {self._key}"} if self._key else {}
        return {name.encode(): value.encode("latin-1") for name, value in headers.items()}


def headers_of(response: httpx.Response) -> dict[str, str]:
    """The headers that are still true once the body has been decoded and changed."""
    headers = {name: value for name, value in response.headers.items() if _RESPONSE_HEADERS.fullmatch(name)}
    if upstream_id := response.headers.get("x-request-id"):
        headers["x-upstream-request-id"] = upstream_id
    return headers


async def read_body(response: httpx.Response) -> bytes:
    """The whole body, up to a limit."""
    body = bytearray()
    async for piece in response.aiter_bytes():
        body += piece
        _require_fit(body)
    return bytes(body)


async def read_events(response: httpx.Response) -> AsyncIterator[bytes]:
    """The data of each server-sent event. httpx's own lines also end at characters that JSON strings may hold."""
    pending = b""
    async for piece in response.aiter_bytes():
        *events, pending = _END_OF_EVENT.split(pending + piece)
        _require_fit(pending)
        for data in filter(None, map(_data, events)):
            yield data
    if data := _data(pending):
        yield data


def _data(event: bytes) -> bytes:
    return b"\n".join(line[5:].strip() for line in event.splitlines() if line.startswith(b"data:"))


def _require_fit(body: bytes | bytearray) -> None:
    if len(body) > _MOST_BYTES:
        raise ApiError(502, f"The upstream sent more than the limit of {_MOST_BYTES:,} bytes at once.")
