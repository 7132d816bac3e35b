"""A case: an answer and its evidence, taken apart and ready to be judged."""

from dataclasses import dataclass

from factrail.checking.claims import Claim, find_claims, find_field_claims
from factrail.checking.inputs import Document, Evidence, Limits, Question, read_answer, read_evidence, read_question
from factrail.checking.premises import PremiseSelector
from factrail.checking.units import cut_into_units, units_of_facts
from factrail.knowledge.base import KnowledgeBase, passages_about
from factrail.models.protocols import Embedder
from factrail.text.embedded import records_in
from factrail.text.excerpt import Excerpt
from factrail.text.markdown import Block, read_blocks


@dataclass(frozen=True, slots=True)
class Case:
    """The claims of an answer, and the evidence to select their premises from."""

    answer: str
    blocks: list[Block]
    claims: list[Claim]
    documents: list[Document]
    """The caller's passages. A knowledge base has none."""
    selector: PremiseSelector | None
    """None when there is no evidence."""
    why_no_evidence: str | None


def take_apart(answer: str, question: str | None, limits: Limits) -> tuple[list[Block], list[Claim]]:
    """An answer's blocks and its claims. A JSON record in it is read by its fields, and not as prose."""
    records = records_in(answer, limits.max_depth)
    blocks = read_blocks(Excerpt.of(answer))
    in_records = {place for record in records for place in range(*record.span)}
    claims = [claim for claim in find_claims(blocks, question) if not {claim.start, claim.end - 1} <= in_records]
    claims += [claim for record in records for claim in find_field_claims(record.fields, question)]
    return blocks, sorted(claims, key=lambda claim: claim.start) if records else claims


def open_case(answer: str, evidence: Evidence, question: Question, embedder: Embedder, limits: Limits) -> Case:
    """Validate the input, find the claims and index the evidence."""
    blocks, claims = take_apart(read_answer(answer, limits), read_question(question, limits), limits)
    if isinstance(evidence, KnowledgeBase):
        queries = (reading.text for claim in claims for reading in claim.readings)
        documents, units = [], units_of_facts(passages_about(evidence, queries))
        lack = "The knowledge base has no fact that bears on the answer." if claims else None
    else:
        documents = read_evidence(evidence, limits)
        units = cut_into_units(documents, limits.max_depth)
        lack = "The evidence is empty, so it supports nothing."
    return Case(answer, blocks, claims, documents, PremiseSelector(units, embedder) if units else None, lack)
