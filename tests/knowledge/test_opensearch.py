"""What only a base on OpenSearch can meet: outages, logins, and other bases on the same server."""

import json
import shutil

import httpx
import pytest

from factrail import FactrailError, InputError, KnowledgeBase
from factrail.knowledge.index import opensearch

pytestmark = pytest.mark.slow


@pytest.fixture
def server(opensearch):
    """The real server, with no base's index on it."""
    with httpx.Client(base_url=opensearch, trust_env=False, timeout=60) as client:
        client.delete("/factrail-*").raise_for_status()
        yield client


@pytest.fixture
def kb(tmp_path, server, gateway):
    with KnowledgeBase(tmp_path / "kb") as base:
        base.add_facts(["The bus is red.", "The fare is 3 euros."])
        base.use_index(gateway.url)
        yield base


def found(kb, query, limit=100):
    return sorted(hit.fact.text for hit in kb.search(query, limit, by_meaning=False))


def stored(server):
    """The ids of the facts in each index."""
    indexes = sorted(server.get("/factrail-*").json())
    replies = [server.get(f"/{name}/_search?size=100&q=id:*").json()["hits"]["hits"] for name in indexes]
    return sorted(sorted(int(hit["_id"]) for hit in hits) for hits in replies)


def test_the_command_line_chooses_a_server_and_goes_back(cli, tmp_path, server, opensearch):
    cli("kb", "add", tmp_path, "--text", "The bus is red.")
    assert cli("kb", "index", tmp_path, opensearch).stdout == f"{opensearch}\n"
    shutil.rmtree(tmp_path / "index")
    cli("kb", "add", tmp_path, "--text", "The tram is blue.")
    assert (json.loads(cli("kb", "index", tmp_path, "--json").stdout), stored(server)) == (
        {"index": opensearch},
        [[1, 2]],
    )
    assert cli("check", "The tram is blue.", "--kb", tmp_path, "--threads", 1).returncode == 0
    assert not (tmp_path / "index" / "words").exists()

    assert cli("kb", "index", tmp_path, "embedded").stdout == "embedded\n"
    assert stored(server) == []
    assert "The tram is blue." in cli("kb", "search", tmp_path, "tram").stdout


def test_another_url_of_the_same_server_keeps_the_index(kb, server, opensearch):
    kb.use_index(opensearch)
    assert stored(server) == [[1, 2]]


def test_an_open_base_follows_a_choice_that_another_made(kb, gateway, caplog):
    with KnowledgeBase(kb.folder) as other, gateway.down():
        other.use_index("embedded")
        assert "old index stays" in caplog.text
        assert found(kb, "bus") == ["The bus is red."]
        with pytest.raises(FactrailError, match="cannot be reached"):
            other.use_index(gateway.url)
    assert kb.index == "embedded"


def test_a_web_server_of_another_kind_is_not_chosen(tmp_path, gateway):
    gateway.fault = lambda _: (404, b"Not found")
    with KnowledgeBase(tmp_path) as kb, pytest.raises(FactrailError, match="not that of an OpenSearch"):
        kb.use_index(gateway.url)


def test_writes_while_the_server_is_down_are_acknowledged_and_reach_it_later(kb, gateway, server, caplog):
    with gateway.down():
        assert [fact.text for fact in kb.edit("The fare is 4 euros.").ended] == ["The fare is 3 euros."]
        assert kb.edit("The fare is 4 euros.").id is None
        kb.add_facts(["The tram is blue."])
        kb.retract(1)
        with pytest.raises(FactrailError, match=r"cannot be reached\. To search without it: factrail kb index"):
            kb.search("fare")
    assert "embedded index stands in" in caplog.text
    assert "will catch up" in caplog.text
    assert stored(server) == [[1, 2]]
    assert found(kb, "fare bus tram") == ["The fare is 4 euros.", "The tram is blue."]
    assert stored(server) == [[3, 4]]


def test_a_load_that_is_cut_short_leaves_no_ended_fact_behind(kb, gateway, server, monkeypatch):
    monkeypatch.setattr(opensearch, "_FACTS_PER_REQUEST", 1)
    with gateway.down(lambda request: b"tram" in request.body):
        kb.add_facts(["The van is white.", "The tram is blue."])
    with gateway.down():
        kb.retract(3)
    assert found(kb, "van tram") == ["The tram is blue."]
    assert stored(server) == [[1, 2, 4]]


