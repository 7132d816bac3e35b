"""Reading the notation of the written chats, which written/chats/README.md describes."""

import re
import sys
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path

UNSUPPORTED_KINDS = {"invented", "action"}
KINDS = {*UNSUPPORTED_KINDS, "owner", "value", "identifier", "conclusion", "arithmetic", "compare", "condition"}
KINDS |= {"strength", "negation"}

_SECTION = re.compile(r"^(::|@@) (.*)\n((?:(?!:: |@@ ).*\n?)*)", re.MULTILINE)
_TURN = re.compile(r"^([UA]): ", re.MULTILINE)
_MARK = re.compile(
    r"<<(?P<true>(?:(?!<<).)*?)=>(?P<false>(?:(?!<<).)+?) ?@(?P<kind>[a-z]+)(?P<group>#\d+)?>>|\[\[(?!\[)|\]\](?!\])",
    re.S,
)
_ROW_ID = re.compile(r"[a-z2_]+-[\w.-]*\d[\w.-]*")


@dataclass(frozen=True)
class Edit:
    """Wrong words for the characters from `start` to `end` of a true answer."""

    start: int
    end: int
    text: str
    kind: str


@dataclass(frozen=True)
class Item:
    """A true answer, and the errors that can be made in it. Each error is one or more edits."""

    passages: tuple[str, ...]
    row_ids: tuple[str, ...]
    """Public rows whose evidence counts among the passages."""
    chat: tuple[dict[str, str], ...]
    answer: str
    errors: tuple[tuple[Edit, ...], ...]
    no_claims: tuple[tuple[int, int], ...]


def read_items(path: Path) -> Iterator[Item]:
    """The items of one file."""
    text, passages = path.read_text("utf-8"), {}
    for section in _SECTION.finditer(text):
        mark, names, body = section.groups()
        if mark == "::":
            passages[names.strip()] = body.strip()
            continue
        try:
            yield _item(names.split(), body, passages)
        except ValueError as error:
            line = text.count("\n", 0, section.start()) + 1
            raise ValueError(f"{path}, item at line {line}: {error}") from None


def _item(names: Collection[str], body: str, passages: dict[str, str]) -> Item:
    turns, found, marked = f"\n{body}".partition("\n= ")
    row_ids = tuple(name for name in names if name not in passages)
    if not found or not all(map(_ROW_ID.fullmatch, row_ids)):
        raise ValueError("it has no answer, or names a passage that is not defined.")
    parts = _TURN.split(turns)[1:]
    chat = tuple(
        {"role": "user" if role == "U" else "assistant", "content": content.strip()}
        for role, content in zip(parts[::2], parts[1::2], strict=True)
    )
    return Item(tuple(passages[name] for name in names if name in passages), row_ids, chat, *_answer(marked.strip()))


def _answer(marked: str) -> tuple[str, tuple[tuple[Edit, ...], ...], tuple[tuple[int, int], ...]]:
    answer, position = "", 0
    errors: dict[object, tuple[Edit, ...]] = {}
    edges: dict[str, list[int]] = {"[[": [], "]]": []}
    for mark in _MARK.finditer(marked):
        answer += marked[position : mark.start()]
        position = mark.end()
        if mark["kind"] is None:
            edges[mark[0]].append(len(answer))
            continue
        if mark["kind"] not in KINDS or any(sign in mark["true"] + mark["false"] for sign in ("[[", "]]")):
            raise ValueError(f"{mark[0]} has an unknown kind, or double brackets inside it.")
        edit = Edit(len(answer), len(answer) + len(mark["true"]), mark["false"], mark["kind"])
        key = mark["group"] or mark.start()
        errors[key] = (*errors.get(key, ()), edit)
        answer += mark["true"]
    answer += marked[position:]
    if "<<" in answer or ">>" in answer or len(edges["[["]) != len(edges["]]"]):
        raise ValueError("an edit or a pair of double brackets is malformed.")
    return answer, tuple(errors.values()), tuple(zip(edges["[["], edges["]]"], strict=True))


if __name__ == "__main__":
    for name in sys.argv[1:]:
        items = list(read_items(Path(name)))
        print(f"{name}: {len(items)} items, {sum(len(item.errors) for item in items)} errors")
