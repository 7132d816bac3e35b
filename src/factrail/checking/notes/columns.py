"""The counts, extremes and totals of a table that a segment calls for."""

from collections.abc import Iterator, Sequence
from itertools import product

from factrail.checking.notes.arithmetic import Derivation, Target
from factrail.checking.notes.mentions import Mention
from factrail.checking.notes.note import Mismatch, Note
from factrail.checking.notes.sources import NoteContext
from factrail.checking.notes.tables import Column, Table, label
from factrail.text.quantities.lexicon import SCALES
from factrail.text.words import content_terms

_MAX_NAMED_ROWS = 2
_MAX_TIES = 2


def extremes(segment: str, claimed: Sequence[Mention], context: NoteContext) -> Iterator[Note]:
    """The lowest and highest of the column that the segment is about, if it singles out a row or two."""
    if not context.tables or " | " in segment:
        return
    terms = content_terms(segment)
    numbers = {amount.number for mention in claimed for amount in mention.quantity.amounts}
    for table in context.tables:
        rows = _rows_named(table, terms)
        if not 0 < len(rows) <= _MAX_NAMED_ROWS or table.key.numbers:
            continue
        columns = [column for column in table.columns if column.ends and not _is_one_option(column, table)]
        scores = [_relevance(column, rows, terms, numbers, context) for column in columns]
        if any(scores) or (len(columns) == 1 and not numbers):
            column = columns[scores.index(max(scores))]
            if numbers and not _is_near_an_end(column, rows):
                continue
            ends = [
                f"{word} {' and '.join(table.names[row] for row in end)} {label(column.cells[end[0]])}"
                for word, end in zip(("lowest", "highest"), column.ends, strict=True)
                if len(end) <= _MAX_TIES
            ]
            if ends:
                yield Note(f"{label(column.header) or table.name}{' (partial)' * table.partial}: {', '.join(ends)}.")
            return


def counts(claimed: Mention, context: NoteContext) -> Note | None:
    """The count of rows that `claimed` equals. Failing that, the one that it seems to mean, with a mismatch."""
    terms = content_terms(claimed.text) - content_terms(claimed.spelling)
    found = []
    for table in context.tables:
        groups = _groups(table, terms or context.question_terms)
        found += [(len(rows), f"with {name}", table, True) for name, rows in groups]
        nouns = content_terms(" ".join([table.name, table.chunks[0].title, table.key.header]))
        found.append(
            (len(table.names), f"in {table.name}", table, bool(nouns & (claimed.noun or context.question_terms)))
        )
    equal = [entry for entry in found if entry[0] == claimed.measure.number]
    meant = [entry for entry in found if entry[3] and entry[0] > 1 and claimed.is_small_count]
    for count, name, table, _ in (equal or meant)[:1]:
        line = f"{count}{' or more' * table.partial} row{'s' * (count > 1)} {name}."
        return (
            Note(line)
            if equal
            else Note(line, Mismatch(*claimed.quantity.body_span, f"the evidence lists {count}", True, False))
        )
    return None


def aggregates(claimed: Mention, context: NoteContext) -> Iterator[Derivation]:
    """Totals and averages of a column, or of its rows with a value that the window names, that match `claimed`."""
    target = Target.of(claimed.measure, claimed.quantity.qualifier)
    conventions = context.sources.conventions
    for table in context.tables:
        groups = _groups(table, context.terms | content_terms(claimed.text))
        first = table.chunks[0]
        sizes = {1, SCALES.get(conventions.scale_of(first), 1), 0.01 if conventions.currency_of(first) else 1}
        for column in table.columns:
            choices = 1 if column.terms & context.terms else len(table.columns)
            for (text, result, rivals), size in product(_statistics(column, groups), sizes):
                if target.holds(result * size):
                    yield target.derivation(result * size, text, choices * rivals)


def _statistics(column: Column, groups: list[tuple[str, list[int]]]) -> Iterator[tuple[str, float, int]]:
    """Each total and average with its name, and how many others are as plausible."""
    sums = [("", column.total, len(column.numbers), 1)]
    for name, rows in groups if column.numbers else ():
        values = [column.numbers[row] for row in rows if row in column.numbers]
        sums.append((f", {name}", sum(values), len(values), 1 + len(groups)))
    for condition, total, count, choices in sums:
        if count > 1:
            yield f"total {label(column.header)}".strip() + condition, total, choices
            yield f"average {label(column.header)}".strip() + condition, total / count, 4 * choices


def _groups(table: Table, terms: set[str]) -> list[tuple[str, list[int]]]:
    """The rows that share each value among `terms`, in the columns whose values repeat."""
    repeating = [column for column in table.columns if len(column.groups) < len(column.cells)]
    groups = [(column, value) for column in repeating for value in column.values_among(terms)]
    flags = [(column, "true") for column in repeating if column.terms & terms and "true" in column.groups]
    return [
        (f"{label(column.header)} {label(value)}".strip(), column.groups[value]) for column, value in groups + flags
    ][:4]


def _rows_named(table: Table, terms: set[str]) -> set[int]:
    """The rows with a value among `terms` that no other has. A number alone names no row."""
    values = [(column, value) for column in table.columns for value in column.values_among(terms)]
    groups = [column.groups[value] for column, value in values if any(map(str.isalpha, value))]
    return {rows[0] for rows in groups if len(rows) == 1}


def _relevance(column: Column, rows: set[int], terms: set[str], numbers: set[float], context: NoteContext) -> float:
    named = len(column.terms & terms) / max(1, len(column.terms))
    asked = len(column.terms & context.question_terms) / max(1, len(column.terms))
    return 2 * named + asked + any(column.numbers.get(row) in numbers for row in rows)


def _is_near_an_end(column: Column, rows: set[int]) -> bool:
    values = sorted(set(column.numbers.values()))
    return any(column.numbers.get(row) in (*values[:2], *values[-2:]) for row in rows)


def _is_one_option(column: Column, table: Table) -> bool:
    """Whether it is one of several plans, say, which price some rows alike. Such a table is compared along its rows."""
    priced = {row: cell for row, cell in column.cells.items() if column.numbers.get(row) and not cell[0].isdigit()}
    others = [other for other in table.columns if other is not column]
    return any(other.cells.get(row) == cell for other in others for row, cell in priced.items())
