"""An audit as headed tables and sentences, which the terminal, Markdown and HTML all show."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from factrail.evaluation.audit.baseline import Baseline
from factrail.evaluation.audit.summary import Audit, Rates
from factrail.evaluation.audit.verdicts import OUTCOMES, Line, reasons
from factrail.evaluation.records import name_some
from factrail.evaluation.report_tables import changes_table, interval, percent, with_interval
from factrail.evaluation.tables import Table, title

_MOST_GROUPS = 40
_LONGEST_CELL = 200
_IN_WORDS = {
    "passed": "passed",
    "failed": "failed",
    "error": "in error",
    "no_claims": "with no claims",
    "empty": "empty",
}


class Section(NamedTuple):
    heading: str
    table: Table
    notes: Sequence[str] = ()


def headline(rates: Rates) -> str:
    """How many rows had each outcome."""
    return ", ".join(f"{rates.outcomes[outcome]:,} {words}" for outcome, words in _IN_WORDS.items())


def gate_lines(audit: Audit) -> list[str]:
    """What the gates, if there are any, made of it."""
    lines = [f"Gate missed: {sentence}" for sentence in audit.missed_gates]
    if errors := audit.outcomes["error"]:
        lines.append(f"{errors:,} of {audit.n:,} rows could not be checked, and count as not passed.")
    return lines or ["Every gate was met."] * audit.has_gates


def sections(audit: Audit) -> Iterator[Section]:
    """The rates, each breakdown and the baseline."""
    rows = [[title(name), percent(each.value), interval(each), f"{each.n:,}"] for name, each in audit.metrics.items()]
    yield Section("Rates", Table(["Metric", "%", "95% interval", "n"], rows))
    for by, groups in audit.breakdowns.items():
        yield _breakdown(by, groups)
    if audit.baseline:
        yield _baseline(audit.baseline)


def worst_answers(audit: Audit) -> Iterator[Section]:
    """The worst claim of each of the worst answers, if any failed."""
    rows = []
    for line in map(Line, audit.worst):
        claim = next(iter(line.failed_claims), None)
        texts = [str(line.data["id"]), *((claim["text"], reasons(claim)) if claim else ("", ""))]
        rows.append([*map(_shortened, texts), f"{line.score:.3f}"])
    if rows:
        heading = f"Worst answers ({len(rows):,} of {audit.outcomes['failed']:,} that failed)"
        yield Section(heading, Table(["Id", "Worst claim", "Why", "Score"], rows, left=3))


def _breakdown(by: str, groups: Mapping[str, Rates]) -> Section:
    rows = [
        [_shortened(name), f"{rates.n:,}", with_interval(rates.metrics["pass_rate"])]
        + [f"{rates.outcomes[outcome]:,}" for outcome in OUTCOMES]
        for name, rates in list(groups.items())[:_MOST_GROUPS]
    ]
    more = [f"These are the lowest {len(rows)} of {len(groups):,} groups. --json has all."] * (len(groups) > len(rows))
    return Section(f"By {by}, lowest first", Table([by, "n", "Pass rate, %", *map(title, OUTCOMES)], rows), more)


def _baseline(baseline: Baseline) -> Section:
    # A rate that is 0 on both sides says nothing.
    moved = {name: each for name, each in baseline.metrics.items() if each.first or each.second or name == "pass_rate"}
    notes = [f"{baseline.n:,} paired rows: {len(baseline.fixed):,} fixed, {len(baseline.broken):,} broken."]
    if baseline.broken:
        notes.append(f"No longer passing: {name_some([_shortened(name) for name in baseline.broken], limit=20)}.")
    return Section("Against the baseline", changes_table(moved, "Baseline", "Now"), [*notes, *baseline.warnings])


def _shortened(text: str) -> str:
    return text if len(text) <= _LONGEST_CELL else f"{text[: _LONGEST_CELL - 3]}..."
