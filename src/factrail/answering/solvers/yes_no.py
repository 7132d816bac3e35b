"""Yes-or-no and true-or-false questions, whose choices the checker judges as replies to the stem.

Such a choice shares no word with its evidence, and makes no statement when it is put into the stem.
"""

import re

from factrail.answering.solvers.question import Question, Solution
from factrail.answering.solvers.retrieval import TOP_K, Search, as_evidence
from factrail.answering.solvers.stems import read_stem
from factrail.checking.checker import Checker
from factrail.text.words import content_terms

_CANDIDATES = 12
_OPENING = re.compile(r"\s*(\w+)\s*(?:[^\w\s]|$)")
_PAIRS = (("yes", "no"), ("true", "false"))


def yes_no_labels(question: Question) -> list[str]:
    """The labels of the one choice that affirms and the one that denies, or none for any other kind of question."""
    openings = [match[1].lower() if (match := _OPENING.match(text)) else "" for _, text in question.choices]
    for pair in _PAIRS:
        if all(openings.count(word) == 1 for word in pair):
            return [question.labels[openings.index(word)] for word in pair]
    return []


def solve_yes_no(question: Question, search: Search, checker: Checker) -> Solution:
    """Check the choices against the corpus, or, if that supports none, against what the stem itself tells."""
    stem = read_stem(question.stem)
    # A textbook's own exercises ask, and say nothing.
    found = [each for each in search(question.stem, _CANDIDATES) if not each.text.endswith("?")]
    scores = _scores(question, [f"{each.context}: {each.text}".removeprefix(": ") for each in found], checker)
    # Before "True or false?" or "Is that right?" stands the very statement that is in question, which proves nothing.
    if not any(scores.values()) and content_terms(stem.asked) & content_terms(" ".join(stem.situation)):
        scores = _scores(question, [" ".join(stem.situation)], checker)
    # What the evidence leaves open goes to a choice such as "maybe". If there is none, the two share it.
    neutral = [label for label in question.labels if label not in yes_no_labels(question)] or question.labels
    share = max(0.0, 1 - sum(scores.values())) / len(neutral)
    weights = {label: score + share * (label in neutral) for label, score in scores.items()}
    confidences = {label: weight / sum(weights.values()) for label, weight in weights.items()}
    return Solution(confidences, as_evidence(question, [found[:TOP_K]] * len(weights)))


def _scores(question: Question, evidence: list[str], checker: Checker) -> dict[str, float]:
    """The checker's score of each choice that it supports, and 0 for the others."""
    session = checker.session(evidence, question.stem)
    replies = {label: text.strip().rstrip(".") for label, text in question.choices}
    verdicts = {label: session.check(f"{reply[:1].upper()}{reply[1:]}.") for label, reply in replies.items()}
    return {label: verdict.score if verdict.status == "supported" else 0.0 for label, verdict in verdicts.items()}
