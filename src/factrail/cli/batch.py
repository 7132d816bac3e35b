"""`factrail batch`."""

import json
import sys
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

import factrail
from factrail.cli import options
from factrail.cli.options import CheckerOptions, GuardOptions, Ray, RayCommand, with_option_groups
from factrail.cli.output import counted, plain
from factrail.cli.running import FailOver, FailUnder, read_gates
from factrail.errors import InputError, one_line

app = typer.Typer()


@dataclass(frozen=True)
class AuditOptions:
    """The keywords of `audit`, and the reports to write."""

    by: Annotated[
        list[str] | None,
        typer.Option("--by", metavar="COLUMN", help="Group by one of your columns, or by file. Repeatable."),
    ] = None
    worst: Annotated[int, typer.Option("--worst", min=0, metavar="N", help="List the N worst answers.")] = 10
    baseline: Annotated[
        Path | None, typer.Option("--baseline", metavar="FILE", help="An earlier output to compare with, by id.")
    ] = None
    fail_under: FailUnder = None
    fail_over: FailOver = None
    fail_if_worse: Annotated[
        bool,
        typer.Option("--fail-if-worse", help="Exit with 1 if the pass rate is significantly under the baseline's."),
    ] = False
    csv: Annotated[Path | None, typer.Option("--csv", metavar="FILE", help="Also write the verdicts as CSV.")] = None
    html: Annotated[Path | None, typer.Option("--html", metavar="FILE", help="Write a report as one HTML file.")] = None
    markdown: Annotated[
        Path | None, typer.Option("--markdown", metavar="FILE", help="Write a summary in Markdown.")
    ] = None

    def validate(self, sources: Sequence[Path], output: Path) -> None:
        """Refuse, before any row is checked, what would fail afterwards or overwrite another of the files."""
        from factrail.evaluation.audit.baseline import read_verdicts
        from factrail.evaluation.audit.summary import validate_gates
        from factrail.files.writing import require_distinct, require_writable

        validate_gates(
            read_gates(self.fail_under, self.fail_over), self.fail_if_worse, has_baseline=bool(self.baseline)
        )
        inputs = [*sources, *filter(None, [self.baseline])]
        reports = [path for path in (self.csv, self.html, self.markdown) if path]
        if len({path.resolve() for path in (output, *reports)}) <= len(reports):
            raise InputError("--output, --csv, --html and --markdown each need a file of their own.")
        for path in (output, *reports):
            require_distinct(path, *inputs)
        for path in reports:
            require_writable(path)
        if self.baseline:
            read_verdicts(self.baseline)

    def run(self, verdicts: Path) -> "factrail.Audit":
        """Audit the verdicts, and write the reports."""
        gates = read_gates(self.fail_under, self.fail_over)
        result = factrail.audit(
            verdicts,
            by=self.by or (),
            worst=self.worst,
            baseline=self.baseline,
            fail_under=gates.floors,
            fail_over=gates.ceilings,
            fail_if_worse=self.fail_if_worse,
        )
        for path, write in (
            (self.csv, result.write_csv),
            (self.html, result.write_html),
            (self.markdown, result.write_markdown),
        ):
            if path:
                write(path)
        return result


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

    audit.validate(sources, output)
    columns = options.assignments("--column", column)
    given = checker.given()
    if checker.profile:
        given["profile"] = read_profile(checker.profile)  # A worker on another machine lacks the file.
    load = partial(guard.load, partial(Checker, **given))
    try:
        summary = factrail.check_file(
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
        _print_audit(audited, f"{counted(summary.rows, 'row')} in {one_line(output)}{resumed}")
    for sentence in audited.missed_gates:
        print(f"Gate missed: {sentence}", file=sys.stderr)
    raise typer.Exit(2 if summary.errors else 1 if audited.missed_gates else 0)


def _print_audit(audit: "factrail.Audit", closing: str) -> None:
    """The worst answers come first, so that the rates end up next to the prompt."""
    from factrail.cli.reports.layout import new_console, rich_table
    from factrail.evaluation.audit.reports import headline, sections, worst_answers

    console = new_console()
    rates, *details = sections(audit)
    for heading, table, notes in (*worst_answers(audit), *details, rates):
        console.print(plain(heading), style="bold")
        console.print(rich_table(table))
        for note in notes:
            console.print(plain(note), soft_wrap=True)
        console.print()
    console.print(closing, headline(audit), sep="\n", soft_wrap=True)
