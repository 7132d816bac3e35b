"""The options with which `batch` audits its verdicts."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from factrail.cli.evaluate.options import FailOver, FailUnder, read_gates
from factrail.errors import InputError

if TYPE_CHECKING:
    from factrail.evaluation.audit.summary import Audit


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

    def run(self, verdicts: Path) -> "Audit":
        """Audit the verdicts, and write the reports."""
        from factrail.evaluation.audit.summary import audit

        gates = read_gates(self.fail_under, self.fail_over)
        result = audit(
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
