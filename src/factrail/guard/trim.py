"""Cutting the failed claims out of an answer, along with the sentences that cannot be understood without them."""

from factrail.checking.pipeline import Session, segments_of
from factrail.checking.trimming import without
from factrail.checking.verdict import Verdict
from factrail.models.protocols import NLIModel, Pair
from factrail.text.spans import Span

# The default adapter is trained on these very words.
REFERS_BACK = "This text refers back to an earlier sentence."
_CHARACTERS_READ = 400
# The model's errors on held-out sentences are fewest here.
_SURE = 0.7


def trimmed(verdict: Verdict, session: Session) -> str:
    """The answer less its failed claims. "After that, it is gone." goes with the sentence before it."""
    failed = {claim.start for claim in verdict.claims if not claim.passed}
    cuts: list[Span] = []
    kept: list[Span] = []
    is_cut = False
    for segment in segments_of(verdict.answer, session.case):
        # Items and fields refer to their lead-in, not to each other.
        may_dangle = is_cut and not segment.is_item
        is_cut = segment.start in failed or (
            may_dangle and refers_back(segment.text, session.scorer.pipeline.claim_model)
        )
        (cuts if is_cut else kept).append((segment.start, segment.end))
    return without(verdict.answer, cuts, kept)


def refers_back(sentence: str, model: NLIModel) -> bool:
    """Whether a sentence leans on the one before it."""
    [[prediction]] = model.score([Pair(sentence[:_CHARACTERS_READ], REFERS_BACK)])
    return prediction.entailment > _SURE
