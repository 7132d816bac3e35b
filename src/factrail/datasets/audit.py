"""How often an NLI file rewards each heuristic, and which of its pairs contradict one."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from factrail.datasets.catalogue import resolve_data
from factrail.datasets.nli import NO_MAJORITY, PAIR_FIELDS
from factrail.datasets.probes.heuristics import HEURISTICS, fitted_as_published, fitted_heuristics
from factrail.errors import InputError
from factrail.files.fields import Field
from factrail.files.rows import Row, read_rows

_PARSE = Field("premise_parse", ("sentence1_binary_parse", "premise_binary_parse"), required=False)


@dataclass(frozen=True, slots=True)
class Example:
    id: str | int
    label: str
    premise: str
    hypothesis: str


@dataclass(frozen=True, slots=True)
class Findings:
    """The pairs that fit one heuristic."""

    labels: dict[str, int] = field(default_factory=dict)
    contradicting: list[Example] = field(default_factory=list)
    """Those that are no entailment."""
    labels_by_hans_scripts: dict[str, int] = field(default_factory=dict)
    """The counts that the scripts published with HANS give."""


@dataclass(frozen=True, slots=True)
class HeuristicAudit:
    pairs: int
    without_label: int
    """Pairs that were left out, because their annotators had no majority. `pairs` does not count them."""
    without_parse: int
    heuristics: dict[str, Findings]
    skipped: list[str]
    """The heuristics that could not be looked for: `constituent`, when no pair has a parse."""
    misfiled: list[Example] | None
    """The pairs that do not fit the heuristic that the file gives them. None if it gives none."""


def audit_file(source: str | Path, columns: Mapping[str, str] | None = None) -> HeuristicAudit:
    """Audit an NLI file, or the data set of that name."""
    findings = {name: Findings() for name in HEURISTICS}
    misfiled: list[Example] = []
    pairs = without_label = without_parse = filed = 0
    for row in read_rows(resolve_data(source), [*PAIR_FIELDS, _PARSE], columns):
        if row["gold_label"] == NO_MAJORITY:
            without_label += 1
            continue
        pairs += 1
        without_parse += row["premise_parse"] is None
        example, fitted = Example(row.id, row["gold_label"], row["premise"], row["hypothesis"]), _fitted(row)
        for name in fitted:
            findings[name].labels[example.label] = findings[name].labels.get(example.label, 0) + 1
            if example.label != "entailment":
                findings[name].contradicting.append(example)
        for name in fitted_as_published(row["premise"], row["hypothesis"], row["premise_parse"]):
            counts = findings[name].labels_by_hans_scripts
            counts[example.label] = counts.get(example.label, 0) + 1
        if row["heuristic"] in (HEURISTICS if row["premise_parse"] else HEURISTICS[:2]):
            filed += 1
            misfiled += [example] * (row["heuristic"] not in fitted)
    skipped = ["constituent"] if without_parse == pairs else []
    searched = {name: found for name, found in findings.items() if name not in skipped}
    return HeuristicAudit(pairs, without_label, without_parse, searched, skipped, misfiled if filed else None)


def _fitted(row: Row) -> list[str]:
    try:
        return fitted_heuristics(row["premise"], row["hypothesis"], row["premise_parse"])
    except ValueError as error:
        raise InputError(f"{row.place}: the premise's parse {error}. Fix it, or leave it empty.") from error
