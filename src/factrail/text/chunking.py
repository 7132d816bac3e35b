"""Cutting a passage into sentences, rows and fields, each with what gives it meaning."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import count, permutations

from factrail.text.excerpt import Excerpt
from factrail.text.layout import SPEAKER, Element, read_layout, read_record, speakers_of
from factrail.text.literals import Node
from factrail.text.records import MAX_KEY_REPEATS, hours_in_words, key_in_words, keys_too_long, too_deep
from factrail.text.sentences import estimate_tokens, sentence_spans
from factrail.text.spans import Span
from factrail.text.tables import Line, read_tables
from factrail.text.visible import decoded, readable, visible

Context = tuple[str, ...]
Cells = tuple[tuple[str, str], ...]

_MAX_CHUNK_LENGTH = 320
_MAX_VALUE_LENGTH = 160
_MAX_LABEL_LENGTH = 120
_MAX_NAME_LENGTH = 60
_MAX_CONTEXT_TOKENS = 45
# Larger objects are not searched for the headers or the paging of each of their lists.
_MAX_SIBLINGS = 30
_CONSTANTS = {"true": "yes", "false": "no", "null": "unknown"}
_PARTIAL = "partial list"

# The conventions of APIs, matched against a key in lower-case words.
_NAME_KEY = re.compile(r"(?:.* )?(?:name|title|label)")
_UNIT_KEY = re.compile(r"(?:.* )?(?:currency(?: code)?|units?)")
_MORE_KEY = re.compile(r"has (?:more|next)(?: page)?|(?:is )?truncated|next(?: page)?(?: token| cursor| link| url)?")
_TOTAL_KEY = re.compile(r"total(?: count| results| items| hits| records| rows)?")

_SHOWN_OF = re.compile(r"(\d+) of (\d[\d,]*)")
_OMISSION = re.compile(r"(?:\.\.\.|…).{0,60}|[\[(].{0,60}(?:\.\.\.|…|\d more|truncated).{0,40}[\])]")
_ASIDE = re.compile(r"\([^()]*\)$")
_NUMBERING = re.compile(r"\(?\d{1,3}[.)]")
_CAMEL_HUMP = re.compile(r"(?<=[A-Z][a-z])(?=[A-Z][a-z]{2})")
_PADDED = re.compile(r"\d+:\d\d\D+\d+:\d\d")
_CODE_LINE = re.compile(r"\S(?:.*\S)?")


@dataclass(slots=True)
class Part:
    """A sentence, a row or a field, in plain words. `start` and `end` are its place in the passage."""

    text: str
    context: Context
    """What it stands under, the outermost first."""
    start: int
    end: int
    pointer: str | None = None
    table: int | None = None
    row: int | None = None
    partial: bool = False
    cells: Cells = ()
    unescaped: str | None = None
    """If it is part of a string in a record, that part without the string's escapes."""


@dataclass(frozen=True, slots=True)
class _Scope:
    """What the parts of a value inherit."""

    context: Context = ()
    pointer: str | None = None
    table: int | None = None
    row: int | None = None
    partial: bool = False
    depth: int = 0

    def under(self, *labels: str) -> "_Scope":
        context = _fitted((*self.context, *labels))
        return _Scope(context, self.pointer, self.table, self.row, self.partial, self.depth)

    def at(self, key: str | int) -> "_Scope":
        pointer = self.pointer
        if pointer is not None:
            pointer += "/" + str(key).replace("~", "~0").replace("/", "~1")
        return _Scope(self.context, pointer, self.table, self.row, self.partial, self.depth + 1)

    def as_row(self, table: int, row: int) -> "_Scope":
        return _Scope(self.context, self.pointer, table, row, self.partial, self.depth)

    def part(self, text: str, start: int, end: int, cells: Cells = ()) -> Part:
        return Part(text, self.context, start, end, self.pointer, self.table, self.row, self.partial, cells)


