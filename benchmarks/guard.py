"""How well the guard repairs, and how the proxy streams and sheds load.

    FACTRAIL_DATA=... python benchmarks/guard.py [repair stream overload] [--split dev] [--rows N]

`stream` and `overload` need a quiet machine. The scripted upstream and the clients share its cores with the proxy.
"""

import argparse
import json
import os
import random
import threading
import time
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from statistics import median

import load

from factrail import Guard
from factrail.execution.cpus import usable_cpus
from factrail.execution.local import map_in_order
from factrail.text.quantities import find_quantities, fits
from factrail.text.sentences import sentence_spans
from factrail.text.words import content_terms

SETS = ("finance", "health", "software", "support", "tools", "workplace")
VALUE_KINDS = ("value", "identifier", "owner")
TOKENS_A_SECOND, CHARACTERS_A_TOKEN = 50, 4
STREAMED_ANSWERS = 20
OVERLOAD_SECONDS = 15
ROUTE = "/v1/chat/completions"


def chat_rows(split):
    folder = Path(os.environ["FACTRAIL_DATA"]) / "chat"
    texts = ((folder / f"{name}.{split}.jsonl").read_text("utf-8") for name in SETS)
    return [json.loads(line) for text in texts for line in text.split("\n") if line]


def sampled(rows, count):
    return random.Random(0).sample(rows, min(count or len(rows), len(rows)))


def repair(options):
    """Each twin has one error. A repair is wrong unless it gives the true answer's value in the error's place."""
    rows, guard = chat_rows(options.split), Guard(on_fail="repair")
    truths = {row["pair"]: row["answer"] for row in rows if row["label"]}

    def result(twin):
        outcome = guard.check(twin["answer"], twin["evidence"], twin["question"])
        if not outcome.repairs:
            return "passed" if outcome.passed else "not repaired"
        text = twin["answer"]
        for change in reversed(outcome.repairs):
            text = text[: change.start] + change.text + text[change.end :]
        if not says_the_same(text, truths[twin["pair"]]):
            return "wrong"
        return "restored" if outcome.action == "repair" else "restored, and another claim trimmed"

    twins, counts = sampled([row for row in rows if not row["label"]], options.rows), defaultdict(Counter)
    for twin, found in zip(twins, map_in_order(result, twins, usable_cpus()), strict=True):
        for group in ("all", twin["kind"], *["value, identifier and owner"] * (twin["kind"] in VALUE_KINDS)):
            counts[group].update([found, "twins"])
    return counts


def says_the_same(text, truth):
    """The same words, and quantities of the same values, however they are spelled."""
    found = [find_quantities(each) for each in (text, truth)]
    if len(found[0]) != len(found[1]) or not all(a.text == b.text or fits(b, a) for a, b in zip(*found, strict=True)):
        return False
    words = []
    for each, quantities in zip((text, truth), found, strict=True):
        for quantity in reversed(quantities):
            each = f"{each[: quantity.start]} {each[quantity.end :]}"
        words.append([terms for word in each.split() if (terms := content_terms(word))])
    return words[0] == words[1]


class Upstream(BaseHTTPRequestHandler):
    """Says the request's `say`, at once or at the pace of an LLM, and notes when it has said each part."""

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["content-length"])))
        text, is_streamed = request["say"], request.get("stream")
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream" if is_streamed else "application/json")
        self.end_headers()
        if not is_streamed:
            self.wfile.write(json.dumps({"choices": [{"message": {"content": text}}]}).encode())
            return
        self.server.times = times = []
        started = time.perf_counter()
        for number, start in enumerate(range(0, len(text), CHARACTERS_A_TOKEN)):
            time.sleep(max(0, started + number / TOKENS_A_SECOND - time.perf_counter()))
            event = {"choices": [{"index": 0, "delta": {"content": text[start : start + CHARACTERS_A_TOKEN]}}]}
            self.wfile.write(f"data: {json.dumps(event)}\n\n".encode())
            times.append(time.perf_counter())
        self.wfile.write(b"data: [DONE]\n\n")

    def log_message(self, *_):
        pass


@contextmanager
def running_proxy():
    with ThreadingHTTPServer(("127.0.0.1", 0), Upstream) as upstream:
        upstream.socket.listen(256)
        threading.Thread(target=upstream.serve_forever, daemon=True).start()
        with load.running_server(usable_cpus(), "--upstream", f"http://127.0.0.1:{upstream.server_port}") as client:
            yield client, upstream
        upstream.shutdown()


def request_for(row):
    asked = row["question"]
    messages = asked if isinstance(asked, list) else [{"role": "user", "content": asked or ""}]
    return {"messages": messages, "say": row["answer"], "factrail": {"evidence": row["evidence"]}}


def stream(options):
    """Seconds from the upstream's first sentence to the first text, and from its end to the proxy's."""
    firsts, ends = [], []
    with running_proxy() as (client, upstream):
        for row in sampled([row for row in chat_rows(options.split) if row["label"]], STREAMED_ANSWERS):
            with closing(client.connect()) as connection:
                load.send(connection, ROUTE, {**request_for(row), "stream": True})
                events = (json.loads(line[6:]) for line in connection.getresponse() if line.startswith(b"data: {"))
                arrivals = [time.perf_counter() for event in events if event["choices"][0]["delta"].get("content")]
            ends.append(time.perf_counter() - upstream.times[-1])
            sentence_end = sentence_spans(row["answer"].split("\n")[0])[0][1]
            firsts.append(arrivals[0] - upstream.times[(sentence_end - 1) // CHARACTERS_A_TOKEN])
    return {
        "first_text": {"median": median(firsts), "max": max(firsts)},
        "end": {"median": median(ends), "max": max(ends)},
    }


def overload(options):
    """Answers with an invented number, at five times what the proxy can do. None may get through."""
    invented = " The fee for this is $73,519."
    rows = sampled(chat_rows(options.split), 2 * load.CLIENTS)
    requests = [request_for({**row, "answer": row["answer"] + invented}) for row in rows]
    with running_proxy() as (client, _), ThreadPoolExecutor(128) as senders:
        started = time.perf_counter()
        list(senders.map(lambda request: client.call(ROUTE, request), requests))
        capacity = len(requests) / (time.perf_counter() - started)
        rate, calls, started = load.TIMES_CAPACITY * capacity, [], time.perf_counter()
        for number in range(round(OVERLOAD_SECONDS * rate)):
            time.sleep(max(0, started + number / rate - time.perf_counter()))
            calls.append(senders.submit(client.call, ROUTE, requests[number % len(requests)]))
        replies = [call.result() for call in calls]
    return {
        "capacity_a_second": capacity,
        "statuses": load.statuses(replies),
        "refused_seconds": load.latencies(replies, 429),
        "let_through": sum(b"73,519" in reply.body for reply in replies),
    }


def main():
    parts = {part.__name__: part for part in (repair, stream, overload)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of {', '.join(parts)}; all by default")
    parser.add_argument("--split", choices=["dev", "train"], default="dev", help="tune on train only")
    parser.add_argument("--rows", type=int, help="a seeded sample of the rows, for repair")
    options = parser.parse_args()
    if unknown := set(options.parts) - set(parts):
        parser.error(f"there is no part {unknown.pop()}")
    print(json.dumps({name: parts[name](options) for name in options.parts or parts}, indent=2))


if __name__ == "__main__":
    main()
