"""Several runs in one table, with intervals, for a paper."""

import io
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from factrail.errors import InputError
from factrail.evaluation.benchmark import find_benchmark
from factrail.evaluation.comparison import by_identity
from factrail.evaluation.intervals import Estimate
from factrail.evaluation.report import Report, load_report, options_of, warnings_about
from factrail.evaluation.tables import Table, as_latex, as_markdown, markdown_text, title, with_interval
from factrail.files.row_output import write_csv

_FORMATS = ("markdown", "latex", "csv")
_CSV_HEADER = ("run", "name", "group", "metric", "value", "low", "high", "n", "errors", "status")


class _Column(NamedTuple):
    group: str | None
    """None for the whole run."""
    metric: str
    estimates: list[Estimate | None]
    """One for each run."""


def runs_table(*runs: str, by: str | None = None, metrics: Sequence[str] = (), format: str = "markdown") -> str:
    """The stored runs side by side, with intervals, as `markdown`, `latex` or `csv`.

    `by` names a breakdown, such as `heuristic`, whose groups get columns of their own.
    """
    reports = [load_report(run) for run in runs]
    return format_runs(reports, by, [metrics] if isinstance(metrics, str) else metrics, format)


def format_runs(reports: Sequence[Report], by: str | None, metrics: Sequence[str], format: str) -> str:
    """A row for each run, and a column for each metric in each group of `by` and in the whole."""
    if format not in _FORMATS:
        raise InputError(f"The format must be one of {', '.join(_FORMATS)}, not {format!r}.")
    if len({report.run.definition.plan.benchmark for report in reports}) != 1:
        raise InputError("A table takes one or more runs, all of the same benchmark.")
    columns, names = _columns(reports, by, metrics), _names(reports)
    if format == "csv":
        return _as_csv(reports, names, columns)
    table = _table(names, columns)
    notes = ["Percentages, with 95% intervals.", *caveats(reports)]
    if format == "latex":
        return as_latex(table, notes) + "\n"
    return "\n\n".join([as_markdown(table), *map(markdown_text, notes)]) + "\n"


def caveats(reports: Sequence[Report]) -> Iterator[str]:
    """Whatever makes the runs' metrics less comparable than a table would suggest."""
    if len({frozenset(by_identity(report.run, report.results)) for report in reports}) > 1:
        yield "These runs are not on the same items."
    for name, report in zip(_names(reports), reports, strict=True):
        yield from (f"{name}: {warning}" for warning in warnings_about(report.run))
        if report.errors:
            yield f"{name}: {report.errors:,} of {report.n:,} items are in error, and count as wrong."


def _columns(reports: Sequence[Report], by: str | None, metrics: Sequence[str]) -> list[_Column]:
    benchmark = find_benchmark(reports[0].run.definition.plan.benchmark)
    if unknown := [name for name in metrics if name not in benchmark.metrics]:
        raise InputError(f"--metric: there is no {unknown[0]!r}. Choose from: {', '.join(benchmark.metrics)}.")
    breakdowns = dict.fromkeys(name for report in reports for name in report.breakdowns)
    if by is not None and by not in breakdowns:
        raise InputError(f"--by: these runs have no breakdown {by!r} (found: {', '.join(breakdowns) or 'none'}).")
    groups = [{**report.breakdowns.get(by or "", {}), None: report} for report in reports]
    columns = [
        _Column(group, metric, [own[group].metrics.get(metric) if group in own else None for own in groups])
        for group in [*dict.fromkeys(name for own in groups for name in own if name is not None), None]
        for metric in metrics or (benchmark.headline if by else benchmark.metrics)
    ]
    if defined := [column for column in columns if any(column.estimates)]:
        return defined
    raise InputError("These runs define none of the table's metrics. Choose others with --metric.")


def _names(reports: Sequence[Report]) -> list[str]:
    """Each run's name, with the options in which the runs differ, and its id if that still leaves two alike."""
    options = [options_of(report.run) for report in reports]
    names = []
    for report, own in zip(reports, options, strict=True):
        differing = [f"{key} {value}" for key, value in own.items() if any(each.get(key) != value for each in options)]
        names.append(report.run.definition.system_name + (f" ({', '.join(differing)})" if differing else ""))
    return [name + f" [{report.run.id}]" * (names.count(name) > 1) for name, report in zip(names, reports, strict=True)]


def _table(names: Sequence[str], columns: Sequence[_Column]) -> Table:
    has_groups = any(column.group is not None for column in columns)
    header = [f"{'All' if group is None else group}: " * has_groups + title(metric) for group, metric, _ in columns]
    rows = [[name, *(with_interval(column.estimates[row]) for column in columns)] for row, name in enumerate(names)]
    return Table(["Run", *header], [*rows, ["n", *(_denominators(column.estimates) for column in columns)]])


def _denominators(estimates: Sequence[Estimate | None]) -> str:
    counts = [f"{estimate.n:,}" if estimate else "-" for estimate in estimates]
    return counts[0] if len(set(counts)) == 1 else " / ".join(counts)


def _as_csv(reports: Sequence[Report], names: Sequence[str], columns: Sequence[_Column]) -> str:
    rows = [
        (report.run.id, name, group, metric, each.value, each.low, each.high, each.n, report.errors, report.run.status)
        for row, (report, name) in enumerate(zip(reports, names, strict=True))
        for group, metric, estimates in columns
        if (each := estimates[row])
    ]
    text = io.StringIO()
    write_csv(text, _CSV_HEADER, rows)
    return text.getvalue()
