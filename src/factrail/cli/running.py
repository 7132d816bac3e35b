"""Running a plan from the command line: the options of any run, its gates, its report and its exit status."""

import gc
import sys
from contextlib import redirect_stdout
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Annotated

import typer

import factrail
from factrail.cli import options
from factrail.errors import InputError, one_line
from factrail.evaluation.gates import Gates
from factrail.evaluation.types import Plan

if TYPE_CHECKING:
    from factrail.evaluation.runner import Evaluation

FailUnder = Annotated[
    list[str] | None,
    typer.Option(
        "--fail-under", metavar="METRIC=VALUE", help="Exit with 1 if a metric, from 0 to 1, is lower. Repeatable."
    ),
]
FailOver = Annotated[
    list[str] | None,
    typer.Option("--fail-over", metavar="METRIC=VALUE", help="Exit with 1 if a rate of faults is higher. Repeatable."),
]


@dataclass(frozen=True)
class RunOptions:
    """What every benchmark takes."""

    name: Annotated[
        str | None, typer.Option("--name", metavar="NAME", help="What reports call the run. It also works as its id.")
    ] = None
    seed: options.Seed = 0
    columns: options.Columns = None
    encoding: options.Encoding = None
    resume: Annotated[
        str | None, typer.Option("--resume", metavar="RUN", help="Finish this earlier run of the same command.")
    ] = None
    fail_under: FailUnder = None
    fail_over: FailOver = None
    as_json: options.Json = False
    ray: options.Ray = None


def read_gates(fail_under: list[str] | None, fail_over: list[str] | None) -> Gates:
    """The values of `--fail-under` and `--fail-over`."""
    return Gates(_limits("--fail-under", fail_under), _limits("--fail-over", fail_over))


def _limits(option: str, given: list[str] | None) -> dict[str, float]:
    limits = {}
    for name, value in options.assignments(option, given).items():
        try:
            limits[name] = float(value)
        except ValueError:
            raise InputError(f"{option} takes a number from 0 to 1, such as {name}=0.8, not {value!r}.") from None
    return limits


def run_benchmark(plan: Plan, run: RunOptions) -> None:
    """Start or resume a run, finish it and report."""
    conclude(measure(plan, run), read_gates(run.fail_under, run.fail_over), run.as_json)


def measure(plan: Plan, run: RunOptions) -> "factrail.Report":
    """Start or resume a run of `plan` with the seed and the columns of `run`, and finish it."""
    from factrail.evaluation.report import check_gates
    from factrail.evaluation.runner import Evaluation
    from factrail.evaluation.store import RunStore
    from factrail.execution.cluster import require_cluster

    # Reading a data set makes many small objects and no cycles: eager collection would take a sixth of the time.
    gc.set_threshold(100_000)
    check_gates(plan.benchmark, read_gates(run.fail_under, run.fail_over))
    if run.ray is not None:
        require_cluster(run.ray)
    columns = options.assignments("--column", run.columns)
    plan = replace(plan, seed=run.seed, options={**plan.options, "columns": columns})
    # What a user's function prints must not end up inside the JSON.
    with RunStore() as store, redirect_stdout(sys.stderr):
        evaluation = (
            Evaluation.resume(store, run.resume, plan) if run.resume else Evaluation.start(store, plan, run.name)
        )
        return finish(evaluation, run.ray)


def finish(evaluation: "Evaluation", ray: str | None = None) -> "factrail.Report":
    """Finish a run, having said how to resume it."""
    run = evaluation.run
    print(f"Run {run.id}: {run.total:,} items.", file=sys.stderr, flush=True)
    try:
        report = evaluation.finish(ray=ray)
    except KeyboardInterrupt:
        print(f"\nStopped. To go on: factrail runs resume {run.id}", file=sys.stderr)
        raise typer.Exit(130) from None
    for path in evaluation.output_paths:
        print(f"Wrote {one_line(path)}", file=sys.stderr)
    return report


def conclude(report: "factrail.Report", gates: Gates, as_json: bool) -> None:
    """Print the report, and exit with its status."""
    from factrail.cli.reports.run import print_report

    print_report(report, as_json)
    raise typer.Exit(exit_status(report, gates))


def exit_status(report: "factrail.Report", gates: Gates, about: str = "") -> int:
    """2 for items in error, else 1 for a missed gate. The causes are printed, with `about` to say of which run."""
    missed = report.missed_gates(gates)
    for sentence in missed:
        print(f"Gate missed{about}: {sentence}", file=sys.stderr)
    if report.errors:
        # A run's items never change, so resuming cannot fix one that could not be prepared.
        if any(result.item.error for result in report.results):
            advice = "To prepare them again, start a new run."
        else:
            advice = f"To ask them again: factrail runs resume {report.run.id}"
        print(
            f"error: {report.errors:,} of {report.n:,} items are in error, and count as wrong. {advice}",
            file=sys.stderr,
        )
    return 2 if report.errors else 1 if missed else 0
