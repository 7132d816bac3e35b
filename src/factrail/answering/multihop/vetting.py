"""A second opinion on a hop whose words fit only loosely: "lives in" is near "born", and "runs" far from "CEO"."""

from functools import lru_cache
from statistics import median

from factrail.answering.solvers.claims import claim_of
from factrail.knowledge.links import fill
from factrail.knowledge.rewordings import rewordings
from factrail.models.protocols import Entailer, Pair

# Names that mean nothing, so that the model goes by the wording alone, and a wording is judged only once.
SUBJECT_STAND_IN, _VALUE_STAND_IN = "Quenby", "Varo"


@lru_cache(maxsize=1 << 14)
def support(question: str, relation: str, is_number: bool, entailer: Entailer) -> float:
    """The entailment model's probability that the relation's value answers a question about `SUBJECT_STAND_IN`."""
    value = "1984" if is_number else _VALUE_STAND_IN
    claim = claim_of(question, value)

    def entailment(wording: str) -> float:
        return entailer.judge([Pair(f"{fill(wording, SUBJECT_STAND_IN, value)}.", claim)])[0].entailment

    # One wording may have a second sense: "reports to" also means "informs". What follows must follow from most.
    stated, others = entailment(relation), rewordings(relation)
    return min(stated, median(map(entailment, others))) if others else stated
