"""Retrieving, from all the evidence, the chunks that bear on one window.

No statistic of the whole evidence is used, so a chunk's standing does not change with the passages beside it.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from factrail.checking.caching import cached_property
from factrail.checking.chunks import Chunk
from factrail.models.protocols import Embedder, Vectors
from factrail.text.sentences import estimate_tokens
from factrail.text.words import content_words, hidden_terms, term_weight

# Only a shortlist for each query is embedded, so that long evidence costs little more than short.
_SHORTLIST_BY_WORDS = 8
_SHORTLIST_BY_STATIC_VECTOR = 5
_EMBEDDED_WHOLE = 40
# The chunks on each side of a query's best one, and of its others, that are candidates too.
_REACH_OF_BEST, _REACH = 8, 1

# A chunk's relevance to a query is its share of the query's words, plus this part of their similarity in meaning.
_SIMILARITY_VALUE = 0.7
# To that are added parts of its relevance to the chat and to the whole window, and of its better neighbour's.
_CHAT_VALUE, _WINDOW_VALUE, _NEIGHBOUR_VALUE = 0.15, 0.1, 0.15
# What a word is still worth once a chunk that has it is chosen.
_COVERED_VALUE = 0.15
# Each chunk that a query has had makes it wait longer for its next turn.
_TURN_COST = 1.2

# Floors of similarity plus half the share of words: for a passage's best chunk, and for a chunk in such a passage.
_PASSAGE_FLOOR, _CHUNK_FLOOR = 0.33, 0.2
# A relevant passage of this size is read whole if there is room, since any field or sentence may qualify the others.
_SHORT_PASSAGE_TOKENS = 260
_CITED_SHARE = 0.7
_MAX_CITATIONS = 4

Matrix = NDArray[np.float32]


@dataclass(frozen=True, slots=True)
class Match:
    """How the evidence stands to one segment."""

    cited: tuple[Chunk, ...] = ()
    """The chunks that bear on it most, the best first."""
    similarity: float = 0.0
    """To the nearest chunk."""
    topic_similarity: float = 0.0
    """The same, or the chat's if that is higher: "No." is about whatever was asked."""
    coverage: float = 0.0
    """The share of its words that the retrieved chunks have."""
    absent_words: float = 0.0
    """How many of its words are nowhere in the evidence. Common words count less, and numbers not at all."""


@dataclass(frozen=True, slots=True)
class Retrieved:
    """A window's evidence."""

    chunks: tuple[tuple[int, Chunk], ...]
    """The best first, each after its place in the evidence."""
    matches: tuple[Match, ...]


class Index:
    """Chunks, indexed by words and by meaning."""

    def __init__(self, chunks: Sequence[Chunk], embedder: Embedder) -> None:
        self.chunks = chunks
        self.terms = [chunk.terms for chunk in chunks]
        self.texts = [f"{chunk.context}: {chunk.text}" if chunk.context else chunk.text for chunk in chunks]
        self.places: dict[str, list[int]] = defaultdict(list)
        self.passage_lengths: Counter[int] = Counter()
        for place, terms in enumerate(self.terms):
            self.passage_lengths[chunks[place].passage] += len(chunks[place].text)
            for term in terms:
                self.places[term].append(place)
        self._embedder = embedder

    def shortlist(self, queries: Sequence[str], shares: Sequence[dict[str, float]]) -> tuple[set[int], set[int]]:
        """The places of the chunks that are worth embedding, and of those around them."""
        if len(self.chunks) <= _EMBEDDED_WHOLE:
            return set(range(len(self.chunks))), set()
        hits, around = set(), set()
        for vector, weights in zip(self._embedder.static_embed(queries), shares, strict=True):
            nearness = self._static_vectors @ vector
            overlap = nearness * 0.1
            found = [(self.places[term], share) for term, share in weights.items() if term in self.places]
            for places, share in found:
                overlap[places] += share
            by_words = _top(overlap, _SHORTLIST_BY_WORDS)
            best_for_each_word = [places[int(overlap[places].argmax())] for places, _ in found]
            hits |= {*by_words, *_top(nearness, _SHORTLIST_BY_STATIC_VECTOR), *best_for_each_word}
            around |= self._around(by_words[0], _REACH_OF_BEST)
        return hits, around.union(*(self._around(place, _REACH) for place in hits)) - hits

    def _around(self, place: int, reach: int) -> set[int]:
        near = range(max(place - reach, 0), min(place + reach + 1, len(self.chunks)))
        return {other for other in near if self.chunks[other].passage == self.chunks[place].passage}

    @cached_property
    def _static_vectors(self) -> Vectors:
        return self._embedder.static_embed(self.texts)


