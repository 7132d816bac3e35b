"""`factrail evaluate hans`."""

from typing import Annotated

import typer

from factrail.cli.evaluate.options import Files, NumSamples, RunOptions, SystemOptions
from factrail.cli.evaluate.running import run_benchmark
from factrail.cli.options import with_option_groups

app = typer.Typer()

Output = Annotated[
    str | None, typer.Option("--output", "-o", metavar="FILE", help="Write the predictions, as pairID,gold_label.")
]


@app.command()
@with_option_groups
def hans(
    *, files: Files, num_samples: NumSamples = None, output: Output = None, system: SystemOptions, run: RunOptions
) -> None:
    """Measure a checker on HANS, MNLI or SNLI.

    The premise is the evidence, the hypothesis is the answer, and a pass means entailment.
    """
    run_benchmark("hans", files, system.given(), run, num_samples, output)
