"""A page's reading order, and its tables.

Programs draw text in the order in which it is read, so that order tells columns and the lines of a cell. Within a
column, positions decide.
"""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from factrail.files.formats.pdf.phrases import MARKER, Page, Phrase, between
from factrail.files.formats.tables import NUMBER

_TALLEST_CELL = 14
"""In ems. Running text that is taller than this, and has no box around it, is a column of the page."""

_YEAR = re.compile(r"(?:19|20)\d\d")


@dataclass(eq=False)
class Block:
    """Lines under one another: a paragraph, or a cell. A ruled cell has the extent of its rules."""

    lines: list[Phrase]
    left: float
    right: float
    top: float
    bottom: float
    floor: float = 0
    """The rule under a ruled cell, which may lie several rows down."""


Grid = list[list[Block | None]]


def read_layout(page: Page) -> Iterator[Block | Grid]:
    """The paragraphs and tables of a page, in reading order."""
    for column in _columns(page):
        rows = _rows(_blocks(column, page))
        places = {phrase: place for place, phrase in enumerate(column)}
        while rows:
            count = _table_length(rows)
            table, rows = rows[:count], rows[count:]
            if len(table[0]) > 1:
                yield from _table(table)
                continue
            block, place = table[0][0], places[table[0][0].lines[0]]
            if len(block.lines) < 3:  # Too few lines to show the margin, which those around them do.
                block.right = max(phrase.right for phrase in column[max(place - 2, 0) : place + 4])
            yield block


def _is_prose(phrases: list[Phrase]) -> bool:
    return 2 * sum(phrase.text.count(" ") > 1 and len(phrase.text) > 16 for phrase in phrases) >= len(phrases)


def _columns(page: Page) -> list[list[Phrase]]:
    """Cut where the drawing jumps up the page, unless it does so to put values beside earlier labels."""
    phrases = page.phrases
    jumps = (n for n in range(1, len(phrases)) if phrases[n].y < phrases[n - 1].y)
    cuts = [n for n in jumps if _opens_column(phrases, n) and not _is_next_cell(page, n)]
    columns: list[list[Phrase]] = []
    for start, end in pairwise([0, *cuts, len(phrases)] if phrases else []):
        part, baselines = phrases[start:end], {round(phrase.y) for phrase in columns[-1]} if columns else set()
        aligned = sum(not baselines.isdisjoint(range(round(p.y) - 2, round(p.y) + 3)) for p in part)
        if 3 * aligned > 2 * len(part) and not _is_prose(part):
            columns[-1] = sorted([*columns[-1], *part], key=lambda phrase: (round(phrase.y / 4), phrase.left))
        else:
            columns.append(part)
    return columns


def _opens_column(phrases: list[Phrase], number: int) -> bool:
    """The next cell of a table is up and to the right too, but the row above has already been there."""
    last, phrase = phrases[number - 1 : number + 1]
    rise, earlier = (last.y - phrase.y) / phrase.size, phrases[max(number - 80, 0) : number]
    beside = [each for each in earlier if each.left > last.right and each.left < phrase.right and not each.is_aside]
    reach = ((phrase.y - each.y) / phrase.size / (15 if abs(each.left - phrase.left) < 1 else 3) for each in beside)
    is_running = rise > 2 and _is_prose(earlier[-3:]) and _is_prose(phrases[number : number + 3])
    if is_running and rise > _TALLEST_CELL:
        return True
    return (rise > 9 or is_running) and not any(0 < share < 1 for share in reach)


def _is_next_cell(page: Page, number: int) -> bool:
    """Whether a phrase lies between the same two rules as the one before it, as the cells of a tall row do."""
    last, phrase = page.phrases[number - 1 : number + 1]
    bands = set()
    for each in last, phrase:
        ys = [at for at, start, end in page.across if start < each.left + 1 < end]
        above, below = max((y for y in ys if y < each.y), default=0), min((y for y in ys if y > each.y), default=0)
        bands.add((round(above), round(below)))
    if len(bands) > 1 or not above or not below:
        return False
    # Columns of running text can lie between two rules as well, but seldom in a closed box.
    is_boxed = _box(Block([], phrase.left, phrase.right, phrase.y - phrase.size / 2, phrase.y), page) is not None
    return is_boxed or (below - above < page.height / 2 and not _is_prose(page.phrases[number : number + 3]))


