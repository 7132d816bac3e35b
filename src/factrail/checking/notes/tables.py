"""Whole tables and JSON lists: their counts, totals and extremes."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from factrail.checking.chunks import Chunk
from factrail.text.quantities import Amount, Date, find_quantities
from factrail.text.words import content_terms

_MAX_LABEL_WORDS = 4
_MAX_CELL_LENGTH = 40
# Rows such as "Total" or "n/a" may leave a few cells of a column without a number.
_MIN_NUMERIC_SHARE = 0.7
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
        """The value of each row, in the unit of the first. Empty unless the column holds amounts of one kind."""
        amounts = {row: amount for row, cell in self.cells.items() if (amount := _read_cell(cell)) is not None}
        if len(amounts) < max(2, _MIN_NUMERIC_SHARE * len(self.cells)):
            return {}
        measures = [amount for amount in amounts.values() if isinstance(amount, Amount) and amount.kind != "number"]
        if len({(amount.kind, amount.unit.currency) for amount in measures}) > 1:
            return {}
        return {
            row: amount
            if isinstance(amount, float)
            else amount.number_in(measures[0].unit)
            if amount in measures[:0] or amount.kind != "number"
            else amount.number
            for row, amount in amounts.items()
        }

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
                values[max(terms)].append((cell, terms))
        return values

    def values_among(self, terms: set[str]) -> list[str]:
        """The values whose every word is in `terms`."""
        return [cell for term in sorted(terms) for cell, own in self.values_by_term.get(term, ()) if own <= terms]


@dataclass(frozen=True)
class Table:
    """`names` has a label for each row, by its place. A row of totals is left out."""

    name: str
    names: dict[int, str]
    columns: list[Column]
    first_row: Chunk
    partial: bool


def read_table(chunks: Sequence[Chunk]) -> Table:
    """The table that `chunks` are the rows of."""
    cells: dict[str, dict[int, str]] = defaultdict(dict)
    totals = {
        chunk.row
        for chunk in chunks
        if chunk.cells and re.match(r"(?:grand |sub-?)?totals?\b", chunk.cells[0][1], re.I)
    }
    for chunk in chunks:
        if chunk.row is not None and chunk.row not in totals:
            for header, value in chunk.cells:
                cells[header].setdefault(chunk.row, value.strip())
    columns = [Column(header, values) for header, values in cells.items()]
    rows = sorted({row for column in columns for row in column.cells})
    key = max(columns, key=_fitness_as_key, default=None)
    names = {row: label(key.cells.get(row, "")) if key else "" for row in rows}
    name = label(re.split(r"[>:,(]|\. ", chunks[0].context.strip(" :"))[-1]) if chunks else ""
    return Table(
        name if name.replace(" ", "").isalpha() else "",
        names,
        columns,
        chunks[0],
        any(chunk.partial for chunk in chunks),
    )


def label(text: str) -> str:
    return " ".join(text.replace("_", " ").split()[:_MAX_LABEL_WORDS])[:_MAX_CELL_LENGTH]


def _fitness_as_key(column: Column) -> tuple[bool, bool, bool]:
    """Rows are best known by distinct words, then by distinct codes or dates."""
    is_distinct = len(column.groups) > max(1, 0.7 * len(column.cells))
    first = next(iter(column.groups), "")
    is_name = first[:1].isalpha()
    return is_distinct and not _PLAIN_NUMBER.fullmatch(first), is_distinct, is_name and not any(map(str.isdigit, first))


def _read_cell(cell: str) -> Amount | float | None:
    if _PLAIN_NUMBER.fullmatch(cell):
        return float(cell)
    if len(cell) > _MAX_CELL_LENGTH or not any(map(str.isdigit, cell)):
        return None
    found = find_quantities(re.sub(r"[()]|(?<=[$€£]) ", "", cell))
    if len(found) != 1 or found[0].start > 1 or found[0].parts or isinstance(found[0].readings[0], Date):
        return None
    amount = found[0].amounts[0]
    # Accountants put a negative amount in brackets.
    return Amount(-amount.number, amount.step, amount.unit) if cell.lstrip("$€£ ").startswith("(") else amount
