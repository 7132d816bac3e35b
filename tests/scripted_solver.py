"""A solver of Aristo mini's protocol on a loopback port that it holds even while it plays dead."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self._reply(self.server.name)

    def do_POST(self):
        question = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.asked.append(question["stem"])
        assert self.server.turns.acquire(timeout=60)
        rated = [{"choice": choice, "confidence": len(choice["text"]) - 5} for choice in question["choices"]]
        evidence = {"A": [{"text": "<b>Because</b> it is short.", "source": "a hunch"}]}
        reply = {"multipleChoiceAnswer": {"choiceConfidences": rated}, "evidence": evidence}
        self._reply("not JSON" if question["stem"] in self.server.garbles else json.dumps(reply))

    def _reply(self, body):
        self.send_response(200 if self.server.name else 503)
        self.end_headers()
        self.wfile.write((body or "").encode())

    def log_message(self, *arguments):
        pass


@contextmanager
def scripted_solver():
    """It picks the longest choice. With no `name` it is down, and after `hold()` it answers as `allow(n)` lets it."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as solver:
        solver.url, solver.name, solver.asked, solver.garbles = (
            f"http://127.0.0.1:{solver.server_port}",
            "Longest",
            [],
            [],
        )
        solver.turns = threading.Semaphore(10_000)
        solver.hold = lambda: setattr(solver, "turns", threading.Semaphore(0))
        solver.allow = lambda answers=10_000: solver.turns.release(answers)
        threading.Thread(target=solver.serve_forever, args=(0.01,), daemon=True).start()
        yield solver
        solver.allow()
        solver.shutdown()


def write_exam(path, size):
    """The longest choice is right in the even questions."""
    choices = [{"label": "A", "text": "no"}, {"label": "B", "text": "certainly"}]
    rows = [
        {"id": f"q{n}", "question": {"stem": f"Is {n} even?", "choices": choices}, "answerKey": "BA"[n % 2]}
        for n in range(size)
    ]
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path
