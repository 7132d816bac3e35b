"""`factrail serve` under load, on loopback. All four parts take about three minutes on two cores.

    python benchmarks/load.py [throughput] [overload] [fairness] [memory] [--scale 0.1] [--threads N]

Prints one JSON document, and exits with 1 if a target is missed. The clients share the cores with the server.
"""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from http.client import HTTPConnection, HTTPException
from itertools import cycle, islice
from pathlib import Path
from typing import NamedTuple

import numpy as np

from factrail import Checker, Guard
from factrail.execution.cpus import usable_cpus

CLIENTS = 16
LEAST_SHARE_OF_LIBRARY = 0.85
TIMES_CAPACITY = 5
QUICK_SECONDS = 0.1
# Of the time that the server needs to work off a full queue.
MOST_LATENCY_IN_QUEUES = 2
MOST_SECONDS_BESIDE_A_HUGE_REQUEST = 2
MOST_GROWTH = 0.05


class Reply(NamedTuple):
    status: int
    """0 if the connection failed."""
    seconds: float
    body: bytes


class Client:
    """One connection for each thread. The standard library's client takes far less of the cores than httpx."""

    def __init__(self, port, server_pid):
        self.port, self.server_pid, self._local = port, server_pid, threading.local()

    def call(self, path, body=None):
        if not hasattr(self._local, "connection"):
            self._local.connection = self.connect()
        connection, started = self._local.connection, time.perf_counter()
        try:
            send(connection, path, body)
            response = connection.getresponse()
            status, content = response.status, response.read()
        except (OSError, HTTPException):
            connection.close()
            status, content = 0, b""
        return Reply(status, time.perf_counter() - started, content)

    def connect(self):
        return HTTPConnection("127.0.0.1", self.port, timeout=60)

    def check(self, row):
        return self.call("/v1/check", row)

    def check_all(self, rows):
        with ThreadPoolExecutor(CLIENTS) as clients:
            return list(clients.map(self.check, rows))

    def metric(self, name):
        return float(re.search(rf"^{name} (\S+)$", self.call("/metrics").body.decode(), re.MULTILINE)[1])


def throughput(client, options):
    """16 clients beside `check_many`. They take turns, so that a slow spell hits both alike."""
    checker, rows = Checker(threads=options.threads), sample(round(112 * options.scale))
    checker.check_many(rows[:CLIENTS])
    library, server, replies, verdicts = 0, 0, [], []
    for _ in range(3):
        started = time.perf_counter()
        verdicts += checker.check_many(rows)
        between = time.perf_counter()
        replies += client.check_all(rows)
        library, server = library + between - started, server + time.perf_counter() - between
    is_same = [json.loads(reply.body or "{}") for reply in replies] == 3 * [
        Guard(checker).check(**row).to_dict() for row in rows
    ]
    return {
        "library_rows_a_second": len(verdicts) / library,
        "server_rows_a_second": len(replies) / server,
        "share_of_library": library / server,
        "statuses": statuses(replies),
        "same_verdicts": is_same,
        "met": library / server >= LEAST_SHARE_OF_LIBRARY and is_same,
    }


def overload(client, options):
    """Requests at a steady five times what the server can do, whether or not it answers."""
    rows, queue = sample(max(2 * CLIENTS, round(112 * options.scale))), client.metric("factrail_max_pending")
    started = time.perf_counter()
    client.check_all(rows)
    capacity = len(rows) / (time.perf_counter() - started)
    rate, checks, probes = TIMES_CAPACITY * capacity, [], []
    with ThreadPoolExecutor(4 * int(queue)) as senders, ThreadPoolExecutor(4) as probers:
        started = time.perf_counter()
        for number, row in enumerate(sample(round(max(20 * options.scale * rate, 2 * queue)))):
            time.sleep(max(0, started + number / rate - time.perf_counter()))
            checks.append(senders.submit(client.check, row))
            if number >= len(probes) * rate / 10:
                probes.append(probers.submit(client.call, "/healthz"))
        offered = len(checks) / (time.perf_counter() - started)
    seconds = time.perf_counter() - started
    replies, alive = [check.result() for check in checks], [probe.result() for probe in probes]
    accepted, refused, liveness = latencies(replies, 200), latencies(replies, 429), latencies(alive, 200)
    return {
        "capacity_a_second": capacity,
        "offered_a_second": offered,
        "answered_a_second": statuses(replies).get(200, 0) / seconds,
        "statuses": statuses(replies),
        "accepted_seconds": accepted,
        "refused_seconds": refused,
        "liveness_seconds": liveness,
        "met": set(statuses(replies)) == {200, 429}
        and set(statuses(alive)) == {200}
        and accepted["p99"] <= MOST_LATENCY_IN_QUEUES * queue / capacity
        and max(refused["p99"], liveness["p99"]) <= QUICK_SECONDS,
    }


