"""`factrail evaluate exam`."""

from typing import Annotated

import typer

from factrail.cli.evaluate.options import NumSamples, Predictions, RunOptions
from factrail.cli.evaluate.running import run_benchmark
from factrail.cli.options import SOLVERS, SolverOptions, with_option_groups

app = typer.Typer()

Exams = Annotated[
    list[str] | None,
    typer.Argument(metavar="FILE", help="Exams, or names from `data list`. [default: a short sample exam]"),
]
Solver = Annotated[str, typer.Option("--solver", metavar="SOLVER", help=f"{SOLVERS}, or http://HOST:PORT.")]
Timeout = Annotated[
    float | None, typer.Option("--solver-timeout", metavar="SECONDS", help="How long to wait for a URL. [default: 60]")
]
Workers = Annotated[
    int | None, typer.Option("--workers", min=1, metavar="N", help="Questions to ask at once. [default: 1]")
]


@app.command()
@with_option_groups
def exam(
    *,
    files: Exams = None,
    solver: Solver = "entailment",
    predictions: Predictions = None,
    num_samples: NumSamples = None,
    options: SolverOptions,
    solver_timeout: Timeout = None,
    workers: Workers = None,
    run: RunOptions,
) -> None:
    """Measure a solver on multiple-choice exams.

    Choices that tie for the highest confidence share the credit.
    """
    system = {"solver": solver, "solver_timeout": solver_timeout, "workers": workers, "predictions": predictions}
    run_benchmark("exam", files or [], system | options.given(), run, num_samples)
