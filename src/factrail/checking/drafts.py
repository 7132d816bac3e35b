"""Judging the drafts of an answer that is still being written, so that its final check has little left to do."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property

from factrail.checking.case import Case, open_case, take_apart
from factrail.checking.claims import Claim, find_finished_claims
from factrail.checking.findings import Finding
from factrail.checking.inputs import Evidence, Limits, Question, read_evidence, read_question
from factrail.checking.judging import judge_claims
from factrail.checking.premises import PremiseSelector
from factrail.checking.remembering import RememberingEmbedder, RememberingEntailer
from factrail.checking.units import units_of_facts
from factrail.checking.verdict import ClaimVerdict, Verdict
from factrail.knowledge.base import KnowledgeBase, passages_about
from factrail.models.protocols import Embedder, Entailer
from factrail.text.embedded import before_records
from factrail.text.excerpt import Excerpt
from factrail.text.markdown import read_blocks


class DraftJudge:
    """Takes the steps of `Checker.check`, and reuses a result only where the step's input is the same.

    `decide` and `conclude` are the checker's own last steps, from findings to claims' verdicts and to the answer's.
    """

    def __init__(
        self,
        evidence: Evidence,
        question: Question,
        model: Entailer,
        embedder: Embedder,
        limits: Limits,
        decide: Callable[[Case, list[Finding]], tuple[ClaimVerdict, ...]],
        conclude: Callable[[Case, list[Finding]], Verdict],
    ) -> None:
        if not isinstance(evidence, KnowledgeBase):
            read_evidence(evidence, limits)  # Bad evidence is refused before a chunk is spent on it.
        self._evidence = evidence
        self._question = read_question(question, limits)
        self._model = RememberingEntailer(model)
        self._embedder = RememberingEmbedder(embedder)
        self._limits = limits
        self._decide = decide
        self._conclude = conclude
        self._draft = ""
        self._claims: dict[int, Claim] = {}
        self._findings: dict[int, Finding] = {}

    def new_claims(self, draft: str) -> tuple[ClaimVerdict, ...]:
        """The verdicts of the draft's finished claims, except those that an earlier draft had just so."""
        blank = self._blank_case
        # A record waits for the answer's end, since the name that its fields are read under may come last.
        if (draft := before_records(draft)) == self._draft:
            return ()
        self._draft = draft
        claims = self._unseen(find_finished_claims(read_blocks(Excerpt.of(draft)), self._question))
        case = replace(blank, answer=draft, claims=claims, selector=self._selector(claims))
        return self._decide(case, self._judge(case))

    def verdict(self, answer: str) -> Verdict:
        """The verdict of the whole answer."""
        if isinstance(self._evidence, KnowledgeBase):
            # Facts found for a later claim may join an earlier one's premise, so only the models' work is reused.
            self._claims.clear()
            case = open_case(answer, self._evidence, self._question, self._embedder, self._limits)
        else:
            blocks, claims = take_apart(answer, self._question, self._limits)
            case = replace(self._blank_case, answer=answer, blocks=blocks, claims=claims)
        return self._conclude(case, self._judge(case))

    @cached_property
    def _blank_case(self) -> Case:
        """The evidence, indexed once."""
        return open_case("", self._evidence, self._question, self._embedder, self._limits)

    def _selector(self, claims: list[Claim]) -> PremiseSelector | None:
        if not isinstance(self._evidence, KnowledgeBase):
            return self._blank_case.selector
        facts = passages_about(self._evidence, (reading.text for claim in claims for reading in claim.readings))
        return PremiseSelector(units_of_facts(facts), self._embedder) if facts else None

    def _unseen(self, claims: list[Claim]) -> list[Claim]:
        return [claim for claim in claims if self._claims.get(claim.start) != claim]

    def _judge(self, case: Case) -> list[Finding]:
        unseen = self._unseen(case.claims)
        self._claims |= {claim.start: claim for claim in unseen}
        if case.selector is None:
            return []
        self._findings |= {found.claim.start: found for found in judge_claims(unseen, case.selector, self._model)}
        return [self._findings[claim.start] for claim in case.claims]
