"""The JSON that Aristo mini's solvers reply with, written and read. Ours adds each choice's `evidence`."""

from dataclasses import asdict
from typing import Any

from factrail.answering.solvers.question import Question, Solution, valid_confidences
from factrail.checking.inputs import Passage
from factrail.errors import ModelError


def write_reply(solver_name: str, question: Question, solution: Solution) -> dict[str, Any]:
    """The body of a reply to `POST /answer`."""
    rated = [
        {"choice": choice._asdict(), "confidence": solution.confidences[choice.label]}
        for choice in question.choices
        if choice.label in solution.confidences
    ]
    reply = {"solverInfo": solver_name, "multipleChoiceAnswer": {"choiceConfidences": rated}}
    evidence = {label: list(map(asdict, passages)) for label, passages in solution.evidence.items()}
    return reply | {"evidence": evidence} if evidence else reply


def read_reply(question: Question, reply: Any) -> Solution:
    """The solution in such a body."""
    try:
        rated = reply["multipleChoiceAnswer"]["choiceConfidences"]
        given = [(each["choice"]["label"], each["confidence"]) for each in rated]
    except (KeyError, TypeError):
        raise ModelError(
            "The solver's reply must have multipleChoiceAnswer.choiceConfidences, each with a choice and a confidence."
        ) from None
    return Solution(valid_confidences(question, given), _evidence(question, reply.get("evidence")))


def _evidence(question: Question, given: Any) -> dict[str, list[Passage]]:
    """Another solver may mean something else by this key, which is then no fault."""
    try:
        return {
            label: [Passage(str(each["text"]), each.get("source") and str(each["source"])) for each in given[label]]
            for label in question.labels
            if label in given
        }
    except (KeyError, TypeError):
        return {}
