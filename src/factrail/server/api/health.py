"""Liveness, readiness and metrics. They run on the event loop, so they never wait in the queue."""

from typing import Literal

from fastapi import APIRouter, Request, Response
from prometheus_client import generate_latest
from typing_extensions import TypedDict

from factrail.server.errors import ApiError, documented
from factrail.server.state import TheQueue

router = APIRouter(tags=["health"], responses=documented(403))
metrics_router = APIRouter(tags=["health"], responses=documented(401, 403))


class Health(TypedDict):
    """All is well."""

    status: Literal["ok"]


# Some load balancers, and `wget --spider`, probe with HEAD.
@router.head("/healthz", include_in_schema=False)
@router.get("/healthz")
async def liveness() -> Health:
    """The process answers."""
    return {"status": "ok"}


@router.head("/readyz", include_in_schema=False)
@router.get("/readyz", responses=documented(503))
async def readiness(queue: TheQueue) -> Health:
    """The model is loaded, and the queue has room."""
    if queue.pending >= queue.capacity:
        raise ApiError(503, "The queue is full.", {"Retry-After": "1"})
    return {"status": "ok"}


# With a plain-text `response_class`, FastAPI would document the errors as plain text too.
@metrics_router.get("/metrics", response_class=Response, responses={200: {"content": {"text/plain": {}}}})
async def metrics(request: Request) -> Response:
    """Metrics in Prometheus's text format."""
    return Response(generate_latest(request.app.state.metrics.registry), media_type="text/plain; version=0.0.4")
