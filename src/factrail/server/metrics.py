"""Prometheus metrics, request ids and the JSON log. Labels come from fixed sets, and none holds a request's text."""

import json
import re
import sys
import time
import uuid
from datetime import UTC, datetime

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector
from starlette.datastructures import Headers, MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from factrail.guard.outcome import Outcome
from factrail.server.work import WorkQueue

_BUCKETS = (0.005, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 120)
_SCORE_BUCKETS = tuple(tenth / 10 for tenth in range(1, 11))
_REQUEST_ID = re.compile(r"[\w.-]{1,64}", re.ASCII)
_LOGGED_OUTCOMES = "factrail.outcomes"


class Metrics:
    """One server's metrics."""

    def __init__(self, queue: WorkQueue) -> None:
        self.registry = own = CollectorRegistry()
        self.requests = Counter("factrail_requests", "Requests that ended.", ["route", "status"], registry=own)
        self.seconds = Histogram(
            "factrail_request_seconds", "The time to a successful response.", ["route"], registry=own, buckets=_BUCKETS
        )
        self.verdicts = Counter("factrail_verdicts", "Answers that were checked.", ["status"], registry=own)
        self.scores = Histogram("factrail_score", "The scores of answers.", registry=own, buckets=_SCORE_BUCKETS)
        self.actions = Counter("factrail_actions", "What was done with answers.", ["action"], registry=own)
        Gauge("factrail_pending", "Requests running or waiting.", registry=own).set_function(lambda: queue.pending)
        Gauge("factrail_max_pending", "The size of the queue.", registry=own).set(queue.capacity)
        ProcessCollector(registry=own)

    def record(self, scope: Scope, outcome: Outcome) -> None:
        """Count an answer that was checked for the request of `scope`."""
        for each in outcome.replies or [outcome]:
            status, score = each.verdict.status, each.verdict.score
            self.verdicts.labels(status).inc()
            self.scores.observe(score)
            self.actions.labels(each.action).inc()
            scope[_LOGGED_OUTCOMES].append({"status": status, "score": round(score, 4), "action": each.action})


class Measured:
    """ASGI middleware that names, counts, times and perhaps logs requests."""

    def __init__(self, app: ASGIApp, metrics: Metrics, log_json: bool) -> None:
        self._app, self._metrics, self._log_json = app, metrics, log_json

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        started, given = time.perf_counter(), Headers(scope=scope).get("x-request-id", "")
        request_id = given if _REQUEST_ID.fullmatch(given) else uuid.uuid4().hex
        entry = {"time": datetime.now(UTC).isoformat(timespec="milliseconds"), "request_id": request_id}
        scope[_LOGGED_OUTCOMES] = []
        route, status = "other", 499

        async def count(message: Message) -> None:
            nonlocal route, status
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message)["x-request-id"] = request_id
                route, status = getattr(scope.get("route"), "path", "other"), message["status"]
                self._metrics.requests.labels(route, status).inc()
                if status < 400:
                    self._metrics.seconds.labels(route).observe(time.perf_counter() - started)
            await send(message)

        await self._app(scope, receive, count)
        if self._log_json:
            result = {"route": route, "status": status, "seconds": round(time.perf_counter() - started, 3)}
            print(json.dumps({**entry, **result, "answers": scope[_LOGGED_OUTCOMES]}), file=sys.stderr, flush=True)
