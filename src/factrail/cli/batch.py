"""`factrail batch`."""

import json
import sys
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from factrail.cli import options
from factrail.cli.checker_options import CheckerOptions
from factrail.cli.option_groups import with_option_groups
from factrail.cli.ray_option import Ray, RayCommand
from factrail.errors import one_line

if TYPE_CHECKING:
    from factrail.checking.batch import BatchSummary

app = typer.Typer()


@app.command(cls=RayCommand)
@with_option_groups
def batch(
    *,
    source: Annotated[Path, typer.Argument(metavar="IN", help="Rows with an answer, evidence and perhaps a question.")],
    output: Annotated[Path, typer.Option("--output", "-o", metavar="OUT.jsonl", help="Gets one line a row.")],
    column: options.Columns = None,
    encoding: options.Encoding = None,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Start again, replacing the output.")] = False,
    checker: CheckerOptions,
    ray: Ray = None,
    as_json: options.Json = False,
) -> None:
    """Check every row of a file. If it is stopped, run it again and it goes on where it was.

    IN is JSON, JSON Lines, CSV, TSV, xlsx or Parquet. The status is 2 if any row was in error, else 0.
    """
    from factrail.checking.batch import check_file
    from factrail.checking.checker import Checker
    from factrail.checking.profile import read_profile

    columns = options.assignments("--column", column)
    given = checker.given()
    if checker.profile:
        given["profile"] = read_profile(checker.profile)  # A worker on another machine lacks the file.
    load = partial(Checker, **given)
    try:
        summary = check_file(
            source, output, load, columns=columns, overwrite=overwrite, ray=ray, ray_threads=checker.threads or 1
        )
    except KeyboardInterrupt:
        print(f"Stopped. Run the command again{' without --overwrite' * overwrite} to go on.", file=sys.stderr)
        raise typer.Exit(130) from None
    for error in summary.first_errors:
        print(f"error: {one_line(error)}", file=sys.stderr)
    if more := summary.errors - len(summary.first_errors):
        print(f"error: {more:,} more in {one_line(output)}.", file=sys.stderr)
    print(json.dumps({"output": str(output), **asdict(summary)}) if as_json else _described(summary, output))
    raise typer.Exit(2 if summary.errors else 0)


def _described(summary: "BatchSummary", output: Path) -> str:
    statuses = ", ".join(f"{count:,} {status}" for status, count in summary.statuses.items())
    lines = [
        f"{summary.rows:,} row{'s' * (summary.rows != 1)} in {one_line(output)}"
        + (f" ({summary.resumed:,} from an earlier run)" if summary.resumed else ""),
        f"{summary.passed:,} passed, {summary.failed:,} failed, {summary.errors:,} in error",
        statuses,
    ]
    return "\n".join(filter(None, lines))
