"""Chats in the shapes of OpenAI's Chat Completions and Responses APIs, Anthropic's Messages API and LangChain."""

import json
import reprlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any, Literal, NamedTuple, TypeAlias

from factrail.checking.inputs import Passage, Record, kind_of
from factrail.errors import InputError

Messages: TypeAlias = Sequence[Any]
_Role: TypeAlias = Literal["system", "user", "assistant", "tool"]

_ROLES: dict[str, _Role] = {
    "system": "system",
    "developer": "system",
    "user": "user",
    "human": "user",
    "assistant": "assistant",
    "ai": "assistant",
    "tool": "tool",
    "function": "tool",
}
# The types of blocks and items that hold text or further blocks, and the keys that these may be under.
_TEXT_KEYS: dict[str | None, tuple[str, ...]] = {
    **dict.fromkeys([None, "text", "input_text", "output_text", "text-plain"], ("text",)),
    **dict.fromkeys(["search_result", "web_fetch_result", "content"], ("content",)),
    "refusal": ("refusal",),
    "logs": ("logs",),
    "document": ("source",),
}
_MEDIA = {
    *("image", "image_url", "input_image", "computer_screenshot", "audio", "input_audio", "video", "video_url"),
    *("file", "input_file", "container_upload", "base64", "url"),
}
_REASONING = {"reasoning", "reasoning_content", "thinking", "redacted_thinking"}
# These point to what only the provider has, or steer it.
_BOOKKEEPING = {
    *("item_reference", "compaction", "compaction_trigger", "configuration_update", "reasoning_deadline"),
    *("mcp_list_tools", "mcp_approval_request", "mcp_approval_response", "additional_tools", "tool_search_output"),
    *("tool_reference", "current_time_reminder", "program"),
}
_RESULT_KEYS = ("output", "outputs", "results", "result", "content")


class Reply(NamedTuple):
    """What the assistant said in the message at `position`, with what it had been given by then."""

    position: int
    text: str
    evidence: list[Passage]
    turns: list[dict[str, str]]


@dataclass(slots=True)
class Conversation:
    """A chat, sorted into evidence, the turns of the dialogue, and the assistant's replies."""

    user_evidence: bool = False
    """Whether the user's messages are evidence too."""
    evidence: list[Passage] = field(default_factory=list)
    turns: list[dict[str, str]] = field(default_factory=list)
    _replies: list[tuple[int, str, int, int]] = field(default_factory=list)
    """Each with its position, and the number of passages and turns before it."""
    _tool_names: dict[str, str] = field(default_factory=dict)
    _is_replying: bool = False

    def extend(self, messages: object) -> "Conversation":
        """Read further messages."""
        if not isinstance(messages, list | tuple):
            raise InputError(f"The messages must be a list, not {kind_of(messages)}.")
        for position, message in enumerate(messages):
            try:
                self._read(position, _as_mapping(message))
            except InputError as error:
                raise InputError(f"messages[{position}]: {error}") from None
            except RecursionError:
                raise InputError(f"messages[{position}]: Its content is nested too deeply.") from None
        return self

    def replies(self, *, every: bool = False) -> Iterator[Reply]:
        """The assistant's last reply, or every one. A message that only calls tools is no reply."""
        if not self._replies:
            raise InputError("The messages have no reply of the assistant, so there is nothing to check.")
        for position, text, passages, turns in self._replies if every else self._replies[-1:]:
            yield Reply(position, text, self.evidence[:passages], self.turns[:turns])

    def _read(self, position: int, message: Mapping[str, Any]) -> None:
        name = message.get("role", message.get("type"))
        role = _ROLES.get(name) if isinstance(name, str) else None
        if role is None and ("role" in message or name in (None, "message")):
            raise InputError(f"Its role is {reprlib.repr(message.get('role'))}. Known roles: {', '.join(_ROLES)}.")
        if role is None:
            if not self._read_tool_item(message):
                raise _unknown(message)
        elif role == "tool":
            self._is_replying = False
            self._add_result(message, message.get("content"))
        elif role == "assistant":
            self._add_reply(position, message)
        else:
            self._is_replying = False
            parts = [part for block in self._spoken(message.get("content")) for part in _parts(block)]
            if role == "system" or self.user_evidence:
                self.evidence += [Passage(part, str(name) if role == "system" else role) for part in parts]
            if role == "user" and parts:
                self.turns.append({"role": role, "content": " ".join(map(_as_text, parts))})

    def _add_reply(self, position: int, message: Mapping[str, Any]) -> None:
        calls = [_as_mapping(call) for call in _as_list(message.get("tool_calls"))]
        self._tool_names |= {str(call.get("id")): _tool_name(call) for call in calls}
        blocks = _as_list(message.get("content"))
        spoken = self._spoken(blocks)
        audio = _as_mapping(message.get("audio") or {}).get("transcript")
        text = "\n\n".join(filter(None, [text_of(spoken), text_of(message.get("refusal")), text_of(audio)]))
        if not text.strip() and (calls or message.get("function_call") or len(spoken) < len(blocks)):
            return
        if self._is_replying:
            # Nobody has spoken since the last message, so the reader sees both as one reply.
            self.turns.pop()
            text = f"{self._replies.pop()[1]}\n\n{text}"
        self._replies.append((position, text, len(self.evidence), len(self.turns)))
        self.turns.append({"role": "assistant", "content": text})
        self._is_replying = True

    def _spoken(self, content: object) -> list[Any]:
        """A message's own blocks. Those of tools, which Anthropic puts among them, are read on the way."""
        spoken: list[Any] = []
        for is_tool, blocks in groupby(_as_list(content), self._read_tool_item):
            # Neighbouring blocks may be halves of a sentence, but those around a tool's are not.
            spoken += [] if is_tool else [*["\n\n"] * bool(spoken), *blocks]
        return spoken

    def _read_tool_item(self, block: object) -> bool:
        """Read an item or a block if it is a tool's call or result, reasoning or bookkeeping, and say if it was."""
        item = {} if isinstance(block, str) else _as_mapping(block)
        kind = str(item.get("type"))
        if kind.endswith(("_call", "tool_use", "_call_output", "tool_result", "program_output")):
            self._is_replying = False
            if kind.endswith(("_call", "tool_use")):
                self._tool_names[str(item.get("call_id", item.get("id")))] = _tool_name(item)
            # A tool that the provider runs has its result in the call. A generated image is no text.
            if kind != "image_generation_call" and (key := next(filter(item.get, _RESULT_KEYS), None)):
                self._add_result(item, item[key])
            return True
        return kind in _REASONING or kind in _BOOKKEEPING

    def _add_result(self, result: Mapping[str, Any], content: object) -> None:
        # A tool's error is no evidence: it often repeats the model's own words.
        if not (result.get("is_error") or result.get("status") == "error"):
            call = next(filter(None, map(result.get, ("tool_call_id", "tool_use_id", "call_id", "id"))), None)
            name = str(result.get("name") or self._tool_names.get(str(call), "tool"))
            self.evidence += [Passage(part, name) for part in _result_parts(content)]


