"""The search for the chain of triples that best accounts for every word of a question.

Each chain competes with the best parse that the knowledge base cannot complete. That is how a missing hop is noticed.
"""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import compress, zip_longest
from statistics import median
from typing import NamedTuple

import numpy as np

from factrail.answering.multihop.edges import Edge, Edges, edges_from
from factrail.answering.multihop.features import Array, fit_scores, is_repeated, rival_roles, unknown_scores, weights
from factrail.answering.multihop.paraphrases import paraphrases
from factrail.answering.multihop.places import is_placing, is_within, kinds_asked
from factrail.answering.multihop.question import ParsedQuestion
from factrail.answering.solvers.claims import claim_of
from factrail.knowledge.index.triples import TripleIndex
from factrail.knowledge.triples import fill, name_key
from factrail.models.protocols import Embedder, NLIModel, Pair

MAX_HOPS = 8

_BEAM_WIDTH = 24
# A chain this far behind the best parse is given up.
_BEAM_MARGIN = 6.0
_MAX_RESCUES = 3
# Names that mean nothing, so that the model goes by the wording alone, and a wording is judged only once.
_SUBJECT_PLACEHOLDER, _VALUE_PLACEHOLDER = "Quenby", "Varo"


class Move(NamedTuple):
    """A hop: a step of the question, and an edge of one of the relations that its subject has."""

    subject: str
    step: int
    relation: int
    edge: Edge


@dataclass(frozen=True, slots=True)
class Chain:
    """The hops so far. They end at `name`, and have taken the question to `state`."""

    name: str
    state: int = 0
    score: float = 0.0
    moves: tuple[Move, ...] = ()


