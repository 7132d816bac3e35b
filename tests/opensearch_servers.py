"""A real OpenSearch server on loopback, and a gateway to it that can be made to fail. A pytest plugin."""

import importlib.util
import os
import shutil
import socket
import subprocess
import tempfile
import threading
import time
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import httpx
import pytest

# The other modules only slow the start.
_PARTS = ("bin", "lib", "agent", "modules/transport-netty4", "modules/analysis-common", "modules/lang-painless")
FRUGAL_JVM = "-Xms256m -Xmx256m -XX:TieredStopAtLevel=1"


@pytest.fixture(scope="session")
def opensearch(missing):
    """The URL of a real server. For slow tests."""
    home = os.environ.get("OPENSEARCH_HOME")
    if not home:
        missing('OpenSearch is not installed: export OPENSEARCH_HOME="$(.ci/opensearch.sh)"')
    if not importlib.util.find_spec("opensearchpy"):
        missing("the opensearch extra is not installed")
    with running_opensearch(Path(home)) as url:
        yield url


@pytest.fixture
def gateway(opensearch):
    """A `Gateway` to the real server."""
    with Gateway(opensearch) as server, server.client:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


class Gateway(ThreadingHTTPServer):
    """Passes each request on, unless `fault(request)` gives "hang up", or a status and a body to reply with."""

    def __init__(self, target):
        super().__init__(("127.0.0.1", 0), _Forwarder)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.client = httpx.Client(base_url=target, trust_env=False, timeout=60)
        self.fault = lambda request: None

    @contextmanager
    def down(self, when=lambda request: True):
        self.fault = lambda request: "hang up" if when(request) else None
        yield
        self.fault = lambda request: None


class _Forwarder(BaseHTTPRequestHandler):
    def forward(self):
        self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        reply = self.server.fault(self)
        if reply == "hang up":
            return
        if reply is None:
            headers = {"Content-Type": "application/json"}
            response = self.server.client.request(self.command, self.path, content=self.body, headers=headers)
            reply = response.status_code, response.content
        self.send_response(reply[0])
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(reply[1])

    do_GET = do_POST = do_PUT = do_DELETE = forward  # noqa: N815

    def log_message(self, *arguments):
        pass


@contextmanager
def running_opensearch(installed, jvm_options=FRUGAL_JVM):
    """Run the OpenSearch in the folder `installed`, which is left as it is, and give its URL."""
    with tempfile.TemporaryDirectory(prefix="opensearch-") as scratch, socket.socket() as free:
        home = Path(scratch)
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
        free.close()
        _furnish(home, installed, port)
        environment = {
            "PATH": os.environ["PATH"],
            "OPENSEARCH_JAVA_HOME": str(home / "jdk"),
            "OPENSEARCH_TMPDIR": str(home / "tmp"),
            # Two JVMs that start together may fight over a counters file. The warning would be read as an option.
            "JDK_JAVA_OPTIONS": "-XX:-UsePerfData",
            # With a hosts file of its own, Java asks no name server.
            "OPENSEARCH_JAVA_OPTS": f"{jvm_options} -Djdk.net.hosts.file={home / 'config' / 'hosts'}",
        }
        # OpenSearch refuses to run as root.
        user = {"user": "nobody", "extra_groups": []} if os.geteuid() == 0 else {}
        if user:
            for path in (home, home / "tmp", home / "config"):
                shutil.chown(path, "nobody")
        with (home / "server.log").open("wb") as log:
            server = subprocess.Popen(
                [home / "bin" / "opensearch"], cwd=home, env=environment, stdout=log, stderr=log, **user
            )
        try:
            yield _wait_for(server, f"http://127.0.0.1:{port}", home / "server.log")
        finally:
            server.kill()
            server.wait()


def _furnish(home, installed, port):
    """Another user may be unable to read the installed files where they are."""
    # The official archive has its own Java, and conda-forge puts one in the prefix.
    java = installed / "jdk" if (installed / "jdk").is_dir() else installed.parents[1] / "lib" / "jvm"
    for source, name in [(java, "jdk"), *((installed / part, part) for part in _PARTS)]:
        shutil.copytree(source, home / name, copy_function=_link_or_copy, ignore_dangling_symlinks=True)
    shutil.copytree(installed / "config", home / "config")
    for name in ("plugins", "extensions", "tmp"):
        (home / name).mkdir()
    (home / "logs").symlink_to("tmp")
    (home / "config" / "hosts").write_text(f"127.0.0.1 localhost {socket.gethostname()}\n")
    (home / "config" / "opensearch.yml").write_text(
        "discovery.type: single-node\n"
        "network.host: 127.0.0.1\n"
        f"http.port: {port}\n"
        "transport.port: 0\n"
        "cluster.routing.allocation.disk.threshold_enabled: false\n"
    )


def _link_or_copy(source, target):
    try:
        os.link(os.path.realpath(source), target)
    except OSError:
        shutil.copy2(source, target)


def _wait_for(server, url, log):
    deadline = time.monotonic() + 300
    while server.poll() is None and time.monotonic() < deadline:
        with suppress(httpx.TransportError):
            if httpx.get(f"{url}/_cluster/health?wait_for_status=yellow", trust_env=False).is_success:
                return url
        time.sleep(0.5)
    raise RuntimeError(f"OpenSearch did not start:\n{log.read_text()}")
