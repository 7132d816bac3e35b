"""JSON records, alone or in an answer's fences, and their fields put into words."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from string import ascii_uppercase
from typing import NamedTuple

from factrail.errors import LimitError
from factrail.text.excerpt import Excerpt
from factrail.text.lexicon import word_list
from factrail.text.spans import Span
from factrail.text.words import is_verb, lower_words

_TOKEN = re.compile(r'"(?:[^"\\]++|\\.)*+"|(?:(?<=:)|(?<=: ))\[\]|[\[\]{}]|[^\s\[\]{},:"]+')
_ESCAPE = re.compile(r"(?:\\u[0-9a-fA-F]{4})+|\\.")
_KEY_BREAK = re.compile(r"[_\s]+|(?<=[a-z]{2})(?=[A-Z][a-z])|(?<=[a-z]{3})(?=[A-Z])")
_HOURS = re.compile(r"([01]?\d|2[0-4]):([0-5]?\d) ?[-–] ?([01]?\d|2[0-4]):([0-5]?\d)")
_NAME = re.compile(r"[^\W\d].*(?<![.!?])")
_UNKNOWN = ("null", "NaN")
MAX_NAME_LENGTH = 60
# Each value's citation repeats the keys above it, so a long key over a long list would take quadratic memory.
MAX_KEY_REPEATS = 200

Path = tuple[str | int, ...]

_FENCE = r"(?:```|~~~)[ \t]*+(?:json)?"
# Not the "[1]" of a citation or the "[" of a link.
_OPENING = r'\s*+(?=\{\s*+"|\[\s*+(?:["{\[]|[-\d.]++\s*+,|true|false|null))'
_FENCED = re.compile(rf"{_FENCE}{_OPENING}((?:(?!```|~~~).)*+)", re.IGNORECASE | re.DOTALL)
_START = re.compile(rf"(?:\A|{_FENCE}){_OPENING}", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Field:
    """One value of a record. `start` and `end` enclose it, with its key, in the record's JSON."""

    path: Path
    value: Excerpt
    start: int
    end: int
    is_string: bool
    value_start: int

    @property
    def is_unknown(self) -> bool:
        """Whether the value is null."""
        return self.value.text in _UNKNOWN and not self.is_string

    @property
    def pointer(self) -> str:
        """The path as a JSON Pointer."""
        return "".join(map(pointer_step, self.path))

    @property
    def label(self) -> str:
        """The nearest key, in words."""
        return key_in_words(next((step for step in reversed(self.path) if isinstance(step, str)), ""))

    def in_words(self) -> str:
        """The key and the value. Models take "pool: false" and "pool: null" for a pool, so those are spelled out."""
        label, value = self.label, self.value.text
        if self.is_unknown:
            return f"unknown whether there is {label}" if label else ""
        value = hours_in_words(value)
        if not label:
            return value
        if value.lower() in ("false", "no", "[]"):
            return _denied(label)
        return f"{label}: {'yes' if value.lower() == 'true' else value}"


def is_record(text: str) -> bool:
    """Whether `text` is a JSON object or array."""
    if not text.lstrip().startswith(("{", "[")):
        return False
    try:
        json.loads(text, strict=False, parse_int=str)
    except ValueError:
        return False
    except RecursionError:
        pass  # `read_fields` refuses it, and names the limit.
    return True


def read_fields(record: str, max_depth: int) -> Iterator[Field]:
    """The values in the JSON text `record`. Numbers stay as they were typed."""
    return _fields_within(Excerpt.of(record), (0, len(record)), max_depth, "evidence")


def _fields_within(source: Excerpt, span: Span, max_depth: int, what: str) -> Iterator[Field]:
    """The values of a record that is part of a longer text. `what` names that text in an error."""
    record = source.text
    path: list[str | int | None] = []  # None stands for the key that an object is waiting for.
    key_start = key_characters = 0
    for token in _TOKEN.finditer(record, *span):
        text = token[0]
        if text in ("[", "{"):
            path.append(0 if text == "[" else None)
            if len(path) > max_depth:
                raise too_deep(max_depth, what)
            continue
        if text in ("]", "}"):
            path.pop()
        elif path[-1] is None:
            path[-1], key_start = _unquote(source[slice(*token.span())]).text, token.start()
            continue
        else:
            key_characters += sum(len(step) for step in path if isinstance(step, str))
            if key_characters > MAX_KEY_REPEATS * len(record):
                raise keys_too_long(what)
            raw = source[slice(*token.span())]
            value = _unquote(raw) if text[0] == '"' else raw
            start = key_start if isinstance(path[-1], str) else token.start()
            steps = tuple(step for step in path if step is not None)
            yield Field(steps, value, start, token.end(), text[0] == '"', token.start())
        if path:
            path[-1] = path[-1] + 1 if isinstance(path[-1], int) else None


