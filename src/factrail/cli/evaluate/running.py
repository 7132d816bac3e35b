"""Running a plan from the command line: the run's id, the report and the exit status."""

import gc
import sys
from collections.abc import Mapping
from contextlib import redirect_stdout
from typing import TYPE_CHECKING, Any

import typer

from factrail.cli.evaluate.options import RunOptions, read_gates
from factrail.cli.options import assignments
from factrail.errors import one_line

if TYPE_CHECKING:
    from factrail.evaluation.gates import Gates
    from factrail.evaluation.report import Report
    from factrail.evaluation.runner import Evaluation


def run_benchmark(
    benchmark: str,
    files: list[str],
    system: Mapping[str, Any],
    run: RunOptions,
    num_samples: int | None,
    output: str | None = None,
    **options: Any,
) -> None:
    """Start or resume a run, finish it and report. `options` go to the benchmark."""
    report = measure(benchmark, files, system, run, num_samples, output, **options)
    conclude(report, read_gates(run.fail_under, run.fail_over), run.as_json)


def measure(
    benchmark: str,
    files: list[str],
    system: Mapping[str, Any],
    run: RunOptions,
    num_samples: int | None,
    output: str | None = None,
    **options: Any,
) -> "Report":
    """Start or resume a run, and finish it."""
    from factrail.evaluation.records import Plan
    from factrail.evaluation.report import check_gates
    from factrail.evaluation.runner import Evaluation
    from factrail.evaluation.store import RunStore
    from factrail.execution.cluster import require_cluster

    # Reading a data set makes many small objects and no cycles: eager collection would take a sixth of the time.
    gc.set_threshold(100_000)
    check_gates(benchmark, read_gates(run.fail_under, run.fail_over))
    if run.ray is not None:
        require_cluster(run.ray)
    options["columns"] = assignments("--column", run.columns)
    plan = Plan(benchmark, files, system, options, num_samples, run.seed, output)
    # What a user's function prints must not end up inside the JSON.
    with RunStore() as store, redirect_stdout(sys.stderr):
        evaluation = (
            Evaluation.resume(store, run.resume, plan) if run.resume else Evaluation.start(store, plan, run.name)
        )
        return finish(evaluation, run.ray)


def finish(evaluation: "Evaluation", ray: str | None = None) -> "Report":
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


def conclude(report: "Report", gates: "Gates", as_json: bool) -> None:
    """Print the report, and exit with its status."""
    from factrail.cli.reports.run import print_report

    print_report(report, as_json)
    raise typer.Exit(exit_status(report, gates))


def exit_status(report: "Report", gates: "Gates", about: str = "") -> int:
    """2 for items in error, else 1 for a missed gate. The causes are printed, with `about` to say of which run."""
    missed = report.missed_gates(gates)
    for sentence in missed:
        print(f"Gate missed{about}: {sentence}", file=sys.stderr)
    if report.errors:
        # A run's items are fixed, so resuming cannot mend one that could not be prepared.
        if any(result.item.error for result in report.results):
            advice = "To prepare them again, start a new run."
        else:
            advice = f"To ask them again: factrail runs resume {report.run.id}"
        print(
            f"error: {report.errors:,} of {report.n:,} items are in error, and count as wrong. {advice}",
            file=sys.stderr,
        )
    return 2 if report.errors else 1 if missed else 0