@dataclass(slots=True)
class Chunker:
    """Cuts the passages of one piece of evidence, and numbers their tables."""

    max_depth: int
    _tables: Iterator[int] = field(default_factory=count)

    def cut(self, text: str) -> tuple[str, list[Part]]:
        """The title of a text or a record, and its parts in order."""
        try:
            return self._cut(text)
        except RecursionError:
            raise too_deep(self.max_depth) from None

    def _cut(self, text: str) -> tuple[str, list[Part]]:
        parts = []
        title = ""
        allowance = MAX_KEY_REPEATS * len(text)
        if record := read_record(text, self.max_depth):
            title = _name(record)
            found = self._value(record, _Scope(pointer=""))
        else:
            shown = visible(text)
            elements = read_layout(shown.text, self.max_depth)
            if elements and elements[0].kind == "title":
                title = _as_label(readable(elements[0].content.text))
            found = _placed(self._elements(elements, _Scope(), has_title=bool(title)), shown)
        for part in found:
            if (allowance := allowance - len(part.pointer or "")) < 0:
                raise keys_too_long()
            if any(map(str.isalnum, part.text)):
                parts.append(part)
        return title, parts

    def _elements(self, elements: list[Element], outer: _Scope, has_title: bool = False) -> Iterator[Part]:
        speakers = speakers_of(elements)
        notices = _notices(elements)
        outline = _Outline()
        for place, element in enumerate(elements):
            scope = outer.under(*outline.enter(element, speakers))
            if notice := notices.get(place):
                scope = replace(scope.under(notice), partial=True)
            if element.record:
                yield from self._value(element.record, scope.under(_name(element.record)))
            elif element.kind == "table":
                yield from self._table(element, scope)
            elif element.kind == "code":
                yield from _code(element.content, scope)
            else:
                parts = _sentences(element, scope, speakers)
                if parts and not (has_title and place == 0):
                    outline.leave(element, parts[-1].text, is_whole=len(parts) == 1)
                yield from parts

    def _table(self, element: Element, scope: _Scope) -> Iterator[Part]:
        for table in read_tables(element.lines):
            number, inner = next(self._tables), scope.under(*table.captions)
            is_kept = all(_as_label(caption) in inner.context for caption in table.captions)
            if not (table.rows and is_kept) or max(map(len, table.headers)) > _MAX_LABEL_LENGTH:
                for line in table.header_lines:
                    yield from self._row(_as_node(line, []), scope)
            headers = [header[:_MAX_LABEL_LENGTH].rstrip(":,").replace("_", " ") for header in table.headers]
            for row, (sections, line) in enumerate(table.rows):
                labels = [section[:_MAX_LABEL_LENGTH] for section in sections]
                yield from self._row(_as_node(line, headers), inner.under(*labels).as_row(number, row))

    def _value(self, node: Node, scope: _Scope) -> Iterator[Part]:
        """The parts of a value whose pointer `scope` has already."""
        if scope.depth > self.max_depth:
            raise too_deep(self.max_depth)
        label = _label(node)
        if not node.children and _is_short(node):
            text, cells = _in_words(node)
            yield scope.part(text, node.start, node.end, cells)
            return
        if len(label) > _MAX_LABEL_LENGTH:
            yield scope.part(label[:_MAX_CHUNK_LENGTH], node.start, node.start + len(label))
        if node.value:
            yield from self._string(node.value, scope.under(label))
        elif node.is_list:
            yield from self._list(node, scope.under(label))
        else:
            scope = scope.under(label, _name(node) if label else "", *_units(node))
            for child in _with_columns_applied(node):
                yield from self._member(child, node, scope)

    def _member(self, child: Node, parent: Node, scope: _Scope) -> Iterator[Part]:
        scope = scope.at(child.key)
        if child.is_list and (notice := _paging(child, parent)):
            return self._list(child, replace(scope.under(notice, _label(child)), partial=True))
        return self._value(child, scope)

    def _list(self, node: Node, scope: _Scope) -> Iterator[Part]:
        if node.is_cut_off and not scope.partial:
            scope = replace(scope.under(_PARTIAL), partial=True)
        table = next(self._tables)
        for row, child in enumerate(node.children):
            inner = scope.at(child.key).as_row(table, row)
            if child.children and (not child.is_list or all(map(_is_short, child.children))):
                yield from self._row(child, inner)
            elif child.children or not _is_short(child):
                yield from self._value(child, inner)
            else:
                text, cells = _in_words(child)
                yield inner.part(text, child.start, child.end, tuple((_label(node), value) for _, value in cells))

    def _row(self, row: Node, scope: _Scope) -> Iterator[Part]:
        """A row is one part. If it is too long for that, each part stands under the row's name."""
        members = _with_columns_applied(row)
        worded = [_in_words(cell) if _is_short(cell) else None for cell in members]
        short = [words for words in worded if words and words[0]]
        text = "; ".join(text for text, _ in short)
        if None not in worded and len(text) <= _MAX_CHUNK_LENGTH:
            cells = tuple(cell for _, cells in short for cell in cells)
            if len(cells) == 2 and cells[1][0] == "value" and _NAME_KEY.fullmatch(cells[0][0]):
                text = f"{cells[0][1]}: {cells[1][1]}"
            yield scope.part(text, row.start, row.end, cells)
            return
        name = text if len(text) <= _MAX_NAME_LENGTH + 20 else _name(row) or (short[0][0] if short else "")
        scope = scope.under(name.replace(": ", " ").replace("; ", ", "))
        run: list[Part] = []
        for cell, words in zip(members, worded, strict=True):
            if run and (words is None or sum(len(part.text) + 2 for part in run) + len(words[0]) > _MAX_CHUNK_LENGTH):
                yield _joined(run, "; ", scope)
                run = []
            if words is None:
                yield from self._member(cell, row, scope)
            elif words[0]:
                run.append(scope.at(cell.key).part(words[0], cell.start, cell.end, words[1]))
        if run:
            yield _joined(run, "; ", scope)

    def _string(self, string: Excerpt, scope: _Scope) -> Iterator[Part]:
        """A long string is read as a passage is. A pointer cannot lead into it."""
        shown = visible(string.text)
        inner = replace(scope, depth=scope.depth + 1)
        for part in _placed(self._elements(read_layout(shown.text, self.max_depth), inner), shown):
            part.pointer = scope.pointer
            part.unescaped = part.unescaped or string.text[part.start : part.end]
            yield from _placed(iter([part]), string)


