"""The AlignScore server's routes, which NeMo Guardrails calls.

NeMo lets an answer through on any status but 200. So here, whatever cannot be checked gets 200 and a score of 0.
"""

import json
import math
from typing import Annotated, Any, NotRequired

from fastapi import APIRouter, Request
from fastapi.responses import JSONResponse
from pydantic import ConfigDict, Field
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from typing_extensions import TypedDict

from factrail.server.api.check import Check, outcome_of
from factrail.server.bodies import Body, Evidence
from factrail.server.errors import log
from factrail.server.work import Job, QueuedRoute, queued

_NEMO_THRESHOLD = 0.5


class AlignScoreRequest(Body):
    """`claim` is the whole answer."""

    model_config = ConfigDict(extra="ignore")

    evidence: Evidence
    claim: str


class AlignScore(TypedDict):
    """At least 0.5 if the answer passed. A request that could not be checked scores 0, and has a `reason`."""

    alignscore: Annotated[float, Field(ge=0, le=1)]
    reason: NotRequired[str]


# A default response keeps FastAPI from documenting a 422, which these routes never send.
router = APIRouter(
    tags=["NeMo Guardrails"],
    route_class=QueuedRoute,
    responses={"default": {"model": AlignScore, "description": "Never sent: every response is a 200."}},
)


@router.post("/alignscore_base", name="alignscore_base", response_model=AlignScore)
@router.post("/alignscore_large", name="alignscore_large", response_model=AlignScore)
@queued(Job.checking)
def alignscore(body: AlignScoreRequest, request: Request) -> AlignScore:
    """Score an answer with the server's one model, rescaled so that the server's threshold falls at 0.5."""
    # NeMo takes only a score, and blocks with its own message.
    verdict = outcome_of(Check(answer=body.claim, evidence=body.evidence, on_fail="replace"), request).verdict
    return {"alignscore": rescaled(verdict.score, verdict.threshold)}


def rescaled(score: float, threshold: float) -> float:
    """`score` on a scale that keeps its order, 0 and 1, and has `threshold` at 0.5."""
    if score < threshold:
        # Rounding must not carry a failure up to the line.
        return min(_NEMO_THRESHOLD * score / threshold, math.nextafter(_NEMO_THRESHOLD, 0))
    return 1.0 if score == 1 else _NEMO_THRESHOLD + (1 - _NEMO_THRESHOLD) * (score - threshold) / (1 - threshold)


class FailClosed:
    """ASGI middleware that turns any other status into 200 and a score of 0. It goes outside the guards.

    It covers every path that mentions AlignScore, so that a mistyped endpoint blocks answers too.
    """

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        failure: Message | None = None

        async def send_closed(message: Message) -> None:
            nonlocal failure
            if message["type"] == "http.response.start" and message["status"] != 200:
                failure = message
                return
            if failure:
                start, body = _as_zero(failure, message.get("body", b""))
                failure, message = None, {**message, "body": body}
                await send(start)
            await send(message)

        await self._app(scope, receive, send_closed if "alignscore" in scope.get("path", "").lower() else send)


def _as_zero(start: Message, body: bytes) -> tuple[Message, bytes]:
    status = start["status"]
    try:
        error: dict[str, Any] = json.loads(body)
    except ValueError:  # Not one of our errors: a redirect, say.
        error = {"error": f"The request got the status {status}.", "code": "error"}
    # NeMo shows nobody the reason, so a wrong key or host would block every answer without a trace.
    log.warning("An AlignScore request scored 0 without being checked: %s (%d).", error["code"], status)
    response = JSONResponse({"alignscore": 0.0, "reason": error["error"]})
    replaced = (b"content-length", b"content-type", b"location")
    headers = [*response.raw_headers, *(header for header in start["headers"] if header[0] not in replaced)]
    return {**start, "status": 200, "headers": headers}, bytes(response.body)
