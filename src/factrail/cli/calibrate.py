"""`factrail calibrate`."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from factrail.cli import options
from factrail.cli.options import ModelOptions, with_option_groups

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
    from factrail.cli.reports.layout import print_json
    from factrail.cli.reports.tuning import print_before_and_after, print_warnings
    from factrail.files.writing import require_distinct, require_writable
    from factrail.tuning import calibration

    require_distinct(output, source)
    require_writable(output)
    columns = options.assignments("--column", column)
    result = calibration.calibrate(
        source, false_block_rate=false_block_rate, catch_rate=catch_rate, columns=columns, seed=seed, **model.given()
    )
    result.profile.save(output)
    print_warnings(result.warnings)
    if as_json:
        print_json({"output": str(output), **asdict(result)})
    else:
        heading = f"{result.rows:,} rows. The metrics after calibration are cross-validated by source document."
        closing = f"The threshold is {result.profile.threshold:.3g}. Use it with --profile {output}"
        print_before_and_after(heading, result.before, result.after, closing)
