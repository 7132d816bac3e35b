"""The Chat Completions API."""

from typing import Any

from factrail.errors import InputError
from factrail.guard.messages import is_spoken, text_of
from factrail.guard.outcome import Outcome
from factrail.guard.streaming import Release
from factrail.server.proxy.exchange import Exchange, Json

_TEXT_FIELDS = ("content", "refusal")
# What spells out the text of a choice again, besides its message or its delta.
_COPIES = ("logprobs", "token_ids", "text")
# Reasoning tends to draft the answer. It goes with a withheld one, unless the provider needs it back with a tool call.
_REASONING = ("reasoning", "reasoning_content", "reasoning_details", "thinking_blocks")
_AS_WRITTEN = ("none", "keep")


class ChatCompletions:
    """See `Api`."""

    route = "chat/completions"

    def __init__(self, request: Json) -> None:
        if request.get("audio") or request.get("modalities") not in (None, ["text"]):
            raise InputError("Only text can be checked. Leave out audio and modalities.")
        self.messages: Any = request.get("messages")
        self.warnings: list[str] = []
        self.is_over = False
        self._is_structured = _asks_for_json(request.get("response_format"))
        self._choices: dict[int, _StreamedChoice] = {}
        self._head: Json = {}

    def guard_body(self, body: Json, exchange: Exchange) -> None:
        for choice in body["choices"]:
            message = _text_only(choice["message"])
            texts = {field: text for field in _TEXT_FIELDS if (text := text_of(message.get(field)))}
            for field, text in (texts or ({} if _calls_tools(message) else {"content": ""})).items():
                outcome = exchange.check(text)
                if outcome.action not in _AS_WRITTEN:
                    message[field] = outcome.text
                    _forget(message, "annotations", *(() if _calls_tools(message) else _REASONING))
                    _forget(choice, *_COPIES, "delta")
                    self._note_block(choice, outcome)

    def guard_event(self, event: Json | None, exchange: Exchange) -> list[Json | None]:
        if event is None:
            self.is_over = True
            # Some servers end without a reason.
            ends = [
                {"index": index, "finish_reason": "stop"} for index, c in self._choices.items() if not c.is_finished
            ]
            return [*(self.guard_event({**self._head, "choices": ends}, exchange) if ends else []), None]
        if event.get("error"):
            self.is_over = True
            return [{"error": event["error"]}]
        self._head = {key: event[key] for key in ("id", "object", "created", "model") if key in event} or self._head
        last_texts = []
        for choice in event["choices"] or []:
            state = self._choices.setdefault(choice.get("index", 0), _StreamedChoice())
            state.guard_delta(choice, exchange)
            if choice.get("finish_reason") and not state.is_finished:
                last_texts.append(state.finish(choice, exchange))
                for outcome in state.outcomes:
                    self._note_block(choice, outcome)
        if any(state.is_finished for state in self._choices.values()):
            # Not in a chunk of its own: most clients read `choices[0]` of every chunk.
            event["factrail"] = exchange.report()
        return [*([{**self._head, "choices": last_texts}] if last_texts else []), event]

    def error_event(self, error: Json) -> Json:
        return {"error": error}

    def _note_block(self, choice: Json, outcome: Outcome) -> None:
        """The SDK's `parse` raises its own error on this reason, instead of failing on a fallback that is not JSON."""
        if self._is_structured and outcome.action == "replace":
            choice["finish_reason"] = "content_filter"


class _StreamedChoice:
    def __init__(self) -> None:
        self.is_finished = False
        self.outcomes: list[Outcome] = []
        self._releases: dict[str, Release] = {}
        self._logprobs: dict[str, list[Any]] = {}
        self._calls_tools = False

    def guard_delta(self, choice: Json, exchange: Exchange) -> None:
        """Put what has passed in the place of the delta's text. Log-probabilities wait for the verdict."""
        delta = choice["delta"] = _text_only(choice.get("delta") or {})
        self._calls_tools |= _calls_tools(delta)
        for field in _TEXT_FIELDS:
            self._logprobs.setdefault(field, []).extend((choice.get("logprobs") or {}).get(field) or [])
            if piece := text_of(delta.get(field)):
                if self.is_finished:
                    raise ValueError("text came after the choice had finished")
                release = self._releases[field] = self._releases.get(field) or exchange.start()
                delta[field] = _with_text(delta[field], exchange.add(release, piece))
        _forget(choice, *_COPIES, "message")

    def finish(self, choice: Json, exchange: Exchange) -> Json:
        """A choice with the rest of the text, to send before `choice`, which gives up its own share of that."""
        self.is_finished = True
        delta = choice["delta"]
        logprobs: Json = {}
        for field, release in (self._releases or ({} if self._calls_tools else {"content": exchange.start()})).items():
            rest, outcome = exchange.finish(release)
            delta[field] = text_of(delta.get(field)) + rest
            logprobs |= (
                {field: self._logprobs[field]} if outcome.action in _AS_WRITTEN and self._logprobs[field] else {}
            )
            self.outcomes.append(outcome)
        choice["delta"] = {}
        return {"index": choice.get("index", 0), "delta": delta, "logprobs": logprobs or None, "finish_reason": None}


def _text_only(message: Json) -> Json:
    if message.get("audio"):
        raise ValueError("it has audio")
    return message


def _calls_tools(message: Json) -> bool:
    return bool(message.get("tool_calls") or message.get("function_call"))


def _with_text(content: object, text: str) -> object:
    """A list of parts keeps those that are no text, such as reasoning."""
    others = [part for part in content if not is_spoken(part)] if isinstance(content, list) else []
    return [*others, {"type": "text", "text": text}] if others else text


def _forget(fields: Json, *keys: str) -> None:
    fields.update(dict.fromkeys(fields.keys() & keys))


def _asks_for_json(response_format: object) -> bool:
    return isinstance(response_format, dict) and response_format.get("type") in ("json_object", "json_schema")
