"""What happens to an answer once it is checked: review, then repair, trim, mark or fall back."""

from dataclasses import dataclass
from functools import partial
from typing import get_args

from factrail.checking.pipeline import Session
from factrail.checking.trimming import with_marks
from factrail.checking.verdict import ClaimVerdict, Verdict
from factrail.errors import InputError
from factrail.guard import review
from factrail.guard.llm import Llm
from factrail.guard.outcome import OnFail, Outcome, Repair
from factrail.guard.repair import repair_from_evidence, rewrite, trimmed
from factrail.text.spans import replaced

MARK = " [unverified]"
# Each takes several passes of the model. Further failed claims are trimmed.
_MOST_REPAIRS = 10


@dataclass(frozen=True, slots=True)
class Policy:
    """A guard's settings. `Guard` describes them."""

    on_fail: OnFail
    fallback: str
    llm: Llm | None
    review: bool

    def __post_init__(self) -> None:
        if self.on_fail not in get_args(OnFail):
            raise InputError(f"on_fail must be one of {', '.join(get_args(OnFail))}, not {self.on_fail!r}.")
        if not isinstance(self.fallback, str):
            raise InputError(f"fallback must be a string, not {self.fallback!r}.")
        if self.llm is not None and not hasattr(self.llm, "reply"):
            raise InputError(f"llm must be what load_generator returned, not {self.llm!r}.")
        if self.review and self.llm is None:
            raise InputError("A review needs an LLM. Name one with --llm and --model-name, or pass llm=.")

    def is_cleared(self, claim: ClaimVerdict) -> bool:
        """Whether a claim can be shown as it is, whatever follows it."""
        awaits_review = self.review and review.is_doubtful(claim.score, claim.threshold)
        return self.on_fail == "keep" or (claim.passed and not awaits_review)

    def apply(self, answer: str, session: Session) -> Outcome:
        """Check `answer`, and decide what its reader gets."""
        verdict = session.check(answer)
        if self.review and self.llm:
            verdict = review.reviewed(verdict, session, self.llm)
        if verdict.passed:
            return Outcome(verdict, answer, "none")
        if self.on_fail == "keep":
            return Outcome(verdict, answer, "keep")
        if self.on_fail == "mark":
            failed = [(claim.start, claim.end) for claim in verdict.claims if not claim.passed]
            return Outcome(verdict, with_marks(answer, failed, MARK), "mark")
        salvaged = self._salvage(verdict, session) if self.on_fail != "replace" else None
        return Outcome(verdict, self.fallback, "replace") if salvaged is None else salvaged

    def _salvage(self, verdict: Verdict, session: Session) -> Outcome | None:
        """The repaired or trimmed answer, if that passes a check of its own."""
        check = partial(review.checked_again, session, verdict)
        repairs = self._repairs(verdict, session) if self.on_fail == "repair" else []
        current = verdict
        if repairs:
            current = check(replaced(verdict.answer, (((r.start, r.end), r.text) for r in repairs)))
            if current.passed and current.claims:
                return Outcome(verdict, current.answer, "repair", tuple(repairs))
        if not any(claim.passed for claim in current.claims):
            return None
        rest = check(trimmed(current, session))
        if not (rest.passed and rest.claims):
            return None
        return Outcome(verdict, rest.answer, "trim", tuple(r for r in repairs if r.text in rest.answer))

    def _repairs(self, verdict: Verdict, session: Session) -> list[Repair]:
        # The checker would pass any small change to a claim that it passed before a reviewer rejected it.
        failed = [claim for claim in verdict.claims if not claim.passed and not review.overruled(claim)]
        found = {claim: repair_from_evidence(claim, verdict, session) for claim in failed[:_MOST_REPAIRS]}
        left = [claim for claim, repair in found.items() if repair is None]
        rewritten = rewrite(left, verdict, session, self.llm) if self.llm and left else []
        return sorted([*filter(None, found.values()), *rewritten], key=lambda repair: repair.start)
