"""Joining a Ray cluster, or starting a private one that talks only to loopback."""

import logging
import os
import re
import signal
import socket
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from factrail.errors import FactrailError, InputError, require_extra
from factrail.execution.cpus import usable_cpus

LOCAL = "local"
AUTO = "auto"

_HOST_AND_PORT = re.compile(r"(?P<host>[\w.-]+|\[[0-9a-fA-F:.]+\]):(?P<port>\d{1,5})", re.ASCII)
_SECONDS_TO_CONNECT = 10
_NO_REPORTS = {"RAY_USAGE_STATS_ENABLED": "0"}
# Despite its name, this is what keeps Ray on any system from trading 127.0.0.1 for the address of a route outside.
_PRIVATE = {"RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0"}


class ClusterError(FactrailError):
    """A Ray cluster could not be reached, or could not do the work."""


def is_address(text: str) -> bool:
    """Whether `text` has the form of a cluster's address."""
    return text in (LOCAL, AUTO) or bool((match := _HOST_AND_PORT.fullmatch(text)) and int(match["port"]) < 2**16)


def require_cluster(address: str) -> None:
    """Refuse at once what is sure to fail. Ray itself would go on trying a dead address for many minutes."""
    if not isinstance(address, str) or not is_address(address):
        raise InputError(
            f"--ray takes {LOCAL}, {AUTO}, or the HOST:PORT of a cluster's head. Ray Data cannot use a ray:// address: "
            "run the command on one of the cluster's machines."
        )
    require_extra("ray", "--ray", "ray", "pandas", "pyarrow")
    if match := _HOST_AND_PORT.fullmatch(address):
        try:
            socket.create_connection((match["host"].strip("[]"), int(match["port"])), _SECONDS_TO_CONNECT).close()
        except (OSError, UnicodeError) as error:
            raise ClusterError(f"No Ray cluster answers at {address} ({error}). Is its head running?") from None


@contextmanager
def connected(address: str) -> Iterator[None]:
    """Be connected to a cluster, and leave the process as it was. `auto` uses a connection that it already has."""
    with ExitStack() as stack:
        stack.callback(_restore_environment, dict(os.environ))
        os.environ.update(_NO_REPORTS | (_PRIVATE if address == LOCAL else {}))
        # At any other level, Ray's core prints a false alarm about every pool that Ray Data makes.
        os.environ.setdefault("RAY_BACKEND_LOG_LEVEL", "fatal")
        import ray

        if not ray.is_initialized():
            if threading.current_thread() is threading.main_thread():
                stack.callback(signal.signal, signal.SIGTERM, signal.getsignal(signal.SIGTERM))
            stack.callback(ray.shutdown)
            _connect(address, stack)
        elif address != AUTO:
            raise InputError(f"This process is already connected to Ray. To use that cluster, pass ray={AUTO!r}.")
        stack.enter_context(_quiet_console())
        yield


def _connect(address: str, stack: ExitStack) -> None:
    import ray

    options: dict[str, object] = {"logging_level": logging.ERROR, "log_to_driver": False}
    try:
        if address == LOCAL:
            _keep_on_loopback(stack)
            # Where Ray finds a TPU, it asks a metadata server too.
            options |= {"resources": {"TPU": 0}, "include_dashboard": False}
            options |= {"_node_ip_address": "127.0.0.1", "num_cpus": usable_cpus(), "num_gpus": 0}
        ray.init(address, **options)
    except Exception as error:
        raise ClusterError(f"Cannot use the Ray cluster at {address}: {last_line(error)}") from error


def _keep_on_loopback(stack: ExitStack) -> None:
    """Override two of Ray's private names until `stack` closes.

    As of Ray 2.61, no public option or variable does either job: `ray.init` trades even an explicit 127.0.0.1 for an
    outside address, and starts the API server even with `include_dashboard=False`.
    """
    from ray._private import node, ray_constants

    overrides = (
        # Ray reads `_PRIVATE` as it is imported, which may have been earlier.
        (ray_constants, "ENABLE_RAY_CLUSTER", False),
        # Even with the dashboard and the statistics off, the API server asks three clouds' metadata servers where it
        # runs. Nothing here needs it.
        (node.Node, "start_api_server", lambda *_, **__: None),
    )
    for owner, name, value in overrides:
        # If Ray has dropped the name, this fails before any cluster starts.
        stack.callback(setattr, owner, name, getattr(owner, name))
        setattr(owner, name, value)


def _restore_environment(saved: dict[str, str]) -> None:
    for name in os.environ.keys() - saved.keys():
        del os.environ[name]
    os.environ.update(saved)


@contextmanager
def _quiet_console() -> Iterator[None]:
    """Ray Data narrates its plans on the console. Its log files keep that."""
    import ray.data  # noqa: F401

    handlers = [each for each in logging.getLogger("ray.data").handlers if isinstance(each, logging.StreamHandler)]
    with ExitStack() as stack:
        for handler in handlers:
            stack.callback(handler.setLevel, handler.level)
            handler.setLevel(logging.CRITICAL)
        yield


def last_line(error: BaseException) -> str:
    """The cause at the end of one of Ray's errors, which hold whole tracebacks."""
    lines = re.sub(r"\x1b\[[\d;]*m", "", str(error)).strip().splitlines()
    return f"{(lines[-1].strip() if lines else type(error).__name__).rstrip('.')}."