def pointer_step(key: str | int) -> str:
    """A key or an index as it stands in a JSON Pointer."""
    return "/" + str(key).replace("~", "~0").replace("/", "~1")


def too_deep(max_depth: int, what: str = "evidence") -> LimitError:
    """The refusal of a record that is nested past the limit."""
    return LimitError(f"The {what} is nested more than {max_depth} levels deep. Raise max_depth (--max-depth).")


def keys_too_long(what: str = "evidence") -> LimitError:
    """The refusal of a record whose pointers would be far longer than itself."""
    return LimitError(f"The {what} has too many values under a very long key. Shorten the record's keys.")


def describe_owners(fields: list[Field]) -> tuple[str, list[str]]:
    """The record's name, and for each field the part that it is in: the keys above it and the objects' names."""
    names = object_names(fields)
    parts = []
    for field in fields:
        keys = [depth for depth, step in enumerate(field.path) if isinstance(step, str)]
        words = []
        for depth, step in enumerate(field.path[: keys[-1] if keys else 0], 1):
            if isinstance(step, str) and len(step) <= MAX_NAME_LENGTH:
                words.append(key_in_words(step))
            if name := names.get(field.path[:depth]):
                words.append(name.value.text)
            elif isinstance(step, int):
                # A letter, because a number would pass for a fact.
                words.append(ascii_uppercase[step % 26] * (1 + step // 26 % 3))
        parts.append(" ".join(words))
    return (names[()].value.text if () in names else ""), parts


@lru_cache(maxsize=1024)
def key_in_words(key: str) -> str:
    """`OutdoorSeating` and `outdoor_seating` as "outdoor seating"."""
    words = [word for word in _KEY_BREAK.split(key) if word]
    return " ".join(word.lower() if word.istitle() and len(words) > 1 else word for word in words)


def hours_in_words(value: str) -> str:
    """Opening hours such as "9:0-17:30" as "9 am to 5:30 pm". Any other value stays as it is."""
    hours = _HOURS.fullmatch(value)
    return f"{_on_the_clock(*hours.group(1, 2))} to {_on_the_clock(*hours.group(3, 4))}" if hours else value


def _on_the_clock(hour: str, minute: str) -> str:
    minutes = f":{int(minute):02}" if int(minute) else ""
    return f"{int(hour) % 12 or 12}{minutes} {'pm' if 12 <= int(hour) < 24 else 'am'}"


def _denied(label: str) -> str:
    first, _, rest = label.partition(" ")
    if rest and first.lower() in word_list("auxiliaries"):
        return f"{first} {'no' if first.lower() == 'has' else 'not'} {rest}"
    is_state = first.lower() in word_list("prepositions") | word_list("predicates") or is_verb(first.lower())
    return f"{'not' if is_state else 'no'} {label}"


def object_names(fields: list[Field]) -> dict[Path, Field]:
    """The field that tells each object from its like: one called a name, else the first of an object with no key."""
    named: dict[Path, Field] = {}
    firsts: dict[Path, Field] = {}
    for field in fields:
        owner, key = field.path[:-1], field.path[-1]
        if not (isinstance(key, str) and field.is_string and 0 < len(field.value) <= MAX_NAME_LENGTH):
            continue
        if word_list("naming_keys").intersection(lower_words(field.label)[-1:]):
            named.setdefault(owner, field)
        elif not (owner and isinstance(owner[-1], str)) and _NAME.fullmatch(field.value.text):
            firsts.setdefault(owner, field)
    return firsts | named


def _unquote(token: Excerpt) -> Excerpt:
    inner = token[1:-1]
    return inner.replace(_ESCAPE, lambda escape: inner[slice(*escape.span())].spelled(json.loads(f'"{escape[0]}"')))


class EmbeddedRecord(NamedTuple):
    """Where a record stands in an answer, and its fields."""

    span: Span
    fields: list[Field]


def records_in(answer: str, max_depth: int) -> list[EmbeddedRecord]:
    """The answer's records, in order. JSON that is broken is no record."""
    spans = [(0, len(answer))]
    if not is_record(answer):
        spans = [match.span(1) for match in _FENCED.finditer(answer) if is_record(match[1])]
    source = Excerpt.of(answer if spans else "")
    return [EmbeddedRecord(span, list(_fields_within(source, span, max_depth, "answer"))) for span in spans]


def before_records(draft: str) -> str:
    """An unfinished answer, up to the first thing that may turn out to be a record."""
    start = _START.search(draft)
    return draft[: start.start()] if start else draft
