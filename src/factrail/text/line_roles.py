"""What a Markdown parser knows of lines that their own text does not tell."""

import re

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock, table

_PROSE_LANGUAGES = {"text", "txt", "plain", "plaintext", "markdown", "md", "json"}
_PROSE = re.compile(r"[A-Z][^{}=<>_]* [^{}=<>_]*[.!]")


def line_roles(text: str) -> dict[int, str]:
    """The role of each line that has one: header, row, heading, code or markup. Lines count from 0."""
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
