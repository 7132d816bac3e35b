"""A server's address, kept apart from the secrets that open it."""

import base64
import os
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from urllib.parse import parse_qsl, quote, unquote, urlsplit, urlunsplit

from factrail.errors import InputError

OPENAI_URL = "https://api.openai.com/v1"
OPENAI_KEY, OTHER_KEY = "OPENAI_API_KEY", "FACTRAIL_LLM_API_KEY"

# OpenAI's own message for a wrong key shows its first and last characters.
_KEY_LIKE = r"\bsk-[\w*.-]{6,}|(?<!\S)\S*?\*{4,}\S*"
# Shorter values, such as the "x" that people give to servers that ignore the key, occur in ordinary words.
_SHORTEST_SECRET = 6
# Nor may a reply lose a word or a date because a placeholder for a key, or an API's version, reads the same.
_SHORTEST_SECRET_IN_A_REPLY = 16
_SECRET_VARIABLE = re.compile(r"(?:KEY|TOKEN|SECRET|PASSWORD)$", re.IGNORECASE)
_URL_LOGIN = re.compile(r"(?<=://)[^\s/]*(?=@)")
_URL_QUERY = re.compile(r"(?<=\?)[\w.-]+=[^\s'\"]*")


@dataclass(frozen=True, slots=True)
class Address:
    url: str
    """Fit to store and to show: no user, password or query."""
    key: str = field(repr=False)
    headers: dict[str, str] = field(repr=False)
    query: dict[str, str] = field(repr=False)
    secrets: tuple[str, ...] = field(repr=False)
    key_variable: str = OTHER_KEY
    """The environment variable that `key` is from."""

    def scrub(self, text: str) -> str:
        """`text` without the secrets, which servers and proxies repeat in their error messages."""
        spellings = {spelling for secret in self.secrets if secret for spelling in (secret, quote(secret, safe=""))}
        patterns = [
            re.escape(secret) if len(secret) >= _SHORTEST_SECRET else rf"(?<!\w){re.escape(secret)}(?!\w)"
            for secret in sorted(spellings, key=len, reverse=True)
        ]
        return re.sub("|".join([*patterns, _KEY_LIKE]), "[hidden]", text)

    def scrub_reply(self, text: str) -> str:
        """A model's `text` without the secrets: some gateways send their complaint about a key as a completion."""
        return _without(text, self.secrets, _SHORTEST_SECRET_IN_A_REPLY)


def hide_secrets(message: str) -> str:
    """Another program's `message`, without the keys in the environment or the login and query of any URL."""
    keys = [value.strip() for name, value in os.environ.items() if _SECRET_VARIABLE.search(name)]
    message = _without(message, keys, _SHORTEST_SECRET)
    for pattern in (_URL_LOGIN, _URL_QUERY, _KEY_LIKE):
        message = re.sub(pattern, "[hidden]", message)
    return message


def _without(text: str, secrets: Iterable[str], shortest: int) -> str:
    for secret in sorted(secrets, key=len, reverse=True):
        if len(secret) >= shortest:
            text = text.replace(secret, "[hidden]")
    return text


def find_address(base_url: str | None) -> Address:
    """The server at `base_url`, else at `OPENAI_BASE_URL`, else OpenAI's. Only those two get `OPENAI_API_KEY`."""
    configured = os.environ.get("OPENAI_BASE_URL", "")
    # A stored run has only the public form of its URL, and gets the credentials back from the environment.
    if not base_url or base_url == _public_or_none(configured):
        base_url = configured or OPENAI_URL
    url = public_url(base_url)
    variable = OPENAI_KEY if url in (OPENAI_URL, _public_or_none(configured)) else OTHER_KEY
    key = os.environ.get(variable, "").strip()
    if url == OPENAI_URL and not key:
        raise InputError("OpenAI needs a key: set OPENAI_API_KEY, or name another server with --base-url.")
    if not (key.isascii() and key.isprintable()):
        raise InputError(f"{variable} has a line break or a character outside ASCII. Copy the key again.")

    parts = urlsplit(base_url.strip())
    query = dict(parse_qsl(parts.query))
    headers, secrets = {}, [key, *query.values()]
    if parts.username or parts.password:
        user, password = unquote(parts.username or ""), unquote(parts.password or "")
        login = base64.b64encode(f"{user}:{password}".encode()).decode()
        headers["Authorization"] = f"Basic {login}"
        secrets += [password or user, login]
    return Address(url, key, headers, query, tuple(secrets), variable)


def public_url(url: str) -> str:
    """`url` without its user, password and query."""
    if public := _public_or_none(url):
        return public
    raise InputError(
        "--base-url (or OPENAI_BASE_URL) must be an HTTP address, such as http://localhost:11434/v1, "
        "with any login percent-encoded."
    )


def _public_or_none(url: str) -> str | None:
    try:
        parts = urlsplit(url.strip())
        valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        return None
    # An unescaped "/" or "#" in a password ends the host early, and the rest of it would pass for a path.
    if re.search(r"[^/]@", parts.path) or "@" in parts.fragment:
        return None
    public = urlunsplit((parts.scheme, parts.netloc.rpartition("@")[2], parts.path.rstrip("/"), "", ""))
    return public if valid and public.isprintable() and " " not in public else None
