"""Prometheus metrics. Every label comes from a fixed set, so no request can add a series or put its text in one."""

import time

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from factrail.server.work import WorkQueue

_BUCKETS = (0.005, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 120)


class Metrics:
    """One server's figures."""

    def __init__(self, queue: WorkQueue) -> None:
        self.registry = own = CollectorRegistry()
        self.requests = Counter("factrail_requests", "Requests that ended.", ["route", "status"], registry=own)
        self.seconds = Histogram(
            "factrail_request_seconds", "The time to a successful response.", ["route"], registry=own, buckets=_BUCKETS
        )
        self.verdicts = Counter("factrail_verdicts", "Answers that were checked.", ["status"], registry=own)
        Gauge("factrail_pending", "Requests running or waiting.", registry=own).set_function(lambda: queue.pending)
        Gauge("factrail_max_pending", "The size of the queue.", registry=own).set(queue.capacity)
        ProcessCollector(registry=own)


class Measured:
    """ASGI middleware that counts and times requests."""

    def __init__(self, app: ASGIApp, metrics: Metrics) -> None:
        self._app, self._metrics = app, metrics

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        started = time.perf_counter()

        async def count(message: Message) -> None:
            if message["type"] == "http.response.start":
                route = getattr(scope.get("route"), "path", "other")
                self._metrics.requests.labels(route, message["status"]).inc()
                if message["status"] < 400:
                    self._metrics.seconds.labels(route).observe(time.perf_counter() - started)
            await send(message)

        await self._app(scope, receive, count)
