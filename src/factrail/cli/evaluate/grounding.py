"""`factrail evaluate grounding`."""

import typer

from factrail.cli.evaluate.options import Files, NumSamples, RunOptions, SystemOptions
from factrail.cli.evaluate.running import run_benchmark
from factrail.cli.options import with_option_groups

app = typer.Typer()


@app.command()
@with_option_groups
def grounding(*, files: Files, num_samples: NumSamples = None, system: SystemOptions, run: RunOptions) -> None:
    """Measure a checker on labelled rows.

    Rows have evidence, answer and label (1 if supported), and may have id, question, set, group and spans.
    """
    run_benchmark("grounding", files, system.given(), run, num_samples)
