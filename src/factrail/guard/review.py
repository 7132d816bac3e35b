"""An LLM's second opinion on the claims that the checker is unsure of."""

from dataclasses import replace

from factrail.checking.pipeline import Session
from factrail.checking.verdict import ClaimVerdict, Review, Verdict
from factrail.guard.llm import Llm, ask_about

# The band of doubt reaches from the threshold's odds divided by this to their multiple: 0.2 to 0.8 around 0.5.
_ODDS = 4.0
_TOKENS_A_RULING, _TOKENS_AROUND = 12, 64


def is_doubtful(score: float, threshold: float) -> bool:
    """Whether a claim's score is in the band of doubt. One that fails by arithmetic scores 0, and never is."""
    above, below = score * (1 - threshold), threshold * (1 - score)
    return below < _ODDS * above and above < _ODDS * below


def reviewed(verdict: Verdict, session: Session, llm: Llm) -> Verdict:
    """`verdict`, with the LLM's ruling on each doubtful claim. A claim that gets no readable ruling fails."""
    if not (doubtful := [claim for claim in verdict.claims if is_doubtful(claim.score, claim.threshold)]):
        return verdict
    rulings = ask_about("review", doubtful, verdict, session, llm, _TOKENS_AROUND + _TOKENS_A_RULING * len(doubtful))
    reviews = {claim.start: _review(ruling, claim) for claim, ruling in zip(doubtful, rulings, strict=True)}
    unread = sum(review.result == "error" for review in reviews.values())
    warnings = [f"The LLM gave no readable review of {unread} of {len(reviews)} doubtful claims, which therefore fail."]
    claims = tuple(_decided(claim, reviews.get(claim.start)) for claim in verdict.claims)
    return replace(verdict, claims=claims, warnings=(*verdict.warnings, *(warnings if unread else [])))


def checked_again(session: Session, earlier: Verdict, answer: str) -> Verdict:
    """The verdict of a changed answer. A claim that is unchanged keeps its review, so there is no second call."""
    reviews = {claim.text: claim.review for claim in earlier.claims}
    verdict = session.check(answer)
    claims = (
        _decided(c, reviews.get(c.text)) if c.passed or is_doubtful(c.score, c.threshold) else c for c in verdict.claims
    )
    return replace(verdict, claims=tuple(claims))


def overruled(claim: ClaimVerdict) -> bool:
    """Whether a review failed a claim that the checker would have passed."""
    return claim.review is not None and not claim.passed and claim.review.checker_score >= claim.threshold


def _review(ruling: object, claim: ClaimVerdict) -> Review:
    word = ruling.strip(" .").lower() if isinstance(ruling, str) else ruling
    if word == "yes" or word is True:
        return Review("supported", claim.score)
    return Review("rejected" if word == "no" or word is False else "error", claim.score)


def _decided(claim: ClaimVerdict, review: Review | None) -> ClaimVerdict:
    return replace(claim, score=float(review.result == "supported"), review=review) if review else claim
