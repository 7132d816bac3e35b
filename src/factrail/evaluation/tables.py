"""Estimates as tables of text, in Markdown, LaTeX and HTML. Every cell is escaped, so a user's text stays text."""

import html
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from factrail.errors import one_line

if TYPE_CHECKING:  # These import numpy, which a command that only draws a table does not need.
    from factrail.evaluation.intervals import Estimate
    from factrail.evaluation.paired import MetricChange

_TITLES = {"auc": "AUC", "span_f1": "Span F1", "three_way_accuracy": "Three-way accuracy"}
# The last two would start a bare link.
_ACTIVE_IN_MARKDOWN = re.compile(r"[\\`*_\[\]<>|&~$#!@]|:(?=//)|(?<=www)\.")
_LATEX = str.maketrans(
    {
        **{mark: f"\\{mark}" for mark in "&%$#_{}"},
        # After the `\\` that ends a row, these would be read as its options.
        **{mark: f"{{{mark}}}" for mark in "[]*"},
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
    }
)


@dataclass(frozen=True, slots=True)
class Table:
    """The columns after the first `left` hold numbers."""

    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    left: int = 1

    def cells(self, escape: Callable[[str], str]) -> list[list[str]]:
        """The header and then each row, escaped."""
        return [[escape(cell) for cell in row] for row in (self.header, *self.rows)]


def title(name: str) -> str:
    """A metric's or a breakdown's name, as a heading."""
    return _TITLES.get(name) or name.replace("non_", "non-").replace("_", " ").capitalize()


def percent(share: float, decimals: int = 1) -> str:
    """A share from 0 to 1, out of 100."""
    return f"{share * 100:.{decimals}f}"


def interval(estimate: "Estimate", decimals: int = 1) -> str:
    """Such as `80.1-85.9`."""
    return f"{percent(estimate.low, decimals)}-{percent(estimate.high, decimals)}"


def with_interval(estimate: "Estimate | None") -> str:
    """Such as `83.2 (80.1-85.9)`, or a dash for a metric that is not defined."""
    return "-" if estimate is None else f"{percent(estimate.value)} ({interval(estimate)})"


def changes_table(changes: Mapping[str, "MetricChange"], first: str, second: str) -> Table:
    """A row for each metric. `first` and `second` head the two systems' columns."""
    rows = [
        [
            title(name),
            percent(change.first),
            percent(change.second),
            f"{change.difference.value * 100:+.1f}",
            f"{change.difference.low * 100:+.1f} to {change.difference.high * 100:+.1f}",
            f"{change.difference.n:,}",
            "<0.001" if change.p_value < 0.001 else f"{change.p_value:.3f}",
            change.finding,
        ]
        for name, change in changes.items()
    ]
    return Table(["Metric", first, second, "Difference", "95% interval", "n", "p", "Finding"], rows)


def markdown_text(text: str) -> str:
    """`text` on one line, with nothing that Markdown would act on."""
    return _ACTIVE_IN_MARKDOWN.sub(r"\\\g<0>", _flat(text))


def as_markdown(table: Table) -> str:
    """A table as GitHub and Pandoc read it."""
    header, *rows = table.cells(markdown_text)
    alignments = ["---" if index < table.left else "---:" for index in range(len(header))]
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, alignments, *rows))


def as_latex(table: Table, notes: Sequence[str] = ()) -> str:
    """A `tabular` for the booktabs package, with `notes` in its last rows."""
    header, *rows = (" & ".join(row) + r" \\" for row in table.cells(_latex_text))
    width = len(table.header)
    opening = rf"\begin{{tabular}}{{{'l' * table.left}{'r' * (width - table.left)}}}"
    footer = [rf"\multicolumn{{{width}}}{{l}}{{\footnotesize {_latex_text(note)}}} \\" for note in notes]
    return "\n".join([opening, r"\toprule", header, r"\midrule", *rows, r"\bottomrule", *footer, r"\end{tabular}"])


def as_html(table: Table) -> str:
    """A `table` element, whose cells of numbers have the class `figure`."""
    classes = ["" if index < table.left else ' class="figure"' for index in range(len(table.header))]
    lines = []
    for number, row in enumerate(table.cells(lambda cell: html.escape(_flat(cell)))):
        tag = "td" if number else "th"
        lines.append("".join(f"<{tag}{kind}>{cell}</{tag}>" for kind, cell in zip(classes, row, strict=True)))
    return "\n".join(["<table>", *(f"<tr>{line}</tr>" for line in lines), "</table>"])


def _latex_text(text: str) -> str:
    return _flat(text).translate(_LATEX)


def _flat(text: str) -> str:
    return one_line(" ".join(text.split()))
