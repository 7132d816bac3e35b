"""Joining a PDF's lines into paragraphs, and its tables into one, across columns and pages."""

import re
from collections import Counter
from collections.abc import Callable

from factrail.files.formats.markdown import grid_to_markdown
from factrail.files.formats.pdf.layout import Block, Grid
from factrail.files.formats.pdf.phrases import MARKER, Phrase
from factrail.files.formats.tables import Merged
from factrail.files.pages import PagedText

Item = tuple[int, Phrase | list[Block | None]]
"""A line or a row, after the number of its page."""

_SENTENCE_END = re.compile(r"""[.!?:]["'”’)]*(?: \[\d+\])?$""")
_WORD = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)*")
_LABEL = re.compile(r"[A-Z][\w ]{1,25}: ")


def join_pages(blocks: list[tuple[int, Block | Grid]]) -> PagedText:
    """The document as Markdown."""
    lines = [line for _, block in blocks if isinstance(block, Block) for line in block.lines]
    sizes = Counter[int]()
    for line in lines:
        sizes[round(line.size)] += len(line.text)
    body, joint = max(sizes, key=sizes.__getitem__, default=10), _joiner([line.text for line in lines])
    parts: list[tuple[int, str]] = []
    for group in _groups(blocks):
        first = group[0][1]
        if not isinstance(first, Phrase):
            table = _table([row for _, row in group if isinstance(row, list)], joint).splitlines(keepends=True)
            pages = [group[0][0]] * len(table) + [page for page, _ in group]
            parts += zip(pages[len(pages) - len(table) :], table, strict=True)
        else:
            texts = [line.text for _, line in group if isinstance(line, Phrase)]
            if len(texts) < 4 and not first.is_aside and first.size > 1.15 * body and texts[-1][-1] != ".":
                texts[0] = ("# " if first.size > 1.6 * body else "## ") + texts[0]
            elif (marker := MARKER.match(texts[0])) and marker[1]:
                texts[0] = "- " + texts[0][marker.end() :]
            parts += zip((page for page, _ in group), map(joint, texts, [*texts[1:], ""]), strict=True)
        parts.append((parts[-1][0] if parts else 1, "\n\n"))
    text = PagedText("".join(part for _, part in parts[:-1]))
    text.starts, offset = [(0, parts[0][0] if parts else 1)], 0
    for page, part in parts:
        text.starts += [(offset, page)] * (page != text.starts[-1][1])
        offset += len(part)
    return text


def _groups(blocks: list[tuple[int, Block | Grid]]) -> list[list[Item]]:
    """Paragraphs and tables. Either goes on past footnotes and running headers, which then follow it."""
    groups: list[list[Item]] = []
    room: dict[Phrase, float] = {}
    for page, block in blocks:
        if isinstance(block, Block):
            for line in block.lines:
                last = _last(groups, line)
                before = [item for _, item in last[-2:] if isinstance(item, Phrase)] if last else []
                if last and before and _runs_on(before, line, room[before[-1]], last[-1][0] != page):
                    last.append((page, line))
                else:
                    groups.append([(page, line)])
                room[line] = block.right - line.right
            continue
        last = _last(groups, _first_line(block[0]))
        row = last[-1][1] if last else None
        if not (last and isinstance(row, list) and len(row) == len(block[0]) and last[-1][0] == page - 1):
            groups.append([(page, row) for row in block])
            continue
        for (_, header), _ in zip(last, range(3), strict=False):
            block = block[1:] if block and isinstance(header, list) and _words(header) == _words(block[0]) else block
        if block and _is_rest_of(row, block[0]):
            for place, rest in enumerate(block.pop(0)):
                if rest and (cell := row[place]):
                    cell.lines += rest.lines
                row[place] = row[place] or rest
        last += [(page, row) for row in block]
    return groups


def _is_rest_of(row: list[Block | None], rest: list[Block | None]) -> bool:
    """Whether a page break cut `row`: the first cell of `rest` is blank, and the others go on in mid-sentence."""
    return not rest[0] and all(
        cell.lines[0].text[0].islower()
        or (above is not None and len(above.lines) > 2 and not _SENTENCE_END.search(above.lines[-1].text))
        for above, cell in zip(row, rest, strict=True)
        if cell
    )


