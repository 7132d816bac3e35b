"""The checker's last word on an answer, against the facts that it cites."""

import re

from factrail.answering.solvers.claims import claim_of
from factrail.checking.checker import Checker
from factrail.checking.verdict import Verdict
from factrail.text.sentences import sentence_spans


def support(verdict: Verdict) -> float | None:
    """The score of an answer that passed. One that claims nothing has not passed."""
    return verdict.score if verdict.status == "supported" else None


def verify(question: str, answer: str, evidence: str, checker: Checker) -> float | None:
    """The checker's score of `answer` as a reply to `question`, or None if it fails."""
    return support(checker.check(answer, evidence, question))


def score_as_statement(question: str, answer: str, evidence: str, checker: Checker) -> float:
    """The checker's score of the sentence that `answer` makes of `question`.

    A bare answer can pass merely because the evidence has its words. The sentence shows whether the evidence speaks of
    the same thing, but it can be clumsy, so a middling score does not prove it wrong.
    """
    asked = re.sub(r"^(\w+)['’]s ", r"\1 is ", last_sentence(question)).rstrip("?. ") + "?"
    # The statement of "Why can't I ...?" would lose its negation.
    is_negative = re.match(r"\w+ \w+n['’]t ", asked)
    verdict = checker.check(f"{asked} {answer}" if is_negative else claim_of(asked, answer), evidence)
    return verdict.score if verdict.claims else 0.0


def last_sentence(question: str) -> str:
    """The part of a question that asks, after any sentences that set the scene."""
    sentences = [question[start:end] for start, end in sentence_spans(question)]
    return next((sentence for sentence in reversed(sentences) if sentence.endswith("?")), question)
