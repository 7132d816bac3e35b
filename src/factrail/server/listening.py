"""Taking a port, and running an app on it until it is told to stop."""

import errno
import ipaddress
import logging
import signal
import socket
import sys
import threading

import uvicorn
from starlette.types import ASGIApp

from factrail.errors import InputError
from factrail.server.settings import Access

# Longer than clients keep an idle connection, so that it is not closed under a request that is on its way.
_SECONDS_TO_KEEP_ALIVE = 75
# The event loop waits this long for the interpreter lock after each system call, if a worker is parsing long evidence.
_SECONDS_BETWEEN_THREAD_SWITCHES = 0.001


def listen(access: Access) -> socket.socket:
    """Take the port. Do it before loading a model, so that a mistake shows at once."""
    place = f"port {access.port} of {access.host}"
    try:
        found = socket.getaddrinfo(access.host, access.port, type=socket.SOCK_STREAM)
        family, _, _, _, address = min(found, key=lambda entry: entry[0] != socket.AF_INET)
        if not (ipaddress.ip_address(address[0]).is_loopback or access.api_key or access.no_api_key):
            raise InputError(
                f"--host {access.host} lets other machines in. Set a key with FACTRAIL_API_KEY or --api-key, "
                "or pass --no-api-key to let anyone who can reach the port use it."
            )
        listener = socket.create_server(address, family=family, backlog=2048)
    except (OSError, UnicodeError) as error:
        if getattr(error, "errno", None) == errno.EADDRINUSE:
            raise InputError(f"Cannot listen on {place}: it is in use. Choose another with --port.") from None
        raise InputError(f"Cannot listen on {place}: {error}. Check --host and --port.") from None
    # Connections inherit this. Without it, a response's body waits 40 ms for its headers to be acknowledged.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def url_of(listener: socket.socket) -> str:
    """The address at which this machine reaches `listener`."""
    host, port, *_ = listener.getsockname()
    host = {"127.0.0.1": "localhost", "0.0.0.0": "localhost", "::": "::1"}.get(host, host)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def new_server(app: ASGIApp) -> uvicorn.Server:
    """uvicorn with no access log, because a URL can hold a user's text."""
    return uvicorn.Server(
        uvicorn.Config(
            app,
            access_log=False,
            log_level="warning",
            lifespan="on",
            ws="none",
            server_header=False,
            timeout_keep_alive=_SECONDS_TO_KEEP_ALIVE,
        )
    )


def serve(app: ASGIApp, listener: socket.socket) -> None:
    """Answer until SIGINT or SIGTERM, then finish what was accepted. A second SIGINT stops at once."""
    server = new_server(app)
    # Told to stop at once, uvicorn would print the traceback of its own cancellation.
    logging.getLogger("uvicorn.error").addFilter(lambda _: not server.force_exit)
    sys.setswitchinterval(_SECONDS_BETWEEN_THREAD_SWITCHES)
    if threading.current_thread() is threading.main_thread():
        # uvicorn raises the signal again once it has stopped. For a server, that is the normal end, with status 0.
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, server.handle_exit)
    print(f"Listening on {url_of(listener)} (Ctrl+C stops it)", file=sys.stderr, flush=True)
    server.run([listener])
