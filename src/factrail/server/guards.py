"""Who may call a server: the checks of a request's Host, Origin and API key."""

import base64
import hmac
import ipaddress
import re
from collections.abc import Collection

from starlette.datastructures import Headers

from factrail.server.problems import PROXIED_ROUTES, ApiError
from factrail.server.settings import Access

_CHECKING_ROUTES = {"/v1/check", "/v1/check/batch", "/alignscore_base", "/alignscore_large", *PROXIED_ROUTES}
_HOST = re.compile(r"(?:\[(?P<address>[0-9a-f:.]+)\]|(?P<name>[\w.-]+?)\.?)(?::\d*)?")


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
    if path not in _CHECKING_ROUTES:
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
