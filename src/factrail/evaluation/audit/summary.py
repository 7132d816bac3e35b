"""What the verdicts of a log add up to: rates, groups, the worst answers, and the change from a baseline."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from factrail.errors import InputError
from factrail.evaluation.audit.baseline import Baseline, compare_with_baseline
from factrail.evaluation.audit.verdicts import (
    LOWER_IS_BETTER,
    METRICS,
    ROW_STATUSES,
    Line,
    RowStatus,
    as_results,
    as_text,
    read_lines,
)
from factrail.evaluation.gates import Gates
from factrail.evaluation.intervals import Estimate
from factrail.evaluation.metrics import estimate_metrics
from factrail.evaluation.types import name_some

_NO_GROUP = "(none)"


@dataclass(frozen=True, slots=True)
class Rates:
    """How many of `n` rows had each outcome, and the rates with their intervals."""

    n: int
    outcomes: Mapping[str, int]
    metrics: Mapping[str, Estimate]


@dataclass(frozen=True, slots=True)
class Audit(Rates):
    """The rates of a whole log and of each group, the lowest pass rate first."""

    breakdowns: Mapping[str, Mapping[str, Rates]]
    worst: Sequence[Mapping[str, Any]]
    """The lines of the failed answers with the lowest scores."""
    baseline: Baseline | None
    missed_gates: Sequence[str]
    """A sentence for each."""
    path: Path = field(repr=False)
    has_gates: bool = field(repr=False)

    def to_dict(self) -> dict[str, Any]:
        """What `batch --json` prints of the audit."""
        return {
            **asdict(Rates(self.n, self.outcomes, self.metrics)),
            "breakdowns": {
                by: {name: asdict(each) for name, each in groups.items()} for by, groups in self.breakdowns.items()
            },
            "worst": list(self.worst),
            "baseline": self.baseline and asdict(self.baseline),
            "missed_gates": list(self.missed_gates),
        }

    def write_csv(self, path: str | Path) -> None:
        """Write a row for each answer, with its failed claims and the user's other columns."""
        from factrail.evaluation.audit import reports

        reports.write_csv_report(self, path)

    def write_html(self, path: str | Path) -> None:
        """Write one page that needs no other file, with the failed answers marked up."""
        from factrail.evaluation.audit import reports

        reports.write_html_report(self, path)

    def write_markdown(self, path: str | Path) -> None:
        """Write a summary for a pull request or a CI job."""
        from factrail.evaluation.audit import reports

        reports.write_markdown_report(self, path)


def audit(
    verdicts: str | Path,
    *,
    by: str | Sequence[str] = (),
    worst: int = 10,
    baseline: str | Path | None = None,
    fail_under: Mapping[str, float] | None = None,
    fail_over: Mapping[str, float] | None = None,
    fail_if_worse: bool = False,
) -> Audit:
    """Sum up a file that `check_file` wrote. It needs no labels and no model.

    Args:
        verdicts: The output of `check_file` or of `factrail batch`.
        by: One or more of the log's other columns to group by, or `file`.
        worst: How many of the failed answers to list.
        baseline: An earlier such file, whose rows are paired with these by id.
        fail_under: The least that each metric may be, such as `{"pass_rate": 0.9}`.
        fail_over: The most that each may be.
        fail_if_worse: Also count it as a missed gate if the pass rate is significantly under the baseline's.
    """
    path, gates = Path(verdicts), Gates(fail_under or {}, fail_over or {})
    validate_gates(gates, fail_if_worse, has_baseline=baseline is not None)
    outcomes, groups = _tally(path, [by] if isinstance(by, str) else by)
    whole = _rates(outcomes)
    breakdowns = {
        column: dict(sorted(((name, _rates(members)) for name, members in each.items()), key=_worst_first))
        for column, each in groups.items()
    }
    compared = None if baseline is None else compare_with_baseline(path, Path(baseline))
    missed = gates.missed(whole.metrics)
    if fail_if_worse and compared and (change := compared.metrics["pass_rate"]).finding == "worse":
        missed.append(f"pass_rate fell from the baseline's {change.first:.6g} to {change.second:.6g}.")
    listed = [line.data for line in worst_lines(path, worst)]
    has_gates = bool(gates) or fail_if_worse
    return Audit(whole.n, whole.outcomes, whole.metrics, breakdowns, listed, compared, missed, path, has_gates)


def validate_gates(gates: Gates, fail_if_worse: bool, *, has_baseline: bool) -> None:
    """Refuse gates that make no sense, which can be known before any row is checked."""
    gates.validate(METRICS, LOWER_IS_BETTER)
    if fail_if_worse and not has_baseline:
        raise InputError("--fail-if-worse needs --baseline, the verdicts to compare with.")


def worst_lines(path: Path, count: int) -> list[Line]:
    """The `count` failed answers with the lowest scores."""
    return heapq.nsmallest(
        count, (line for line in read_lines(path) if line.outcome == "failed"), key=lambda line: line.score
    )


def group_of(line: Line, column: str) -> str:
    """The name of the line's group in the breakdown by `column`."""
    value = line.columns.get(column)
    return (value is not None and as_text(value).strip()) or _NO_GROUP


def _tally(path: Path, by: Sequence[str]) -> tuple[list[RowStatus], dict[str, dict[str, list[RowStatus]]]]:
    outcomes: list[RowStatus] = []
    groups: dict[str, dict[str, list[RowStatus]]] = {column: defaultdict(list) for column in by}
    found: dict[str, None] = {}
    for line in read_lines(path):
        outcomes.append(line.outcome)
        found |= dict.fromkeys(line.columns)
        for column, members in groups.items():
            members[group_of(line, column)].append(line.outcome)
    if not outcomes:
        raise InputError(f"{path} has no verdicts.")
    if unknown := [column for column in by if column not in found]:
        names = name_some(list(found), 20) or "none"
        raise InputError(f"--by: the rows have no other column {unknown[0]!r} (found: {names}).")
    return outcomes, groups


def _rates(outcomes: Sequence[RowStatus]) -> Rates:
    counts = Counter(outcomes)
    return Rates(
        len(outcomes), {name: counts[name] for name in ROW_STATUSES}, estimate_metrics(METRICS, as_results(outcomes))
    )


def _worst_first(named: tuple[str, Rates]) -> tuple[float, int]:
    return named[1].metrics["pass_rate"].value, -named[1].n