class _Outline:
    """The headings, lead-ins, captions and speaker that are in force, as a text is read from the top."""

    def __init__(self) -> None:
        self._headings: list[tuple[int, str]] = []
        self._lead_ins: list[tuple[int, str]] = []
        self._captions: list[str] = []
        self._speaker = ""
        self._after_heading = False

    def enter(self, element: Element, speakers: set[str]) -> list[str]:
        """The context of the next element."""
        captions, self._captions = self._captions, self._captions if element.kind == "paragraph" else []
        after_heading, self._after_heading = self._after_heading, element.kind == "heading"
        if element.kind == "heading":
            # Headings of one level with nothing between them are the lines of one heading.
            kept = [(level, text) for level, text in self._headings if level < element.level + after_heading]
            self._headings, self._lead_ins, self._speaker = kept[-6:], [], ""
            return [text for _, text in self._headings]
        self._lead_ins = [(rank, text) for rank, text in self._lead_ins if rank < _rank(element)][-6:]
        turn = SPEAKER.match(element.content.text) if element.kind == "paragraph" else None
        if turn and turn["name"] in speakers:
            self._speaker = turn["name"]
        headings = [*(text for _, text in self._headings), self._speaker]
        lead_ins = [text for _, text in self._lead_ins]
        return [*headings, *captions, *lead_ins] if element.kind in ("table", "record") else [*headings, *lead_ins]

    def leave(self, element: Element, last_sentence: str, is_whole: bool) -> None:
        """Note what an element of prose says about those after it."""
        if element.kind in ("title", "heading"):
            self._headings.append((element.level, last_sentence))
        elif element.kind == "item" or last_sentence.endswith(":"):
            self._lead_ins.append((_rank(element), last_sentence))
        elif is_whole and not last_sentence.endswith((".", "!", "?")):
            self._captions = [*self._captions[-1:], last_sentence]
            self._lead_ins.append((_rank(element), last_sentence))
        else:
            aside = _ASIDE.search(last_sentence.rstrip("."))
            self._captions = [aside[0]] if aside else []


def _rank(element: Element) -> int:
    """A lead-in applies to what follows it at a higher rank."""
    return {"paragraph": 2 * element.level, "item": 2 * element.level + 1}.get(element.kind, 1)


def _sentences(element: Element, scope: _Scope, speakers: set[str]) -> list[Part]:
    content = element.content
    is_label = element.kind in ("title", "heading") and len(content) <= _MAX_LABEL_LENGTH
    spans = [(0, len(content))] if is_label else _sentence_spans(content.text)
    parts = []
    inner = scope
    for start, end in spans:
        said = start
        turn = SPEAKER.match(content.text, start, end) if element.kind in ("paragraph", "item") else None
        if turn and (turn["name"] in speakers or (len(spans) > 1 and (start == 0 or inner is not scope))):
            before = scope.context[:-1] if scope.context and scope.context[-1] in speakers else scope.context
            inner = replace(scope, context=before).under(turn["name"])
            said = turn.end() if turn.end() < end and turn.start("name") == start else start
        if span := content[start:end].span():
            parts.append(inner.part(readable(content.text[said:end]), *span))
    return parts


