"""The edges from an entity, and how well each fits each step of a question."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import compress
from typing import NamedTuple

import numpy as np

from factrail.answering.multihop.features import Array, stored_scores, unknown_scores
from factrail.answering.multihop.paraphrases import paraphrases
from factrail.answering.multihop.places import is_placing, is_smaller, kinds_asked, kinds_of_value
from factrail.answering.multihop.question import ParsedQuestion
from factrail.knowledge.index.triples import TripleIndex
from factrail.knowledge.triples import Triple, terms_of, turned
from factrail.models.protocols import Embedder


class Edge(NamedTuple):
    """A fact's triple, read from the name that the search has reached."""

    fact: int
    triple: Triple
    is_reverse: bool


class Edges(NamedTuple):
    """The edges from a name by relation, and the score of each step with each relation."""

    edges: list[list[Edge]]
    scores: Array


def edges_from(name: str, parsed: ParsedQuestion, triples: TripleIndex, embedder: Embedder) -> Edges:
    """If the question asks for a kind of place, a relation's edges are parted by the kind that they lead to."""
    asks_place = any(kinds_asked(parsed))
    groups = defaultdict(list)
    for edge in _edges(name, parsed, triples):
        groups[edge.triple.relation, kinds_of_value(edge.triple, triples) if asks_place else frozenset()].append(edge)
    if not groups:
        return Edges([], np.zeros((len(parsed.steps), 0), np.float32))
    _, examples, are_reverse = zip(*(edges[0] for edges in groups.values()), strict=True)
    scores = stored_scores(parsed, examples, are_reverse, embedder)
    for relation, (_, kinds) in enumerate(groups):
        _keep_to_kinds(scores[:, relation], examples[relation], kinds, parsed)
    scores[parsed.shapes["kind_too_early"] > 0] = -np.inf
    return Edges(list(groups.values()), scores)


def _keep_to_kinds(scores: Array, triple: Triple, kinds: frozenset[str], parsed: ParsedQuestion) -> None:
    """Rule a triple out of each step that asks for another kind of place than its value's `kinds`."""
    for step, asked in enumerate(kinds_asked(parsed)):
        if asked is None:
            continue
        if is_smaller(kinds, asked):
            _stop_short(scores, step, triple, parsed)
        if kinds and asked not in kinds:
            scores[step] = -np.inf
        elif parsed.taken[step].sum() == 1:
            # "In which country does Ana live?" may need a hop that only "country" asks for.
            scores[step] = max(scores[step], 0) if is_placing(triple) else -np.inf


def _stop_short(scores: Array, step: int, triple: Triple, parsed: ParsedQuestion) -> None:
    """Where a triple has a step's words but leads to too small a place, it makes the hop that leaves out the kind.

    Otherwise an LLM would be asked in which country Ana lives, though the knowledge base says in which city.
    """
    (start, end), starts, ends = parsed.steps[step], *parsed.steps.T
    terms = {word.term for word in compress(parsed.words, parsed.taken[step]) if not word.is_kind}
    if not terms or not terms <= terms_of(triple.relation):
        return
    without_kind = parsed.taken[step] * [not word.is_kind for word in parsed.words]
    for shorter in np.flatnonzero((starts == start) & (parsed.taken == without_kind).all(axis=1)):
        rest = unknown_scores(parsed)[(starts == ends[shorter]) & (ends == end)]
        if shorter != step and rest.size:
            scores[shorter] = max(scores[shorter], scores[step] - rest[0])


def _edges(name: str, parsed: ParsedQuestion, triples: TripleIndex) -> Iterator[Edge]:
    stated = [Edge(fact, triple, is_reverse=False) for fact, triple in triples.about(name)]
    stated += [Edge(fact, turned(triple), is_reverse=True) for fact, triple in triples.pointing_to(name)]
    for edge in stated:
        for relation in _wordings(edge.triple.relation, parsed):
            yield edge._replace(triple=edge.triple._replace(relation=relation))


def _wordings(stated: str, parsed: ParsedQuestion) -> list[str]:
    """A relation as it is stated, and in those of its other wordings that the question uses."""
    if not paraphrases(stated):
        return [stated]
    asked = {word.term for word in parsed.words}
    used = [stated, *(relation for relation in paraphrases(stated) if terms_of(relation) <= asked)]
    # "Ana's direct reports" has the words of "Ana reports to", but only as a role do they say which way it goes.
    phrases = (phrase for side in parsed.phrases for phrase in side if any(word.is_role for word in phrase))
    in_roles = {word.term for phrase in phrases for word in phrase}
    roles = [relation for relation in used if relation.startswith("The ") and terms_of(relation) <= in_roles]
    return [each for each in used if each in roles or all(terms_of(each).isdisjoint(terms_of(role)) for role in roles)]
