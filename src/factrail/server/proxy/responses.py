"""The Responses API. Several of its events repeat a whole text, so each of them gets the guarded one."""

from itertools import count
from typing import Any

from factrail.errors import InputError
from factrail.guard.streaming import Release
from factrail.server.proxy.exchange import Exchange, Json

# The key of the text in each type of part.
_TEXT_KEYS = {"output_text": "text", "refusal": "refusal"}
_OPENING_EVENTS = ("response.created", "response.queued", "response.in_progress")
_WHOLE_EVENTS = ("response.completed", "response.incomplete")
_HIDDEN_EVIDENCE = (
    "The request refers to content that the upstream has stored ({}). The proxy cannot see it, so it is no evidence."
)


class Responses:
    """See `Api`."""

    route = "responses"

    def __init__(self, request: Json) -> None:
        if request.get("background"):
            raise InputError("A background response would be fetched unchecked. Leave out background.")
        given, instructions = request.get("input") or [], request.get("instructions")
        items = given if isinstance(given, list) else [{"role": "user", "content": given}]
        # Last, so that an error names an item by its own position.
        self.messages = [*items, *([{"role": "system", "content": instructions}] if instructions else [])]
        hidden = [key for key in ("previous_response_id", "conversation", "prompt") if request.get(key)]
        hidden += ["item_reference"] * any(isinstance(i, dict) and i.get("type") == "item_reference" for i in items)
        self.warnings = [_HIDDEN_EVIDENCE.format(", ".join(hidden))] if hidden else []
        self.is_over = False
        self._is_structured = _asks_for_json(request.get("text"))
        self._open: dict[tuple[Any, Any], tuple[Json, Release]] = {}
        """The texts that are still arriving, each with its first delta."""
        self._shown: dict[str, str] = {}
        """What became of each finished text."""
        self._tool_items: set[int] = set()
        self._numbers = count()

    def guard_body(self, body: Json, exchange: Exchange) -> None:
        for item in body["output"]:
            if not _is_message(item):
                exchange.add_item(item)
        for part in _parts(body["output"]):
            outcome = exchange.check(part[_TEXT_KEYS[part["type"]]])
            if outcome.text != part[_TEXT_KEYS[part["type"]]]:
                _empty_reasoning(body["output"])
            _put(part, outcome.text)
            if self._is_structured and outcome.action == "replace":
                # The SDK's `parse` would fail on a fallback that is not JSON.
                part.clear()
                part.update(type="refusal", refusal=outcome.text)
        _sum_up(body)

    def guard_event(self, event: Json | None, exchange: Exchange) -> list[Json | None]:
        events = [] if event is None else self._guarded(event, exchange)
        return [{**each, "sequence_number": next(self._numbers)} for each in events]

    def error_event(self, error: Json) -> Json:
        # The schema has the fields at the top, but the SDK raises only on an `error` key.
        return {**error, "type": "error", "error": error, "sequence_number": next(self._numbers)}

    def _guarded(self, event: Json, exchange: Exchange) -> list[Json]:
        kind = event.get("type", "error")
        _, subject, step = f"{kind}..".split(".")[:3]
        if kind == "error":
            self.is_over = True
            return [event]
        if subject in _TEXT_KEYS and step == "delta":
            return self._delta(event, exchange)
        if subject in _TEXT_KEYS and step == "done":
            part = {"type": subject, _TEXT_KEYS[subject]: event[_TEXT_KEYS[subject]], "logprobs": event.get("logprobs")}
            rest = self._settle([part], exchange)
            return [*rest, {**event, **{key: value for key, value in part.items() if key in event and key != "type"}}]
        if subject in ("content_part", "output_item") or "response" in event:
            return self._of_container(event, exchange)
        # Any other event might hold the message's text, unless it is about another item.
        is_harmless = event.get("output_index") in self._tool_items or kind == "response.output_text.annotation.added"
        return [event] if is_harmless or subject.startswith("reasoning") or subject.endswith("_arguments") else []

    def _delta(self, event: Json, exchange: Exchange) -> list[Json]:
        place = event.get("output_index"), event.get("content_index")
        if place not in self._open:
            self._open[place] = event, exchange.start()
        text = exchange.add(self._open[place][1], event["delta"])
        return [_with_delta(event, text)]

    def _of_container(self, event: Json, exchange: Exchange) -> list[Json]:
        """An event with a part, an item or the whole response in it."""
        kind, response = event["type"], event.get("response")
        if response is not None:
            parts = _parts(response.get("output") or [])
        elif "item" in event:
            parts = _parts([event["item"]])
            if not _is_message(event["item"]):
                self._tool_items.add(event["output_index"])
                exchange.add_item(event["item"] if kind.endswith(".done") else {"type": event["item"]["type"]})
        else:
            parts = [] if event["part"]["type"] == "reasoning_text" else [event["part"]]
        rest = []
        if kind.endswith(".done") or kind in _WHOLE_EVENTS:
            rest = self._settle(parts, exchange, everything=response is not None)
        else:
            released = {release.text: release.shown for _, release in self._open.values()} | self._shown
            for part in parts:
                _put(part, released.get(part[_TEXT_KEYS[part["type"]]], ""))
        if response is not None:
            _sum_up(response)
            if kind not in _OPENING_EVENTS:
                self.is_over = True
                response["factrail"] = exchange.report()
        return [*rest, event]

    def _settle(self, parts: list[Json], exchange: Exchange, everything: bool = False) -> list[Json]:
        """Guard whole `parts`, and give the deltas that are still owed for them."""
        texts = [part[_TEXT_KEYS[part["type"]]] for part in parts]
        deltas = []
        for place, (first, release) in list(self._open.items()):
            if whole := next((text for text in texts if text.startswith(release.text)), everything and release.text):
                release.add(whole[len(release.text) :])
                rest, outcome = exchange.finish(release)
                self._shown[whole] = outcome.text
                deltas += [_with_delta(first, rest)] if rest else []
                del self._open[place]
        for part, text in zip(parts, texts, strict=True):
            if text not in self._shown:
                self._shown[text] = exchange.check(text).text
            _put(part, self._shown[text])
        return deltas


def _is_message(item: Json) -> bool:
    return item.get("type", "message") == "message"  # type: ignore[no-any-return]


def _parts(items: list[Json]) -> list[Json]:
    return [part for item in items if _is_message(item) for part in item.get("content") or []]


def _put(part: Json, text: str) -> None:
    """Log-probabilities spell out the old text, and annotations count offsets in it."""
    key = _TEXT_KEYS[part["type"]]
    if part[key] != text:
        part.update({key: text, **{other: [] for other in part.keys() & ("logprobs", "annotations")}})


def _with_delta(event: Json, text: str) -> Json:
    return {**event, "delta": text, **({"logprobs": []} if "logprobs" in event else {})}


def _empty_reasoning(items: list[Json]) -> None:
    """Reasoning tends to draft the answer. Its item stays, since the provider needs it back in the next request."""
    for item in items:
        if item.get("type") == "reasoning":
            item.update({key: [] for key in ("summary", "content") if key in item})


def _sum_up(response: Json) -> None:
    """Some servers add the SDK's convenience field."""
    if "output_text" in response:
        response["output_text"] = "".join(part.get("text", "") for part in _parts(response.get("output") or []))


def _asks_for_json(text: object) -> bool:
    return isinstance(text, dict) and isinstance(text.get("format"), dict) and text["format"].get("type") != "text"
