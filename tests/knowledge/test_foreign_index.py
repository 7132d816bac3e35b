import json
import threading
from contextlib import closing

import httpx
import pytest

from factrail import FactrailError, InputError, Question, open_solver
from factrail.knowledge.index import foreign
from factrail.knowledge.index.foreign import ForeignIndex

pytestmark = pytest.mark.slow

SENTENCES = ["Plants need sunlight to grow.", "Magnets attract iron.", "Iron rusts in wet air."]


@pytest.fixture(scope="module")
def url(opensearch):
    """A server with an index laid out as Aristo mini's."""
    with httpx.Client(base_url=opensearch, trust_env=False, timeout=60) as client:
        layout = {"mappings": {"properties": {"body": {"type": "text", "analyzer": "snowball"}}}}
        client.put("/knowledge", json=layout).raise_for_status()
        for sentence in SENTENCES:
            document = {"body": sentence, "page": {"lines": [sentence, "The end."]}}
            client.post("/knowledge/_doc?refresh=true", json=document).raise_for_status()
        yield opensearch
        client.delete("/knowledge")


def test_it_gives_the_texts_and_the_servers_own_scores(url):
    with closing(ForeignIndex(url)) as index:
        hits = index.search("what does a magnet attract? iron", 5)
        assert index.search("iron", 1)[0][0] == SENTENCES[1]
        assert index.search("volcano", 5) == index.search("", 5) == []
    query = {"query": {"match": {"body": "what does a magnet attract? iron"}}}
    theirs = httpx.post(f"{url}/knowledge/_search", json=query, trust_env=False).json()["hits"]["hits"]
    assert hits == [(SENTENCES[1], theirs[0]["_score"]), (SENTENCES[2], theirs[1]["_score"])]


@pytest.mark.parametrize("query", ['"plants', "-plants", "plants AND NOT sunlight", "(plants^9 [a TO", "plants \ud800"])
def test_query_syntax_is_just_text(url, query):
    assert [text for text, _ in ForeignIndex(url).search(query, 5)] == SENTENCES[:1]


def test_a_field_can_be_a_list_in_an_object(url, monkeypatch):
    monkeypatch.setattr(foreign, "FIELD", "page.lines")
    assert ForeignIndex(url).search("magnets", 1)[0][0] == f"{SENTENCES[1]}\nThe end."


@pytest.mark.parametrize(
    ("constant", "name", "message"),
    [
        ("INDEX", "facts", r"no such index \[facts\]"),
        ("FIELD", "text", "no document of the index knowledge has the field text"),
    ],
)
def test_a_missing_index_or_field_is_an_error_and_not_an_empty_result(url, monkeypatch, constant, name, message):
    monkeypatch.setattr(foreign, constant, name)
    with pytest.raises(FactrailError, match=message):
        ForeignIndex(url).search("iron", 1)


def test_a_login_is_sent_and_never_shown(url, gateway):
    index = ForeignIndex(gateway.url.replace("//", "//ana:s%40me-secret@"))
    logins = []
    gateway.fault = lambda request: logins.append(request.headers["Authorization"])
    assert index.search("magnets", 1)
    assert (logins, index.name) == (["Basic YW5hOnNAbWUtc2VjcmV0"], f"{gateway.url}/knowledge (body)")

    gateway.fault = lambda _: (403, json.dumps({"error": {"root_cause": [{"reason": "no s@me-secret"}]}}).encode())
    with pytest.raises(FactrailError, match=r"status 403 \(no \[hidden\]\)"):
        index.search("magnets", 1)
    with pytest.raises(InputError, match="must be an HTTP URL") as refusal:
        ForeignIndex("ana:secret@localhost:9200")
    assert "secret" not in str(refusal.value)


@pytest.mark.parametrize(
    ("reply", "message"),
    [("hang up", "cannot be reached"), ((200, b"<html>"), "not that of an"), ((401, b""), "wants a valid login")],
)
def test_a_failing_server_is_one_error(url, gateway, reply, message):
    gateway.fault = lambda _: reply
    with pytest.raises(FactrailError, match=f"Cannot use OpenSearch at {gateway.url}: .*{message}"):
        ForeignIndex(gateway.url).search("iron", 1)


def test_a_silent_server_is_given_up_on(url, gateway, monkeypatch):
    monkeypatch.setattr("factrail.knowledge.index.opensearch_client._SECONDS_TO_WAIT", 0.2)
    is_over = threading.Event()
    gateway.fault = lambda _: is_over.wait(30) and "hang up"
    with pytest.raises(FactrailError, match=r"no reply in 0\.2 s"):
        ForeignIndex(gateway.url).search("iron", 1)
    is_over.set()


def test_the_text_search_solver_can_use_it(url):
    with open_solver("text-search", index_url=url) as solver:
        solution = solver.solve(Question("What do magnets attract?", ["sunlight", "iron"]))
    assert (solution.chosen, solution.evidence["B"][0].text) == (["B"], SENTENCES[1])
