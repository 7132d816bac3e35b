"""Two runs side by side."""

from collections.abc import Mapping, Sequence
from typing import Any

from rich.table import Table
from rich.text import Text

from factrail.cli.reports.layout import drawn, new_console, new_table, plain, print_json
from factrail.evaluation.comparison import Comparison, Paired
from factrail.evaluation.report_tables import changes_table

_FLIPS_SHOWN = 10
_LONGEST_GIST = 130


def print_comparison(comparison: Comparison, as_json: bool) -> None:
    """Print `comparison` on standard output."""
    if as_json:
        print_json(comparison.to_dict())
        return
    console = new_console()
    for label, run in (("First: ", comparison.first), ("Second:", comparison.second)):
        line = Text.assemble((label, "bold"), f" {run.id}, {plain(run.definition.system_name)}")
        if run.errors:
            line.append(f"; {run.errors:,} items in error", "red")
        if unpaired := run.total - comparison.n:
            line.append(f"; {unpaired:,} of its items have no pair, and are left out", "yellow")
        console.print(line)
    for heading, flips in (("Fixed", comparison.fixed), ("Broken", comparison.broken)):
        if flips:
            console.print()
            console.print(_flips(heading, flips))
    console.print()
    console.print(drawn(changes_table(comparison.metrics, "First", "Second")))
    console.print(
        f"\n{comparison.n:,} paired items: {len(comparison.fixed):,} fixed, {len(comparison.broken):,} broken."
    )
    for warning in comparison.warnings:
        console.print(Text(warning, "yellow"), soft_wrap=True)


def _flips(heading: str, flips: Sequence[Paired]) -> Table:
    shown = f" (first {_FLIPS_SHOWN}; --json lists all)" if len(flips) > _FLIPS_SHOWN else ""
    table = new_table(f"{heading}: {len(flips):,}", shown.strip(), left=2)
    for pair in flips[:_FLIPS_SHOWN]:
        table.add_row(plain(pair.first.item.id, 40), plain(_gist(pair.first.item.inputs), _LONGEST_GIST))
    return table


def _gist(inputs: Mapping[str, Any]) -> str:
    """An answer, after its evidence if that is as short as a premise of HANS. Else the first input."""
    if "answer" not in inputs:
        first = next(iter(inputs.values()), "")
        return str(first[0] if isinstance(first, list) else first)
    both = f"{inputs['evidence']} => {inputs['answer']}"
    return both if len(both) <= _LONGEST_GIST else str(inputs["answer"])
