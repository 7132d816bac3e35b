"""The blocks of a text that may be Markdown, at their places in it. Plain text is read the same way."""

import html
import re
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Literal

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock, table

from factrail.text.excerpt import Excerpt
from factrail.text.lexicon import word_list
from factrail.text.sentences import sentence_spans
from factrail.text.spans import line_spans

Kind = Literal["paragraph", "heading", "item", "row", "code"]

_QUOTE_MARKS = re.compile(r"\s*(?:>(?! ?[=\d$€£])\s*)*")
_LIST_MARKER = re.compile(r"(?:[-*+]\s+|[•◦▪‣●·]\s*|\(?(?P<number>\d{1,3})[.)]\s+)(?:\[[ xX]\]\s+)?(?=\S)")
_HEADING_MARKS = re.compile(r"^#{1,6}\s+|\s#{1,6}$")
_BOLD_LINE = re.compile(r"\*\*[^*]+[^*:.]\*\*")
_CELL_BORDER = re.compile(r"(?<!\\)\|")
_WRAPPED_WIDTHS = range(55, 101)
_SPACED_APOSTROPHE = re.compile(r" (') (?=(?:s|t|m|d|re|ve|ll)\b)")
_ENTITY = re.compile(r"&(?:#\d{1,6}|#x[0-9a-fA-F]{1,5}|amp|lt|gt|quot|apos|nbsp|euro|pound);")
_MAX_HEADER_LENGTH = 200
_INLINE_MARKUP = [
    re.compile(pattern)
    for pattern in (
        r"!?\[(?!\d+\])([^\[\]]{0,300})\]\((?:[^()\s]|\([^()\s]*\)){0,2000}(?: \"[^\"]{0,200}\")?\)",
        r"(?<=\d\])\(https?:[^()\s]{0,2000}\)",
        r"</?(?:b|i|u|em|strong|span|p|div|li|ul|ol|code|mark|small|a)(?: [^<>]{0,300})?>|<br( )?/?>",
        r"~~[^~]{1,300}~~ ?",
        r"(?<!\d)\*\*|\*\*(?!\d)|(?<!\w)__|__(?!\w)|`",
        r"(?<![\w*])\*(?=\S)([^*]{0,300}[^\s*])\*(?!\w)",
        r"(?<!\w)_(?=\S)([^_]{0,300}[^\s_])_(?!\w)",
        r"\\([\\*_{}\[\]()#+.!|$-])",
    )
]

_PROSE_LANGUAGES = {"text", "txt", "plain", "plaintext", "markdown", "md", "json"}
_PROSE = re.compile(r"[A-Z][^{}=<>_]* [^{}=<>_]*[.!]")


@dataclass(frozen=True, slots=True)
class Block:
    """A paragraph, a heading, a list item, a table row or a piece of code, without its block markers."""

    kind: Kind
    content: Excerpt
    indent: int = 0
    cells: tuple[tuple[Excerpt, Excerpt], ...] = ()
    """A row's cells, each after its column's header."""

    def sentences(self) -> list[Excerpt]:
        """The block's sentences, with their inline markup."""
        return [self.content[start:end] for start, end in sentence_spans(self.content.text)]


def read_blocks(source: Excerpt) -> list[Block]:
    """The blocks of `source`. A line that the parser makes nothing of is a paragraph, so that no text is lost."""
    lines = [source[start:end] for start, end in line_spans(source.text)]
    roles = line_roles(source.text) if len(lines) > 2 else {}
    blocks: list[Block] = []
    paragraph: list[Excerpt] = []
    headers: list[Excerpt] = []
    numbers = {0, 1}

    def end_paragraph() -> None:
        if paragraph:
            blocks[-1] = replace(blocks[-1], content=Excerpt.join(paragraph))
            paragraph.clear()

    for number, whole in enumerate(lines):
        indent = match.end() if (match := _QUOTE_MARKS.match(whole.text)) else 0
        line, role = whole[indent:].rstrip(), roles.get(number)
        block = _prose_block(line, indent, numbers) if role is None and line else None
        if block and block.kind == "paragraph" and paragraph and _runs_on(paragraph[-1].text, line.text):
            paragraph += [Excerpt.join(" "), line]
            continue
        end_paragraph()
        if block:
            blocks.append(block)
            paragraph += [block.content] * (block.kind != "heading")
        elif role == "header":
            headers = _cells(line)
            # A header too long to repeat in each row is read once, as text.
            blocks += [Block("paragraph", header) for header in headers if len(header) > _MAX_HEADER_LENGTH]
        elif role == "row":
            blocks.append(_row(line, headers))
        elif role in ("heading", "code") and line:
            blocks.append(Block("code" if role == "code" else "heading", line))
    end_paragraph()
    return blocks


