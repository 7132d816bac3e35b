"""An answer's Markdown as a tree whose leaves are stretches of the answer, so that a page can mark claims in it.

No text is made up and no attribute is passed on, so an answer can bring in no markup, image or link of its own.
"""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.token import Token

from factrail.errors import InputError
from factrail.files.json_text import parse_values

Node = dict[str, Any]
"""`tag` with `children`, and `number` for an item of a numbered list; or `start` and `end`, in code points."""

_WORD_OR_OTHER = re.compile(r"\w+(?:[.,:]\d+)*|\s+|.")


class _Parser(MarkdownIt):
    def normalizeLink(self, url: str) -> str:  # noqa: N802
        return url


_PARSER = _Parser("commonmark", {"html": False}).enable(["table", "strikethrough"])
_PARSER.disable(["code", "reference", "autolink", "entity", "text_join"])


class _LostTextError(Exception):
    """The tree would not show every word of the answer."""


def markdown_tree(answer: str) -> list[Node]:
    """JSON, and Markdown that would lose a word, come as one block of plain text."""
    whole = [{"start": 0, "end": len(answer)}]
    if _is_json(answer):
        return [{"tag": "pre", "children": whole}]
    try:
        return _Aligner(answer).tree()
    except _LostTextError:
        return [{"tag": "p", "children": whole}]


def word_diff(before: str, after: str) -> list[dict[str, str]]:
    """Runs of words, each `kept`, `removed` or `added`."""
    old, new = _WORD_OR_OTHER.findall(before), _WORD_OR_OTHER.findall(after)
    runs = []
    for kind, start, end, new_start, new_end in SequenceMatcher(None, old, new).get_opcodes():
        sides = {"removed": old[start:end], "added": new[new_start:new_end]}
        for change, words in ({"kept": old[start:end]} if kind == "equal" else sides).items():
            if words:
                runs.append({"change": change, "text": "".join(words)})
    return runs


def _is_json(answer: str) -> bool:
    try:
        return answer.lstrip()[:1] in ("{", "[") and bool(list(parse_values(answer)))
    except InputError:
        return False


class _Aligner:
    """The parser gives no offsets within a line, so each token's text is looked for after the one before it."""

    def __init__(self, answer: str) -> None:
        self._answer, self._at = answer, 0

    def tree(self) -> list[Node]:
        nodes = self._nodes(_PARSER.parse(self._answer))
        self._skip_to(len(self._answer))
        return nodes

    def _nodes(self, tokens: Sequence[Token]) -> list[Node]:
        path: list[tuple[Token | None, list[Node]]] = [(None, [])]
        for token in tokens:
            if token.nesting > 0:
                node: Node = {"tag": token.tag, "children": []}
                path[-1][1].append(node)
                if token.type == "list_item_open" and token.info:
                    self._find(token.info)
                    node["number"] = int(token.info)
                path.append((token, node["children"]))
            elif token.nesting < 0:
                opening, _ = path.pop()
                path[-1][1].extend(self._address(opening) if opening and opening.type == "link_open" else [])
            else:
                path[-1][1].extend(self._leaves(token))
        return path[0][1]

    def _leaves(self, token: Token) -> list[Node]:
        match token.type:
            case "inline":
                return self._nodes(token.children or [])
            case "image":
                return [{"tag": "a", "children": self._nodes(token.children or [])}, *self._address(token)]
            case "softbreak" | "hardbreak" | "hr":
                return [{"tag": token.tag, "children": []}]
            case "code_inline":
                return [{"tag": "code", "children": [self._find(token.content)]}]
            case "fence":
                info = [{"tag": "small", "children": [self._find(token.info)]}] if token.info.strip() else []
                lines = ([self._find(line), {"tag": "br", "children": []}] for line in token.content.splitlines())
                return [*info, {"tag": "pre", "children": [node for line in lines for node in line]}]
        return [self._find(token.content)] if token.content else []

    def _address(self, token: Token) -> list[Node]:
        """Where a link or an image points is part of the answer, so it is shown."""
        parts = (token.attrGet(name) for name in ("href", "src", "title"))
        return [{"tag": "small", "children": [self._find(str(part))]} for part in parts if part]

    def _find(self, text: str) -> Node:
        if (start := self._answer.find(text, self._at)) < 0:
            raise _LostTextError
        self._skip_to(start)
        self._at += len(text)
        return {"start": start, "end": self._at}

    def _skip_to(self, place: int) -> None:
        if any(map(str.isalnum, self._answer[self._at : place])):
            raise _LostTextError
        self._at = place
