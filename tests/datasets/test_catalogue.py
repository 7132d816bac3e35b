import hashlib
import json
import re
import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from factrail.datasets import catalogue
from factrail.datasets.catalogue import DataSet, data_sets, fetch, resolve_data
from factrail.errors import InputError, StorageError
from factrail.files.writing import file_sha256

CONTENT = b'{"question": "Who?", "context": "Ann did.", "answers": {"text": ["Ann"]}}\n'


class Publisher(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self.path)
        fault = self.path.split("/")[1]
        self.send_response({"gone": 404, "moved": 302}.get(fault, 200))
        self.send_header("Location", "/files/tiny.jsonl")
        self.send_header("Content-Type", "text/html" if fault == "portal" else "text/plain")
        self.send_header("Content-Length", str(len(CONTENT) + (fault == "cut")))
        self.end_headers()
        self.wfile.write(CONTENT.upper() if fault == "altered" else CONTENT)

    def log_message(self, *arguments):
        pass


@pytest.fixture
def server():
    with ThreadingHTTPServer(("127.0.0.1", 0), Publisher) as server:
        server.requests = []
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def tiny(server, tmp_path, monkeypatch):
    """The only data set in the catalogue."""
    url = f"http://127.0.0.1:{server.server_port}/files/tiny.jsonl"
    data_set = DataSet("tiny", "One row", url, "MIT", "Ann (2020)", sha256=hashlib.sha256(CONTENT).hexdigest())
    monkeypatch.setattr(catalogue, "data_sets", lambda: {"tiny": data_set})
    monkeypatch.setenv("FACTRAIL_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.chdir(tmp_path)
    return data_set


def test_get_downloads_once_and_shows_the_licence_and_the_paper(tiny, server, cli, tmp_path):
    assert json.loads(cli("data", "list", "--json").stdout)[0]["path"] is None
    result = cli("data", "get", "tiny")
    assert result.stdout == f"{tiny.path}\n"
    assert "Licence: MIT\nCite: Ann (2020)" in result.stderr
    assert cli("data", "get", "TINY", "--output", "here").returncode == 0
    assert (tmp_path / "here/tiny.jsonl").read_bytes() == CONTENT
    assert len(server.requests) == 1
    assert cli("data", "list").stdout.split()[-1] == "yes"


def test_get_does_not_replace_a_users_file(tiny, cli, tmp_path):
    (tmp_path / "tiny.jsonl").write_text("mine")
    assert cli("data", "get", "tiny", "--output", ".").returncode == 2
    assert (tmp_path / "tiny.jsonl").read_text() == "mine"


def test_a_name_works_where_a_file_does_and_a_file_comes_first(tiny, cli, tmp_path):
    assert "Wrote 1 row" in cli("data", "convert", "tiny", "--output", "rows.jsonl").stdout
    (tmp_path / "tiny").touch()
    assert resolve_data("tiny").resolve() == tmp_path / "tiny"
    with pytest.raises(InputError, match=r"tinny does not exist\. Did you mean the data set tiny"):
        resolve_data("tinny")


@pytest.mark.parametrize(
    ("fault", "cause"), [("gone", "404"), ("altered", "SHA256"), ("cut", "broken"), ("portal", "web page")]
)
def test_a_bad_download_is_not_kept(tiny, fault, cause):
    with pytest.raises(StorageError, match=cause):
        fetch(replace(tiny, url=tiny.url.replace("files", fault), sha256=tiny.sha256 if fault == "altered" else None))
    assert not list(tiny.path.parent.iterdir())


def test_offline_it_says_where_to_get_the_file_and_uses_it_once_it_is_there(tiny):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        offline = replace(tiny, url=f"http://127.0.0.1:{closed.getsockname()[1]}/tiny.jsonl")
        with pytest.raises(StorageError) as error:
            fetch(offline)
        assert f"Get {offline.url} and save it as {offline.path}" in str(error.value)
        offline.path.write_bytes(CONTENT)
        assert fetch(offline) == offline.path


def test_a_damaged_copy_is_downloaded_again(tiny, server):
    fetch(replace(tiny, url=tiny.url.replace("files", "moved"))).write_bytes(b"damaged")
    with ThreadPoolExecutor(3) as pool:
        assert {path.read_bytes() for path in pool.map(fetch, [tiny] * 3)} == {CONTENT}


def test_the_checksums_are_those_of_the_originals(data):
    copies = [(each, path) for each in data_sets().values() if each.sha256 for path in data.rglob(each.path.name)]
    assert len(copies) >= 4
    for data_set, path in copies:
        assert file_sha256(path) == data_set.sha256


def test_only_a_file_at_a_pinned_commit_has_a_checksum():
    assert all(re.search("/[0-9a-f]{40}/", each.url) for each in data_sets().values() if each.sha256)


def test_no_two_data_sets_share_a_file():
    assert len({data_set.path for data_set in data_sets().values()}) == len(data_sets())