def _first_line(item: Phrase | list[Block | None]) -> Phrase:
    return item if isinstance(item, Phrase) else next(filter(None, item)).lines[0]


def _words(row: list[Block | None]) -> list[str]:
    return [cell.lines[0].text if cell else "" for cell in row]


def _last(groups: list[list[Item]], line: Phrase) -> list[Item] | None:
    """The group that `line` could continue. If it has moved up or to a new page, small print is passed over."""
    for group in groups[:-13:-1]:
        before = _first_line(group[-1][1])
        if before.is_aside == line.is_aside and not (before.size < line.size - 0.6 and before.y > line.y):
            return group
    return None


def _runs_on(before: list[Phrase], following: Phrase, room: float, is_new_page: bool) -> bool:
    """A PDF keeps only lines, so a paragraph ends where a line stops although the next word would have fitted."""
    line = before[-1]
    text, drop = following.text, (following.y - line.y) / line.size
    pitch = max(1.6, (line.y - before[0].y) / line.size + 0.1)
    word = (following.right - following.left) * len(text.split(" ", 1)[0]) / len(text)
    # A short first line may be a label, or a line of an address.
    is_sentence_end = _SENTENCE_END.search(line.text)
    is_running = (len(before) > 1 and not is_sentence_end) or (line.text.count(" ") > 1 and len(line.text) > 20)
    is_full = is_running and room < word + max(line.size, 0.15 * (line.right - line.left))
    marker = MARKER.match(text)
    if abs(line.size - following.size) > 0.6 or (drop > 2.8 and not is_new_page and not text[0].islower()):
        return False
    if is_sentence_end:
        return is_full and not marker and not _LABEL.match(text) and 0 < drop < pitch and following.left < line.left + 2
    if marker and (marker[1] or not is_full or MARKER.match(line.text) or following.left > line.left + 2):
        return False
    return (
        text[0].islower()
        or bool(re.search(r"\w[-,]$", line.text[-2:]))
        or (is_full and not _LABEL.match(text) and line.is_bold == following.is_bold)
    )


def _joiner(lines: list[str]) -> Callable[[str, str], str]:
    """A function that ends a line for the next one. A hyphen goes only if the document hyphenates words."""
    words = Counter(_WORD.findall(" ".join(lines).lower()))

    def halves(line: str, following: str) -> tuple[str, str] | None:
        head = re.search(r"([^\W\d_]+)-$", line[-40:]) if line[-1] == "-" else None
        return (head[1].lower(), tail[0]) if head and (tail := _WORD.match(following)) and tail[0].islower() else None

    breaks = list(filter(None, map(halves, lines, lines[1:])))
    words.subtract(half for pair in breaks for half in pair)
    hyphenates = len(breaks) > (0.02 if len(breaks) > 2 else 0.07) * len(lines) or any(
        words[head + tail] for head, tail in breaks
    )

    def joint(line: str, following: str) -> str:
        if pair := halves(line, following):
            is_compound = not hyphenates or words["-".join(pair)] or min(words[half] for half in pair) > 0
            return line[:-1] + "-" * bool(is_compound and not words["".join(pair)])
        return line + " " * bool(following and not re.search(r"\w[-–]$|://\S*[/-]$", line[-80:]))

    return joint


def _table(rows: Grid, joint: Callable[[str, str], str]) -> str:
    seen: set[Block] = set()

    def text(cell: Block | None) -> str:
        if cell is None:
            return ""
        texts = [line.text for line in cell.lines]
        kind = Merged if cell in seen else str
        seen.add(cell)
        return kind("".join(map(joint, texts, [*texts[1:], ""])))

    has_header = bool(rows[0][-1] and rows[0][-1].lines[0].is_bold) or len(rows) == 1
    return grid_to_markdown([[text(cell) for cell in row] for row in rows], has_header)
