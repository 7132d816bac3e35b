"""The checker's last word on an answer, against the facts that it cites."""

import re

from factrail.answering.multihop.passages import Passage
from factrail.answering.solvers.claims import claim_of
from factrail.checking.checker import Checker
from factrail.checking.verdict import Verdict
from factrail.text.sentences import sentence_spans

# A statement that is made from a question can be clumsy, so it need only come near the checker's threshold.
_STATEMENT_ALLOWANCE = 0.6


def support(verdict: Verdict) -> float | None:
    """The score of an answer that passed. One that claims nothing has not passed."""
    return verdict.score if verdict.status == "supported" else None


def verify(question: str, answer: str, evidence: Passage, checker: Checker, *, as_statement: bool) -> float | None:
    """The checker's score of `answer` as a reply to `question`, or None if it fails.

    A bare answer can pass merely because the evidence has its words. With `as_statement`, the sentence that it makes
    of the question is checked too, which notices that the evidence speaks of something else.
    """
    score = support(checker.check(answer, evidence.text, question))
    asked = re.sub(r"^(\w+)['’]s ", r"\1 is ", last_sentence(question)).rstrip("?. ") + "?"
    # The statement of "Why can't I ...?" would lose its negation.
    if score is None or not as_statement or re.match(r"\w+ \w+n['’]t ", asked):
        return score
    stated = checker.check(claim_of(asked, answer), evidence.titled)
    return score if stated.claims and stated.score >= _STATEMENT_ALLOWANCE * checker.threshold else None


def last_sentence(question: str) -> str:
    """The part of a question that asks, after any sentences that set the scene."""
    sentences = [question[start:end] for start, end in sentence_spans(question)]
    return next((sentence for sentence in reversed(sentences) if sentence.endswith("?")), question)