def fairness(client, options):
    """Small requests, alone and beside one at the size limits, whose client then goes away."""
    rows = [short_row(number) for number in range(max(3, round(30 * options.scale)))]
    alone = [client.check(row) for row in rows]
    filler = "It has a crane, a small warehouse and room for two ships of the usual size."
    passages = [f"{short_row(number)['answer']} {filler}" for number in range(20_000)]
    huge = {"answer": " ".join(short_row(number)["answer"] for number in range(5000)), "evidence": passages}
    with closing(client.connect()) as connection:
        send(connection, "/v1/check", huge)
        beside = []
        for row in rows:
            time.sleep(0.3)
            beside.append(client.check(row))
        was_running = client.metric("factrail_pending") == 1
    gone = time.perf_counter()
    while (is_running := client.metric("factrail_pending") > 0) and time.perf_counter() < gone + 30:
        time.sleep(0.01)
    return {
        "alone_seconds": latencies(alone, 200),
        "beside_seconds": latencies(beside, 200),
        "seconds_to_drop": time.perf_counter() - gone,
        "met": was_running
        and not is_running
        and set(statuses(beside)) == {200}
        and latencies(beside, 200)["max"] <= MOST_SECONDS_BESIDE_A_HUGE_REQUEST,
    }


def memory(client, options):
    """Memory after each tenth of 5,000 requests, no two alike. Linux only.

    Mapped files are counted apart: the token table is one, of a fixed size, and each new word brings in a page of it.
    """
    step, replies, sizes = max(1, round(500 * options.scale)), [], {"RssAnon": [], "RssFile": []}
    for first in range(0, 10 * step, step):
        replies += client.check_all(map(short_row, range(first, first + step)))
        status = Path(f"/proc/{client.server_pid}/status").read_text()
        for kind, found in sizes.items():
            found.append(round(int(re.search(rf"{kind}:\s+(\d+)", status)[1]) / 1024, 1))
    growth = sizes["RssAnon"][-1] / sizes["RssAnon"][0] - 1
    return {
        "statuses": statuses(replies),
        "allocated_mib": sizes["RssAnon"],
        "mapped_files_mib": sizes["RssFile"],
        "growth": growth,
        "met": growth <= MOST_GROWTH and set(statuses(replies)) == {200},
    }


def sample(count):
    with Path(__file__).with_name("behaviour.jsonl").open(encoding="utf-8") as lines:
        rows = [{key: row.get(key) for key in ("answer", "evidence", "question")} for row in map(json.loads, lines)]
    return list(islice(cycle(rows), count))


def short_row(number):
    return dict.fromkeys(["answer", "evidence"], f"Pier {number} is open.")


def send(connection, path, body):
    if body is None:
        connection.request("GET", path)
    else:
        connection.request("POST", path, json.dumps(body).encode(), {"Content-Type": "application/json"})


def statuses(replies):
    return dict(Counter(reply.status for reply in replies))


def latencies(replies, status):
    seconds = [reply.seconds for reply in replies if reply.status == status]
    quantiles = {"median": 0.5, "p99": 0.99, "max": 1}
    return {name: float(np.quantile(seconds, share)) for name, share in quantiles.items()} if seconds else None


@contextmanager
def running_server(threads, *options):
    command = [sys.executable, "-m", "factrail", "serve", "--port", "0", "--threads", str(threads), *options]
    with tempfile.TemporaryDirectory() as home:
        environment = {**os.environ, "FACTRAIL_HOME": home, "FACTRAIL_API_KEY": ""}
        with subprocess.Popen(command, env=environment, stderr=subprocess.PIPE, text=True) as server:
            try:
                while not (found := re.search(r"Listening on \S+:(\d+)", line := server.stderr.readline())):
                    if not line:
                        sys.exit("The server did not start.")
                    sys.stderr.write(line)
                threading.Thread(target=sys.stderr.writelines, args=[server.stderr], daemon=True).start()
                client = Client(int(found[1]), server.pid)
                client.check_all(sample(CLIENTS))
                yield client
            finally:
                server.terminate()
                server.wait()


def main():
    parts = {part.__name__: part for part in (throughput, overload, fairness, memory)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of {', '.join(parts)}; all by default")
    parser.add_argument("--scale", type=float, default=1, help="the share of the usual number of requests")
    parser.add_argument("--threads", type=int, default=usable_cpus())
    options = parser.parse_args()
    if unknown := set(options.parts) - set(parts):
        parser.error(f"there is no part {unknown.pop()}")
    report = {}
    for name in options.parts or parts:
        # A new server each time, so that memory which one part has freed cannot hide another's growth.
        with running_server(options.threads) as client:
            report[name] = parts[name](client, options)
    print(json.dumps({"threads": options.threads, "scale": options.scale, **report}, indent=2))
    sys.exit(not all(part["met"] for part in report.values()))


if __name__ == "__main__":
    main()
