"""A second opinion on a hop whose words fit only loosely: "lives in" is near "born", and "runs" far from "CEO"."""

from functools import lru_cache
from statistics import median

from factrail.checking.claims import find_claims
from factrail.knowledge.links import fill
from factrail.knowledge.rewordings import rewordings
from factrail.models.shared import judge_briefly
from factrail.text.excerpt import Excerpt
from factrail.text.markdown import read_blocks

# Names that mean nothing, so that the model goes by the wording alone, and a wording is judged only once.
SUBJECT_STAND_IN, _VALUE_STAND_IN = "Quenby", "Varo"


@lru_cache(maxsize=1 << 14)
def support(question: str, relation: str, is_number: bool) -> float:
    """The entailment model's probability that the relation's value answers a question about `SUBJECT_STAND_IN`."""
    value = "1984" if is_number else _VALUE_STAND_IN
    claims = find_claims(read_blocks(Excerpt.of(value)), question)
    if not claims:
        return 0.0

    def entailment(wording: str) -> float:
        return judge_briefly(f"{fill(wording, SUBJECT_STAND_IN, value)}.", claims[0].readings[0].text).entailment

    # One wording may have a second sense: "reports to" also means "informs". What follows must follow from most.
    stated, others = entailment(relation), rewordings(relation)
    return min(stated, median(map(entailment, others))) if others else stated
