"""Whole tables and JSON lists: their counts, totals and extremes."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from factrail.checking.caching import cached_property
from factrail.checking.chunks import Chunk
from factrail.text.quantities import Amount, Date, find_quantities
from factrail.text.quantities.quantity import NUMBER
from factrail.text.words import content_terms

_MAX_LABEL_WORDS = 6
_MAX_CELL_LENGTH = 40
# Rows such as "Total" or "n/a" may leave a few cells of a column without a number.
_MIN_NUMERIC_SHARE = 0.7
_ID = re.compile(r"(?:^|[ _.])id$|#", re.I)
_YEAR_OR_BAND = re.compile(r"(?<!\d)(?:19|20)\d\d(?!\d)|[$€£][1-9]")
_TOTAL = re.compile(r"(?:grand |sub-?)?totals?\b", re.I)
_END_OF_HEADING = re.compile(r"[>:,(]|\. ")
_PLAIN_NUMBER = re.compile(r"-?\d{1,15}(?:\.\d{1,15})?")


@dataclass(frozen=True)
class Column:
    """`cells` has the text of each row that has this column, by the row's place in the table."""

    header: str
    cells: dict[int, str]

    @cached_property
    def terms(self) -> set[str]:
        return content_terms(self.header)

    @cached_property
    def numbers(self) -> dict[int, float]:
        """The value of each row, in the column's first unit. Empty unless the column holds amounts of one kind."""
        amounts = {row: amount for row, cell in self.cells.items() if (amount := _read_cell(cell))}
        units = list(dict.fromkeys(amount.unit for amount in amounts.values() if amount.unit != NUMBER))
        if len(amounts) < max(2, _MIN_NUMERIC_SHARE * len(self.cells)) or not all(
            unit.is_like(units[0]) for unit in units
        ):
            return {}
        return {row: a.number if a.unit == NUMBER else a.number_in(units[0]) for row, a in amounts.items()}

    @cached_property
    def ends(self) -> list[list[int]]:
        """The rows with the lowest value and those with the highest.

        Empty for ids, numbering, too few values, and a statement's year or a price band, whose rows are unlike things.
        """
        values = set(self.numbers.values())
        if len(self.numbers) < 3 or len(values) < 2 or _ID.search(self.header) or _YEAR_OR_BAND.search(self.header):
            return []
        is_numbering = list(self.numbers.values()) == list(range(1, len(self.numbers) + 1))
        if is_numbering or any(len(self.cells[row].split()) > 3 for row in self.numbers):
            return []
        return [[row for row, number in self.numbers.items() if number == end] for end in (min(values), max(values))]

    @cached_property
    def groups(self) -> dict[str, list[int]]:
        """The rows that have each short value."""
        groups = defaultdict(list)
        for row, cell in self.cells.items():
            if 0 < len(cell) <= _MAX_CELL_LENGTH:
                groups[cell].append(row)
        return groups

    @cached_property
    def values_by_term(self) -> dict[str, list[tuple[str, set[str]]]]:
        """Each short value with its terms, under the first of them."""
        values = defaultdict(list)
        for cell in self.groups:
            if terms := content_terms(cell):
                values[min(terms)].append((cell, terms))
        return values

    @cached_property
    def total(self) -> float:
        return sum(self.numbers.values())

    def values_among(self, terms: set[str]) -> list[str]:
        """The values whose every word is in `terms`."""
        return [cell for term in sorted(terms) for cell, own in self.values_by_term.get(term, ()) if own <= terms]


@dataclass(frozen=True)
class Table:
    """`names` has a label for each row, from the `key` column. A row of totals is left out."""

    name: str
    key: Column
    names: dict[int, str]
    columns: list[Column]
    chunks: Sequence[Chunk]
    partial: bool


def read_table(chunks: Sequence[Chunk]) -> Table:
    """The table that `chunks` are the rows of."""
    cells: dict[str, dict[int, str]] = defaultdict(dict)
    totals = {chunk.row for chunk in chunks if chunk.cells and _TOTAL.match(chunk.cells[0][1])}
    for chunk in chunks:
        if chunk.row is not None and chunk.row not in totals:
            for header, value in chunk.cells:
                cells[header].setdefault(chunk.row, value.strip())
    columns = [Column(header, values) for header, values in cells.items()]
    rows = sorted({row for column in columns for row in column.cells})
    key = max(columns, key=_fitness_as_key, default=Column("", {}))
    names = {row: label(key.cells.get(row, "")) for row in rows}
    name = label(_END_OF_HEADING.split(chunks[0].context.strip(" :"))[-1])
    partial = any(chunk.partial for chunk in chunks)
    return Table(name if name.replace(" ", "").isalpha() else "table", key, names, columns, chunks, partial)


def label(text: str) -> str:
    """A long name keeps both its ends, since rows and headers often differ only in their last words."""
    words = text.replace("_", " ").replace(" - ", "-").split()
    kept = words if len(words) <= _MAX_LABEL_WORDS else [*words[:3], "…", *words[-2:]]
    return " ".join(word[:_MAX_CELL_LENGTH] for word in kept).strip(":")


def _fitness_as_key(column: Column) -> tuple[bool, bool, bool]:
    """Rows are best known by distinct words, then by distinct codes or dates. The first such column wins."""
    values = list(dict.fromkeys(filter(None, column.cells.values())))
    is_distinct = len(values) > max(1, 0.7 * len(column.cells))
    is_amount = any(_read_cell(value) for value in values[:2] if len(value.split()) < 3)
    is_name = len(values) == len(column.cells) and not any(map(str.isdigit, "".join(values[:1])))
    return is_distinct and not is_amount, is_distinct, is_name and len(column.groups) == len(values)


def _read_cell(cell: str) -> Amount | None:
    if _PLAIN_NUMBER.fullmatch(cell):
        return Amount(float(cell), 1, NUMBER)
    if len(cell) > _MAX_CELL_LENGTH or not any(map(str.isdigit, cell)):
        return None
    found = find_quantities(re.sub(r"[()]|(?<=[$€£]) ", "", cell))
    if len(found) != 1 or found[0].start > 1 or found[0].parts or isinstance(found[0].readings[0], Date):
        return None
    amount = found[0].amounts[0]
    # Accountants put a negative amount in brackets.
    return Amount(-amount.number, amount.step, amount.unit) if cell.lstrip("$€£ ").startswith("(") else amount
