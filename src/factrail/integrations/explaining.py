"""A verdict as plain text, for hosts that show a reason beside a result."""

from collections.abc import Iterator

from factrail.checking.verdict import ClaimVerdict, Verdict

_CITATIONS_SHOWN = 2


def explain(verdict: Verdict) -> str:
    """A summary, then each failed claim with its wrong words and its evidence, then the warnings."""
    failed = [claim for claim in verdict.claims if not claim.passed]
    lines = [f"{_summary(verdict, len(failed))} (score {verdict.score:.2f}, threshold {verdict.threshold:.3g})."]
    for claim in failed:
        lines += ["", *_about(claim)]
    if verdict.warnings:
        lines += ["", *(f"warning: {warning}" for warning in verdict.warnings)]
    return "\n".join(lines)


def _summary(verdict: Verdict, failed: int) -> str:
    if not verdict.claims:
        return "The answer claims nothing" + ", and claims are required" * verdict.require_claims
    total = len(verdict.claims)
    return f"The evidence supports {total - failed} of {total} claim{'s' * (total > 1)}"


def _about(claim: ClaimVerdict) -> Iterator[str]:
    yield f"{claim.status}: {_one_line(claim.text)}"
    for flag in claim.flags:
        yield f'  "{_one_line(flag.text)}": {flag.reason}'
    for citation in claim.citations[:_CITATIONS_SHOWN]:
        page = f"page {citation.page}" if citation.page else None
        place = filter(None, [citation.source or f"passage {citation.passage + 1}", page, citation.path])
        yield f"  evidence ({' '.join(place)}): {_one_line(citation.text)}"


def _one_line(text: str) -> str:
    return " ".join(text.split())
