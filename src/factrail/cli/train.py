"""`factrail train`."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from factrail.cli import options

app = typer.Typer()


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
    from factrail.cli.reports.layout import print_json
    from factrail.cli.reports.tuning import print_before_and_after, print_warnings
    from factrail.tuning import fine_tuning

    columns = options.assignments("--column", column)
    result = fine_tuning.train(source, output, epochs=epochs, columns=columns, seed=seed, model=model, threads=threads)
    print_warnings(result.warnings)
    if as_json:
        print_json({"output": str(output), **asdict(result)})
    else:
        heading = f"Trained on {result.examples:,} examples. The metrics are of {result.held_out_rows:,} held-out rows."
        print_before_and_after(heading, result.before, result.after, f"Use the adapter with --model {output}")
