import json
import socket
import threading
import time
from contextlib import ExitStack, contextmanager
from http.client import HTTPResponse

import httpx
import pytest

from factrail import Checker
from factrail.models.protocols import Prediction
from factrail.server.listening import listen, new_server
from factrail.server.settings import Access, Settings


def _until(condition):
    deadline = time.monotonic() + 20
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.002)


@contextmanager
def _running(app):
    """A client of `app`, which runs on uvicorn in a thread. It also has `url`, `port`, `app` and `server`."""
    with listen(Access(port=0)) as listener:
        port = listener.getsockname()[1]
        server = new_server(app)
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            _until(lambda: server.started or not thread.is_alive())
            assert server.started
            url = f"http://127.0.0.1:{port}"
            with httpx.Client(base_url=url, timeout=120, trust_env=False, verify=False) as client:
                client.url, client.port, client.app, client.server = url, port, app, server
                yield client
        finally:
            server.should_exit = True
            thread.join()


@pytest.fixture(scope="session")
def running():
    """`with running(app) as client:` serves any ASGI app on a free loopback port."""
    return _running


@pytest.fixture
def serve(request):
    """`serve(api_key=..., questions=...)` starts factrail's server with those settings, and gives a client of it.

    It has the real model, unless `checker` is given. No solver answers, unless `solver_url` is given.
    The client sends no key by itself.
    """
    from factrail.server.app import create_app

    with ExitStack() as servers:
        # A port that is ours and refuses connections. Anything at all may be listening at the usual solver's.
        no_solver = servers.enter_context(socket.socket())
        no_solver.bind(("127.0.0.1", 0))

        def start(checker=None, **settings):
            settings.setdefault("solver_url", f"http://127.0.0.1:{no_solver.getsockname()[1]}")
            app = create_app(checker or request.getfixturevalue("checker"), Settings(**settings))
            return servers.enter_context(_running(app))

        yield start


@pytest.fixture
def client(serve):
    """A client of a new server with the default settings, an empty knowledge base and no runs."""
    return serve()


@pytest.fixture(scope="session")
def until():
    """`until(condition)` waits for something that another thread does."""
    return _until


class HeldModel:
    """Supports every claim, but judges a pair only when the test allows one."""

    name, revision, max_tokens = "held", "1", 512
    max_segments, is_multilingual = 1, False

    def __init__(self):
        self.started = []
        self.fault = None
        self._allowed = threading.Semaphore(0)

    def allow(self, pairs=10_000):
        self._allowed.release(pairs)

    def count_tokens(self, pair):
        return 1

    def score(self, pairs):
        for pair in pairs:
            self.started.append(pair.segments[0])
            assert self._allowed.acquire(timeout=60)
            if self.fault:
                raise self.fault
        return [[Prediction(1.0, 0.0, 0.0)]] * len(pairs)


@pytest.fixture
def held(serve):
    """`held(**settings)` gives a client of a server with one thread, whose `model` is a `HeldModel`."""
    model = HeldModel()

    def start(**settings):
        client = serve(Checker(model, threads=1), **settings)
        client.model = model
        return client

    yield start
    model.allow()


@pytest.fixture
def connect():
    """`connect(client, path, body, **headers)` sends a POST by hand, and gives the socket. `reply()` reads from it."""
    with ExitStack() as sockets:

        def send(client, path, body=b"", **headers):
            body = body if isinstance(body, bytes) else json.dumps(body).encode()
            headers = {"host": "localhost", "content_type": "application/json", "content_length": len(body), **headers}
            lines = [f"{name.replace('_', '-')}: {value}" for name, value in headers.items() if value is not None]
            connection = sockets.enter_context(_Connection())
            connection.settimeout(60)
            connection.connect(("127.0.0.1", client.port))
            connection.sendall("\r\n".join([f"POST {path} HTTP/1.1", *lines, "", ""]).encode() + body)
            return connection

        yield send


class _Connection(socket.socket):
    def reply(self):
        with HTTPResponse(self) as response:
            response.begin()
            return httpx.Response(response.status, headers=response.getheaders(), content=response.read())
