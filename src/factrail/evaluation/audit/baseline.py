"""Comparing an audit's verdicts with earlier ones, by id."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from factrail.errors import InputError
from factrail.evaluation.audit.verdicts import LOWER_IS_BETTER, METRICS, RowStatus, as_results, read_lines
from factrail.evaluation.paired import MetricChange, measure_changes
from factrail.files.row_ids import distinct_ids


class _Verdict(NamedTuple):
    outcome: RowStatus
    question: int | None
    """A hash."""
    checker: tuple[Any, Any] | None


@dataclass(frozen=True, slots=True)
class Baseline:
    """How the verdicts differ from the baseline's, on the `n` rows that both have."""

    n: int
    metrics: Mapping[str, MetricChange]
    fixed: Sequence[str]
    """The ids of the rows that pass now and did not."""
    broken: Sequence[str]
    warnings: Sequence[str]


def read_verdicts(path: Path) -> dict[str, _Verdict]:
    """What a comparison needs of each line, by its id."""
    ids, verdicts = [], []
    for line in read_lines(path):
        checker = None if line.outcome == "error" else (line.data.get("model"), line.data.get("threshold"))
        ids.append(str(line.data["id"]))
        verdicts.append(_Verdict(line.outcome, hash(line.question) if line.question else None, checker))
    return dict(zip(distinct_ids(ids), verdicts, strict=True))


def compare_with_baseline(verdicts: Path, baseline: Path) -> Baseline:
    """Pair the rows that have the same id, unless their questions differ: an id may be no more than a row's number."""
    old, new = read_verdicts(baseline), read_verdicts(verdicts)
    shared = [name for name in new if name in old]
    paired = [name for name in shared if len({old[name].question, new[name].question} - {None}) < 2]
    if not paired:
        raise InputError(
            f"{baseline} has no row with the id and the question of one in {verdicts}, so none can be paired."
        )
    before, after = (as_results(side[name].outcome for name in paired) for side in (old, new))
    gains = {name: now.credit - then.credit for name, then, now in zip(paired, before, after, strict=True)}
    return Baseline(
        n=len(paired),
        metrics=measure_changes(METRICS, LOWER_IS_BETTER, before, after),
        fixed=[name for name, gain in gains.items() if gain > 0],
        broken=[name for name, gain in gains.items() if gain < 0],
        warnings=list(_warnings(old, new, len(shared), len(paired))),
    )


def _warnings(old: Mapping[str, _Verdict], new: Mapping[str, _Verdict], shared: int, paired: int) -> Iterator[str]:
    if shared < max(len(old), len(new)):
        yield f"Rows with no pair are left out: {len(new) - shared:,} now, and {len(old) - shared:,} in the baseline."
    if paired < shared:
        yield f"Rows whose id has another question in the baseline are left out: {shared - paired:,}."
    if len({verdict.checker for side in (old, new) for verdict in side.values()} - {None}) > 1:
        yield "The baseline was checked with another model or threshold, so a change may be the checker's own."
