"""The middleware that every request passes: the Host, Origin and key checks, the body limit and security headers."""

import asyncio
import base64
import hmac
import ipaddress
import re
from collections.abc import Callable, Collection
from contextlib import suppress

from starlette.datastructures import Headers, MutableHeaders
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from factrail.server.errors import PROXIED_ROUTES, ApiError, as_api_error
from factrail.server.settings import Access

_CHECKING_ROUTES = {"/v1/check", "/v1/check/batch", "/alignscore_base", "/alignscore_large", *PROXIED_ROUTES}
_CHECK_PAGE_ROUTES = {"/internal/check", "/internal/documents", "/internal/kb/version"}
_HOST = re.compile(r"(?:\[(?P<address>[0-9a-f:.]+)\]|(?P<name>[\w.-]+?)\.?)(?::\d*)?")
SECURITY_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; font-src 'self'; "
        "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "Cache-Control": "no-store",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
}
_SECONDS_OF_SILENCE = 30.0
_SECONDS_TO_LINGER = 5.0


def check_host(headers: Headers, access: Access) -> None:
    """Refuse an unknown name: a site can point its own name at this machine, and so become the same origin."""
    name = _host_name(headers.get("host", ""))
    if not (_is_address(name) or name in ("localhost", access.host.lower()) or _is_allowed(name, access)):
        advice = f"To allow it, start the server with --allow-host {name[:255]}" if name else "It is not a host's name"
        raise ApiError(403, f"The request's Host is not one of this server's names. {advice}.")


def check_origin(method: str, headers: Headers, access: Access, origins: Collection[str]) -> None:
    """Refuse what a browser sends for another site's page, except a link that the user follows."""
    if (origin := headers.get("origin")) is not None:
        authority = origin.lower().partition("://")[2]
        # A proxy may rewrite the Host, but leaves the Origin as the browser sent it.
        is_proxied = headers.get("sec-fetch-site") == "same-origin" and _is_allowed(_host_name(authority), access)
        is_welcome = authority == headers["host"].lower() or is_proxied or origin in origins
    else:
        is_link = method == "GET" and headers.get("sec-fetch-dest") == "document"
        is_welcome = is_link or headers.get("sec-fetch-site", "none") in ("same-origin", "none")
    if not is_welcome:
        raise ApiError(
            403, "The request comes from a page of another site (its Origin), which may not use this server."
        )


def check_key(headers: Headers, path: str, access: Access) -> None:
    """Demand a key. A client of the proxy may keep `Authorization` for the upstream, and send ours beside it."""
    given = headers.get("x-factrail-key", "").encode("latin-1") or credentials_of(headers.get("authorization", ""))
    if access.api_key and hmac.compare_digest(given, access.api_key.encode()):
        return
    if not (access.check_key and hmac.compare_digest(given, access.check_key.encode())):
        cause = "The API key is wrong" if given or "authorization" in headers else "This server needs its API key"
        raise ApiError(401, f"{cause}. Send it as Authorization: Bearer KEY.", {"WWW-Authenticate": "Bearer"})
    if path not in _CHECKING_ROUTES | _CHECK_PAGE_ROUTES:
        raise ApiError(403, "This key can only check answers. The route needs the key of --api-key.")


def credentials_of(authorization: str) -> bytes:
    """A Bearer token, or a Basic password, for clients that can be given only a URL."""
    scheme, _, credentials = authorization.partition(" ")
    given = credentials.strip().encode("latin-1")
    if scheme.lower() != "basic":
        return given if scheme.lower() == "bearer" else b""
    try:
        return base64.b64decode(given).partition(b":")[2]
    except ValueError:
        return b""


def _host_name(authority: str) -> str:
    match = _HOST.fullmatch(authority.lower())
    return (match["address"] or match["name"]) if match else ""


def _is_allowed(name: str, access: Access) -> bool:
    return name in (allowed.lower().rstrip(".") for allowed in access.allowed_hosts)


def _is_address(name: str) -> bool:
    try:
        ipaddress.ip_address(name)
    except ValueError:
        return False
    return True


class SecurityMiddleware:
    """Guards `app`.

    Args:
        is_keyless: Whether a GET of a path needs no key. By default every request needs it.
        origins: Other sites whose pages may call, such as `http://localhost:9000`. Adding CORS headers is up to `app`.
    """

    def __init__(
        self,
        app: ASGIApp,
        access: Access,
        is_keyless: Callable[[str], bool] = lambda _: False,
        origins: Collection[str] = (),
    ) -> None:
        self._app, self._access, self._is_keyless, self._origins = app, access, is_keyless, origins

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            await self._app(scope, receive, send)
            return
        headers = Headers(scope=scope)
        exchange = _Exchange(scope["path"], headers, receive, send, self._access.max_request_bytes)
        try:
            self._check(scope["method"], scope["path"], headers)
            exchange.require_fit(int(headers.get("content-length", 0)))
            await self._app(scope, exchange.receive, exchange.send)
        except ClientDisconnect:
            await exchange.refuse(ApiError(499, "The client went away."))
        except asyncio.CancelledError:
            await exchange.refuse(ApiError(503, "The server was stopped before it could finish."))
        except Exception as error:
            await exchange.refuse(as_api_error(error))

    def _check(self, method: str, path: str, headers: Headers) -> None:
        check_host(headers, self._access)
        check_origin(method, headers, self._access, self._origins)
        if self._access.api_key and not (method in ("GET", "HEAD") and self._is_keyless(path)):
            check_key(headers, path, self._access)


class _Exchange:
    """One request's body coming in, and its response going out."""

    def __init__(self, path: str, headers: Headers, receive: Receive, send: Send, limit: int) -> None:
        self._path, self._receive, self._send, self._limit = path, receive, send, limit
        self._size = 0
        self._is_body_due = "transfer-encoding" in headers or headers.get("content-length", "0") != "0"
        self._has_responded = False

    def require_fit(self, size: int) -> None:
        if size > self._limit:
            message = f"The request is larger than the limit of {self._limit:,} bytes. Raise --max-request-bytes."
            raise ApiError(413, message)

    async def receive(self) -> Message:
        try:
            async with asyncio.timeout(_SECONDS_OF_SILENCE if self._is_body_due else None):
                message = await self._receive()
        except TimeoutError:
            self._is_body_due = False
            cause = f"No more of the body came for {_SECONDS_OF_SILENCE:g} seconds."
            raise ApiError(408, cause, {"Connection": "close"}) from None
        self._is_body_due = message.get("more_body", False)
        self._size += len(message.get("body", b""))
        self.require_fit(self._size)
        return message

    async def send(self, message: Message) -> None:
        if message["type"] == "http.response.start":
            self._has_responded = True
            headers = MutableHeaders(scope=message)
            for name, value in SECURITY_HEADERS.items():
                headers.setdefault(name, value)
        elif self._is_body_due and not message.get("more_body"):
            await self._send({**message, "more_body": True})
            await self._linger()
            message = {"type": "http.response.body"}
        await self._send(message)

    async def refuse(self, error: ApiError) -> None:
        if not self._has_responded:
            await error.response(self._path)({"type": "http"}, self.receive, self.send)

    async def _linger(self) -> None:
        """Throw away what is still coming. Closing on it would reset the connection, and lose the response."""
        with suppress(TimeoutError):
            async with asyncio.timeout(_SECONDS_TO_LINGER):
                while (await self._receive()).get("more_body"):
                    pass