def _sentence_spans(text: str) -> list[Span]:
    """Sentences, without a break after an item's number, or inside a speaker's name, an address or a dotted name."""
    spans: list[Span] = []
    label_end = label.end() if (label := SPEAKER.match(text)) else 0
    for start, end in sentence_spans(text):
        left, right = spans[-1] if spans else (0, 0)
        is_dotted = right == start and text[start - 1 : start] in (".", "?") and end - left < 2 * _MAX_CHUNK_LENGTH
        if spans and (is_dotted or start < label_end or _NUMBERING.fullmatch(text, left, right)):
            spans[-1] = (left, end)
        else:
            spans.append((start, end))
    return spans


def _code(code: Excerpt, scope: _Scope) -> Iterator[Part]:
    """Runs of lines. The model sees no line breaks, so a semicolon stands for one that nothing else shows."""
    run: list[Part] = []
    offset = code.origins[0] if code else 0
    for line in _CODE_LINE.finditer(code.text):
        for start, end in sentence_spans(line[0]) if len(line[0]) > _MAX_CHUNK_LENGTH else [(0, len(line[0]))]:
            if run and sum(len(part.text) for part in run) + end - start > _MAX_VALUE_LENGTH:
                yield _joined(run, " ", scope)
                run = []
            text = " ".join(line[0][start:end].split())
            if run and run[-1].text[-1] not in "{[(,;:\\" and text[0] not in "}])":
                run[-1].text += " ;"
            run.append(scope.part(text, offset + line.start() + start, offset + line.start() + end))
    if run:
        yield _joined(run, " ", scope)


def _joined(run: list[Part], separator: str, scope: _Scope) -> Part:
    if len(run) == 1:
        return run[0]
    cells = tuple(cell for part in run for cell in part.cells)
    return scope.part(separator.join(part.text for part in run), run[0].start, run[-1].end, cells)


def _placed(parts: Iterator[Part], source: Excerpt) -> Iterator[Part]:
    """Move the parts' offsets from `source`'s text to the text that it came from."""
    for part in parts:
        if isinstance(source.origins, range):
            part.start, part.end = source.origins.start + part.start, source.origins.start + part.end
        elif span := source[part.start : part.end].span():
            part.start, part.end = span
        else:
            continue
        yield part


def _notices(elements: list[Element]) -> dict[int, str]:
    """For the elements of lists and tables that are said to be incomplete, the notice."""
    notices: dict[int, str] = {}
    start = 0
    for end, element in enumerate(elements, 1):
        if element.kind not in ("item", "table"):
            start = end
        elif end == len(elements) or element.kind == "table" or elements[end].kind != "item":
            size = len(element.lines) - 1 if element.lines else end - start
            before = elements[start - 1].content.text[-_MAX_LABEL_LENGTH:] if start else ""
            after = elements[end].content.text[:_MAX_LABEL_LENGTH] if end < len(elements) else ""
            counts = [match for match in _SHOWN_OF.finditer(f"{before}\n{after}") if match[1] == str(size) != match[2]]
            last = element.content.text[-_MAX_LABEL_LENGTH:].rpartition("\n")[2]
            if counts or _OMISSION.fullmatch(after) or _OMISSION.fullmatch(last):
                notice = f"{_PARTIAL}, {counts[0][0]}" if counts else _PARTIAL
                notices |= dict.fromkeys(range(start, end), notice)
            start = end
    return notices


def _paging(rows: Node, parent: Node) -> str:
    """The notice that a list is one page of more, from the fields beside it or in an object beside it."""
    if len(parent.children) > _MAX_SIBLINGS:
        return ""
    fields = [
        inner for child in parent.children if not child.is_list for inner in child.children[:_MAX_SIBLINGS] or [child]
    ]
    values = {_label(node).lower(): node.value.text for node in fields if node.value}
    totals = [value for key, value in values.items() if _TOTAL_KEY.fullmatch(key) and value.isdecimal()]
    has_more = any(_MORE_KEY.fullmatch(key) and value not in ("false", "null", "0") for key, value in values.items())
    # A bare "total" is as often a sum of money, so it needs a page beside it.
    is_paged = "total" not in values or not values.keys().isdisjoint(("page", "offset", "limit", "per page"))
    if totals and (has_more or is_paged) and float(totals[0]) > len(rows.children):
        return f"{_PARTIAL}, {len(rows.children)} of {totals[0]}"
    return _PARTIAL if has_more else ""


def _with_columns_applied(parent: Node) -> list[Node]:
    """An object's members. A list of names beside rows of as many values becomes their headers."""
    lists = [child for child in parent.children if child.is_list] if len(parent.children) <= _MAX_SIBLINGS else []
    for columns, rows in permutations(lists, 2):
        if not all(row.is_list and len(row.children) == len(columns.children) for row in rows.children):
            continue
        names = [name.value.text if name.is_string and name.value else _name(name) for name in columns.children]
        if all(names):
            for row in rows.children:
                for cell, name in zip(row.children, names, strict=True):
                    cell.label = _key_in_words(name[:_MAX_LABEL_LENGTH])
            return [child for child in parent.children if child is not columns or columns.children[0].children]
    return parent.children


