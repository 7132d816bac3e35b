"""Cutting a passage into sentences, rows and fields, each with what gives it meaning."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import count

from factrail.text.excerpt import Excerpt
from factrail.text.layout import Element, read_layout, read_record, speakers_of
from factrail.text.literals import Node
from factrail.text.nodes import (
    NAME_KEY,
    as_node,
    in_words,
    is_assistant_turn,
    is_short,
    label_of,
    name_of,
    paging_notice,
    units_of,
    with_columns_applied,
)
from factrail.text.parts import MAX_CHUNK_LENGTH, MAX_LABEL_LENGTH, PARTIAL, Part, Scope, as_label, joined, placed
from factrail.text.prose import Outline, code_parts, partial_notices, sentence_parts
from factrail.text.records import MAX_KEY_REPEATS, MAX_NAME_LENGTH, keys_too_long, too_deep
from factrail.text.tables import read_tables
from factrail.text.visible import readable, visible


@dataclass(slots=True)
class Chunker:
    """Cuts the passages of one piece of evidence, and numbers their tables."""

    max_depth: int
    assistant_turns: int = 0
    """How many were left out. An answer must not be supported by itself, or by an earlier one."""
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
            if not self._prune(record):
                return "", []
            title = name_of(record)
            found = self._value(record, Scope(pointer=""))
        else:
            shown = visible(text)
            elements = read_layout(shown.text, self.max_depth)
            if elements and elements[0].kind == "title":
                title = as_label(readable(elements[0].content.text))
            found = placed(self._elements(elements, Scope(), has_title=bool(title)), shown)
        for part in found:
            if (allowance := allowance - len(part.pointer or "")) < 0:
                raise keys_too_long()
            if any(map(str.isalnum, part.text)):
                parts.append(part)
        return title, parts

    def _elements(self, elements: list[Element], outer: Scope, has_title: bool = False) -> Iterator[Part]:
        speakers = speakers_of(elements)
        notices = partial_notices(elements)
        outline = Outline()
        for place, element in enumerate(elements):
            scope = outer.under(*outline.enter(element, speakers))
            if notice := notices.get(place):
                scope = replace(scope.under(notice), partial=True)
            if element.record:
                if self._prune(element.record):
                    yield from self._value(element.record, scope.under(name_of(element.record)))
            elif element.kind == "table":
                yield from self._table(element, scope)
            elif element.kind == "code":
                yield from code_parts(element.content, scope)
            else:
                parts = sentence_parts(element, scope, speakers)
                if parts and not (has_title and place == 0):
                    outline.leave(element, parts[-1].text, is_whole=len(parts) == 1)
                yield from parts

    def _table(self, element: Element, scope: Scope) -> Iterator[Part]:
        for table in read_tables(element.lines):
            number, inner = next(self._tables), scope.under(*table.captions)
            is_kept = all(as_label(caption) in inner.context for caption in table.captions)
            if not (table.rows and is_kept) or max(map(len, table.headers)) > MAX_LABEL_LENGTH:
                for line in table.header_lines:
                    yield from self._row(as_node(line, []), scope)
            headers = [header[:MAX_LABEL_LENGTH].rstrip(":,").replace("_", " ") for header in table.headers]
            for row, (sections, line) in enumerate(table.rows):
                labels = [section[:MAX_LABEL_LENGTH] for section in sections]
                if self._prune(node := as_node(line, headers)):
                    yield from self._row(node, inner.under(*labels).as_row(number, row))

    def _prune(self, node: Node) -> bool:
        """Take the assistant's turns out of `node`, and say whether anything of it is left."""
        if is_assistant_turn(node):
            self.assistant_turns += 1
            return False
        had_members = bool(node.children)
        node.children = [child for child in node.children if not child.children or self._prune(child)]
        return bool(node.children) or not had_members

    def _value(self, node: Node, scope: Scope) -> Iterator[Part]:
        """The parts of a value whose pointer `scope` has already."""
        if scope.depth > self.max_depth:
            raise too_deep(self.max_depth)
        label = label_of(node)
        if not node.children and is_short(node):
            text, cells = in_words(node)
            yield scope.part(text, node.start, node.end, cells)
            return
        if len(label) > MAX_LABEL_LENGTH:
            yield scope.part(label[:MAX_CHUNK_LENGTH], node.start, node.start + len(label))
        if node.value:
            yield from self._string(node.value, scope.under(label))
        elif node.is_list:
            yield from self._list(node, scope.under(label))
        else:
            scope = scope.under(label, name_of(node) if label else "", *units_of(node))
            for child in with_columns_applied(node):
                yield from self._member(child, node, scope)

    def _member(self, child: Node, parent: Node, scope: Scope) -> Iterator[Part]:
        scope = scope.at(child.key)
        if child.is_list and (notice := paging_notice(child, parent)):
            return self._list(child, replace(scope.under(notice, label_of(child)), partial=True))
        return self._value(child, scope)

    def _list(self, node: Node, scope: Scope) -> Iterator[Part]:
        if node.is_cut_off and not scope.partial:
            scope = replace(scope.under(PARTIAL), partial=True)
        table = next(self._tables)
        for row, child in enumerate(node.children):
            inner = scope.at(child.key).as_row(table, row)
            if child.children and (not child.is_list or all(map(is_short, child.children))):
                yield from self._row(child, inner)
            elif child.children or not is_short(child):
                yield from self._value(child, inner)
            else:
                text, cells = in_words(child)
                yield inner.part(text, child.start, child.end, tuple((label_of(node), value) for _, value in cells))

    def _row(self, row: Node, scope: Scope) -> Iterator[Part]:
        """A row is one part. If it is too long for that, each part stands under the row's name."""
        members = with_columns_applied(row)
        worded = [in_words(cell) if is_short(cell) else None for cell in members]
        short = [words for words in worded if words and words[0]]
        text = "; ".join(text for text, _ in short)
        if None not in worded and len(text) <= MAX_CHUNK_LENGTH:
            cells = tuple(cell for _, cells in short for cell in cells)
            if len(cells) == 2 and cells[1][0] == "value" and NAME_KEY.fullmatch(cells[0][0]):
                text = f"{cells[0][1]}: {cells[1][1]}"
            yield scope.part(text, row.start, row.end, cells)
            return
        name = text if len(text) <= MAX_NAME_LENGTH + 20 else name_of(row) or (short[0][0] if short else "")
        scope = scope.under(name.replace(": ", " ").replace("; ", ", "))
        run: list[Part] = []
        for cell, words in zip(members, worded, strict=True):
            if run and (words is None or sum(len(part.text) + 2 for part in run) + len(words[0]) > MAX_CHUNK_LENGTH):
                yield joined(run, "; ", scope)
                run = []
            if words is None:
                yield from self._member(cell, row, scope)
            elif words[0]:
                run.append(scope.at(cell.key).part(words[0], cell.start, cell.end, words[1]))
        if run:
            yield joined(run, "; ", scope)

    def _string(self, string: Excerpt, scope: Scope) -> Iterator[Part]:
        """A long string is read as a passage is. A pointer cannot lead into it."""
        shown = visible(string.text)
        inner = replace(scope, depth=scope.depth + 1)
        for part in placed(self._elements(read_layout(shown.text, self.max_depth), inner), shown):
            part.pointer = scope.pointer
            part.unescaped = part.unescaped or string.text[part.start : part.end]
            yield from placed(iter([part]), string)