def _blocks(phrases: list[Phrase], page: Page) -> list[Block]:
    blocks: list[Block] = []
    for last, phrase, following in zip([None, *phrases], phrases, [*phrases[1:], None], strict=False):
        opens_row = following and abs(following.y - phrase.y) < 2 and not phrase.text[0].islower()
        pitch = 2.8 if phrase.text[0].islower() else 1.7
        is_under = last and 0.5 * last.size < phrase.y - last.y < pitch * last.size and abs(last.size - phrase.size) < 1
        if last and is_under and not opens_row and phrase.left < last.right and last.left < phrase.right:
            block, rules = blocks[-1], between(page.across, last.y + 0.2 * last.size, phrase.y - 0.6 * phrase.size)
            # A rule parts two lines if it is as long as the lower one, or too long to underline the upper one.
            extents = (phrase.left + 1, phrase.right - 1), (last.left - 2, last.right + 2)
            if not any(rule.start < left and right < rule.end for rule in rules for left, right in extents):
                block.lines.append(phrase)
                block.left, block.right = min(block.left, phrase.left), max(block.right, phrase.right)
                block.bottom = phrase.y
                continue
        blocks.append(Block([phrase], phrase.left, phrase.right, phrase.y - 0.6 * phrase.size, phrase.y))
    boxes: dict[tuple[float, ...] | None, list[Block]] = {}
    for block in blocks if page.down else []:
        boxes.setdefault(_box(block, page), []).append(block)
    for box, (block, *others) in boxes.items():
        if box and not others:
            block.left, block.right, block.top, block.floor = box[0] + 2, box[1] - 2, box[2] + 1, box[3]
            block.bottom = block.top + 0.6 * block.lines[0].size
    return blocks


def _box(block: Block, page: Page) -> tuple[float, ...] | None:
    """The nearest rules on its left, on its right, above it and below it, if it has all four."""
    x, y = block.left + 1, block.top + 1
    xs = [at for at, start, end in page.down if start < y < end]
    ys = [at for at, start, end in page.across if start < x < end]
    sides = [at for at in xs if at < x][-1:] + [at for at in xs if at > block.right - 1][:1]
    sides += [at for at in ys if at < y][-1:] + [at for at in ys if at > block.bottom][:1]
    return tuple(map(round, sides)) if len(sides) == 4 else None


def _rows(blocks: list[Block]) -> list[list[Block]]:
    rows: list[list[Block]] = []
    for block in sorted(blocks, key=lambda block: block.top):
        row = rows[-1] if rows else []
        is_level = row and block.top < max(other.bottom for other in row)
        if is_level and block.lines[0].is_aside == row[0].lines[0].is_aside:
            # Beside a tall cell, two paragraphs of one cell.
            if above := next((other for other in row if _overlap(other, block)), None):
                above.lines += block.lines
                above.bottom = max(above.bottom, block.bottom)
            else:
                row.append(block)
        else:
            rows.append([block])
    return [sorted(row, key=lambda block: block.left) for row in rows]


def _overlap(a: Block, b: Block) -> bool:
    return a.left < b.right and b.left < a.right


def _has_number(cells: list[Block]) -> bool:
    return any(NUMBER.fullmatch(cell.lines[0].text) for cell in cells)


def _table_length(rows: list[list[Block]]) -> int:
    """How many rows the table at the top has. A lone cell between two rows is a section or a sparse row."""
    first, count, widest, last_gap = rows[0], 1, 0, math.inf
    if len(first) == 1 or first[0].lines[0].is_aside:
        return 1
    for number, (above, row) in enumerate(pairwise(rows), 2):
        line, lowest = row[0].lines[0], max(max(cell.lines[-1].y, cell.floor) for cell in above)
        widest = max(widest, len(above))
        is_heading = line.size > 1.15 * first[-1].lines[0].size and not len(row) == len(above) > 2
        gap = min(cell.top for cell in row) - lowest
        # An address and a date, side by side, often stand just above an invoice's table.
        is_header = len(row) > widest == 2 and _overlap(row[0], first[0]) and not _has_number(row)
        room = 1.7 * line.size if is_header else _room_between(above, rows[number - 1 : number + 1], last_gap)
        is_apart, last_gap = is_heading or gap > room, gap
        is_wide = not row[0].floor and sum(_overlap(row[0], cell) for cell in first) > 1
        if line.is_aside or is_apart or (is_wide and len(row[0].lines) > 2 and _runs_on(row[0])):
            break
        is_sparse_row = row[0].left > first[0].right and not _is_prose([line])
        is_sentence = line.text.endswith((".", ":")) and _is_prose([line])
        if len(row) > 1 or is_sparse_row or (row[0].floor and row[0].top < lowest + 3):
            count = number
        elif number > count + 2 or row[0].right > first[1].left or is_sentence:
            break
    return count


def _room_between(above: list[Block], below: list[list[Block]], last_gap: float) -> float:
    """The widest gap that a table goes on across, from the row `above` to the two rows `below`."""
    row, size = below[0], below[0][0].lines[0].size
    # A row of distinct words between rows of numbers heads another table, if a blank row comes before it.
    is_names = len({cell.lines[0].text for cell in row}) == len(row) > 1
    if is_names and [_has_number(each[1:]) for each in (above, *below)] == [True, False, True]:
        return min(last_gap + 0.8 * size, 3 * size)
    # A row of amounts in the same columns, perhaps after a section's name, heads nothing.
    values = (row if len(row) > 1 else below[-1])[1:]
    are_amounts = all(NUMBER.fullmatch(text := cell.lines[0].text) and not _YEAR.fullmatch(text) for cell in values)
    goes_on = are_amounts and len(values) == len(above) - 1 > 1 and all(map(_overlap, values, above[1:]))
    return (6 if goes_on else 3) * size


