"""A solver in any language, behind Aristo mini's HTTP protocol."""

import json
import math
import textwrap
import time
from contextlib import suppress
from urllib.parse import urlsplit

import httpx

from factrail.answering.solvers.aristo import read_reply
from factrail.answering.solvers.question import Question, Solution, require_question
from factrail.errors import InputError, ModelError
from factrail.models.generators import hide_secrets, public_url

_RESTART_SECONDS = 30.0
_SECONDS_BETWEEN_TRIES = 0.25
_INFO_TIMEOUT = 3.0
_MAX_REPLY_BYTES = 16 << 20
_MAX_NAME_CHARS = 200
_MAX_CAUSE_CHARS = 400


class _DownError(ModelError):
    """Nothing answers at the address, or it hung up."""


class RemoteSolver:
    """Asks the solver at `url`. If that goes down, it is waited for once; after that each question fails at once."""

    def __init__(self, url: str, timeout: float) -> None:
        self._connection = _Connection(url, timeout)
        self.name = self._connection.shown
        self.settings = {"url": self._connection.shown}
        self._info_timeout = min(timeout, _INFO_TIMEOUT)
        self.info = self._current_info()
        """What the solver called itself when it was opened, if it was up."""
        self._was_up = self.info is not None
        if self._was_up:
            self.name = f"{self.info} at {self._connection.shown}"

    def solve(self, question: Question) -> Solution:
        return self.solve_and_identify(question)[0]

    def solve_and_identify(self, question: Question) -> tuple[Solution, str | None]:
        """The solution, and the name of the solver that gave it: another may have taken over the address."""
        require_question(question)
        body = self._ask(json.dumps(question.to_dict()))
        try:
            reply = json.loads(body)
        except (ValueError, RecursionError):
            raise ModelError(f"The solver at {self._connection.shown} did not reply with JSON.") from None
        solution = read_reply(question, reply)
        if "solverInfo" in reply:
            return solution, _as_name(str(reply["solverInfo"]))
        return solution, None if self.info is None else self._current_info()

    def close(self) -> None:
        self._connection.close()

    def _current_info(self) -> str | None:
        with suppress(ModelError):
            return self._connection.name(self._info_timeout)
        return None

    def _ask(self, question: str) -> bytes:
        deadline = time.monotonic() + min(_RESTART_SECONDS, self._connection.timeout) * self._was_up
        while True:
            try:
                body = self._connection.call("answer", question)
            except _DownError:
                if time.monotonic() >= deadline:
                    self._was_up = False
                    raise
                time.sleep(_SECONDS_BETWEEN_TRIES)
            else:
                self._was_up = True
                return body


def solver_info(url: str, timeout: float = _INFO_TIMEOUT) -> str:
    """The name that the solver at `url` gives itself."""
    connection = _Connection(url, timeout)
    try:
        return connection.name(timeout)
    finally:
        connection.close()


def _as_name(text: str) -> str:
    name = " ".join(text.split())
    return name if len(name) <= _MAX_NAME_CHARS else f"{name[:_MAX_NAME_CHARS]}..."


class _Connection:
    """httpx's messages and a server's complaints can repeat the URL's secrets, so they are quoted with care."""

    def __init__(self, url: str, timeout: float) -> None:
        try:
            self.shown = public_url(url)
        except InputError:
            raise InputError("A solver's address must be HTTP, such as http://localhost:8000.") from None
        if not 0 < timeout < math.inf:
            raise InputError(f"--solver-timeout must be a number above 0, not {timeout:g}.")
        self.timeout = timeout
        self._url = urlsplit(url)
        is_local = self._url.hostname in ("localhost", "127.0.0.1", "::1")
        self._client = httpx.Client(timeout=timeout, trust_env=not is_local)

    def close(self) -> None:
        self._client.close()

    def name(self, timeout: float) -> str:
        return _as_name(self.call("solver-info", timeout=timeout).decode(errors="replace"))

    def call(self, route: str, body: str | None = None, timeout: float | None = None) -> bytes:
        root = self._url.path.rstrip("/").removesuffix("/answer")
        url = self._url._replace(path=f"{root}/{route}").geturl()
        method, headers = ("GET", {}) if body is None else ("POST", {"Content-Type": "application/json"})
        timeout = timeout or self.timeout
        deadline = time.monotonic() + timeout
        try:
            with self._client.stream(method, url, content=body, headers=headers, timeout=timeout) as response:
                return self._read(response, deadline)
        except httpx.TimeoutException:
            raise ModelError(
                f"The solver at {self.shown} took over {self.timeout:g} s. Raise --solver-timeout."
            ) from None
        except httpx.HTTPError as error:
            raise _DownError(f"No solver answers at {self.shown} ({type(error).__name__}). Is it running?") from None

    def _read(self, response: httpx.Response, deadline: float) -> bytes:
        body = bytearray()
        for chunk in response.iter_bytes():
            body += chunk
            if len(body) > _MAX_REPLY_BYTES:
                raise ModelError(f"The solver at {self.shown} replied with over {_MAX_REPLY_BYTES >> 20} MiB.")
            if time.monotonic() > deadline:
                raise httpx.ReadTimeout("The reply is coming too slowly.")
        if response.status_code != httpx.codes.OK:
            # These come from a solver that is busy, or from a proxy whose solver is away.
            kind = _DownError if response.status_code in (429, 502, 503) else ModelError
            raise kind(f"The solver at {self.shown} replied with status {response.status_code}{self._cause(body)}")
        return bytes(body)

    def _cause(self, body: bytearray) -> str:
        """The end of a sentence, with the body's `error` if it has one and the URL has no secret."""
        with suppress(ValueError, RecursionError, LookupError, TypeError):
            if "@" not in self._url.netloc and not self._url.query:
                return f": {textwrap.shorten(hide_secrets(str(json.loads(body)['error'])), _MAX_CAUSE_CHARS)}"
        return "."
