import threading
import time
from contextlib import ExitStack, contextmanager

import httpx
import pytest

from factrail.server.listening import listen, new_server
from factrail.server.settings import Access, Settings


@contextmanager
def _running(app):
    """A client of `app`, which runs on uvicorn in a thread. It also has `url`, `port`, `app` and `server`."""
    with listen(Access(port=0)) as listener:
        port = listener.getsockname()[1]
        server = new_server(app)
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            while not server.started:
                assert thread.is_alive(), "the server did not start"
                time.sleep(0.005)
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

    It has the real model, unless `checker` is given. The client sends no key by itself.
    """
    from factrail.server.app import create_app

    with ExitStack() as servers:

        def start(checker=None, **settings):
            app = create_app(checker or request.getfixturevalue("checker"), Settings(**settings))
            return servers.enter_context(_running(app))

        yield start


@pytest.fixture
def client(serve):
    """A client of a new server with the default settings, an empty knowledge base and no runs."""
    return serve()
