"""`factrail calibrate` and `factrail train`."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

import factrail
from factrail.cli import options
from factrail.cli.options import ModelOptions, with_option_groups
from factrail.cli.output import print_json, print_warnings, printable

app = typer.Typer()


@app.command()
@with_option_groups
def calibrate(
    *,
    source: Annotated[Path, typer.Argument(metavar="IN", help="Rows with evidence, an answer and a label.")],
    output: Annotated[Path, typer.Option("--output", "-o", metavar="PROFILE", help="The JSON file to write.")],
    false_block_rate: Annotated[
        float | None, typer.Option(metavar="RATE", help="Block at most this share of true answers, such as 0.05.")
    ] = None,
    catch_rate: Annotated[
        float | None, typer.Option(metavar="RATE", help="Block at least this share of false answers, such as 0.9.")
    ] = None,
    column: options.Columns = None,
    encoding: options.Encoding = None,
    seed: options.Seed = 0,
    model: ModelOptions,
    as_json: options.Json = False,
) -> None:
    """Fit the scores and the threshold to your labelled rows.

    With no target rate, true and false answers count alike. Use the result with --profile.
    """
    from factrail.files.writing import require_distinct, require_writable

    require_distinct(output, source)
    require_writable(output)
    columns = options.assignments("--column", column)
    result = factrail.calibrate(
        source, false_block_rate=false_block_rate, catch_rate=catch_rate, columns=columns, seed=seed, **model.given()
    )
    result.profile.save(output)
    print_warnings(result.warnings)
    if as_json:
        print_json({"output": str(output), **asdict(result)})
    else:
        heading = f"{result.rows:,} rows. The metrics after calibration are cross-validated by source document."
        closing = f"The threshold is {result.profile.threshold:.3g}. Use it with --profile {output}"
        _print_before_and_after(heading, result, closing)


@app.command()
def train(
    source: Annotated[Path, typer.Argument(metavar="IN", help="Rows with evidence, an answer and perhaps a label.")],
    output: Annotated[Path, typer.Option("--output", "-o", metavar="DIR", help="A new folder for the adapter.")],
    epochs: Annotated[int, typer.Option(min=1, metavar="N", help="Passes over the rows.")] = 2,
    column: options.Columns = None,
    encoding: options.Encoding = None,
    seed: options.Seed = 0,
    model: options.Model = None,
    threads: options.Threads = None,
    as_json: options.Json = False,
) -> None:
    """Train the checker further on your rows (extra torch).

    Rows with no labels count as true, and get hard negatives. If it is stopped, run it again and it goes on.
    Use the result with --model.
    """
    columns = options.assignments("--column", column)
    result = factrail.train(source, output, epochs=epochs, columns=columns, seed=seed, model=model, threads=threads)
    print_warnings(result.warnings)
    if as_json:
        print_json({"output": str(output), **asdict(result)})
    else:
        heading = f"Trained on {result.examples:,} examples. The metrics are of {result.held_out_rows:,} held-out rows."
        _print_before_and_after(heading, result, f"Use the adapter with --model {output}")


def _print_before_and_after(heading: str, result: "factrail.Calibration | factrail.Training", closing: str) -> None:
    from factrail.cli.reports.layout import new_console, new_table
    from factrail.evaluation.tables import percent, title

    table = new_table("", "Before", "95% interval", "After", "95% interval")
    for name in result.after:
        cells = []
        for estimate in (result.before[name], result.after[name]):
            cells += [percent(estimate.value), f"{percent(estimate.low)} to {percent(estimate.high)}"]
        table.add_row(title(name), *cells)
    console = new_console()
    console.print(heading, end="\n\n", soft_wrap=True)
    console.print(table)
    console.print(f"\n{printable(closing)}", soft_wrap=True)
