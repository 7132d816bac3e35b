"""The values of a record or a table row in words, with their names, units and paging."""

import re
from functools import lru_cache
from itertools import permutations

from factrail.text.literals import Node
from factrail.text.parts import MAX_CHUNK_LENGTH, MAX_LABEL_LENGTH, MAX_VALUE_LENGTH, PARTIAL, Cells
from factrail.text.records import MAX_NAME_LENGTH, hours_in_words, key_in_words
from factrail.text.tables import Line
from factrail.text.visible import decoded

# Larger objects are not searched for the headers or the paging of each of their lists.
_MAX_SIBLINGS = 30
_CONSTANTS = {"true": "yes", "false": "no", "null": "unknown"}

# The conventions of APIs, matched against a key in lower-case words.
NAME_KEY = re.compile(r"(?:.* )?(?:name|title|label)")
_UNIT_KEY = re.compile(r"(?:.* )?(?:currency(?: code)?|units?)")
_MORE_KEY = re.compile(r"has (?:more|next)(?: page)?|(?:is )?truncated|next(?: page)?(?: token| cursor| link| url)?")
_TOTAL_KEY = re.compile(r"total(?: count| results| items| hits| records| rows)?")

# How chat logs mark what a model wrote: a field with its value, and the keys beside it that hold the words.
_ASSISTANT_MARKS = {
    **dict.fromkeys([("role", "assistant"), ("role", "ai"), ("role", "model")], ("content", "parts", "tool calls")),
    ("type", "ai"): ("content", "data"),
    ("type", "function_call"): ("arguments",),
    ("type", "custom_tool_call"): ("input",),
    ("type", "reasoning"): ("summary", "content"),
    ("from", "gpt"): ("value",),
}

_CAMEL_HUMP = re.compile(r"(?<=[A-Z][a-z])(?=[A-Z][a-z]{2})")
_PADDED = re.compile(r"\d+:\d\d\D+\d+:\d\d")


def paging_notice(rows: Node, parent: Node) -> str:
    """The notice that a list is one page of more, from the fields beside it or in an object beside it."""
    if len(parent.children) > _MAX_SIBLINGS:
        return ""
    fields = [
        inner for child in parent.children if not child.is_list for inner in child.children[:_MAX_SIBLINGS] or [child]
    ]
    values = {label_of(node).lower(): node.value.text for node in fields if node.value}
    totals = [value for key, value in values.items() if _TOTAL_KEY.fullmatch(key) and value.isdecimal()]
    has_more = any(_MORE_KEY.fullmatch(key) and value not in ("false", "null", "0") for key, value in values.items())
    # A bare "total" is as often a sum of money, so it needs a page beside it.
    is_paged = "total" not in values or not values.keys().isdisjoint(("page", "offset", "limit", "per page"))
    if totals and (has_more or is_paged) and float(totals[0]) > len(rows.children):
        return f"{PARTIAL}, {len(rows.children)} of {totals[0]}"
    return PARTIAL if has_more else ""


def is_assistant_turn(node: Node) -> bool:
    """Whether an object or a row is a model's message in a chat log."""
    if node.is_list or len(node.children) > _MAX_SIBLINGS:
        return False
    fields = {label_of(child).lower(): child.value.text.lower() if child.value else "" for child in node.children}
    return any(key in fields for field in fields.items() for key in _ASSISTANT_MARKS.get(field, ()))


def with_columns_applied(parent: Node) -> list[Node]:
    """An object's members. A list of names beside rows of as many values becomes their headers."""
    lists = [child for child in parent.children if child.is_list] if len(parent.children) <= _MAX_SIBLINGS else []
    for columns, rows in permutations(lists, 2):
        if not all(row.is_list and len(row.children) == len(columns.children) for row in rows.children):
            continue
        names = [name.value.text if name.is_string and name.value else name_of(name) for name in columns.children]
        if all(names):
            for row in rows.children:
                for cell, name in zip(row.children, names, strict=True):
                    cell.label = _key_in_words(name[:MAX_LABEL_LENGTH])
            return [child for child in parent.children if child is not columns or columns.children[0].children]
    return parent.children


def as_node(line: Line, headers: list[str]) -> Node:
    """A table's line as an object whose members are its filled cells."""
    cells = []
    for column, (cell, text) in enumerate(zip(line.cells, line.texts, strict=True)):
        if text:
            value = cell.spelled(text) if text != cell.text and len(text) <= MAX_VALUE_LENGTH else cell
            label = headers[column] if column < len(headers) else ""
            cells.append(Node(cell.origins[0], cell.origins[-1] + 1, value, key=column, label=label, is_string=True))
    return Node(*line.span, children=cells)


def label_of(node: Node) -> str:
    """A value's header, or its key in words."""
    if node.label is not None:
        return node.label
    return _key_in_words(node.key) if isinstance(node.key, str) else ""


@lru_cache(maxsize=4096)
def _key_in_words(key: str) -> str:
    return key_in_words(_CAMEL_HUMP.sub(" ", decoded(key)))


def is_short(node: Node) -> bool:
    """Whether a value can be put into words in one line. A list of several objects is a table of its own."""
    if node.value is not None:
        text = node.value.text
        return len(text) <= MAX_VALUE_LENGTH and "\n" not in text.strip() and not text.startswith(('{"', '[{"'))
    if node.end - node.start > 4 * MAX_CHUNK_LENGTH or node.is_cut_off:
        return False
    if node.is_list and len(node.children) > 1 and node.children[0].children:
        return False
    return all(map(is_short, node.children)) and len(in_words(node)[0]) <= MAX_CHUNK_LENGTH


def in_words(node: Node) -> tuple[str, Cells]:
    """A short value after its key, and its cells. Models take "pool: null" for a pool, so constants become words."""
    label = label_of(node)
    cells: Cells
    if node.value is not None:
        value = decoded(node.value.text)
        cells = ((label, value),)
        words = _with_hours(value) if node.is_string else _CONSTANTS.get(value, value)
        words = words or '""' * bool(label)
    else:
        inner = [in_words(child) for child in node.children]
        cells = tuple((f"{label} {key}".strip(), value) for _, some in inner for key, value in some)
        words = ", ".join(text for text, _ in inner) or "none" * bool(label)
        if inner and not node.is_list:
            words = f"({words})"
    return f"{label}: {words}" if label else words, cells


def _with_hours(value: str) -> str:
    """Opening hours by the twelve-hour clock. An answer may repeat "09:00-17:30" as it is, but not "9:0-17:30"."""
    hours = hours_in_words(value)
    return f"{value} ({hours})" if hours != value and _PADDED.fullmatch(value) else hours


def name_of(node: Node) -> str:
    """What tells an object from its like: a field called a name, or else a row's or a record's first string."""
    if node.is_list:
        return ""
    strings = [
        (label_of(child), decoded(child.value.text))
        for child in node.children
        if child.is_string and child.value and len(child.value) <= MAX_NAME_LENGTH
    ]
    if named := next((value for key, value in strings if NAME_KEY.fullmatch(key.lower())), ""):
        return named
    if not strings:
        return ""
    opens_record = node.key == "" and node.children[0].is_string and strings[0][1][:1].isalpha()
    return " ".join(strings[0]).strip()[:MAX_LABEL_LENGTH] if opens_record or isinstance(node.key, int) else ""


def units_of(node: Node) -> list[str]:
    """The currency or unit that an object gives for its other values."""
    units = [child for child in node.children if _UNIT_KEY.fullmatch(label_of(child).lower()) and is_short(child)]
    return [in_words(unit)[0].replace(": ", " ") for unit in units[:3] if unit.is_string or unit.children]
