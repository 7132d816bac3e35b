"""What a server is started with. No request can change any of it."""

import re
from dataclasses import dataclass, field
from pathlib import Path

from factrail.errors import InputError
from factrail.guard.outcome import FALLBACK, OnFail
from factrail.locations import home_folder

_HTTP_URL = re.compile(r"https?://[^/\s]")


def default_kb() -> Path:
    """The knowledge base of a server that is given none."""
    return home_folder() / "knowledge"


@dataclass(frozen=True, kw_only=True)
class Access:
    """Where a server listens, and whom it answers."""

    host: str = "127.0.0.1"
    port: int = 9000
    """0 takes any free port."""
    api_key: str | None = field(default=None, repr=False)
    check_key: str | None = field(default=None, repr=False)
    """A second key, which opens only the routes that check."""
    no_api_key: bool = False
    """Listen beyond this machine even without a key."""
    allowed_hosts: tuple[str, ...] = ()
    """The names that the server is reached by, besides `localhost`, `host` and any IP address."""
    max_request_bytes: int = 16 * 2**20

    def __post_init__(self) -> None:
        for key in (self.api_key, self.check_key):
            _require_key(key)
        if self.api_key is not None and self.no_api_key:
            raise InputError("There is an API key (--api-key or FACTRAIL_API_KEY), so --no-api-key cannot apply.")
        if self.check_key is not None and self.api_key in (None, self.check_key):
            raise InputError("--check-key needs a different --api-key beside it, which protects the other routes.")
        for name in self.allowed_hosts:
            if not name or set(name) & set(":/* "):
                raise InputError(f"--allow-host takes a host's name, with no scheme, port or wildcard, not {name!r}.")


@dataclass(frozen=True, kw_only=True)
class Settings(Access):
    """The settings of `factrail serve`."""

    kb: Path = field(default_factory=default_kb)
    """The knowledge base's folder, which is made if it is missing."""
    questions: Path | None = None
    """A folder of exams."""
    solver_url: str = "http://localhost:8000"
    max_pending: int | None = None
    """The requests that may be running or waiting. The default is 16 for each thread, and at least 32."""
    max_batch_rows: int = 1000
    on_fail: OnFail = "replace"
    fallback: str = FALLBACK
    review: bool = False
    upstream: str | None = field(default=None, repr=False)
    """The base URL of an OpenAI-compatible server to be a proxy for."""
    upstream_key: str | None = field(default=None, repr=False)
    """Sent in the place of the client's own key."""
    kb_evidence: bool = False
    user_evidence: bool = False
    """Whether the knowledge base, and the user's messages, are evidence for every proxied call."""
    log_json: bool = False

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.questions is not None and not Path(self.questions).is_dir():
            raise InputError(f"--questions takes a folder of exams, and {self.questions} is not a folder.")
        if not _HTTP_URL.match(self.solver_url):
            raise InputError("--solver-url must start with http:// or https://, as http://localhost:8000 does.")
        _require_key(self.upstream_key)
        if self.upstream_key is not None and self.upstream_key in (self.api_key, self.check_key):
            raise InputError("--upstream-key is one of this server's own keys, which must never go upstream.")
        if self.upstream is None and (self.kb_evidence or self.user_evidence):
            raise InputError("--kb-evidence and --user-evidence are for the proxy. Give --upstream URL too.")
        if self.upstream is not None and not _HTTP_URL.match(self.upstream):
            raise InputError("--upstream must be a base URL, such as https://api.openai.com/v1.")


def _require_key(key: str | None) -> None:
    if key is not None and not (key and all("!" <= character <= "~" for character in key)):
        raise InputError("An API key must be ASCII letters, digits or signs, with no spaces, and not empty.")