def _table(rows: list[list[Block]]) -> Iterator[Block | Grid]:
    """The cells in their columns. Running text side by side is no table, and is read a column at a time."""
    lines = [[line for cell in row for line in cell.lines] for row in rows]
    is_ruled = any(cell.floor for cell in rows[0])
    if len(rows) == 1 and not is_ruled and min(len(cell.lines) for cell in rows[0]) > 1:
        baselines = {round(line.y) for line in lines[0]}
        has_labels = 2 * sum(": " in line.text for line in rows[0][-1].lines) > len(rows[0][-1].lines)
        if has_labels or any(map(_runs_on, rows[0])) or len(baselines) > max(len(cell.lines) for cell in rows[0]):
            yield from rows[0]
            return
        # The table was drawn a column at a time, so each line is a cell.
        rows = _rows([Block([line], line.left, line.right, line.y - 1, line.y) for line in lines[0]])
    depth = next((n for n, row in enumerate(rows[:3]) if _has_number(row[1:])), 1)
    depth = depth if max(map(len, rows[depth:]), default=0) == max(map(len, rows)) else 0
    columns = _table_columns(rows, depth)
    # Under a row that names every column, a shorter row is no header.
    full = next((n for n, row in enumerate(rows) if len(row) == len(columns)), depth)
    grid: Grid = []
    for number, row in enumerate(rows):
        above = grid[-1] if grid else [None] * len(columns)
        grid.append([cell if cell and cell.floor > row[0].top + 3 else None for cell in above])
        is_header = number < depth and (number < full or len(row) == len(columns))
        for cell, places in zip(row, _places(row, columns, is_header), strict=True):
            columns[places[0]].lines += cell.lines
            if (taken := grid[-1][places[0]]) and taken in row:
                taken.lines += cell.lines
            else:
                grid[-1][places[0] : places[-1] + 1] = [cell] * (places[-1] + 1 - places[0])
    is_by_line = all(len(cell.lines) == 1 for row in rows for cell in row)
    yield from columns if is_by_line and not is_ruled and all(map(_runs_on, columns)) else [grid]


def _table_columns(rows: list[list[Block]], depth: int) -> list[Block]:
    """The extent of each column, from left to right, by the rows under the first `depth`."""
    columns: list[Block] = []
    for cell in (cell for row in sorted(rows[depth:], key=len, reverse=True) for cell in row):
        match [column for column in columns if _overlap(column, cell)]:
            case []:
                columns.append(Block([], cell.left, cell.right, 0, 0))
            case [column]:
                column.left, column.right = min(column.left, cell.left), max(column.right, cell.right)
    columns.sort(key=lambda column: column.left)
    width, reach = max(map(len, rows)), 3 * rows[0][0].lines[0].size
    if width == 2:  # Labels and values, whose numbers and words may be aligned to opposite sides.
        return [columns[0], Block([], columns[1].left, columns[-1].right, 0, 0)]
    # A spreadsheet aligns headers to the left and numbers to the right. The rows with no blank then show the columns.
    full = zip(*(row for row in rows if len(row) == width), strict=True)
    spans = [Block([], min(cell.left for cell in each), max(cell.right for cell in each), 0, 0) for each in full]
    heads_numbers = [_has_number(row[1:]) for row in rows[:2]] == [False, True]
    if heads_numbers and len(columns) > width == len(rows[0]) and not any(map(_overlap, spans, spans[1:])):
        return spans
    # A centred header can miss its short cells. The two are then near each other, and no row has a cell in both.
    for a, b in list(pairwise(columns)):
        if len(columns) > width == len(rows[0]) and b.left - a.right < reach:
            is_shared = (all(any(_overlap(cell, side) for cell in row) for side in (a, b)) for row in rows)
            if not any(is_shared):
                b.left = a.left
                columns.remove(a)
    return columns


def _runs_on(column: Block) -> bool:
    starts = [not line.text[0].isupper() or bool(MARKER.match(line.text)) for line in column.lines[1:]]
    return bool(starts) and _is_prose(column.lines) and 2 * sum(starts) >= len(starts)


def _places(row: list[Block], columns: list[Block], is_header: bool) -> list[list[int]]:
    """The columns of each cell. Headers are often aligned otherwise than their cells, and then share the columns."""
    found = [[n for n, column in enumerate(columns) if _overlap(column, cell)] for cell in row]
    corner = int(len(row) == len(columns) or 0 in found[0])
    size, rest = divmod(len(columns) - 1, max(len(row) - corner, 1))
    even = [[0]] * corner + [list(range(1 + n * size, 1 + (n + 1) * size)) for n in range(len(row) - corner)]
    may_share = is_header and size and not rest and not row[-1].floor
    if may_share and all(set(a) <= set(b) for a, b in zip(found, even, strict=True)):
        return even
    gaps = [[max(column.left - cell.right, cell.left - column.right) for column in columns] for cell in row]
    return [places or [gap.index(min(gap))] for places, gap in zip(found, gaps, strict=True)]
