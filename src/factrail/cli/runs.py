"""`factrail runs`."""

import sys
from contextlib import chdir, nullcontext, redirect_stdout
from pathlib import Path
from typing import Annotated, Literal, get_args

import typer

import factrail
from factrail.cli.options import Encoding, Json, Ray, RayCommand
from factrail.cli.output import print_warnings
from factrail.cli.running import FailOver, FailUnder, conclude, finish, read_gates
from factrail.errors import InputError, one_line

app = typer.Typer(
    name="runs", help="Show, compare, tabulate, export, resume and delete stored runs.", no_args_is_help=True
)

ExportFormat = Literal["jsonl", "csv", "html"]
RunId = Annotated[str, typer.Argument(metavar="RUN", help="A run's id or name, or `latest`.")]


@app.command("list")
def list_runs(
    limit: Annotated[int | None, typer.Option(min=1, metavar="N", help="Only the newest N runs.")] = None,
    as_json: Json = False,
) -> None:
    """List the stored runs, the newest first."""
    from factrail.cli.reports.runs import print_runs
    from factrail.evaluation.store import RunStore

    with RunStore() as store:
        print_runs(store.runs(limit), as_json)


@app.command()
def show(run_id: RunId, fail_under: FailUnder = None, fail_over: FailOver = None, as_json: Json = False) -> None:
    """Show a run's report, as far as it has come."""
    from factrail.cli.reports.run import print_report

    gates = read_gates(fail_under, fail_over)
    report = factrail.load_report(run_id)
    if gates:
        conclude(report, gates, as_json)
    else:
        print_report(report, as_json)


@app.command()
def compare(
    first: Annotated[str, typer.Argument(metavar="FIRST", help="The run to compare with.")],
    second: Annotated[str, typer.Argument(metavar="SECOND", help="The run that may be better, or `latest`.")],
    as_json: Json = False,
) -> None:
    """Compare two runs, item by item."""
    from factrail.cli.reports.runs import print_comparison

    print_comparison(factrail.compare_runs(first, second), as_json)


@app.command()
def table(
    run_ids: Annotated[list[str], typer.Argument(metavar="RUN", help="The ids or names of runs of one benchmark.")],
    by: Annotated[
        str | None,
        typer.Option("--by", metavar="BREAKDOWN", help="Give each group its columns: heuristic, set or hops, say."),
    ] = None,
    metric: Annotated[
        list[str] | None,
        typer.Option(
            "--metric", metavar="NAME", help="A metric to show. Repeatable. [default: all, or with --by the main]"
        ),
    ] = None,
    kind: Annotated[Literal["markdown", "latex", "csv"], typer.Option("--format", help="What to print.")] = "markdown",
) -> None:
    """Print a table of several runs, with intervals."""
    from factrail.evaluation.runs_table import caveats, format_runs

    reports = [factrail.load_report(run_id) for run_id in run_ids]
    print(format_runs(reports, by, metric or (), kind), end="")
    if kind == "csv":  # The other formats carry these as notes.
        print_warnings(map(one_line, caveats(reports)))


@app.command()
def export(
    run_id: RunId,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FILE", help="Where to write. [default: standard output]")
    ] = None,
    kind: Annotated[
        ExportFormat | None, typer.Option("--format", help="What to write. [default: by FILE's extension, else jsonl]")
    ] = None,
) -> None:
    """Write a run's results, one row an item, or as one HTML file."""
    from factrail.evaluation.export import export_csv, export_jsonl
    from factrail.evaluation.store import RunStore
    from factrail.files.writing import atomic_write, require_distinct

    chosen = kind or (output and output.suffix.lower().removeprefix(".")) or "jsonl"
    if chosen not in get_args(ExportFormat):
        raise InputError(
            f"Cannot tell the format of {output}. End its name in .jsonl, .csv or .html, or give --format."
        )
    with RunStore() as store:
        run = store.run(run_id)
        results = store.results(run)
        if output:
            require_distinct(output, *run.definition.input_files(), store.path)
        with atomic_write(output) if output else nullcontext(sys.stdout) as stream:
            if chosen == "html":
                from factrail.server.pages.saving import saved_page

                stream.write(saved_page(store, run, results))
            elif chosen == "csv":
                stream.write("\ufeff" if output else "")
                export_csv(results, stream)
            else:
                export_jsonl(results, stream)
    if output or len(results) < run.total:
        print(f"Wrote {len(results):,} of the run's {run.total:,} items.", file=sys.stderr)


@app.command(cls=RayCommand)
def resume(
    run_id: RunId,
    fail_under: FailUnder = None,
    fail_over: FailOver = None,
    encoding: Encoding = None,
    as_json: Json = False,
    ray: Ray = None,
) -> None:
    """Finish a stopped run, and retry its errors and unclear replies."""
    from factrail.evaluation.report import check_gates
    from factrail.evaluation.runner import Evaluation
    from factrail.evaluation.store import RunStore
    from factrail.execution.cluster import require_cluster

    gates = read_gates(fail_under, fail_over)
    if ray is not None:
        require_cluster(ray)
    with RunStore() as store, redirect_stdout(sys.stderr):
        run = store.run(run_id)
        check_gates(run.definition.plan.benchmark, gates)
        # The plan may name a model's folder or a function by a relative path.
        folder = Path(run.definition.working_folder)
        with chdir(folder) if folder.is_dir() else nullcontext():
            report = finish(Evaluation.resume(store, run.id), ray)
    conclude(report, gates, as_json)


@app.command()
def delete(run_id: RunId) -> None:
    """Remove a run, and erase its text from the store."""
    from factrail.evaluation.store import RunStore

    with RunStore() as store:
        run = store.run(run_id)
        store.delete(run)
    print(f"Deleted {run.id}.", file=sys.stderr)