def last_question(turns: Sequence[Mapping[str, Any]]) -> Any:
    """The content of the user's last turn, which is empty if there is none."""
    return next((turn.get("content") or "" for turn in reversed(turns) if turn.get("role") == "user"), "")


def text_of(content: object) -> str:
    """All that a reader sees of an assistant's content. Reasoning and calls of tools are not part of it."""
    blocks = Conversation()._spoken(content)
    return "".join(_as_text(part) for block in blocks for part in _parts(block))


def is_spoken(block: object) -> bool:
    """Whether a block of an assistant's content is for the reader."""
    return bool(Conversation()._spoken([block]))


def _parts(block: object) -> Iterator[str | Record]:
    """The texts and records in a block. One of an unknown type is an error, since it may hold text."""
    if isinstance(block, str):
        yield block
        return
    fields = _as_mapping(block)
    kind = fields.get("type")
    if not isinstance(kind, str | None):
        raise _unknown(fields)
    if kind == "json":
        yield fields.get("json") or {}
    elif kind in _TEXT_KEYS:
        if not (key := next((key for key in (*_TEXT_KEYS[kind], "data") if key in fields), None)):
            raise _unknown(fields)
        for inner in _as_list(fields[key]):
            yield from _parts(inner)
    elif kind not in _MEDIA:
        raise _unknown(fields)


def _result_parts(content: object) -> Iterator[str | Record]:
    """A tool gives text, a list of blocks, or data of its own."""
    items = [item.model_dump() if hasattr(item, "model_dump") else item for item in _as_list(content)]
    kinds = [item.get("type") if isinstance(item, Mapping) else None for item in items]
    if not isinstance(content, Mapping) and not any(kinds) and not all(isinstance(item, str) for item in items):
        yield items
        return
    for item, kind in zip(items, kinds, strict=True):
        is_data = isinstance(content, Mapping) or kind is None or str(kind).endswith(("_result", "_error"))
        if isinstance(item, Mapping) and is_data and not (kind and str(kind) in _TEXT_KEYS):
            yield {key: value for key, value in item.items() if key != "encrypted_content"}
        else:
            yield from _parts(item)


def _tool_name(call: Mapping[str, Any]) -> str:
    named = _as_mapping(call.get("function") or call.get("custom") or call)
    return str(named.get("name") or str(call.get("type")).removesuffix("_call"))


def _as_text(part: str | Record) -> str:
    return part if isinstance(part, str) else json.dumps(part, ensure_ascii=False, default=str)


def _as_list(content: object) -> Sequence[Any]:
    return content if isinstance(content, list | tuple) else [] if content is None else [content]


def _as_mapping(value: object) -> Mapping[str, Any]:
    """The SDKs' own objects are pydantic models."""
    fields = value.model_dump() if hasattr(value, "model_dump") else value
    if not isinstance(fields, Mapping):
        raise InputError(f"It holds {kind_of(value)} where an object should be.")
    return fields


def _unknown(block: Mapping[str, Any]) -> InputError:
    kind, keys = reprlib.repr(block.get("type")), reprlib.repr(list(block))
    return InputError(f"A block of the type {kind} with the keys {keys} cannot be read. Give its text in a text block.")
