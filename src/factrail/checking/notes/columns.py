"""The counts, extremes and totals of a table that a segment calls for."""

from collections.abc import Iterator, Sequence
from itertools import product

from factrail.checking.notes.arithmetic import Derivation, Target
from factrail.checking.notes.mentions import Mention
from factrail.checking.notes.note import Note
from factrail.checking.notes.tables import Column, Table, label
from factrail.checking.notes.window import Window
from factrail.text.quantities.lexicon import SCALES
from factrail.text.words import content_terms

_MAX_NAMED_ROWS = 2
_MAX_TIES = 2


def extremes(segment: str, claimed: Sequence[Mention], window: Window) -> Iterator[Note]:
    """The lowest and highest of the column that the segment is about, if it singles out a row or two."""
    terms = content_terms(segment) if window.tables and " | " not in segment else set()
    for table in window.tables if terms else ():
        numeric = [column for column in table.columns if len(column.numbers) > 2]
        rows = {
            row
            for column in table.columns
            for value in column.values_among(terms)
            if len(column.groups[value]) <= _MAX_NAMED_ROWS and (len(value) > 2 or not value.isdigit())
            for row in column.groups[value]
        }
        numeric = [column for column in numeric if not _is_key(column, table) and len(set(column.numbers.values())) > 1]
        if not numeric or not 0 < len(rows) <= _MAX_NAMED_ROWS:
            continue
        numbers = {amount.number for mention in claimed for amount in mention.quantity.amounts}
        scores = [_relevance(column, rows, terms, numbers, window) for column in numeric]
        if max(scores) > 0 or len(numeric) == 1:
            column = numeric[scores.index(max(scores))]
            ends = f"lowest {_end(table, column, min(column.numbers.values()))}, highest {_end(table, column, max(column.numbers.values()))}"
            yield Note(f"{label(column.header)}{' (partial)' * table.partial}: {ends}.".lstrip(": "))
            return


def counts(claimed: Mention, window: Window) -> list[tuple[int, str]]:
    """The counts of rows that `claimed` may mean, each with its line: those with a value that it names, and all."""
    terms = content_terms(claimed.text) - content_terms(claimed.spelling)
    found = []
    for table in window.tables:
        more = " or more" * table.partial
        found += [
            (len(rows), f"{name}: {len(rows)}{more} row{'s' * (len(rows) > 1)}.")
            for name, rows in _groups(table, terms or window.question_terms)
        ]
        found.append((len(table.names), f"{table.name or 'table'}: {len(table.names)}{more} rows."))
    return found


def aggregates(claimed: Mention, window: Window) -> Iterator[Derivation]:
    """Totals and averages of a column, or of its rows with a value that the window names, that match `claimed`."""
    target = Target.of(claimed.measure, claimed.quantity.qualifier)
    for table in window.tables:
        subsets = [("", list(table.names)), *_groups(table, window.terms | content_terms(claimed.text))]
        scale = window.sources.conventions.scale_of(table.first_row)
        sizes = [1, SCALES.get(scale, 1), 0.01 if window.sources.conventions.currency_of(table.first_row) else 1]
        for column, (name, rows), size in product(table.columns, subsets, set(sizes)):
            values = [column.numbers[row] for row in rows if row in column.numbers]
            choices = (1 if column.terms & window.terms else len(table.columns)) * (len(subsets) if name else 1)
            for word, divisor in (("total", 1), ("average", len(values))) if len(values) > 1 else ():
                if target.holds(result := sum(values) / divisor * size):
                    text = f"{word} {label(column.header)}".strip() + f", {name}" * bool(name)
                    yield target.derivation(result, text, choices)


def _groups(table: Table, terms: set[str]) -> list[tuple[str, list[int]]]:
    """The rows that share each value among `terms`, in the columns whose values repeat."""
    repeating = [column for column in table.columns if len(column.groups) < len(column.cells)]
    groups = [(column, value) for column in repeating for value in column.values_among(terms)]
    flags = [(column, "true") for column in repeating if column.terms & terms and "true" in column.groups]
    return [
        (f"{label(column.header)} {label(value)}".strip(), column.groups[value]) for column, value in groups + flags
    ][:4]


def _is_key(column: Column, table: Table) -> bool:
    return all(label(cell) == table.names[row] for row, cell in list(column.cells.items())[:3])


def _relevance(column: Column, rows: set[int], terms: set[str], numbers: set[float], window: Window) -> float:
    named = len(column.terms & terms) / max(1, len(column.terms))
    asked = len(column.terms & window.question_terms) / max(1, len(column.terms))
    return 2 * named + asked + any(column.numbers.get(row) in numbers for row in rows)


def _end(table: Table, column: Column, value: float) -> str:
    rows = [row for row, number in column.numbers.items() if number == value]
    names = " and ".join(table.names[row] for row in rows) if len(rows) <= _MAX_TIES else f"{len(rows)} rows at"
    return f"{names} {label(column.cells[rows[0]])}".strip()
