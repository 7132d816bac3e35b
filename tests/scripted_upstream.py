"""An OpenAI-compatible upstream whose replies are scripted, and the events that such a server sends."""

import asyncio
import json

from starlette.requests import Request
from starlette.responses import JSONResponse, Response, StreamingResponse

USAGE = {"prompt_tokens": 7, "completion_tokens": 9, "total_tokens": 16}
HEAD = {"id": "chatcmpl-1", "created": 1, "model": "m"}
TOOL_CALL = {"id": "c1", "type": "function", "function": {"name": "track", "arguments": '{"order": 4412}'}}


class ScriptedUpstream:
    """An ASGI app. `reply` is a body, a `Response`, a list of events, or a function from the request's body to one.

    A number among the events is a pause in seconds.
    """

    def __init__(self):
        self.reply = None
        self.calls = []
        self.cancelled = 0

    async def __call__(self, scope, receive, send):
        if scope["type"] == "lifespan":
            for step in ("startup", "shutdown"):
                await receive()
                await send({"type": f"lifespan.{step}.complete"})
            return
        request = Request(scope, receive)
        request.state.body = json.loads(await request.body() or "null")
        self.calls.append(request)
        reply = (
            self.reply(request.state.body)
            if callable(self.reply) and not isinstance(self.reply, Response)
            else self.reply
        )
        if isinstance(reply, list):
            kind = "text/event-stream" if request.state.body.get("stream") else "application/json"
            reply = StreamingResponse(self._events(reply), media_type=kind)
        await (reply if isinstance(reply, Response) else JSONResponse(reply))(scope, receive, send)

    async def _events(self, events):
        try:
            for event in events:
                if isinstance(event, int | float):
                    await asyncio.sleep(event)
                else:
                    yield f"data: {event if isinstance(event, str) else json.dumps(event, ensure_ascii=False)}\n\n"
        except asyncio.CancelledError:
            self.cancelled += 1
            raise


def completion(*texts, **message):
    choices = [
        {
            "index": index,
            "message": {"role": "assistant", "content": text, **message},
            "logprobs": {"content": [_logprob(text or "")]},
            "finish_reason": "stop",
        }
        for index, text in enumerate(texts)
    ]
    return {**HEAD, "object": "chat.completion", "choices": choices, "usage": USAGE}


def chunk(finish_reason=None, index=0, **delta):
    logprobs = {"content": [_logprob(delta["content"])]} if delta.get("content") else None
    choice = {"index": index, "delta": delta, "logprobs": logprobs, "finish_reason": finish_reason}
    return {**HEAD, "object": "chat.completion.chunk", "choices": [choice]}


def chunks(pieces):
    texts = [chunk(content=piece) if isinstance(piece, str) else piece for piece in pieces]
    return [chunk(role="assistant"), *texts, chunk("stop"), "[DONE]"]


def response(text, *other_items, status="completed"):
    message = {"type": "message", "id": "m1", "role": "assistant", "status": status, "content": [_part(text)]}
    output = [] if text is None else [*other_items, message]
    usage = {"input_tokens": 7, "output_tokens": 9, "total_tokens": 16}
    return {"id": "resp_1", "object": "response", "model": "m", "status": status, "output": output, "usage": usage}


def response_events(pieces, end="completed"):
    text, place = "".join(pieces), {"item_id": "m1", "output_index": 0, "content_index": 0}
    whole = response(text, status=end)
    opening = [
        {"type": "response.created", "response": response(None, status="in_progress")},
        {"type": "response.output_item.added", "output_index": 0, "item": {**whole["output"][0], "content": []}},
        {"type": "response.content_part.added", **place, "part": _part("")},
        *({"type": "response.output_text.delta", **place, "delta": p, "logprobs": [_logprob(p)]} for p in pieces),
    ]
    closing = [
        {"type": "response.output_text.done", **place, "text": text, "logprobs": [_logprob(text)]},
        {"type": "response.content_part.done", **place, "part": _part(text)},
        {"type": "response.output_item.done", "output_index": 0, "item": whole["output"][0]},
    ]
    return [*opening, *(closing if end == "completed" else []), {"type": f"response.{end}", "response": whole}]


def _part(text):
    return {"type": "output_text", "text": text, "annotations": [], "logprobs": [_logprob(text)] if text else []}


def _logprob(token):
    return {"token": token, "logprob": -0.1, "bytes": [], "top_logprobs": []}
