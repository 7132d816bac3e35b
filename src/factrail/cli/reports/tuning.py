"""The metrics of a calibration or a training, before and after."""

import sys
from collections.abc import Iterable

from factrail.cli.reports.layout import new_console, new_table, printable
from factrail.evaluation.tables import title
from factrail.tuning.metrics import Estimates


def print_before_and_after(heading: str, before: Estimates, after: Estimates, closing: str) -> None:
    """Print the metrics as percentages, with their 95% intervals."""
    table = new_table("", "Before", "95% interval", "After", "95% interval")
    for name in after:
        cells = [
            (f"{figure.value * 100:.1f}", f"{figure.low * 100:.1f} to {figure.high * 100:.1f}")
            for figure in (before[name], after[name])
        ]
        table.add_row(title(name), *cells[0], *cells[1])
    console = new_console()
    console.print(heading, end="\n\n", soft_wrap=True)
    console.print(table)
    console.print(f"\n{printable(closing)}", soft_wrap=True)


def print_warnings(warnings: Iterable[str]) -> None:
    """Print each on standard error."""
    for warning in warnings:
        print(f"warning: {warning}", file=sys.stderr)
