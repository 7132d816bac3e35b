"""Estimates and their changes as the text of tables, in percent."""

from collections.abc import Mapping

from factrail.evaluation.intervals import Estimate
from factrail.evaluation.paired import MetricChange
from factrail.evaluation.tables import Table, title


def percent(share: float, decimals: int = 1) -> str:
    """A share from 0 to 1, out of 100."""
    return f"{share * 100:.{decimals}f}"


def interval(estimate: Estimate, decimals: int = 1) -> str:
    """Such as `80.1-85.9`."""
    return f"{percent(estimate.low, decimals)}-{percent(estimate.high, decimals)}"


def with_interval(estimate: Estimate | None) -> str:
    """Such as `83.2 (80.1-85.9)`, or a dash for a metric that is not defined."""
    return "-" if estimate is None else f"{percent(estimate.value)} ({interval(estimate)})"


def changes_table(changes: Mapping[str, MetricChange], first: str, second: str) -> Table:
    """A row for each metric. `first` and `second` head the two systems' columns."""
    rows = [
        [
            title(name),
            percent(change.first),
            percent(change.second),
            f"{change.difference.value * 100:+.1f}",
            f"{change.difference.low * 100:+.1f} to {change.difference.high * 100:+.1f}",
            f"{change.difference.n:,}",
            "<0.001" if change.p_value < 0.001 else f"{change.p_value:.3f}",
            change.finding,
        ]
        for name, change in changes.items()
    ]
    return Table(["Metric", first, second, "Difference", "95% interval", "n", "p", "Finding"], rows)