@dataclass(frozen=True, slots=True)
class _Candidate:
    place: int
    chunk: Chunk
    terms: set[str]
    embedded_text: str | None
    in_short_passage: bool


def retrieve(
    segments: Sequence[str], chat: Sequence[str], indexes: Sequence[Index], embedder: Embedder, tokens: int
) -> Retrieved:
    """About `tokens` of evidence for `segments`, which reply to `chat`. Any evidence gives at least one chunk."""
    queries = [*segments, *chat]
    shares = [_shares(query, indexes) for query in queries]
    if not (candidates := _candidates(queries, shares, indexes)):
        return Retrieved((), (Match(),) * len(segments))
    similarity = _similarities(queries, candidates, embedder)
    overlap = _overlaps(shares, candidates)
    own = overlap + _SIMILARITY_VALUE * similarity
    value = own + _WINDOW_VALUE * own[: len(segments)].mean(axis=0)
    if chat:
        value += _CHAT_VALUE * own[len(segments) :].mean(axis=0)
    value += _NEIGHBOUR_VALUE * _of_better_neighbour(own, candidates)
    eligible = _eligible((similarity + overlap / 2).max(axis=0), candidates)
    chosen = _round_robin(value - overlap, shares, candidates, eligible, tokens)

    held = set().union(*(candidates[column].terms for column in chosen))
    matches = []
    for row, weights in enumerate(shares[: len(segments)]):
        ranked = sorted(chosen, key=lambda column: -value[row, column])
        words = [term for term in weights if term.isalpha()]
        matches.append(
            Match(
                cited=_cited([(candidates[column], own[row, column]) for column in ranked], set(weights)),
                similarity=float(similarity[row].max()),
                topic_similarity=float(similarity[[row, *range(len(segments), len(queries))]].max()),
                coverage=1 - sum(weights[term] for term in words if term not in held),
                absent_words=sum(term_weight(term) for term in words if not _is_indexed(term, indexes)),
            )
        )
    return Retrieved(tuple((candidates[column].place, candidates[column].chunk) for column in chosen), tuple(matches))


def _candidates(queries: list[str], shares: list[dict[str, float]], indexes: Sequence[Index]) -> list[_Candidate]:
    """In evidence order. Of chunks that say the same under the same names, the first stands for all."""
    found: dict[tuple[str, str], _Candidate] = {}
    offset = 0
    for index in indexes:
        hits, around = index.shortlist(queries, shares)
        for place in sorted(hits | around):
            chunk, text = index.chunks[place], index.texts[place]
            is_short = index.passage_lengths[chunk.passage] <= 4 * _SHORT_PASSAGE_TOKENS
            candidate = _Candidate(offset + place, chunk, index.terms[place], text if place in hits else None, is_short)
            # A short reply, such as "Yes.", means something else each time.
            found.setdefault((chunk.title, text if len(chunk.text) > 24 else str(candidate.place)), candidate)
        offset += len(index.chunks)
    return list(found.values())


def _similarities(queries: list[str], candidates: list[_Candidate], embedder: Embedder) -> Matrix:
    """By query and candidate. It is 0 for a candidate that is only a neighbour."""
    texts = {column: candidate.embedded_text for column, candidate in enumerate(candidates) if candidate.embedded_text}
    vectors = embedder.embed([*queries, *texts.values()])
    similarity = np.zeros((len(queries), len(candidates)), np.float32)
    # Not a matrix product, whose rounding would depend on the number of candidates.
    similarity[:, list(texts)] = (vectors[: len(queries), None] * vectors[None, len(queries) :]).sum(axis=2)
    return similarity


def _overlaps(shares: list[dict[str, float]], candidates: list[_Candidate]) -> Matrix:
    """The share of each query's words that each candidate has."""
    return np.array(
        [[sum(share for term, share in weights.items() if term in c.terms) for c in candidates] for weights in shares],
        np.float32,
    )


