"""An audit as headed tables, which the terminal shows too, and as CSV, Markdown and one HTML page with no script."""

from collections.abc import Iterator, Mapping, Sequence
from html import escape
from itertools import groupby
from pathlib import Path
from string import Template
from typing import Any, NamedTuple

from factrail import bundled
from factrail.evaluation.audit.baseline import Baseline
from factrail.evaluation.audit.summary import Audit, Rates, worst_lines
from factrail.evaluation.audit.verdicts import ROW_STATUSES, Line, as_text, read_lines, reasons
from factrail.evaluation.tables import (
    Table,
    as_html,
    as_markdown,
    changes_table,
    interval,
    markdown_text,
    percent,
    title,
    with_interval,
)
from factrail.evaluation.types import name_some
from factrail.files.row_output import write_csv
from factrail.files.writing import atomic_write, require_distinct

_OWN_COLUMNS = ("id", "outcome", "status", "score", "question", "answer", "failed_claims", "reasons", "error")
_ANSWERS_ON_A_PAGE = 200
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
        + [f"{rates.outcomes[outcome]:,}" for outcome in ROW_STATUSES]
        for name, rates in list(groups.items())[:_MOST_GROUPS]
    ]
    more = [f"These are the lowest {len(rows)} of {len(groups):,} groups. --json has all."] * (len(groups) > len(rows))
    return Section(f"By {by}, lowest first", Table([by, "n", "Pass rate, %", *map(title, ROW_STATUSES)], rows), more)


def _baseline(baseline: Baseline) -> Section:
    # A rate that is 0 on both sides says nothing.
    moved = {name: each for name, each in baseline.metrics.items() if each.first or each.second or name == "pass_rate"}
    notes = [f"{baseline.n:,} paired rows: {len(baseline.fixed):,} fixed, {len(baseline.broken):,} broken."]
    if baseline.broken:
        notes.append(f"No longer passing: {name_some([_shortened(name) for name in baseline.broken], limit=20)}.")
    return Section("Against the baseline", changes_table(moved, "Baseline", "Now"), [*notes, *baseline.warnings])


def _shortened(text: str) -> str:
    return text if len(text) <= _LONGEST_CELL else f"{text[: _LONGEST_CELL - 3]}..."


def write_csv_report(audit: Audit, path: str | Path) -> None:
    """A user's column that has the name of one of ours gets `column_` before it."""
    others = list(dict.fromkeys(name for line in read_lines(audit.path) for name in line.columns))
    header = [*_OWN_COLUMNS, *(f"column_{name}" if name in _OWN_COLUMNS else name for name in others)]
    require_distinct(path, audit.path)
    with atomic_write(path) as stream:
        stream.write("\ufeff")
        write_csv(stream, header, (_csv_row(line, others) for line in read_lines(audit.path)))


def write_markdown_report(audit: Audit, path: str | Path) -> None:
    """The summary, with the worst claims but no whole answers."""
    blocks = [f"## Audit of {audit.n:,} answers", *(f"**{markdown_text(line)}**" for line in gate_lines(audit))]
    blocks.append(f"{headline(audit)}.")
    for heading, table, notes in (*sections(audit), *worst_answers(audit)):
        blocks += [f"### {markdown_text(heading)}", as_markdown(table), *map(markdown_text, notes)]
    _write(audit, path, "\n\n".join(blocks) + "\n")


def write_html_report(audit: Audit, path: str | Path) -> None:
    """The summary, and the worst answers in full."""
    kind = "missed" if audit.missed_gates or audit.outcomes["error"] else "met"
    blocks = [f'<p class="gate {kind}">{escape(line)}</p>' for line in gate_lines(audit)]
    blocks.append(f"<p>{headline(audit)}.</p>")
    for heading, table, notes in sections(audit):
        blocks += [f"<h2>{escape(heading)}</h2>", as_html(table), *(f"<p>{escape(note)}</p>" for note in notes)]
    if lines := worst_lines(audit.path, max(len(audit.worst), _ANSWERS_ON_A_PAGE)):
        blocks.append(f"<h2>Worst answers ({len(lines):,} of {audit.outcomes['failed']:,} that failed)</h2>")
        blocks += ["\n".join(_article(line)) for line in lines]
    page = Template(bundled.read_text(__package__, "page.html"))
    _write(audit, path, page.substitute(title=f"Audit of {audit.n:,} answers", body="\n".join(blocks)))


def _write(audit: Audit, path: str | Path, text: str) -> None:
    require_distinct(path, audit.path)
    with atomic_write(path) as stream:
        stream.write(text)


def _csv_row(line: Line, others: Sequence[str]) -> list[Any]:
    values = {
        **line.data,
        "outcome": line.outcome,
        "question": line.question,
        "failed_claims": "\n".join(claim["text"] for claim in line.failed_claims),
        "reasons": "\n".join(map(reasons, line.failed_claims)),
    }
    return [*map(values.get, _OWN_COLUMNS), *map(line.columns.get, others)]


def _article(line: Line) -> Iterator[str]:
    about = [f"{line.data['status']}, score {line.score:.3f}"]
    about += [f"{name}: {as_text(value)[:80]}" for name, value in line.columns.items() if value not in (None, "")]
    yield f'<article><h3>{escape(str(line.data["id"]))}</h3><p class="about">{escape(" · ".join(about))}</p>'
    if line.question:
        yield f'<p class="text question">{escape(line.question)}</p>'
    yield f'<p class="text">{_marked(line.data.get("answer", ""), line.failed_claims)}</p><ul>'
    for claim in line.failed_claims:
        yield f"<li><q>{escape(claim['text'])}</q> {escape(reasons(claim))}"
        for citation in claim["citations"]:
            source = f"<cite>{escape(str(citation['source']))}</cite>" if citation.get("source") else ""
            yield f'<blockquote class="text">{escape(citation["text"])}{source}</blockquote>'
        yield "</li>"
    yield "</ul></article>"


def _marked(answer: str, claims: Sequence[Mapping[str, Any]]) -> str:
    """The answer with its failed claims marked, and their flagged words more strongly."""
    classes = [""] * len(answer)
    spans = [*((claim, "claim") for claim in claims), *((flag, "flag") for claim in claims for flag in claim["flags"])]
    for span, name in spans:
        for offset in range(len(answer))[span["start"] : span["end"]]:
            classes[offset] = name
    parts = []
    for name, run in groupby(zip(classes, answer, strict=True), key=lambda pair: pair[0]):
        text = escape("".join(character for _, character in run))
        parts.append(f'<mark class="{name}">{text}</mark>' if name else text)
    return "".join(parts)
