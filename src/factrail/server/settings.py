"""What a server is started with. No request can change any of it."""

import re
from dataclasses import dataclass, field
from pathlib import Path

from factrail.errors import InputError
from factrail.locations import home_folder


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
    no_api_key: bool = False
    """Listen beyond this machine even without a key."""
    allowed_hosts: tuple[str, ...] = ()
    """The names that the server is reached by, besides `localhost`, `host` and any IP address."""
    max_request_bytes: int = 16 * 2**20

    def __post_init__(self) -> None:
        if self.api_key is not None:
            if not self.api_key or not all("!" <= character <= "~" for character in self.api_key):
                raise InputError("The API key must be ASCII letters, digits or signs, with no spaces, and not empty.")
            if self.no_api_key:
                raise InputError("There is an API key (--api-key or FACTRAIL_API_KEY), so --no-api-key cannot apply.")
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

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.questions is not None and not Path(self.questions).is_dir():
            raise InputError(f"--questions takes a folder of exams, and {self.questions} is not a folder.")
        if not re.match(r"https?://[^/\s]", self.solver_url):
            raise InputError("--solver-url must start with http:// or https://, as http://localhost:8000 does.")
