"""Every way that a request can fail, as `{"error": MESSAGE, "code": CODE}`, or in OpenAI's shape on its routes."""

import logging
import traceback
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any, NotRequired

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic import ValidationError
from starlette.exceptions import HTTPException
from starlette.routing import Match
from typing_extensions import TypedDict

from factrail.errors import FactrailError, InputError, LimitError, StorageError
from factrail.knowledge.facts import AmbiguousEditError, Doubt, Fact

log = logging.getLogger("factrail.server")

STATUSES = {
    400: ("malformed", "The body is not valid JSON."),
    401: ("unauthorized", "The server has an API key, and the request lacks it."),
    403: ("forbidden", "The request names an unknown host, or comes from another site."),
    404: ("not_found", "There is no such thing."),
    405: ("wrong_method", "The route does not take this method."),
    408: ("timeout", "The body stopped arriving."),
    409: ("conflict", "It cannot be done as things stand. Nothing was changed."),
    413: ("too_large", "The request is past a limit, which the message names."),
    415: ("not_json", "The body is not labelled as JSON."),
    422: ("invalid", "A value cannot be used as it is."),
    429: ("overloaded", "The queue is full. Try again after the seconds in `Retry-After`."),
    499: ("client_gone", "The client went away."),
    500: ("internal", "The server failed."),
    502: ("bad_upstream", "The upstream could not be reached, or its reply could not be checked."),
    503: ("unavailable", "The server cannot do this now."),
    504: ("upstream_timeout", "The upstream took too long."),
}
PROXIED_ROUTES = ("/v1/chat/completions", "/v1/responses", "/v1/models", "/v1/embeddings", "/v1/moderations")
_UNROUTED = {404: "There is no such route.", 405: "The route does not take this method."}
_FAULTS_LISTED = 5


class Error(TypedDict):
    """Why a request failed. `error` is for people, and `code` for programs."""

    error: str
    code: str
    candidates: NotRequired[list[Fact]]
    reason: NotRequired[Doubt]


class ApiError(HTTPException):
    """A refusal with its status. `details` are further keys of the body."""

    def __init__(self, status: int, message: str, headers: Mapping[str, str] | None = None, **details: Any) -> None:
        super().__init__(status, message, headers)
        # A message may quote a file's name, which need not be valid Unicode.
        message = message.encode(errors="backslashreplace").decode()
        self.body = {"error": message, "code": STATUSES.get(status, ("error",))[0], **details}

    def response(self, path: str) -> JSONResponse:
        """The refusal as it is sent."""
        is_openai = path.startswith((*PROXIED_ROUTES, "/v1/completions"))
        return JSONResponse(
            {"error": self.in_openai_shape()} if is_openai else self.body, self.status_code, self.headers
        )

    def in_openai_shape(self) -> dict[str, Any]:
        return {"message": self.body["error"], "type": "factrail_error", "param": None, "code": self.body["code"]}


def as_api_error(error: Exception) -> ApiError:
    """What to tell the client about any exception. One that is the server's fault is logged."""
    match error:
        case ApiError():
            return error
        case HTTPException():
            return ApiError(error.status_code, str(error.detail), error.headers)
        case RequestValidationError() | ValidationError():
            return ApiError(422, " ".join(map(_fault, error.errors()[:_FAULTS_LISTED])))
        case AmbiguousEditError():
            candidates = [fact.to_dict() for fact in error.candidates]
            return ApiError(409, str(error), candidates=candidates, reason=error.reason)
        case InputError():
            return ApiError(413 if isinstance(error, LimitError) else 422, str(error))
    # An exception's message may quote the request, so the log gets only its type and its place.
    log.error("%s, raised at:\n%s", type(error).__name__, "".join(traceback.format_tb(error.__traceback__)).rstrip())
    if isinstance(error, FactrailError):
        return ApiError(503 if isinstance(error, StorageError) else 500, str(error))
    return ApiError(500, f"The server failed with an unexpected {type(error).__name__}. Its log has the place.")


@contextmanager
def refusing_with(status: int) -> Iterator[None]:
    """Give an `InputError` this status in place of 422."""
    try:
        yield
    except InputError as error:
        raise ApiError(status, str(error)) from None


def explain_errors(app: FastAPI, routes: str = "/openapi.json lists the routes.") -> None:
    """Give FastAPI's own refusals the one shape. Other exceptions pass up to `SecurityMiddleware`."""

    async def respond(request: Request, error: Exception) -> JSONResponse:
        if type(error) is HTTPException and (cause := _UNROUTED.get(error.status_code)):
            lacks_proxy = request.scope["path"] in PROXIED_ROUTES and error.status_code == 404
            advice = "The proxy needs factrail serve --upstream URL." if lacks_proxy else routes
            error = ApiError(error.status_code, f"{cause} {advice}", error.headers)
        response = as_api_error(error).response(request.scope["path"])
        if response.status_code == 405 and (methods := _methods_of(request)):
            response.headers["Allow"] = ", ".join(methods)
        return response

    for kind in (HTTPException, RequestValidationError, FactrailError):
        app.add_exception_handler(kind, respond)


def documented(*statuses: int) -> dict[int | str, dict[str, Any]]:
    """A route's `responses`, for the OpenAPI document."""
    retry = {"headers": {"Retry-After": {"description": "Seconds to wait.", "schema": {"type": "integer"}}}}
    return {
        status: {"model": Error, "description": STATUSES[status][1], **(retry if status == 429 else {})}
        for status in statuses
    }


def _methods_of(request: Request) -> list[str]:
    """Starlette names only the methods of the first route with this path."""
    return [
        method
        for method in ("GET", "HEAD", "POST", "PUT", "PATCH", "DELETE")
        if any(route.matches({**request.scope, "method": method})[0] == Match.FULL for route in request.app.routes)
    ]


def _fault(fault: Mapping[str, Any]) -> str:
    """The place and the cause, without the value, which may be megabytes long."""
    steps = list(fault["loc"])
    if steps[1:] and steps[0] in ("body", "query", "path"):
        del steps[0]
    place = "".join(f"[{step}]" if isinstance(step, int) else f".{step[:50]}" for step in steps).lstrip(".")
    cause = fault["msg"].removeprefix("Value error, ").rstrip(".")
    if fault["type"] in ("model_type", "model_attributes_type"):
        cause = "Input should be an object"
    return f"{place}: {cause}." if place else f"{cause}."
