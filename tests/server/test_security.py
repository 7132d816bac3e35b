import json
import urllib.error
import urllib.request

import pytest

from factrail.server import security

HELLO = {"answer": "Hello!", "evidence": ""}


def test_only_the_servers_own_names_are_answered(serve):
    client = serve(allowed_hosts=("Facts.Internal",))

    def status(host):
        return client.get("/healthz", headers={"host": host}).status_code

    assert {*map(status, ["localhost", "LOCALHOST.:1", "127.0.0.1:9000", "[::1]:9000", "facts.internal:80"])} == {200}
    assert {*map(status, ["other.test", "localhost.other.test", "127.0.0.1.other.test", "a@localhost", ""])} == {403}


def test_another_sites_page_cannot_use_the_server(serve):
    client = serve(allowed_hosts=("facts.internal",))

    def status(method, **headers):
        headers = {name.replace("_", "-"): value for name, value in headers.items()}
        path, body = ("/v1/check", HELLO) if method == "POST" else ("/v1/kb/facts", None)
        return client.request(method, path, json=body, headers=headers).status_code

    assert status("POST") == status("POST", origin=client.url) == 200
    assert status("POST", origin="https://facts.internal", sec_fetch_site="same-origin") == 200  # Through a proxy.
    assert status("GET", sec_fetch_site="cross-site", sec_fetch_dest="document") == 200  # A link.
    for origin in ("null", "", "http://other.test", "http://127.0.0.1:1", "http://facts.internal:81"):
        assert {status(method, origin=origin) for method in ("GET", "POST", "OPTIONS")} == {403}
    assert status("GET", sec_fetch_site="same-site", sec_fetch_dest="image") == 403
    assert status("POST", sec_fetch_site="cross-site", sec_fetch_dest="document") == 403


def test_a_key_guards_every_route_but_health_and_the_pages(serve):
    client = serve(api_key="s3cret")
    document = client.get("/openapi.json").json()
    operations = [(method, path, each) for path, item in document["paths"].items() for method, each in item.items()]
    assert {path for _, path, each in operations if not each.get("security")} == {"/healthz", "/readyz"}
    for method, path, each in operations:
        reply = client.request(method, path)
        assert ("API key" in reply.text) == bool(each.get("security")), path
    assert client.head("/healthz").status_code == client.head("/readyz").status_code == 200
    for wrong in ("Bearer s3cre", "Bearer", "s3cret", "Token s3cret", "Basic s3cret", "Bearer sé".encode("latin-1")):
        reply = client.post("/v1/check", json=HELLO, headers={"authorization": wrong})
        assert (reply.status_code, reply.headers["www-authenticate"]) == (401, "Bearer")
    assert client.post("/v1/check", json=HELLO, headers={"authorization": "bearer s3cret"}).status_code == 200


def test_a_large_body_is_refused_before_its_end(serve, connect):
    client = serve(max_request_bytes=100)
    declared = connect(client, "/v1/check", content_length=101)
    chunks = b"33\r\n%s\r\n" % (b" " * 51) * 2
    chunked = connect(client, "/v1/check", chunks, content_length=None, transfer_encoding="chunked")
    for reply in (declared.reply(), chunked.reply()):
        assert reply.status_code == 413
        assert "100 bytes. Raise --max-request-bytes" in reply.json()["error"]
    assert connect(client, "/v1/check", json.dumps(HELLO).encode().ljust(100)).reply().status_code == 200


def test_a_client_that_reads_only_after_sending_everything_still_gets_its_refusal(serve):
    request = urllib.request.Request(f"{serve(max_request_bytes=100).url}/v1/check", b" " * 20_000_000)
    with pytest.raises(urllib.error.HTTPError, match="413"):
        urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request)


def test_a_body_that_stops_coming_is_given_up(client, connect, monkeypatch):
    monkeypatch.setattr(security, "_SECONDS_OF_SILENCE", 0.01)
    assert connect(client, "/v1/check", b"{", content_length=50).reply().json()["code"] == "timeout"


def test_every_response_has_the_security_headers_and_every_error_the_one_shape(client):
    errors = [client.get("/docs"), client.get("/v1/check"), client.get("/healthz", headers={"host": "other.test"})]
    assert [(reply.json()["code"], list(reply.json())) for reply in errors] == [
        (code, ["error", "code"]) for code in ("not_found", "wrong_method", "forbidden")
    ]
    assert set(client.put("/v1/runs").headers["allow"].split(", ")) == {"GET", "POST"}
    for reply in [*errors, client.get("/healthz"), client.post("/alignscore_base")]:
        policy = reply.headers["content-security-policy"]
        assert ("default-src 'none'" in policy, "unsafe" in policy) == (True, False)
        assert reply.headers["x-content-type-options"] == "nosniff"