def test_a_request_that_arrives_late_undoes_nothing(kb, gateway, server):
    delayed = []
    with gateway.down(lambda request: "_bulk" in request.path and not delayed.append(request)):
        kb.retract(1)
    kb.undo()
    server.post(
        f"{delayed[0].path}&refresh=true", content=delayed[0].body, headers={"Content-Type": "application/json"}
    )
    assert found(kb, "bus") == ["The bus is red."]


def test_a_fact_that_the_server_refuses_is_not_taken_for_loaded(kb, server, caplog):
    server.put("/factrail-*/_settings", json={"index.default_pipeline": "missing"}).raise_for_status()
    kb.add_facts(["The tram is blue."])
    assert "will catch up" in caplog.text
    with pytest.raises(FactrailError, match="pipeline"):
        found(kb, "tram")
    server.put("/factrail-*/_settings", json={"index.default_pipeline": None}).raise_for_status()
    assert found(kb, "tram") == ["The tram is blue."]


@pytest.mark.parametrize("when", ["between uses", "during a load"])
def test_a_deleted_index_is_rebuilt(kb, gateway, server, when):
    def delete_once(request):
        if "_bulk" in request.path:
            gateway.fault = lambda _: None
            server.delete("/factrail-*")

    if when == "between uses":
        server.delete("/factrail-*")
    else:
        gateway.fault = delete_once
        kb.retract(2)
    assert found(kb, "bus") == ["The bus is red."]
    assert len(stored(server)) == 1


def test_a_copy_and_another_base_have_indexes_of_their_own(kb, server, gateway, tmp_path):
    shutil.copytree(kb.folder, tmp_path / "copy")
    with KnowledgeBase(tmp_path / "copy") as copy, KnowledgeBase(tmp_path / "other") as other:
        other.use_index(gateway.url)
        other.add_facts(["The van is white."])
        copy.edit("The bus is green.", replaces=1)
        assert [found(base, "bus van") for base in (kb, copy, other)] == [
            ["The bus is red."],
            ["The bus is green."],
            ["The van is white."],
        ]
    assert stored(server) == [[1], [1, 2], [2, 3]]


def test_copies_at_one_path_on_two_machines_share_an_index_until_they_differ(kb, server, tmp_path, monkeypatch):
    start = opensearch.OpenSearchIndex.__init__
    monkeypatch.setattr(opensearch.OpenSearchIndex, "__init__", lambda *given: start(*given[:-1], kb.folder))
    shutil.copytree(kb.folder, tmp_path / "copy")
    with KnowledgeBase(tmp_path / "copy") as copy:
        assert (found(copy, "bus"), stored(server)) == (["The bus is red."], [[1, 2]])
        copy.edit("The bus is green.", replaces=1)
        assert found(kb, "bus") == ["The bus is red."]
        kb.add_facts(["The tram is blue."])
        assert (found(copy, "bus tram"), found(kb, "tram")) == (["The bus is green."], ["The tram is blue."])
    assert stored(server) == [[1, 2, 3], [2, 3]]


def test_hits_beyond_one_request_are_neither_lost_nor_repeated(kb, monkeypatch):
    monkeypatch.setattr(opensearch, "_HITS_PER_REQUEST", 4)
    kb.add_facts([f"Tram {number} is blue." for number in range(9)])
    assert [len(set(found(kb, "tram", limit))) for limit in (4, 6, 10**12)] == [4, 6, 9]


def test_the_login_comes_from_the_environment_for_its_own_server_alone(kb, gateway, monkeypatch):
    secret_url, logins = gateway.url.replace("//", "//ana:open-sesame@"), set()
    gateway.fault = lambda request: logins.add(request.headers["Authorization"])
    monkeypatch.setenv("OPENSEARCH_URL", f"{secret_url}/another-server")
    with KnowledgeBase(kb.folder) as base:
        found(base, "bus")
        with pytest.raises(InputError, match="stores no login") as refusal:
            base.use_index(secret_url)
    assert logins == {None}

    monkeypatch.setenv("OPENSEARCH_URL", secret_url)
    with KnowledgeBase(kb.folder) as base:
        base.use_index(secret_url)
    assert logins == {None, "Basic YW5hOm9wZW4tc2VzYW1l"}
    files = [file.read_bytes() for file in kb.folder.rglob("*") if file.is_file()]
    assert not any(b"sesame" in text for text in [*files, str(refusal.value).encode(), kb.index.encode()])
