"""Reading the runs in `FACTRAIL_HOME` by their ids, for a caller that holds no store."""

from collections.abc import Sequence

from factrail.evaluation import comparison, report
from factrail.evaluation.runs_table import format_runs
from factrail.evaluation.store import RunStore


def load_report(run: str) -> report.Report:
    """The report of a stored run, or of `"latest"`, as far as it has come."""
    with RunStore() as store:
        return report.load_report(store, run)


def compare_runs(first: str, second: str) -> comparison.Comparison:
    """How the stored run `second` differs from `first`, on the items that they share."""
    with RunStore() as store:
        return comparison.compare(store, first, second)


def runs_table(*runs: str, by: str | None = None, metrics: Sequence[str] = (), format: str = "markdown") -> str:
    """The stored runs side by side, with intervals, as `markdown`, `latex` or `csv`.

    `by` names a breakdown, such as `heuristic`, whose groups get columns of their own.
    """
    return format_runs(
        [load_report(run) for run in runs], by, [metrics] if isinstance(metrics, str) else metrics, format
    )
