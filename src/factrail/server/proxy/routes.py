"""The proxy's routes. Whatever goes wrong, text that was not checked is not sent."""

from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import httpx
from fastapi import APIRouter, Request, Response
from fastapi.responses import JSONResponse
from pydantic import Field
from pydantic_core import from_json, to_json
from starlette.types import Receive, Scope, Send

from factrail.checking.inputs import with_base
from factrail.errors import InputError, LimitError
from factrail.guard.messages import Conversation
from factrail.server.bodies import Body, Evidence, parse_json
from factrail.server.errors import ApiError, as_api_error
from factrail.server.proxy.chat import ChatCompletions
from factrail.server.proxy.exchange import Api, Exchange, Json
from factrail.server.proxy.responses import Responses
from factrail.server.proxy.upstream import headers_of, read_body, read_events
from factrail.server.work import Job, QueuedRoute

router = APIRouter(prefix="/v1", route_class=QueuedRoute, include_in_schema=False)

_DONE = b"[DONE]"


class Options(Body):
    """What a request may add to its evidence. It is not sent upstream."""

    evidence: Evidence | None = None
    kb: bool = False
    user_evidence: bool = False


class _WithOptions(Body):
    factrail: Options = Field(default_factory=Options)


@router.post("/chat/completions")
async def chat_completions(request: Request) -> Response:
    return _Held(request, partial(_proxy, ChatCompletions))


@router.post("/responses")
async def responses(request: Request) -> Response:
    return _Held(request, partial(_proxy, Responses))


@router.get("/models")
@router.post("/embeddings")
@router.post("/moderations")
async def without_text(request: Request) -> Response:
    """These generate no text, and an application that has one base URL calls them here too."""

    async def pass_on(request: Request, _: Job, send: Send) -> None:
        route = request.scope["route"].path.rpartition("/")[2]
        async with request.app.state.upstream.call(request, route, await request.body()) as reply:
            response = await _as_it_is(reply)
        await response(request.scope, request.receive, send)

    return _Held(request, pass_on)


@router.post("/completions")
@router.post("/messages")
@router.get("/chat/completions")
@router.api_route("/chat/completions/{rest:path}", methods=["GET", "POST", "DELETE"])
@router.api_route("/responses/{rest:path}", methods=["GET", "POST", "DELETE"])
async def refused() -> Response:
    raise ApiError(403, "This route would give text that is not checked. Use /v1/chat/completions or /v1/responses.")


class _Held(Response):
    """A response that holds a place in the queue while it is made and sent, and stops when the client goes."""

    def __init__(self, request: Request, respond: Callable[[Request, Job, Send], Awaitable[None]]) -> None:
        super().__init__()
        self._request, self._respond = request, respond

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await self._request.app.state.queue.hold(self._request, lambda job: self._respond(self._request, job, send))


async def _proxy(kind: type[Api], request: Request, job: Job, send: Send) -> None:
    api, exchange, body = await job.run(partial(_prepare, kind, request, await request.body(), job))
    has_begun = False
    try:
        async with request.app.state.upstream.call(request, api.route, body) as reply:
            if reply.is_error:
                response = await _as_it_is(reply)
            elif reply.headers.get("content-type", "").startswith("text/event-stream"):
                headers = Response(headers={**headers_of(reply), "x-accel-buffering": "no"}).raw_headers
                headers = [header for header in headers if header[0] != b"content-length"]
                await send({"type": "http.response.start", "status": reply.status_code, "headers": headers})
                has_begun = True
                async for events in _guarded_events(api, exchange, reply, job):
                    await send({"type": "http.response.body", "body": events, "more_body": True})
            else:
                response = await job.run(partial(_guarded_body, api, exchange, reply, await read_body(reply)))
    except Exception as error:
        if not has_begun:
            raise
        last = _encoded(api.error_event(as_api_error(error).in_openai_shape()))
        await send({"type": "http.response.body", "body": last, "more_body": True})
    await (send({"type": "http.response.body"}) if has_begun else response(request.scope, request.receive, send))


def _prepare(kind: type[Api], request: Request, raw: bytes, job: Job) -> tuple[Api, Exchange, bytes]:
    """Read the request, and give the body to send upstream."""
    state = request.app.state
    if not isinstance(body := parse_json(raw, state.settings.max_request_bytes), dict):
        raise InputError("The body must be a JSON object.")
    given = body.pop("factrail", None)
    options = _WithOptions.model_validate({} if given is None else {"factrail": given}).factrail
    api = kind(body)
    conversation = Conversation(options.user_evidence or state.settings.user_evidence).extend(api.messages)
    evidence = with_base(options.evidence, state.kb) if options.kb or state.settings.kb_evidence else options.evidence
    record = partial(state.metrics.record, request.scope)
    return api, Exchange(state.guard, conversation, evidence, api.warnings, job, record), to_json(body)


async def _as_it_is(reply: httpx.Response) -> Response:
    return Response(await read_body(reply), reply.status_code, headers_of(reply))


def _guarded_body(api: Api, exchange: Exchange, reply: httpx.Response, raw: bytes) -> Response:
    with _blaming_upstream():
        body = from_json(raw, allow_inf_nan=False)
        api.guard_body(body, exchange)
    report = body["factrail"] = exchange.report()
    headers = {**headers_of(reply), "content-type": "application/json", "x-factrail-action": report["output"]["action"]}
    headers |= {f"x-factrail-{key}": str(report[key]).lower() for key in ("status", "passed", "score")}
    return JSONResponse(body, reply.status_code, headers)


async def _guarded_events(api: Api, exchange: Exchange, reply: httpx.Response, job: Job) -> AsyncIterator[bytes]:
    def guard(data: bytes) -> bytes:
        with _blaming_upstream():
            return b"".join(map(_encoded, api.guard_event(None if data == _DONE else from_json(data), exchange)))

    async for data in read_events(reply):
        yield await job.run(partial(guard, data))
        if api.is_over:
            return
    raise ApiError(502, "The upstream's stream broke off before its end.")


def _encoded(event: Json | None) -> bytes:
    name: Any = event and event.get("type")
    head = f"event: {name}\n".encode() if isinstance(name, str) and name.isprintable() else b""
    return head + b"data: " + (_DONE if event is None else to_json(event)) + b"\n\n"


@contextmanager
def _blaming_upstream() -> Iterator[None]:
    """A reply of another shape may hold text anywhere, so none of it is passed on."""
    try:
        yield
    except LimitError as error:
        raise ApiError(502, f"The upstream's reply cannot be checked. {error}") from None
    except (InputError, ValueError, LookupError, TypeError, AttributeError) as error:
        message = (
            f"The upstream's reply is not in the shape of OpenAI's API ({type(error).__name__}), so it is withheld."
        )
        raise ApiError(502, message) from None