def _as_node(line: Line, headers: list[str]) -> Node:
    cells = []
    for column, (cell, text) in enumerate(zip(line.cells, line.texts, strict=True)):
        if text:
            value = cell.spelled(text) if text != cell.text and len(text) <= _MAX_VALUE_LENGTH else cell
            label = headers[column] if column < len(headers) else ""
            cells.append(Node(cell.origins[0], cell.origins[-1] + 1, value, key=column, label=label, is_string=True))
    return Node(*line.span, children=cells)


def _label(node: Node) -> str:
    if node.label is not None:
        return node.label
    return _key_in_words(node.key) if isinstance(node.key, str) else ""


@lru_cache(maxsize=4096)
def _key_in_words(key: str) -> str:
    return key_in_words(_CAMEL_HUMP.sub(" ", decoded(key)))


def _is_short(node: Node) -> bool:
    """Whether a value can be put into words in one line. A list of several objects is a table of its own."""
    if node.value is not None:
        text = node.value.text
        return len(text) <= _MAX_VALUE_LENGTH and "\n" not in text.strip() and not text.startswith(('{"', '[{"'))
    if node.end - node.start > 4 * _MAX_CHUNK_LENGTH or node.is_cut_off:
        return False
    if node.is_list and len(node.children) > 1 and node.children[0].children:
        return False
    return all(map(_is_short, node.children)) and len(_in_words(node)[0]) <= _MAX_CHUNK_LENGTH


def _in_words(node: Node) -> tuple[str, Cells]:
    """A short value after its key, and its cells. Models take "pool: null" for a pool, so constants become words."""
    label = _label(node)
    cells: Cells
    if node.value is not None:
        value = decoded(node.value.text)
        cells = ((label, value),)
        words = _with_hours(value) if node.is_string else _CONSTANTS.get(value, value)
        words = words or '""' * bool(label)
    else:
        inner = [_in_words(child) for child in node.children]
        cells = tuple((f"{label} {key}".strip(), value) for _, some in inner for key, value in some)
        words = ", ".join(text for text, _ in inner) or "none" * bool(label)
        if inner and not node.is_list:
            words = f"({words})"
    return f"{label}: {words}" if label else words, cells


def _with_hours(value: str) -> str:
    """Opening hours by the twelve-hour clock. An answer may repeat "09:00-17:30" as it is, but not "9:0-17:30"."""
    hours = hours_in_words(value)
    return f"{value} ({hours})" if hours != value and _PADDED.fullmatch(value) else hours


def _name(node: Node) -> str:
    """What tells an object from its like: a field called a name, or else a row's or a record's first string."""
    if node.is_list:
        return ""
    strings = [
        (_label(child), decoded(child.value.text))
        for child in node.children
        if child.is_string and child.value and len(child.value) <= _MAX_NAME_LENGTH
    ]
    if named := next((value for key, value in strings if _NAME_KEY.fullmatch(key.lower())), ""):
        return named
    if not strings:
        return ""
    opens_record = node.key == "" and node.children[0].is_string and strings[0][1][:1].isalpha()
    return " ".join(strings[0]).strip()[:_MAX_LABEL_LENGTH] if opens_record or isinstance(node.key, int) else ""


def _units(node: Node) -> list[str]:
    """The currency or unit that an object gives for its other values."""
    units = [child for child in node.children if _UNIT_KEY.fullmatch(_label(child).lower()) and _is_short(child)]
    return [_in_words(unit)[0].replace(": ", " ") for unit in units[:3] if unit.is_string or unit.children]


def _as_label(text: str) -> str:
    return text.removesuffix("->").rstrip(" :,.")


@lru_cache(maxsize=4096)
def _fitted(labels: Context) -> Context:
    """The labels that are worth repeating with each part. Of a long lead-in, its closing "(in millions)" is."""
    kept = list(dict.fromkeys(filter(None, map(_as_label, labels))))
    sizes = [estimate_tokens(label[: 10 * _MAX_CONTEXT_TOKENS]) for label in kept]
    while sum(sizes) > _MAX_CONTEXT_TOKENS:
        longest = sizes.index(max(sizes))
        aside = _ASIDE.search(kept[longest], 1)
        kept[longest] = aside[0] if aside else ""
        sizes[longest] = estimate_tokens(kept[longest])
    return tuple(filter(None, kept))
