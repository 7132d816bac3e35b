"""JSON and Python reprs as trees whose values keep their places in the text."""

import re
from dataclasses import dataclass, field
from datetime import datetime

from factrail.text.excerpt import Excerpt
from factrail.text.records import too_deep
from factrail.text.visible import unescaped

_STRING = r""""(?:[^"\\]++|\\.)*+"|'(?:[^'\\\n]++|\\.)*+'"""
_KEY = re.compile(rf"\s*+(?P<key>{_STRING}|[\w.-]++)\s*+[:=]")
_VALUE = re.compile(
    rf"\s*+(?:(?P<string>{_STRING})|(?P<opening>[\[{{(]|[A-Za-z_][\w.]*+\()|(?P<atom><[^<>\n]*+>|[\w.+…-]++))"
)
_SEPARATOR = re.compile(r"\s*+(?P<comma>,)?\s*+(?P<closing>[\]})])?")
# What may be left of a member that the end of the text cuts off.
_CUT_OFF = re.compile(
    rf"""[\s\[{{]*+(?:(?:{_STRING})\s*+:?[\s\[{{]*+)?(?:"[^"\n]*+|'[^'\n]*+|(?:\.\.\.|…).*+)?\s*+\Z"""
)
_CONSTANTS = {"True": "true", "False": "false", "None": "null", "NaN": "null", "nan": "null"}


@dataclass(slots=True)
class Node:
    """A value, an object or a list. `start` and `end` enclose it with its key."""

    start: int
    end: int
    value: Excerpt | None = None
    """None for an object or a list."""
    children: list["Node"] = field(default_factory=list)
    key: str | int = ""
    """Its key in an object, or its index in a list."""
    label: str | None = None
    """The header of its column, if it is a cell."""
    is_string: bool = False
    is_cut_off: bool = False

    @property
    def is_list(self) -> bool:
        """Whether it has members, and they have neither keys nor headers."""
        return bool(self.children) and isinstance(self.children[0].key, int) and self.children[0].label is None


class NotALiteralError(Exception):
    """The text stops being a literal at `position`."""

    def __init__(self, position: int) -> None:
        self.position = position


def parse_literal(source: Excerpt, start: int, max_depth: int) -> Node:
    """The value that begins at `start`. One that the end of the text cuts off is read as far as it goes."""
    try:
        return _parse(source, start, max_depth)
    except RecursionError:
        raise too_deep(max_depth) from None


def _parse(source: Excerpt, position: int, levels: int) -> Node:
    if not (token := _VALUE.match(source.text, position)):
        raise NotALiteralError(position)
    left, right = token.span(token.lastindex or 0)
    if token["string"]:
        return Node(left, right, unescaped(source[left + 1 : right - 1]), is_string=True)
    if atom := token["atom"]:
        value = source[left:right]
        return Node(left, right, value.spelled(_CONSTANTS[atom]) if atom in _CONSTANTS else value)
    if not levels:
        raise RecursionError
    node = Node(left, right)
    try:
        _read_members(node, source, levels - 1)
    except NotALiteralError:
        if not (node.children and _CUT_OFF.match(source.text, node.end)):
            raise
        node.is_cut_off = True
    return _evaluated(node, token["opening"][:-1], source) if len(token["opening"]) > 1 else node


def _read_members(node: Node, source: Excerpt, levels: int) -> None:
    while separator := _SEPARATOR.match(source.text, node.end):
        if node.children and not (separator["comma"] or separator["closing"]):
            raise NotALiteralError(node.end)
        node.end = separator.end()
        if separator["closing"]:
            return
        key = _KEY.match(source.text, node.end)
        child = _parse(source, key.end() if key else node.end, levels)
        child.key, node.end = len(node.children), child.end
        if key:
            name = key["key"]
            child.key = unescaped(Excerpt.of(name[1:-1])).text if name[0] in "\"'" else name
            child.start = key.start("key")
        if not key and source.text[child.start : child.start + 3].startswith(("...", "…")):
            node.is_cut_off = True
        else:
            node.children.append(child)


def _evaluated(call: Node, name: str, source: Excerpt) -> Node:
    """`Decimal('4.80')` and `datetime.date(2018, 4, 9)` as values. Other calls stay lists or objects."""
    arguments = [child for child in call.children if isinstance(child.key, int)]
    if len(arguments) == 1 and arguments[0].value:
        return Node(call.start, call.end, arguments[0].value) if len(call.children) == 1 else call
    if name.rpartition(".")[2] in ("date", "datetime"):
        try:
            moment = datetime(*(int(child.value.text) for child in arguments if child.value))  # type: ignore[arg-type]
        except (TypeError, ValueError, OverflowError):
            return call
        zone = " UTC" * source.text[call.start : call.end].lower().endswith("utc)")
        spelled = f"{moment}{zone}" if len(arguments) > 3 else str(moment.date())
        return Node(call.start, call.end, source[call.start : call.end].spelled(spelled))
    return call
