"""Reading the runs in `FACTRAIL_HOME` by their ids, for a caller that holds no store."""

from factrail.evaluation import comparison, report
from factrail.evaluation.store import RunStore


def load_report(run: str) -> report.Report:
    """The report of a stored run, or of `"latest"`, as far as it has come."""
    with RunStore() as store:
        return report.load_report(store, run)


def compare_runs(first: str, second: str) -> comparison.Comparison:
    """How the stored run `second` differs from `first`, on the items that they share."""
    with RunStore() as store:
        return comparison.compare(store, first, second)
