"""A verdict as the terminal shows it: the answer with its wrong words marked, then each claim beside its evidence."""

from rich.table import Table
from rich.text import Text

from factrail.checking.verdict import Citation, ClaimVerdict, Flag, Verdict
from factrail.cli.output import plain, printable
from factrail.cli.reports.layout import new_console
from factrail.guard.outcome import Outcome

_STYLES = {"supported": "green", "contradicted": "red", "unsupported": "yellow", "no_claims": "cyan"}
_SIGNS = {"supported": "✓", "contradicted": "✗", "unsupported": "?"}
_CITATIONS_SHOWN = 2


def show_verdict(verdict: Verdict) -> None:
    """Print `verdict`. Brackets mark the wrong words too, so that nothing relies on colour."""
    console = new_console(width_in_a_file=None)
    if verdict.claims:
        flags = [flag for claim in verdict.claims for flag in claim.flags]
        console.print(_marked(verdict.answer, 0, len(verdict.answer), flags), end="\n\n")
        table = Table(
            "", "Score", "Claim", "Evidence", box=None, pad_edge=False, padding=(0, 1, 1, 1), header_style="dim"
        )
        for claim in verdict.claims:
            style = _STYLES[claim.status]
            sign, score = Text(_SIGNS[claim.status], style), Text(f"{claim.score:.2f}", style)
            table.add_row(sign, score, _claim_cell(verdict.answer, claim), _evidence_cell(claim.citations))
        for column in table.columns[2:]:
            column.overflow = "fold"
        console.print(table)
        console.print()
    console.print(_summary(verdict))


def show_output(outcome: Outcome) -> None:
    """Print what the reader gets."""
    console = new_console(width_in_a_file=None)
    console.print(Text(f"\nThe reader gets ({outcome.action}):", "dim"))
    console.print(Text(printable(outcome.text)), soft_wrap=True)


def _summary(verdict: Verdict) -> Text:
    passed = sum(claim.passed for claim in verdict.claims)
    count = f"{passed} of {len(verdict.claims)} supported" if verdict.claims else "nothing to check"
    outcome = f"{'PASSED' if verdict.passed else 'FAILED'}: {verdict.status.replace('_', ' ')}"
    details = f" ({count}; score {verdict.score:.2f}, threshold {verdict.threshold:.3g})"
    return Text.assemble((outcome, f"bold {_STYLES[verdict.status]}"), details)


def _claim_cell(answer: str, claim: ClaimVerdict) -> Text:
    cell = _marked(answer, claim.start, claim.end, list(claim.flags))
    for reason in dict.fromkeys(flag.reason for flag in claim.flags):
        cell.append(f"\n{claim.status}: {printable(reason)}", _STYLES[claim.status])
    if claim.review:
        cell.append(f"\nLLM review: {claim.review.result} (the checker gave {claim.review.checker_score:.2f})", "dim")
    return cell


def _evidence_cell(citations: tuple[Citation, ...]) -> Text:
    lines = []
    for citation in citations[:_CITATIONS_SHOWN]:
        place = f"{citation.source or f'passage {citation.passage + 1}'}{' ' + citation.path if citation.path else ''}"
        place += f", page {citation.page}" if citation.page else ""
        lines.append(Text.assemble(plain(citation.text), (f" ({plain(place)})", "dim")))
    if len(citations) > _CITATIONS_SHOWN:
        lines.append(Text(f"and {len(citations) - _CITATIONS_SHOWN} more", "dim"))
    return Text("\n").join(lines)


def _marked(answer: str, start: int, end: int, flags: list[Flag]) -> Text:
    text = Text()
    for flag in sorted(flags, key=lambda flag: flag.start):
        if start <= flag.start and flag.end <= end:
            text.append(printable(answer[start : flag.start]))
            text.append(f"«{printable(flag.text)}»", "bold red underline")
            start = flag.end
    return text.append(printable(answer[start:end].rstrip()))
