"""The list of stored runs, and two runs side by side."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from pathlib import Path
from typing import Any

from rich.table import Table
from rich.text import Text

from factrail.cli.output import plain, print_json
from factrail.cli.reports.layout import new_console, new_table, rich_table
from factrail.evaluation.comparison import Comparison, Paired
from factrail.evaluation.store import Run
from factrail.evaluation.tables import changes_table, percent
from factrail.evaluation.types import name_some

_FLIPS_SHOWN = 10
_LONGEST_PREVIEW = 130


def print_runs(runs: Sequence[Run], as_json: bool) -> None:
    """Print `runs` on standard output."""
    if as_json:
        print_json([run.to_dict() for run in runs])
        return
    if not runs:
        print("There are no runs yet. Try: factrail evaluate fact-checking")
        return
    table = new_table("Run", "System and data", "Items", "Accuracy", left=2)
    table.columns[0].no_wrap = table.columns[2].no_wrap = True
    for run in runs:
        started = datetime.fromisoformat(run.started).astimezone()
        data = name_some([Path(file).name for file in run.definition.plan.files], limit=1)
        table.add_row(
            Text.assemble(run.id, (f"\n{started:%Y-%m-%d %H:%M}", "dim")),
            Text.assemble(plain(run.definition.system_name), (f"\n{plain(data)}", "dim")),
            _progress(run),
            "-" if run.accuracy is None else percent(run.accuracy),
        )
    new_console().print(table)


def _progress(run: Run) -> Text:
    text = Text(f"{run.total:,}")
    if run.status != "finished":
        text = Text(f"{run.done:,} of {run.total:,}\n{run.status}", "yellow")
    if run.errors:
        text.append(f"\n{run.errors:,} in error", "red")
    return text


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
    console.print(rich_table(changes_table(comparison.metrics, "First", "Second")))
    console.print(
        f"\n{comparison.n:,} paired items: {len(comparison.fixed):,} fixed, {len(comparison.broken):,} broken."
    )
    for warning in comparison.warnings:
        console.print(Text(warning, "yellow"), soft_wrap=True)


def _flips(heading: str, flips: Sequence[Paired]) -> Table:
    shown = f" (first {_FLIPS_SHOWN}; --json lists all)" if len(flips) > _FLIPS_SHOWN else ""
    table = new_table(f"{heading}: {len(flips):,}", shown.strip(), left=2)
    for pair in flips[:_FLIPS_SHOWN]:
        table.add_row(plain(pair.first.item.id, 40), plain(_preview(pair.first.item.inputs), _LONGEST_PREVIEW))
    return table


def _preview(inputs: Mapping[str, Any]) -> str:
    """An answer, after its evidence if that is as short as a premise of HANS. Else the first input."""
    if "answer" not in inputs:
        first = next(iter(inputs.values()), "")
        return str(first[0] if isinstance(first, list) else first)
    both = f"{inputs['evidence']} => {inputs['answer']}"
    return both if len(both) <= _LONGEST_PREVIEW else str(inputs["answer"])
