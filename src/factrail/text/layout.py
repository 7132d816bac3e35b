"""The layout of a passage: its headings, paragraphs and items, and the tables, records and code between them."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import groupby
from typing import Literal

from factrail.text.excerpt import Excerpt
from factrail.text.literals import Node, NotALiteralError, parse_literal
from factrail.text.markdown import read_blocks
from factrail.text.spans import Span, line_spans
from factrail.text.tables import Line, find_table

_CLOCK = r"[\[(]?(?:[\d./-]{6,10},? )?\d\d?(?::\d\d){1,2}(?:\.\d+)?(?: ?[AaPp][Mm])?[\])]?"
_NAME = r"(?:[A-Z][a-z]{0,3}\.|[\w'’#-]{1,30}+)"
SPEAKER = re.compile(
    rf"(?:{_CLOCK}(?: -)? )?\**(?P<name>[#@]?(?=[^\W\d]){_NAME}(?:,? {_NAME}){{0,3}}(?: \([^()\n]{{1,40}}\))?)"
    rf"(?: {_CLOCK})?\**:\**(?:\s+|$)"
)
_FENCE = re.compile(r"[\s>]*+(`{3,}+|~{3,}+)[ \t]*+([\w-]*+)[^`]*")
_TEXT_LANGUAGES = {"text", "txt", "plain", "plaintext", "markdown", "md", "csv", "tsv"}
_LITERAL = re.compile(r"""\{(?<![\w(\[]\{)\s*+["']|\[(?<![\w(\[]\[)(?:\s*+\{\s*+["']|[("'\[]|[A-Z]\w*+\(\w+=)""")
_WHOLE_LITERAL = re.compile(r"""\s*+(?=\{\s*+["'}]|\[\s*+(?:[-\d"'{\[(\]]|true|false|null|[A-Z]\w*+\())""")
_LAST_BRACKET = re.compile(r"(?<!\S)[\[{]")
_LINE_END = re.compile(r"[ \t,]*+(?:[\r\n]|\Z)")
# A command after its prompt, or a call of a tool, heads the output below it.
_COMMAND = re.compile(r"(?:\$|>>>|\w+=[>#]) [A-Za-z./].*|[a-z][\w.]++\(.*\)(?: ->)?")
_ITEM_NUMBER = re.compile(r"\d{1,3}[.)]\s+$")
_LONG_LINE = re.compile(r"^.{101}", re.MULTILINE)
_MAX_TITLE_LENGTH = 120


@dataclass(slots=True)
class Element:
    """A part of a passage."""

    kind: Literal["title", "heading", "paragraph", "item", "code", "table", "record"]
    content: Excerpt
    level: int = 0
    """A heading's level, or the indentation of anything else."""
    lines: list[Line] = field(default_factory=list)
    record: Node | None = None


def read_record(text: str, max_depth: int) -> Node | None:
    """The JSON or Python literal that is all of `text`, if there is one."""
    if not (opening := _WHOLE_LITERAL.match(text)):
        return None
    try:
        record = parse_literal(Excerpt.of(text), opening.end(), max_depth)
    except NotALiteralError:
        return None
    return None if text[record.end :].strip() else record


def read_layout(text: str, max_depth: int) -> list[Element]:
    """The elements of `text`, in order."""
    source = Excerpt.of(text)
    lines = line_spans(text)
    elements: list[Element] = []
    prose_start = scanned = number = 0
    while number < len(lines):
        start, end = lines[number]
        found: list[Element] = []
        number += 1
        if start < prose_start or start == end:
            continue
        if fence := _FENCE.fullmatch(text, start, end):
            found, end = _fenced(source, lines, number, fence, max_depth)
        elif table := find_table(text, lines, number - 1):
            end = lines[table[1] - 1][1]
            found = [Element("table", source[start:end], lines=table[0])]
        elif end - start <= _MAX_TITLE_LENGTH and _COMMAND.fullmatch(text, start, end):
            found = [Element("heading", source[start:end], 7)]
        else:
            record, scanned = _record_in_line(source, max(start, scanned), end, max_depth)
            if record is None:
                continue
            start, end = record.start, record.end
            found = [Element("record", source[start:end], record=record)]
        elements += [*_prose(source[prose_start:start], not elements, is_last=False), *found]
        prose_start = end
    elements += _prose(source[prose_start:], not elements, is_last=True)
    return list(_with_json_lines_joined(elements, source))


def speakers_of(elements: list[Element]) -> set[str]:
    """The labels that open paragraphs, if they take turns as in a dialogue."""
    turns = [SPEAKER.match(element.content.text) for element in elements if element.kind == "paragraph"]
    counts = Counter(turn["name"] for turn in turns if turn)
    someone_speaks_again = 1 < len(counts) < counts.total()
    return set(counts) if someone_speaks_again and 3 * counts.total() >= len(turns) else set()


def _with_json_lines_joined(elements: list[Element], source: Excerpt) -> Iterator[Element]:
    for are_objects, group in groupby(elements, lambda element: bool(element.record and not element.record.is_list)):
        run = list(group)
        if are_objects and len(run) > 1:
            rows = [replace(element.record, key=row) for row, element in enumerate(run) if element.record]
            whole = Node(rows[0].start, rows[-1].end, children=rows)
            run = [Element("record", source[whole.start : whole.end], record=whole)]
        yield from run


def _fenced(
    source: Excerpt, lines: list[Span], first: int, fence: re.Match[str], max_depth: int
) -> tuple[list[Element], int]:
    """What stands in a fence, and where the fence ends."""
    closings = (lines[n] for n in range(first, len(lines)) if source.text[slice(*lines[n])].strip("> \t") == fence[1])
    inner_end, end = next(closings, (len(source), len(source)))
    inner = source[fence.end() : inner_end]
    if (record := read_record(inner.text, max_depth)) and not record.is_cut_off:
        return [Element("record", inner, record=parse_literal(source, fence.end(), max_depth))], end
    if fence[2].lower() in _TEXT_LANGUAGES:
        inside = [line for line in lines[first : first + inner.text.count("\n")] if line[1] <= inner_end]
        table = find_table(source.text, inside, 0)
        if table and table[1] == len(inside):
            return [Element("table", inner, lines=table[0])], end
        return list(_prose(inner, is_first=False, is_last=False)), end
    return [Element("code", inner)], end


def _record_in_line(source: Excerpt, position: int, end: int, max_depth: int) -> tuple[Node | None, int]:
    """The literal that starts in this line and ends a line, as none in a sentence does, and how far was scanned."""
    while opening := _LITERAL.search(source.text, position, max(position, end)) or _alone(source.text, position, end):
        try:
            record = parse_literal(source, opening.start(), max_depth)
        except NotALiteralError as error:
            position = max(error.position, opening.end())
            continue
        if record.is_cut_off or _LINE_END.match(source.text, record.end):
            return record, record.end
        position = record.end
    return None, position


def _alone(text: str, position: int, end: int) -> re.Match[str] | None:
    """The bracket that ends a line, as in indented JSON."""
    return _LAST_BRACKET.search(text, max(position, end - 1), end) if position < end else None


def _prose(source: Excerpt, is_first: bool, is_last: bool) -> Iterator[Element]:
    if not source.text.strip():
        return
    cuts = [0]
    if is_first and (title := _title(source.text, is_last)):
        yield Element("title", source[slice(*title)])
        cuts = [title[1]]
    # A turn starts a paragraph however long the line before it is.
    turns = (start for start, end in line_spans(source.text, cuts[0]) if SPEAKER.match(source.text[start:end]))
    cuts += [start for start in turns if not source.text[start].islower()]
    for start, end in zip(cuts, [*cuts[1:], len(source)], strict=True):
        yield from _blocks(source[start:end])


def _blocks(source: Excerpt) -> Iterator[Element]:
    for block in read_blocks(source):
        if not block.content:
            continue
        start = block.content.origins[0] - source.origins[0]
        marker = source.text[max(0, start - 8) : start].rpartition("\n")[2]
        if block.kind == "heading":
            yield Element("heading", block.content, marker.count("#") or (6 if block.content.text[0] == "*" else 1))
        elif block.kind == "item":
            number = _ITEM_NUMBER.search(marker)
            content = Excerpt.join([source[start - len(number[0]) : start], block.content]) if number else block.content
            yield Element("item", content, block.indent)
        else:
            is_definition = block.content.text.startswith(": ")
            yield Element("paragraph", block.content[2 * is_definition :], block.indent + 2 * is_definition)


def _title(text: str, is_last: bool) -> Span | None:
    """The first line, if it is no sentence and stands apart from what follows."""
    start = len(text) - len(text.lstrip())
    first, line_break, rest = text[start:].partition("\n")
    first, second = first.rstrip(), rest.partition("\n")[0].strip()
    if len(first) > _MAX_TITLE_LENGTH or not (line_break and first[0].isalnum()) or first.rstrip('"”')[-1] in ".,;:!。":
        return None
    if (is_last and not rest.strip()) or second.startswith(("==", "--")) or re.match(r"\d+[.)] ", second):
        return None
    if SPEAKER.match(first) and SPEAKER.match(rest.lstrip()):
        return None
    is_wrapped = second[:1].islower() or (len(first) > 54 and bool(second) and not _LONG_LINE.search(rest))
    stands_apart = not second or second[0] in "-*•#(" or len(second) > 100 or second[-1] in ".!?:—。"
    return (start, start + len(first)) if stands_apart and not is_wrapped else None
