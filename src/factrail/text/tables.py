"""Tables in a text (pipes, CSV, TSV or aligned columns), with each cell under its full header."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import accumulate, pairwise, zip_longest

from factrail.text.excerpt import Excerpt
from factrail.text.spans import Span
from factrail.text.visible import readable

_RULE = re.compile(r"[\s|+:=─┼├┤┬┴┌┐└┘-]*+")
_BORDER = re.compile(r"(?<!\\)\||│")
_FIELDS = {mark: re.compile(rf'{mark} *+(?:"((?:[^"]|"")*+)"|([^{mark}]*+))') for mark in "\t,;"}
_COLUMN = re.compile(r"\S+(?: \S+)*")
_YEAR = re.compile(r"(?<![\d,.$])(?:19|20)\d\d(?![\d%]|[,.]\d)")
_QUANTITY = re.compile(r"[^\w'’‘]*+(?:[A-Z]{1,3}\W{1,2})?(?!000)\d[\d,.:/ -]*+\W*+[a-zA-Z]{0,3}\W*+(?:\(\d\))?")
_NUMBER_WORD = re.compile(r"(?<!\S)\W?\d")
# A corner cell such as "(in millions)", "£m" or "At December 31:" describes the table, and not the first column.
_CAPTION = re.compile(r"^\(.*\)$|[$£€¥]|[:,]$|(?:\S+ ){5}")
_MAX_HEADER_ROWS = 5
_MAX_PLAIN_HEADER_LENGTH = 40

Split = Callable[[str], list[Span] | None]


@dataclass(frozen=True, slots=True)
class Line:
    """A line of a table."""

    span: Span
    cells: list[Excerpt]
    texts: list[str]
    """The cells without markup."""


@dataclass(frozen=True, slots=True)
class Table:
    """Rows under one set of headers."""

    captions: list[str]
    """What the header rows say of all the columns."""
    headers: list[str]
    header_lines: list[Line]
    rows: list[tuple[tuple[str, ...], Line]]
    """Each row after the section rows that it stands under."""


def find_table(text: str, lines: Sequence[Span], first: int) -> tuple[list[Line], int] | None:
    """The lines of the table that starts at line `first`, if one does, and the number of the line after it."""
    opening = [text[start:end] for start, end in lines[first : first + 4]]
    has_frame = bool(opening) and opening[0].startswith(("+-", "┌"))
    split = _splitter(opening[has_frame:])
    if split is None:
        return None
    table: list[Line] = []
    for number in range(first, len(lines)):
        start, end = lines[number]
        line = text[start:end]
        if _is_rule(line):
            continue
        if not line.strip() and split is not _piped and _goes_on(text, lines[number + 1 : number + 2], split):
            continue
        if not line.strip() or (cells := split(line)) is None:
            return (table, number) if table else None
        cut = [Excerpt(line[left:right], range(start + left, start + right)).strip() for left, right in cells]
        table.append(Line((start, end), cut, [readable(cell.text) for cell in cut]))
    return (table, len(lines)) if table else None


def read_tables(lines: list[Line]) -> Iterator[Table]:
    """Join stacked headers and apply section rows. Headers that start again further down begin another table."""
    width = max(len(line.cells) for line in lines)
    has_quantities = any(map(_has_quantity, lines[1:]))
    headers: list[str] = []
    start = 0
    while start < len(lines):
        body = start + 1
        while has_quantities and body < min(len(lines) - 1, start + _MAX_HEADER_ROWS):
            if not _continues_header(lines[body], lines[start:body]):
                break
            body += 1
        head = lines[start:body]
        restarts = (n for n in range(body + 1, len(lines) - 1) if has_quantities and _restarts(lines[n], head))
        start = next(restarts, len(lines))
        captions, stacked = _stack([line.texts for line in head], has_quantities)
        headers = stacked if any(stacked[1:]) or not headers else headers
        yield Table(captions, headers, head, list(_in_sections(lines[body:start], has_quantities or width > 2)))


def _splitter(lines: list[str]) -> Split | None:
    """How to cut the lines into cells, if they are the first lines of a table."""
    if len(lines) < 2 or not lines[1].strip():
        return None
    header, rows = lines[0], [line for line in lines[1:] if not _is_rule(line)]
    if _BORDER.search(header) and (_is_rule(lines[1]) or all(line.lstrip()[:1] in ("|", "│") for line in lines[:2])):
        return None if _is_rule(header) else _piped
    splits = [partial(_delimited, mark, len(_fields(mark, header))) for mark in _FIELDS if mark in header]
    if "  " in header.strip() and len(columns := [word.span() for word in _COLUMN.finditer(header)]) > 2:
        splits.append(partial(_aligned, columns))
    return next((split for split in splits if rows and _is_table(split, header, rows)), None)


def _is_table(split: Split, header: str, rows: list[str]) -> bool:
    """Prose has commas too, so the header must look like names, and a doubtful table needs rows of numbers."""
    names = [header[left:right].strip() for left, right in split(header) or []]
    if len(names) > 3 and not names[-1]:
        names.pop()
    if len(names) < 2 or not all(names[1:]) or header.lstrip().startswith(("- ", "* ", "#")):
        return False
    for name in names:
        if len(name) > _MAX_PLAIN_HEADER_LENGTH or name.endswith((".", ":")) or re.search(r"[=\[{]|\([^)]*$", name):
            return False
        if _NUMBER_WORD.search(_YEAR.sub("", name)):
            return False
    cells = [[row[left:right] for left, right in split(row) or []] for row in rows[:2]]
    if len(names) > 2 and ", " not in header and "; " not in header:
        return bool(cells[0])
    return len(cells) == 2 and any(all(map(_QUANTITY.fullmatch, column)) for column in zip(*cells, strict=False))


def _goes_on(text: str, following: Sequence[Span], split: Split) -> bool:
    """Whether the line after a blank one is a row of numbers, and so not the header of another table."""
    rows = (text[start:end] for start, end in following)
    return any(_is_quantity(row[left:right]) for row in rows for left, right in split(row) or [])


def _is_rule(line: str) -> bool:
    return ("--" in line or "|-" in line or "─" in line or "==" in line) and bool(_RULE.fullmatch(line))


def _piped(line: str) -> list[Span] | None:
    borders = [border.start() for border in _BORDER.finditer(line)]
    if not borders:
        return None
    edges = [-1] * bool(line[: borders[0]].strip()) + borders + [len(line)] * bool(line[borders[-1] + 1 :].strip())
    return [(left + 1, right) for left, right in pairwise(edges)] or None


def _fields(mark: str, line: str) -> list[Span]:
    """The fields of a line of CSV. The csv module gives no offsets."""
    spans = (field.span(field.lastindex or 0) for field in _FIELDS[mark].finditer(mark + line))
    return [(start - 1, end - 1) for start, end in spans]


def _delimited(mark: str, width: int, line: str) -> list[Span] | None:
    cells = _fields(mark, line)
    return cells if len(cells) == width else None


def _aligned(columns: list[Span], line: str) -> list[Span] | None:
    cells = [cell.span() for cell in _COLUMN.finditer(line)]
    if len(cells) == len(columns) and all(a[0] < b[1] and b[0] < a[1] for a, b in zip(cells, columns, strict=True)):
        return cells
    starts = [start for start, _ in columns[1:]]
    if len(cells) > 1 and len(line) > starts[-1] and all(line[start - 1] == " " for start in starts):
        return list(pairwise([0, *starts, len(line)]))
    return None


def _is_quantity(cell: str) -> bool:
    return bool(_QUANTITY.fullmatch(cell)) and not _YEAR.search(cell)


def _has_quantity(line: Line) -> bool:
    return any(map(_is_quantity, line.texts[1:]))


def _continues_header(line: Line, above: list[Line]) -> bool:
    if _has_quantity(line) or not any(line.texts[1:]):
        return False
    corner, last = line.texts[0], above[-1].texts
    if not corner or corner == last[0] or (corner[0] == "(" and corner[-1] == ")"):
        return True
    columns = [*zip_longest(*(row.texts[1:] for row in above), fillvalue="")]
    return len(set(columns)) < len(columns) or not all(map(any, columns)) or not columns


def _restarts(line: Line, head: list[Line]) -> bool:
    if _has_quantity(line) or not any(map(str.isalnum, "".join(line.texts[1:]))):
        return False
    return not line.texts[0] or any(line.texts[1:] == above.texts[1:] for above in head)


def _stack(rows: list[list[str]], has_quantities: bool) -> tuple[list[str], list[str]]:
    """The captions, and one header for each column."""
    width = max(map(len, rows))
    captions, levels = [], []
    for depth, row in enumerate(rows, 1):
        cells = [*row[1:], *[""] * (width - len(row))]
        labels = list(filter(None, cells))
        is_lone = len(labels) == 1 < len(cells) and (not cells[-1] or len(cells) == 2)
        if (len(rows) > 1 or len(cells) > 2) and (is_lone or (len(set(labels)) == 1 < len(labels) == len(cells))):
            captions.append(labels[0])
        else:
            levels.append(_spread(cells) if depth < len(rows) else cells)
    headers = [" ".join(dict.fromkeys(filter(None, column))) for column in zip(*levels, strict=True)]
    corner = " ".join(dict.fromkeys(filter(None, (row[0] for row in rows))))
    is_by_year = sum(bool(_YEAR.search(header)) for header in headers) > 1
    if corner and has_quantities and (is_by_year or _CAPTION.search(corner)):
        captions, corner = [*captions, corner], ""
    return captions, [corner, *headers]


def _spread(cells: list[str]) -> list[str]:
    """Fill the blanks of merged cells. Exports put the label at the left of its columns, or in their middle."""
    places = [place for place, cell in enumerate(cells) if cell]
    if len(places) > 1 and len(cells) % len(places) == 0:
        size = len(cells) // len(places)
        if [place // size for place in places] == list(range(len(places))):
            return [cells[place] for place in places for _ in range(size)]
    if places[:1] == [1] and 2 not in places:
        cells = [cells[1], *cells[1:]]
    filled: Iterable[str] = accumulate(cells, lambda left, cell: cell or left)
    return list(filled)


def _in_sections(lines: list[Line], has_sections: bool) -> Iterator[tuple[tuple[str, ...], Line]]:
    sections: tuple[str, ...] = ()
    pending: list[Line] = []
    for line in lines:
        if not any(line.texts):
            sections = ()
        elif has_sections and not any(line.texts[1:]):
            pending.append(line)
        else:
            if pending:
                # More than two in a row are rather rows whose values are missing.
                yield from ((sections, row) for row in pending[:-2])
                sections, pending = tuple(row.texts[0] for row in pending[-2:]), []
            yield sections, line
    yield from ((sections, row) for row in pending)
