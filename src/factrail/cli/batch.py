"""`factrail batch`."""

import json
import sys
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from factrail.cli import options
from factrail.cli.audit_options import AuditOptions
from factrail.cli.checker_options import CheckerOptions
from factrail.cli.guard_options import GuardOptions
from factrail.cli.option_groups import with_option_groups
from factrail.cli.ray_option import Ray, RayCommand
from factrail.errors import one_line

app = typer.Typer()


@app.command(cls=RayCommand)
@with_option_groups
def batch(
    *,
    sources: Annotated[
        list[Path],
        typer.Argument(metavar="IN", help="Files of rows with an answer and evidence, or a chat's messages."),
    ],
    output: Annotated[Path, typer.Option("--output", "-o", metavar="OUT.jsonl", help="Gets one line a row.")],
    kb: options.EvidenceBase = None,
    column: options.Columns = None,
    encoding: options.Encoding = None,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Start again, replacing the output.")] = False,
    every_reply: Annotated[
        bool, typer.Option("--every-reply", help="In a row's messages, check every reply and not only the last.")
    ] = False,
    user_evidence: Annotated[
        bool, typer.Option("--user-evidence", help="In a row's messages, count the user's as evidence too.")
    ] = False,
    audit: AuditOptions,
    guard: GuardOptions,
    checker: CheckerOptions,
    ray: Ray = None,
    as_json: options.Json = False,
) -> None:
    """Check every row of some files, and sum up the verdicts.

    IN is JSON, JSON Lines, CSV, TSV, xlsx or Parquet. If it is stopped, run it again and it goes on where it was.
    The status is 2 if any row was in error, else 1 if a gate such as --fail-under pass_rate=0.9 was missed, else 0.
    """
    from factrail.checking.checker import Checker
    from factrail.checking.profile import read_profile
    from factrail.cli.reports.audit import print_audit
    from factrail.guard.batch import check_file

    audit.validate(sources, output)
    columns = options.assignments("--column", column)
    given = checker.given()
    if checker.profile:
        given["profile"] = read_profile(checker.profile)  # A worker on another machine lacks the file.
    load = partial(guard.load, partial(Checker, **given))
    try:
        summary = check_file(
            sources,
            output,
            load,
            columns=columns,
            kb=kb,
            every_reply=every_reply,
            user_evidence=user_evidence,
            overwrite=overwrite,
            ray=ray,
            ray_threads=checker.threads or 1,
        )
    except KeyboardInterrupt:
        print(f"Stopped. Run the command again{' without --overwrite' * overwrite} to go on.", file=sys.stderr)
        raise typer.Exit(130) from None
    for error in summary.first_errors:
        print(f"error: {one_line(error)}", file=sys.stderr)
    if more := summary.errors - len(summary.first_errors):
        print(f"error: {more:,} more in {one_line(output)}.", file=sys.stderr)
    audited = audit.run(output)
    if as_json:
        print(json.dumps({"output": str(output), **asdict(summary), **audited.to_dict()}))
    else:
        resumed = f" ({summary.resumed:,} from an earlier run)" if summary.resumed else ""
        print_audit(audited, f"{summary.rows:,} row{'s' * (summary.rows != 1)} in {one_line(output)}{resumed}")
    for sentence in audited.missed_gates:
        print(f"Gate missed: {sentence}", file=sys.stderr)
    raise typer.Exit(2 if summary.errors else 1 if audited.missed_gates else 0)