def plain(text: Excerpt) -> Excerpt:
    """`text` without emphasis, link addresses and other inline markup."""
    text = text.remove(_SPACED_APOSTROPHE)
    if any(mark in text.text for mark in "[<*_`~\\"):
        for pattern in _INLINE_MARKUP:
            text = text.remove(pattern)
    if "&" in text.text:
        text = text.replace(_ENTITY, lambda entity: text[slice(*entity.span())].spelled(html.unescape(entity[0])))
    return text.strip()


def row_in_words(row: Block) -> Excerpt:
    """A table row as one sentence that names each cell's column."""
    parts: list[Excerpt | str] = []
    for header, cell in row.cells:
        if value := plain(cell):
            label = plain(header).text if len(header) <= _MAX_HEADER_LENGTH else ""
            parts += [", " if parts else "", f"{label} is " if label else "", value]
    return Excerpt.join([*parts, "."])


def _prose_block(line: Excerpt, indent: int, numbers: set[int]) -> Block:
    """Read one line. `numbers` holds those that may start an item by now: the 42 of "42. That is all" is a fact."""
    if line.text.startswith("#") and _HEADING_MARKS.match(line.text):
        return Block("heading", line.remove(_HEADING_MARKS))
    if _BOLD_LINE.fullmatch(line.text):
        return Block("heading", line)
    marker = _LIST_MARKER.match(line.text)
    if not marker or int(marker["number"] or 0) not in numbers:
        return Block("paragraph", line, indent)
    numbers.add(int(marker["number"] or 0) + 1)
    return Block("item", line[marker.end() :], indent)


def _runs_on(line: str, following: str) -> bool:
    """Whether a line break is only wrapping. People also end sentences with one, and with no full stop."""
    if line.endswith((":", "!", "?", ":**")) or re.match(r"[\w ]{1,25}: ", following):
        return False
    if following[0].islower() or line.endswith(",") or line.rpartition(" ")[2] in word_list("function"):
        return True
    return len(line) in _WRAPPED_WIDTHS and not following.endswith("?")


def _cells(line: Excerpt) -> list[Excerpt]:
    inner = line[line.text.startswith("|") : len(line) - line.text.endswith("|")]
    borders = [-1, *(match.start() for match in _CELL_BORDER.finditer(inner.text)), len(inner)]
    return [inner[left + 1 : right].strip() for left, right in pairwise(borders)]


def _row(line: Excerpt, headers: list[Excerpt]) -> Block:
    cells = [(headers[column] if column < len(headers) else line[:0], cell) for column, cell in enumerate(_cells(line))]
    return Block("row", line, cells=tuple(cells))


def line_roles(text: str) -> dict[int, str]:
    """The role that a Markdown parser gives each line, counted from 0: header, row, heading, code or markup."""
    roles: dict[int, str] = {}
    for token in _PARSER.parse(text):
        first, after = token.map or (0, 0)
        if token.type == "table" and after - first > 2:
            roles |= dict.fromkeys(range(first, after), "row") | {first: "header", first + 1: "markup"}
        elif token.type == "heading_open" and after - first == 2:
            roles |= {first: "heading", first + 1: "markup"}
        elif token.type == "hr":
            roles[first] = "markup"
        elif token.type == "fence":
            inside = range(first + 1, first + 1 + len(token.content.splitlines()))
            roles |= {line: "markup" for line in (first, after - 1) if line not in inside}
            if not _is_prose(token.info.strip().lower(), token.content.strip()):
                roles |= dict.fromkeys(inside, "code")
    return roles


def _is_prose(language: str, content: str) -> bool:
    return language in _PROSE_LANGUAGES or (not language and _PROSE.fullmatch(content[:2_000]) is not None)


def _table_lines(state: StateBlock, first: int, end: int, silent: bool) -> bool:
    """The parser's rule for tables, less the cells. It pads short rows, so 2 KB could become 200,000 tokens."""
    if not table(state, first, end, silent=True):
        return False
    if silent:
        return True
    parent, state.parentType = state.parentType, "table"
    other_blocks = state.md.block.ruler.getRules("blockquote")

    def ends_table(line: int) -> bool:
        if state.sCount[line] < state.blkIndent or any(opens(state, line, end, True) for opens in other_blocks):
            return True
        return not state.src[state.bMarks[line] + state.tShift[line] : state.eMarks[line]].strip()

    state.line = next(filter(ends_table, range(first + 2, end)), end)
    state.push("table", "table", 0).map = [first, state.line]
    state.parentType = parent
    return True


# Only blocks are parsed. The rules left out would hide indented prose, HTML and "[1]: ..." lines.
_PARSER = MarkdownIt("commonmark").enable("table").disable(["code", "html_block", "reference", "inline"])
_PARSER.block.ruler.at("table", _table_lines, {"alt": ["paragraph"]})
