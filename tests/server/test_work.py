import socket

import pytest

from factrail.server import scheduler

pytestmark = pytest.mark.slow

SMALL = {"answer": "Oslo is a city.", "evidence": "Oslo is a city."}
SENTENCES = [f"Pier {number} is open." for number in range(20)]
LONG = {
    "/v1/check": {"answer": " ".join(SENTENCES), "evidence": SENTENCES},
    "/v1/check/batch": {"rows": [{"answer": sentence, "evidence": sentence} for sentence in SENTENCES]},
}
LARGE = SMALL | {"evidence": ["Oslo is a city.", " " * 90_000]}


def test_a_full_queue_refuses_at_once_stays_alive_and_recovers(held, connect, until):
    client = held(max_pending=2)
    accepted = [connect(client, "/v1/check", SMALL) for _ in range(2)]
    until(lambda: client.app.state.queue.pending == 2)
    refusal = connect(client, "/v1/check", content_length=1000).reply()  # Its body is never sent.
    assert (refusal.status_code, refusal.headers["retry-after"], refusal.json()["code"]) == (429, "1", "overloaded")
    assert [client.get(path).status_code for path in ("/healthz", "/metrics", "/readyz")] == [200, 200, 503]
    client.model.allow()
    assert [each.reply().json()["passed"] for each in accepted] == [True, True]
    assert client.get("/readyz").status_code == client.post("/v1/check", json=SMALL).status_code == 200


def test_a_request_whose_body_came_late_cannot_overfill_the_queue(held, connect, until):
    client = held(max_pending=1)
    body = b'{"answer": "Oslo is a city.", "evidence": ""}'
    late = connect(client, "/v1/check", content_length=len(body), expect="100-continue")
    assert late.recv(100).startswith(b"HTTP/1.1 100")
    connect(client, "/v1/check", SMALL)
    until(lambda: client.model.started)
    late.sendall(body)
    assert late.reply().status_code == 429


def test_large_requests_are_bounded_by_their_bytes_and_leave_room_for_small_ones(held, connect, until):
    client = held(max_request_bytes=100_000)
    accepted = [connect(client, "/v1/check", LARGE) for _ in range(2)]
    until(lambda: client.app.state.queue.pending == 2)
    assert "large requests" in client.post("/v1/check", json=LARGE).json()["error"]
    accepted.append(connect(client, "/v1/check", SMALL | {"question": " " * 30_000}))
    until(lambda: client.app.state.queue.pending == 3)
    client.model.allow()
    assert [each.reply().status_code for each in accepted] == [200] * 3
    assert client.post("/v1/check", json=LARGE).status_code == 200


@pytest.mark.parametrize("path", LONG)
def test_a_long_request_gives_way_to_a_small_one(held, connect, until, monkeypatch, path):
    monkeypatch.setattr(scheduler, "_SECONDS_A_FIRST_TURN", 0)
    monkeypatch.setattr(scheduler, "_SECONDS_A_TURN", 0)
    client = held()
    long = connect(client, path, LONG[path])
    until(lambda: client.model.started)
    small = connect(client, "/v1/check", SMALL)
    until(lambda: client.app.state.queue.cores._waiting)
    client.model.allow(15)
    assert small.reply().json()["passed"]
    client.model.allow()
    assert long.reply().status_code == 200
    assert sorted(client.model.started) == sorted([SMALL["answer"], *SENTENCES])


def test_cutting_up_long_evidence_holds_no_core(held, connect, until):
    client = held()
    client.model.allow()
    semaphore = client.app.state.queue.long_inputs
    semaphore.enter()
    large = connect(client, "/v1/check", LARGE)
    until(lambda: semaphore._waiting)
    assert client.post("/v1/check", json=SMALL).json()["passed"]
    semaphore.leave()
    assert large.reply().json()["passed"]


@pytest.mark.parametrize("path", LONG)
def test_work_for_a_client_that_has_gone_is_dropped(held, connect, until, caplog, path):
    client = held()
    running = connect(client, path, LONG[path])
    until(lambda: client.model.started)
    waiting = connect(client, "/v1/check", SMALL)
    until(lambda: client.app.state.queue.pending == 2)
    for connection in (running, waiting):
        connection.shutdown(socket.SHUT_RDWR)
    until(lambda: not client.server.server_state.connections)
    client.get("/healthz")
    client.model.allow()
    until(lambda: client.app.state.queue.pending == 0)
    assert len(client.model.started) == 1
    assert client.app.state.queue.cores.free == 1
    assert not caplog.records


def test_shutdown_finishes_what_it_accepted(held, connect, until):
    client = held()
    accepted = [connect(client, "/v1/check", SMALL) for _ in range(3)]
    until(lambda: client.app.state.queue.pending == 3)
    client.server.should_exit = True
    until(lambda: not client.server.servers[0].is_serving())
    client.model.allow()
    assert [each.reply().json()["passed"] for each in accepted] == [True] * 3
