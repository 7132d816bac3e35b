"""Salvaging a failed answer: correcting a claim from its evidence or in an LLM's words, or else cutting it out.

The checker judges each attempt.
"""

import math
from collections.abc import Sequence

from factrail.checking.markup import find_records
from factrail.checking.pipeline import Session, segments_of
from factrail.checking.trimming import without
from factrail.checking.verdict import ClaimVerdict, Verdict
from factrail.guard.candidates import find_candidates
from factrail.guard.llm import Llm, ask_about
from factrail.guard.outcome import Repair
from factrail.models.protocols import NLIModel, Pair
from factrail.text.quantities import find_quantities, fits
from factrail.text.spans import Span, overlaps_any

# Each costs a pass of the model.
_MOST_CANDIDATES = 6
# In log-odds: how far a correction must score above the threshold, and above the next best.
_OVER_THRESHOLD, _OVER_RIVAL = 1.5, 1.0
# Above this, a higher score is no reason to prefer a correction.
_CERTAIN = 0.97
_CHARACTERS_A_TOKEN, _TOKENS_AROUND = 2, 64

# The default adapter is trained on these very words.
REFERS_BACK = "This text refers back to an earlier sentence."
_CHARACTERS_READ = 400
# The model's errors on held-out sentences are fewest here.
_SURE = 0.7


def repair_from_evidence(claim: ClaimVerdict, verdict: Verdict, session: Session) -> Repair | None:
    """The one substitution that makes `claim` pass, if no other does about as well."""
    finding = session.find(verdict.answer)[verdict.claims.index(claim)]
    candidates = find_candidates(claim, finding)[:_MOST_CANDIDATES]
    ranked = sorted(zip(_scores(candidates, verdict, session), candidates, strict=True), key=lambda pair: -pair[0])
    if not ranked:
        return None
    score, best = ranked[0]
    rival = max((score for score, other in ranked[1:] if not _is_same(best, other)), default=0.0)
    is_alone = _log_odds(min(score, _CERTAIN)) >= _log_odds(rival) + _OVER_RIVAL
    return best if is_alone and _log_odds(score) >= _log_odds(claim.threshold) + _OVER_THRESHOLD else None


def rewrite(claims: Sequence[ClaimVerdict], verdict: Verdict, session: Session, llm: Llm) -> list[Repair]:
    """Those of the LLM's corrections of `claims` that pass."""
    if not (claims := [claim for claim in claims if claim.citations]):
        return []
    room = _TOKENS_AROUND + sum(len(claim.text) for claim in claims) // _CHARACTERS_A_TOKEN
    texts = ask_about("rewrite", claims, verdict, session, llm, room)
    attempts = [
        Repair(claim.start, claim.end, text.strip(), "llm")
        for claim, text in zip(claims, texts, strict=True)
        if isinstance(text, str) and text.strip() not in ("", claim.text)
    ]
    scores = _scores(attempts, verdict, session)
    return [repair for repair, score in zip(attempts, scores, strict=True) if score >= verdict.threshold]


def _is_same(one: Repair, other: Repair) -> bool:
    """Whether two repairs put one value in one place, as "30" and "thirty" do."""
    if (one.start, one.end) != (other.start, other.end):
        return False
    values = [*find_quantities(one.text), *find_quantities(other.text)]
    return [value.text for value in values] == [one.text, other.text] and fits(*values) and fits(*values[::-1])


def _scores(repairs: Sequence[Repair], verdict: Verdict, session: Session) -> list[float]:
    """The score of the claim that each repair would leave. One that breaks the answer's JSON scores 0."""
    answer, depth = verdict.answer, session.case.limits.max_depth
    edits = [(answer[: r.start] + r.text + answer[r.end :], (r.start, r.start + len(r.text))) for r in repairs]
    records = len(find_records(answer, depth))
    return [
        score if len(find_records(edited, depth)) == records else 0.0
        for (edited, _), score in zip(edits, session.score_edits(edits), strict=True)
    ]


def _log_odds(score: float) -> float:
    return math.log(max(score, 1e-9) / max(1 - score, 1e-9))


def trimmed(verdict: Verdict, session: Session) -> str:
    """The answer less its failed claims. "After that, it is gone." goes with the sentence before it."""
    failed = [(claim.start, claim.end) for claim in verdict.claims if not claim.passed]
    model = session.scorer.pipeline.claim_model
    cuts: list[Span] = []
    kept: list[Span] = []
    is_cut = False
    for segment in segments_of(verdict.answer, session.case):
        span = (segment.start, segment.end)
        # Items and fields refer to their lead-in, not to each other.
        may_dangle = is_cut and not segment.is_item
        # A long segment is judged in parts, and goes whole if any of them fails.
        is_cut = overlaps_any(span, failed) or (may_dangle and refers_back(segment.text, model))
        (cuts if is_cut else kept).append(span)
    return without(verdict.answer, cuts, kept)


def refers_back(sentence: str, model: NLIModel) -> bool:
    """Whether a sentence leans on the one before it."""
    [[prediction]] = model.score([Pair(sentence[:_CHARACTERS_READ], REFERS_BACK)])
    return prediction.entailment > _SURE