def _of_better_neighbour(values: Matrix, candidates: list[_Candidate]) -> Matrix:
    places, passages = np.array([(c.place, c.chunk.passage) for c in candidates]).T
    adjoins = (np.diff(places) == 1) & (np.diff(passages) == 0)
    better = np.zeros_like(values)
    better[..., 1:] = values[..., :-1] * adjoins
    better[..., :-1] = np.maximum(better[..., :-1], values[..., 1:] * adjoins)
    return better


def _eligible(strength: Matrix, candidates: list[_Candidate]) -> NDArray[np.bool_]:
    """Which candidates are over the floor of relevance. The best passage always is."""
    least = min(_PASSAGE_FLOOR, strength.max())
    relevant = {candidate.chunk.passage for candidate, own in zip(candidates, strength, strict=True) if own >= least}
    is_strong = (strength >= min(_CHUNK_FLOOR, least)) | (_of_better_neighbour(strength, candidates) >= _PASSAGE_FLOOR)
    return np.array(
        [
            c.chunk.passage in relevant and (c.in_short_passage or ok)
            for c, ok in zip(candidates, is_strong, strict=True)
        ]
    )


def _round_robin(
    lasting: Matrix,
    shares: list[dict[str, float]],
    candidates: list[_Candidate],
    eligible: NDArray[np.bool_],
    room: int,
) -> list[int]:
    """Fill `room` from the queries' rankings in turn. `lasting` is each value less what the words add to it."""
    terms = list({term: None for weights in shares for term in weights})
    weight = np.array([[weights.get(term, 0.0) for term in terms] for weights in shares], np.float32)
    has = np.array([[term in c.terms for term in terms] for c in candidates], np.float32)
    # A word counts as covered for a query only by a chunk that was taken for that query: elsewhere it may be chance.
    worth = np.ones_like(weight)
    turns, taken = np.zeros(len(shares)), np.zeros(lasting.shape, bool)
    chosen: list[int] = []
    named: set[tuple[int, str]] = set()
    while eligible.any() and room > 0:
        priority = ((weight * worth) @ has.T + lasting + 0.01) / (1 + _TURN_COST * turns[:, None])
        priority[taken | ~eligible] = -np.inf
        if priority.max() == -np.inf:
            break
        row, column = divmod(int(priority.round(5).argmax()), len(candidates))
        if column not in chosen:
            chunk = candidates[column].chunk
            names = {(chunk.passage, chunk.title), (chunk.passage, chunk.context)} - named
            cost = estimate_tokens(" ".join([chunk.text, *(name for _, name in names)])) + 1
            if chosen and cost > room:
                eligible[column] = False
                continue
            chosen.append(column)
            named |= names
            room -= cost
        taken[row, column] = True
        turns[row] += 1
        worth[row, has[column] > 0] = _COVERED_VALUE
    return chosen


def _cited(ranked: list[tuple[_Candidate, float]], missing: set[str]) -> tuple[Chunk, ...]:
    """The best chunk, and those after it that are nearly as relevant or have a rare word that the others lack."""
    cited: list[Chunk] = []
    for candidate, relevance in ranked[: 2 * _MAX_CITATIONS]:
        adds = any(term_weight(term) == 1 for term in missing & candidate.terms)
        if not cited or adds or relevance >= _CITED_SHARE * ranked[0][1] > 0:
            cited.append(candidate.chunk)
            missing -= candidate.terms
    return tuple(cited[:_MAX_CITATIONS])


def _shares(query: str, indexes: Sequence[Index]) -> dict[str, float]:
    """Each term's share of the query. Earlier words count a little more, since the subject is among them."""
    hidden = sorted(term for term in hidden_terms(query) if _is_indexed(term, indexes))
    terms = list(dict.fromkeys([*(word.term for word in content_words(query)), *hidden]))
    weights = [term_weight(term) * (1 - 0.3 * place / len(terms)) for place, term in enumerate(terms)]
    return {term: weight / sum(weights) for term, weight in zip(terms, weights, strict=True)}


def _is_indexed(term: str, indexes: Sequence[Index]) -> bool:
    return any(term in index.places for index in indexes)


def _top(scores: Matrix, count: int) -> list[int]:
    return [int(place) for place in np.argsort(-scores, kind="stable")[:count]]