class Search:
    """The chains for one parse of a question."""

    def __init__(self, parsed: ParsedQuestion, triples: TripleIndex, nli_model: NLIModel, embedder: Embedder) -> None:
        self.parsed = parsed
        self._triples, self._nli_model, self._embedder = triples, nli_model, embedder
        self._edges: dict[str, Edges] = {}
        self._verified: set[tuple[str, int, int]] = set()

    def best(self, start: Chain) -> list[Chain]:
        """The best chain by its words, complete or not, and then those that differ from it only in their names."""
        seen, beam = [start], [start]
        for _ in range(MAX_HOPS):
            floor = max(map(self.total_score, seen)) - _BEAM_MARGIN
            grown = [longer for chain in beam if not self.is_complete(chain) for longer in self._grow(chain, floor)]
            # The sort is stable, so among equals the newest fact stays first.
            distinct: dict[tuple[str, int], Chain] = {}
            for chain in sorted(grown, key=self._estimate, reverse=True):
                distinct.setdefault((name_key(chain.name), chain.state), chain)
            seen += distinct.values()
            beam = list(distinct.values())[:_BEAM_WIDTH]
        best = max(seen, key=self.total_score)
        return [best, *(chain for chain in seen if chain is not best and _route(chain) == _route(best))]

    def best_verified(self, start: Chain) -> list[Chain]:
        """As `best`, once the entailment model has had its say on each doubtful hop, and on a hop that is missing."""
        while True:
            chains = self.best(start)
            pairs = zip_longest(chains[0].moves, chains[0].moves[1:])
            if wrong := next((move for move, following in pairs if self._is_refuted(move, following)), None):
                self._edges[wrong.subject].scores[wrong.step, wrong.relation] = -np.inf
            elif not self._rescue(chains[0]):
                return chains

    def is_complete(self, chain: Chain) -> bool:
        return chain.state == len(self.parsed.states) - 1

    def total_score(self, chain: Chain) -> float:
        """Stored facts get the benefit of the doubt over a hop that would be missing."""
        return self._estimate(chain) - (0 if self.is_complete(chain) else weights()["missing"])

    def next_step(self, chain: Chain) -> int:
        """The step that an incomplete chain lacks."""
        steps = self.parsed.steps
        onward = np.flatnonzero((steps[:, 0] == chain.state) & (steps[:, 1] != chain.state))
        return int(onward[(self._step_priors[onward] + self._remaining[steps[onward, 1]]).argmax()])

    def _is_refuted(self, move: Move, following: Move | None) -> bool:
        """Whether a hop fails the entailment check. One that repeats the question's own words is not checked."""
        words, relation = list(compress(self.parsed.words, self.parsed.taken[move.step])), move.edge.triple.relation
        if not words:
            return following is None or not self._is_implicit(move, following)
        # The model tells two such roles apart only if they are worded alike, so the question's wording is not used.
        for role in rival_roles(self.parsed, words, relation):
            if self._answers(f"What is the {role} of {_SUBJECT_PLACEHOLDER}?", move) < weights()["rival_needs"]:
                return True
        lead = (
            self._edges[move.subject].scores[move.step, move.relation] - weights()["stored"] - self._unknown[move.step]
        )
        if lead <= weights()["doubtful_lead"]:
            return 0 <= self._support(move) < weights()["doubtful_needs"]
        return not is_repeated(words, relation, self._embedder) and 0 <= self._support(move) < weights()["likely_needs"]

    def _is_implicit(self, unsaid: Move, asked: Move) -> bool:
        """Whether the facts show that what is asked belongs to the unsaid hop's values, and not to its subjects.

        "Ana's sport" may mean the sport of her position. "Acme's city" does not mean the city of a firm that it owns.
        """
        if is_within(unsaid.edge.triple) and is_within(asked.edge.triple):
            return True
        asks_only_where = self.parsed.taken[asked.step].sum() == 1 and kinds_asked(self.parsed)[asked.step]
        if asks_only_where and not is_placing(unsaid.edge.triple):
            return False
        after, beside = self._triples.count_pairs(unsaid.edge.triple.relation, asked.edge.triple.relation)
        return after >= weights()["unsaid_precedents"] * max(beside, 1)

    def _rescue(self, chain: Chain) -> bool:
        """Where no stored relation fits the missing hop's words, look for a fact that answers them anyway."""
        if self.is_complete(chain):
            return False
        step, (edges, scores) = self.next_step(chain), self._edges_from(chain.name)
        if self._step_priors[step] > self._unknown[step]:
            return False
        near = np.count_nonzero(scores[step] - weights()["stored"] > self._unknown[step] - weights()["rescued_within"])
        for relation in np.argsort(-scores[step], kind="stable")[: min(near, _MAX_RESCUES)].tolist():
            if self._support(Move(chain.name, step, relation, edges[relation][0])) > weights()["rescued_above"]:
                scores[step, relation] = self._unknown[step] + weights()["stored"]
                return True
        return False

    def _support(self, move: Move) -> float:
        """The entailment model's view of a hop, or -1 if it has given it already."""
        if move[:3] in self._verified:
            return -1
        self._verified.add(move[:3])
        return self._answers(self.parsed.subquestion(move.step, _SUBJECT_PLACEHOLDER), move)

    def _answers(self, question: str, move: Move) -> float:
        triple = move.edge.triple
        return _entailment(question, triple.relation, triple.value[0].isdigit(), self._nli_model)

    def _estimate(self, chain: Chain) -> float:
        """The chain's score so far, plus the best that the rest of the question could add."""
        return chain.score + float(self._remaining[chain.state])

    @cached_property
    def _unknown(self) -> Array:
        return unknown_scores(self.parsed)

    @cached_property
    def _step_priors(self) -> Array:
        """Each step's score with the best of the most frequent stored relations, or with an unknown one."""
        usual = self._triples.usual_relations()
        return np.maximum(
            self._unknown, fit_scores(self.parsed, usual, self._embedder).max(axis=1) if usual else -np.inf
        )

    @cached_property
    def _remaining(self) -> Array:
        """For each state, the best score with which the rest of the question could be read, facts or no facts."""
        rest = [-np.inf] * (len(self.parsed.states) - 1) + [0.0]
        for (start, end), score in zip(self.parsed.steps[::-1].tolist(), self._step_priors[::-1].tolist(), strict=True):
            if start != end:
                rest[start] = max(rest[start], score + rest[end])
        return np.array(rest, np.float32)

    def _grow(self, chain: Chain, floor: float) -> list[Chain]:
        (edges, scores), steps = self._edges_from(chain.name), self.parsed.steps
        is_open = (chain.score + scores + self._remaining[steps[:, 1:]] > floor) & (steps[:, :1] == chain.state)
        # Going straight back along the same fact answers nothing.
        back = [(move.edge.fact, not move.edge.is_reverse) for move in chain.moves[-1:]]
        return [
            Chain(
                edge.triple.value,
                int(steps[step, 1]),
                chain.score + float(scores[step, relation]),
                (*chain.moves, Move(chain.name, step, relation, edge)),
            )
            for step, relation in np.argwhere(is_open).tolist()
            for edge in edges[relation]
            if (edge.fact, edge.is_reverse) not in back
        ]

    def _edges_from(self, name: str) -> Edges:
        if name not in self._edges:
            self._edges[name] = edges_from(name, self.parsed, self._triples, self._embedder)
        return self._edges[name]


def _route(chain: Chain) -> list[tuple[int, str]]:
    return [(move.step, move.edge.triple.relation) for move in chain.moves]


@lru_cache(maxsize=1 << 14)
def _entailment(question: str, relation: str, is_number: bool, nli_model: NLIModel) -> float:
    """The entailment model's probability that the relation's value answers a question about `_SUBJECT_PLACEHOLDER`.

    It is a second opinion on a loose fit: to the embedder, "lives in" is near "born", and "runs" far from "CEO".
    """
    value = "1984" if is_number else _VALUE_PLACEHOLDER
    claim = claim_of(question, value)

    def entailment(wording: str) -> float:
        return nli_model.judge([Pair(f"{fill(wording, _SUBJECT_PLACEHOLDER, value)}.", claim)])[0].entailment

    # One wording may have a second sense: "reports to" also means "informs". What follows must follow from most.
    stated, others = entailment(relation), paraphrases(relation)
    return min(stated, median(map(entailment, others))) if others else stated
