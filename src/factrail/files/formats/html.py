"""The text that a reader of a web page sees, with its headings, lists and tables as Markdown."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from html.parser import HTMLParser
from pathlib import Path

from factrail.files import limits
from factrail.files.formats.pipe_tables import pipe_row

_UNSEEN = {"script", "style", "template", "svg", "iframe", "noscript", "select", "datalist"}
# Elements with no end tag, and the page itself, which scripts hide until it has loaded.
_ALWAYS_READ = {"area", "br", "col", "embed", "hr", "img", "input", "link", "meta", "source", "wbr", "html", "body"}
_HEADINGS = {"title": "# "} | {f"h{level}": "#" * level + " " for level in range(1, 7)}
_BLOCKS = {
    *("address", "article", "aside", "blockquote", "button", "caption", "dd", "details", "div", "dl", "dt"),
    *("fieldset", "figcaption", "figure", "footer", "form", "header", "hr", "legend", "li", "main", "nav", "ol"),
    *("p", "pre", "section", "summary", "table", "tr", "ul", *_HEADINGS),
}
# These need no end tag, so a hidden one must not hide the rest of the page.
_ENDED_BY = {
    "p": _BLOCKS,
    "li": {"li", "ul", "ol"},
    "tr": {"tr", "table"},
    **dict.fromkeys(("td", "th"), frozenset(("td", "th", "tr", "table"))),
    **dict.fromkeys(("dd", "dt"), frozenset(("dd", "dt", "dl"))),
}
# Run together, "10<sup>3</sup>" would read as 103, and "<del>$20</del>$15" as two prices in force.
_MARKS = {"sup": ("\0", ""), "del": ("~~", "~~ "), "s": ("~~", "~~ "), "strike": ("~~", "~~ ")}
_HIDING_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.IGNORECASE)
_RAISED_NUMBER = re.compile(r"\0(?=[-−+]?\d)")
_MAX_SPAN = 50
_MAX_LABEL = 100
_MAX_INDENTS = 8


def html_to_markdown(chunks: Iterable[str], path: Path, max_chars: int | None) -> Iterator[str]:
    """The page piece by piece. One endless paragraph or table is refused before it ends."""
    page = _Page()
    for chunk in chunks:
        page.feed(chunk)
        if len(page.rawdata) > limits.ROW.size:
            raise limits.ROW.error(f"A tag, script or comment in {path}")
        limits.require_short_evidence(path, page.characters, max_chars)
        yield from page.finished
        page.finished.clear()
    page.finish()
    yield from page.finished


@dataclass
class _Cell:
    columns: int
    rows: int
    parts: list[str] = field(default_factory=list)


class _Page(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.finished: list[str] = []
        self.characters = 0
        self._parts: list[str] = []
        self._prefix = ""
        self._after_item = False
        self._unseen: list[str] = []
        self._is_code = False
        self._list_counts: list[int | None] = []
        self._tables = 0
        self._rows: list[list[_Cell]] = []

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        attributes = {name: value or "" for name, value in attrs}
        if self._unseen and tag in _ENDED_BY.get(self._unseen[0], ()):
            self._unseen.clear()
        if self._unseen:
            if tag == self._unseen[0]:
                self._unseen.append(tag)
        elif tag in _UNSEEN or (tag not in _ALWAYS_READ and _is_hidden(attributes)):
            self._unseen.append(tag)
        elif tag in ("td", "th") and self._tables == 1:
            self.characters += len(" | ")
            self._rows = self._rows or [[]]
            self._rows[-1].append(_Cell(_span(attributes.get("colspan")), _span(attributes.get("rowspan"))))
        elif tag in _BLOCKS:
            self._end_block()
            self._begin_block(tag, attributes)
        elif tag in ("br", "td", "th"):
            self._write("\n")
        elif tag in _MARKS and not self._is_code:
            self._write(_MARKS[tag][0])

    def handle_endtag(self, tag: str) -> None:
        if self._unseen and tag in _ENDED_BY.get(self._unseen[0], ()):
            self._unseen.clear()
        if self._unseen:
            if tag == self._unseen[0]:
                self._unseen.pop()
        elif tag in _MARKS and not self._is_code:
            self._write(_MARKS[tag][1])
        elif tag in _BLOCKS:
            self._end_block()
            self._prefix, self._is_code = "", self._is_code and tag != "pre"
            if tag in ("ul", "ol") and self._list_counts:
                self._list_counts.pop()
            elif tag == "table" and self._tables:
                self._tables -= 1
                self._end_table()

    def handle_data(self, data: str) -> None:
        if not self._unseen:
            text = data if self._is_code else re.sub(r"\s+", " ", data)
            self.characters += len(text.strip())
            self._write(text)

    def finish(self) -> None:
        # Not `close`, which takes quadratic time over tags that never end. Browsers show nothing of those either.
        self.feed("\n")
        self._end_block()
        self._tables = 0
        self._end_table()

    def _in_cell(self) -> bool:
        return bool(self._rows and self._rows[-1])

    def _write(self, text: str) -> None:
        (self._rows[-1][-1].parts if self._in_cell() else self._parts).append(text)

    def _begin_block(self, tag: str, attributes: dict[str, str]) -> None:
        if tag == "table":
            self._tables += 1
        elif tag == "tr" and self._tables == 1:
            self._rows.append([])
        elif tag == "pre":
            self._is_code = True
        elif tag in ("ul", "ol"):
            start = attributes.get("start", "")
            self._list_counts.append(None if tag == "ul" else int(start[:9]) - 1 if start.isdecimal() else 0)
        elif tag == "li":
            self._prefix = self._next_marker()
        elif tag in _HEADINGS:
            self._prefix = self._prefix or _HEADINGS[tag]

    def _next_marker(self) -> str:
        indent = "    " * min(len(self._list_counts) - 1, _MAX_INDENTS)
        if not self._list_counts or self._list_counts[-1] is None:
            return f"{indent}- "
        self._list_counts[-1] += 1
        return f"{indent}{self._list_counts[-1]}. "

    def _end_block(self) -> None:
        if self._in_cell():
            self._write("\n\n")
            return
        raw, self._parts = "".join(self._parts), []
        if not raw.strip():
            return
        text = "```\n" + raw.strip("\n") + "\n```" if self._is_code else self._prefix + _tidy(raw)
        is_item = bool(self._prefix) and not self._prefix.startswith("#")
        self.finished.append(("\n" if is_item and self._after_item else "\n\n") + text)
        self._prefix, self._after_item = "", is_item

    def _end_table(self) -> None:
        if self._tables:
            return
        grid, self._rows = [row for row in _spread(self._rows) if any(row)], []
        width = max(map(len, grid), default=0)
        if len(grid) > 1 and width > 1:
            rows = (pipe_row(row, len(row) if index else width, is_header=not index) for index, row in enumerate(grid))
            self.finished.append("\n\n" + "".join(rows).rstrip())
        else:
            # One row or one column is page layout, not data.
            self.finished += ["\n\n" + text for row in grid for text in dict.fromkeys(row) if text]
        self._after_item = False


def _spread(rows: list[list[_Cell]]) -> Iterator[list[str]]:
    """Each row with a merged cell's text in every place that it covers."""
    above: dict[int, tuple[str, int]] = {}
    for row in rows:
        placed, column = {index: (_repeated(text), left - 1) for index, (text, left) in above.items() if left > 1}, 0
        for cell in row:
            text = _tidy("".join(cell.parts))
            for _ in range(cell.columns if column < _MAX_SPAN else 1):
                while column in placed:
                    column += 1
                placed[column] = (text, cell.rows if column < _MAX_SPAN else 1)
                text = _repeated(text)
        above = placed
        yield [placed.get(index, ("", 0))[0] for index in range(max(placed, default=-1) + 1)]


def _repeated(text: str) -> str:
    """A label is worth repeating across a merged cell, and a paragraph is not."""
    return text if len(text) <= _MAX_LABEL else ""


def _tidy(text: str) -> str:
    text = _RAISED_NUMBER.sub("^", text).replace("\0", "")
    lines = "\n".join(" ".join(line.split()) for line in text.split("\n"))
    return re.sub(r"\n{3,}", "\n\n", lines).strip()


def _span(value: str | None) -> int:
    return min(max(int(value[:9]), 1), _MAX_SPAN) if value and value.isdecimal() else 1


def _is_hidden(attributes: dict[str, str]) -> bool:
    return "hidden" in attributes or bool(_HIDING_STYLE.search(attributes.get("style", "")))
