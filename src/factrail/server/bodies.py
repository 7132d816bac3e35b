"""JSON bodies. Python's own parser lets in NaN and lone surrogates, so requests are read with a stricter one."""

import json
from collections.abc import Callable, Coroutine
from typing import Annotated, Any

from fastapi import Request, Response
from fastapi.responses import JSONResponse
from fastapi.routing import APIRoute
from pydantic import BaseModel, ConfigDict, Field, GetPydanticSchema, model_validator
from pydantic_core import core_schema, from_json

from factrail.server.errors import ApiError

_MOST_KEYS = 100
_MOST_VALUES = 2**20
_BYTES_A_VALUE = 16


def expecting(what: str) -> GetPydanticSchema:
    """One plain message for a union, in place of one for each of its members."""
    message = f"Input should be {what}"
    return GetPydanticSchema(
        lambda kind, schema_of: core_schema.custom_error_schema(schema_of(kind), "shape", custom_error_message=message)
    )


# Without fail_fast, a list of a million wrong items makes a million errors.
_Passages = Annotated[list[str | dict[str, Any] | list[Any]], Field(fail_fast=True)]
Messages = Annotated[list[dict[str, Any]], Field(fail_fast=True)]
Evidence = Annotated[str | dict[str, Any] | _Passages, expecting("a string, an object, or a list of them")]
QuestionOrChat = Annotated[str | Messages, expecting("a string, or a list of messages")]
RowId = Annotated[str | int, expecting("a string or a whole number")]


class Body(BaseModel):
    """A request's body. A mistyped key or a value of the wrong type is refused, never ignored or converted."""

    model_config = ConfigDict(extra="forbid", strict=True)

    @model_validator(mode="before")
    @classmethod
    def _has_few_keys(cls, given: object) -> object:
        """Each unknown key makes an error of its own, and a million of those would hold up the event loop."""
        if isinstance(given, dict) and len(given) > _MOST_KEYS:
            raise ValueError(f"It has {len(given):,} keys, and only {', '.join(cls.model_fields)} are known")
        return given


class JsonReply(JSONResponse):
    """A file's name or a stored item can hold half of a character. UTF-8 cannot, so that is escaped."""

    def render(self, content: Any) -> bytes:
        text = json.dumps(content, ensure_ascii=False, allow_nan=False, separators=(",", ":"))
        return text.encode(errors="backslashreplace")


class JsonRoute(APIRoute):
    """A router's `route_class` for routes whose bodies are JSON."""

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def prepare_and_handle(request: Request) -> Response:
            return await handle(self.prepare(request))

        return prepare_and_handle

    def prepare(self, request: Request) -> Request:
        """The request that the route gets, unless it is refused by its headers alone."""
        label = request.headers.get("content-type", "").partition(";")[0].strip().lower()
        if self.body_field and label != "application/json":
            raise ApiError(415, "The body must be JSON, with the header Content-Type: application/json.")
        return _JsonRequest(request.scope, request.receive)


class _JsonRequest(Request):
    async def json(self) -> Any:
        return parse_json(await self.body(), self.app.state.settings.max_request_bytes)


def parse_json(body: bytes, max_request_bytes: int) -> Any:
    """The value in a request's body, or the refusal of it."""
    most = max(_MOST_VALUES, max_request_bytes // _BYTES_A_VALUE)
    if _has_more_values(body, most):
        raise ApiError(413, f"The body has more than the limit of {most:,} JSON values. Raise --max-request-bytes.")
    try:
        return from_json(body.removeprefix(b"\xef\xbb\xbf"), allow_inf_nan=False)
    except ValueError as error:
        raise ApiError(400, f"The body is not valid JSON in UTF-8: {_in_plain_words(str(error))}.") from None


def _has_more_values(body: bytes, most: int) -> bool:
    """Found without building them: the parser would hold up every other request for seconds, from any thread."""
    if _marks(body) <= most:
        return False
    unescaped = body.replace(b"\\\\", b"").replace(b'\\"', b"")
    # A value has at most two strings, itself and its key.
    return unescaped.count(b'"') > 4 * most or _marks(b"".join(unescaped.split(b'"')[::2])) > most


def _marks(text: bytes) -> int:
    """One of these stands before each value in a list or an object."""
    return sum(map(text.count, b",[{"))


def _in_plain_words(cause: str) -> str:
    for theirs, ours in {
        "recursion limit exceeded": "it is nested too deeply",
        "unexpected end of hex escape": "half of a surrogate pair",
        "lone leading surrogate in hex escape": "half of a surrogate pair",
    }.items():
        cause = cause.replace(theirs, ours)
    return cause
