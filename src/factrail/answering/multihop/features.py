"""How well each relation fits each step of a question. The features speak of words and grammar, never of a relation."""

import json
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from itertools import combinations, pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from factrail import bundled
from factrail.answering.multihop.places import PLACING, is_location
from factrail.answering.multihop.question import ParsedQuestion, mentions
from factrail.answering.multihop.words import TOKEN, Word, listed_terms, words_around
from factrail.knowledge.triples import SUBJECT, VALUE, Triple, fill
from factrail.models.protocols import Embedder
from factrail.text.lexicon import word_list

Array = NDArray[np.float32]

# Cosines of single words: near 0.3 if unrelated, and from 0.6 for synonyms. Each level starts a straight piece.
_LEVELS = (0.3, 0.45, 0.6, 0.8)
_UNRELATED = 0.5
_RELATED = 0.4


class _Relations(NamedTuple):
    """Triples, each read from its subject, as arrays. Their words lie end to end."""

    words: list[Word]
    firsts: list[int]
    vectors: Array
    shares: Array
    """For each word and triple, that word's share of the triple's relation."""
    phrases: Array
    values: Array
    misfits: dict[str, Array]
    """For each question word, 1 for the triples whose value cannot answer it."""


@cache
def weights() -> dict[str, float]:
    """The weights that benchmarks/chain_weights.py fitted, and the settings."""
    return {
        **json.loads(bundled.read_text(__package__, "weights.json")),
        **bundled.read_toml(__package__, "settings.toml"),
    }


def fit_scores(parsed: ParsedQuestion, triples: tuple[Triple, ...], embedder: Embedder) -> Array:
    """For each step and triple, a score that adds up along a chain as a log-probability does."""
    return _weighted(parsed, features(parsed, triples, embedder))


def stored_scores(
    parsed: ParsedQuestion, triples: tuple[Triple, ...], are_reverse: tuple[bool, ...], embedder: Embedder
) -> Array:
    """As `fit_scores`, for triples from the name that the search has reached. That they exist speaks for them."""
    found, is_reverse = features(parsed, triples, embedder), np.array(are_reverse)
    # A triple that is read from its value must be asked for in words, and costs more unless the grammar calls for it.
    found["reverse"] = is_reverse * np.maximum(1 - 3 * found["same_way"], 0)
    scores = _weighted(parsed, found) + weights()["stored"]
    scores[np.outer(parsed.shapes["unsaid"], is_reverse) > 0] = -np.inf
    # "Which sport does Ana play?" may need a hop that only "sport" asks for.
    for step in np.flatnonzero(parsed.taken.sum(axis=1) == 1):
        word = parsed.words[parsed.taken[step].argmax()]
        if word.is_kind:
            kind = _vector(embedder, word.text)
            least = max(
                weights()["kind_cosine"], float(_vector(embedder, triples[0].subject) @ kind) + weights()["kind_gain"]
            )
            is_of_kind = (_describe(triples, embedder).values @ kind > least) & ~is_reverse
            names_it = [word.term in {own.term for own in _relation_words(triple.relation)} for triple in triples]
            by_gain = np.where(is_of_kind, np.maximum(scores[step], 0), -np.inf)
            scores[step] = np.where(names_it, scores[step], by_gain)
    return scores


def is_repeated(words: Sequence[Word], relation: str, embedder: Embedder) -> bool:
    """Whether the relation has each of the words that weigh, or a near twin of it, and no date of its own."""
    own = _relation_words(relation)
    return not any(map(str.isdigit, relation)) and all(
        any(
            word.term == other.term or _vector(embedder, word.text) @ _vector(embedder, other.text) > _LEVELS[-1]
            for other in own
        )
        for word in words
        if word.weight == 1 and not word.is_kind
    )


def rival_roles(parsed: ParsedQuestion, words: Sequence[Word], relation: str) -> Iterator[str]:
    """The phrases of `words` whose noun the relation qualifies otherwise: "head of government" for "head of state"."""
    own = {word.term for word in _relation_words(relation)}
    if own <= {word.term for word in words}:
        return
    for noun, qualifier in pairwise(words):
        between = parsed.tokens(noun.place + 1, qualifier.place)
        is_phrase = between == ["of"] or (between == ["of", "the"] and qualifier.is_role)
        if is_phrase and noun.term in own and qualifier.term not in own:
            yield " ".join([noun.text, *between, qualifier.text])


def _weighted(parsed: ParsedQuestion, found: dict[str, Array]) -> Array:
    return sum((weights()[name] * values for name, values in found.items()), shape_scores(parsed)[:, None])


def shape_scores(parsed: ParsedQuestion) -> Array:
    """The part of each step's score that no relation changes."""
    return sum((weights()[name] * values for name, values in parsed.shapes.items()), np.zeros(1, np.float32))


def unknown_scores(parsed: ParsedQuestion) -> Array:
    """Each step's score if it asks for a relation that the knowledge base does not have."""
    amounts = parsed.taken @ np.array([word.weight * (1 - word.is_kind / 2) for word in parsed.words], np.float32)
    score = weights()["unknown_hop"] + weights()["unknown_word"] * np.minimum(amounts, 2)
    for takes_both, _ in _pairs_of_mentions(parsed):
        score = score + weights()["unknown_pair"] * takes_both
    return np.where(amounts > 0, shape_scores(parsed) + score, -np.inf).astype(np.float32)


def features(parsed: ParsedQuestion, triples: tuple[Triple, ...], embedder: Embedder) -> dict[str, Array]:
    """Each feature's value for each step and triple."""
    relations, words, taken = _describe(triples, embedder), parsed.words, parsed.taken
    vectors = np.stack([_vector(embedder, word.text) for word in words])
    same = np.array([[word.term == other.term for other in relations.words] for word in words])
    cosines = np.where(same, np.float32(1), vectors @ relations.vectors.T)
    weight, is_kind = np.array([(word.weight, word.is_kind) for word in words], np.float32).T

    asked = np.maximum.reduceat(cosines, relations.firsts, axis=1)
    stated = (taken[:, :, None] * cosines).max(axis=1)
    best = np.maximum.reduceat(stated, relations.firsts, axis=1)
    found = {}
    for level in _LEVELS:
        found[f"asked_{level}"] = (taken * weight * (1 - is_kind)) @ _above(asked, level)
        found[f"kind_{level}"] = (taken * is_kind) @ _above(asked, level)
        found[f"stated_{level}"] = _above(stated, level) @ relations.shares
        found[f"best_{level}"] = _above(best, level)
    found |= _strays(words, taken, asked)
    found["confused"] = _confused(parsed, relations)
    found["two_relations"] = _two_relations(parsed, relations, cosines)
    sums = (taken * weight) @ vectors
    found["phrase"] = sums @ relations.phrases.T / (np.linalg.norm(sums, axis=1, keepdims=True) + 1e-6)
    of_values = _above(vectors @ relations.values.T, _LEVELS[0])
    found["kind_of_value"] = (taken * is_kind) @ of_values
    found["word_of_value"] = (taken[:, :, None] * of_values).max(axis=1)
    agreement = _agreement(words, relations, cosines)
    for name, sign in (("same_way", 1), ("turned_round", -1)):
        found[name] = taken @ np.maximum.reduceat(np.maximum(sign * agreement, 0), relations.firsts, axis=1)
    is_last = parsed.steps[:, 1] == len(parsed.states) - 1
    found["wrong_kind"] = np.outer(is_last, relations.misfits.get(_question_word(parsed), np.zeros(len(triples))))
    return found


def _strays(words: Sequence[Word], taken: Array, asked: Array) -> dict[str, Array]:
    """The features of a word that fits nothing, and rides along in a step whose other words fit."""
    weight, is_kind, is_role = np.array([(word.weight, word.is_kind, word.is_role) for word in words], np.float32).T
    found = {}
    in_company = ((taken * (1 - is_kind)).sum(axis=1, keepdims=True) > 1) * taken
    unfit = _above(-asked, -_LEVELS[2])
    found["stray_role"] = (in_company * is_role) @ unfit
    found["stray_word"] = ((taken * weight * (1 - is_kind))[:, :, None] * unfit).max(axis=1)
    # In "capital city" and "country of origin", the two words name one relation.
    is_apart = np.array(
        [[word.place - other.place not in (1, 2) or other.is_role for other in words] for word in words]
    )
    fitting = (taken * (1 - is_kind))[:, None, :] * is_apart @ (asked > _LEVELS[2])
    found["swallowed_role"] = ((taken * is_role)[:, :, None] * (asked < _UNRELATED) * (fitting > 0)).max(axis=1)
    return found


def _two_relations(parsed: ParsedQuestion, relations: _Relations, cosines: Array) -> Array:
    """1 where a step takes in two mentions of a relation, and the triple lacks a word of its own for each.

    "Leads the government of X" may be the one relation "head of government". "Runs the owner of X" is not "owned by".
    """
    found = np.zeros((len(parsed.steps), len(relations.firsts)), np.float32)
    for takes_both, pair in _pairs_of_mentions(parsed):
        one, other = (cosines[some].max(axis=0) > _RELATED for some in pair)
        of_one, of_other, of_either = (
            np.add.reduceat(fits.astype(int), relations.firsts) for fits in (one, other, one | other)
        )
        found[np.outer(takes_both, (of_one == 0) | (of_other == 0) | (of_either < 2))] = 1
    return found


@lru_cache(maxsize=8)
def _pairs_of_mentions(parsed: ParsedQuestion) -> list[tuple[NDArray[np.bool], tuple[list[int], list[int]]]]:
    """For each pair, the steps that take in both, and the numbers of each one's words."""
    numbers = [[parsed.words.index(word) for word in words] for words in mentions(parsed)]
    return [
        (np.all([parsed.taken[:, some].any(axis=1) for some in pair], axis=0), pair)
        for pair in combinations(numbers, 2)
    ]


def _confused(parsed: ParsedQuestion, relations: _Relations) -> Array:
    """1 where a step asks who runs a thing and the triple says who owns it, or the other way round."""
    kinds = [listed_terms("owning"), listed_terms("running")]
    asked = parsed.taken @ np.array([[word.term in kind for kind in kinds] for word in parsed.words]) > 0
    stated = relations.shares.T @ np.array([[word.term in kind for kind in kinds] for word in relations.words]) > 0
    return np.array((asked[:, ::-1] @ stated.T) & ~(asked @ stated.T), np.float32)


def _agreement(words: Sequence[Word], relations: _Relations, cosines: Array) -> Array:
    """For each pair of words, above 0 if they name a relation from the same end, and below for "owns X", "X owns"."""
    verbs, nouns = (
        np.outer([getattr(word, side) for word in words], [getattr(word, side) for word in relations.words])
        for side in ("verb_side", "noun_side")
    )
    agreement: Array = np.where(verbs, verbs * _above(cosines, 0.45), 2 * nouns * _above(cosines, 0.75))
    return agreement


def _question_word(parsed: ParsedQuestion) -> str:
    """The first word, or "when" for any question that a number or a date must answer."""
    first, second, third, *_ = (*TOKEN.findall(parsed.text.lower()), "", "", "")
    is_measure = first == "how" and second not in word_list("auxiliaries")
    is_object = first == "who" and parsed.text.rstrip(" ?").endswith(" in")
    return "when" if is_measure or "year" in (second, third) else "whom" if is_object else first


@lru_cache(maxsize=512)
def _describe(triples: tuple[Triple, ...], embedder: Embedder) -> _Relations:
    each = [_relation_words(triple.relation) for triple in triples]
    words = [word for some in each for word in some]
    firsts = np.cumsum([0, *map(len, each)]).tolist()[:-1]
    shares = np.zeros((len(words), len(triples)), np.float32)
    for column, (first, some) in enumerate(zip(firsts, each, strict=True)):
        shares[first : first + len(some), column] = [word.weight for word in some]
    is_number = np.array([any(map(str.isdigit, triple.value)) and not triple.value[0].isalpha() for triple in triples])
    has_digit = np.array([any(map(str.isdigit, triple.value)) for triple in triples])
    last_words = [["", *triple.relation.partition(VALUE)[0].split()][-1] for triple in triples]
    is_place, is_doer = (np.array([word in kind for word in last_words]) for kind in (PLACING, ("by", "")))
    is_in = np.array([word == "in" or is_location(triple) for word, triple in zip(last_words, triples, strict=True)])
    misfits = {"when": ~has_digit, "who": is_number | (is_place & has_digit) | is_in, "where": is_number | is_doer}
    return _Relations(
        words,
        firsts,
        np.stack([_vector(embedder, word.text) for word in words]),
        shares / shares.sum(axis=0),
        np.stack([_vector(embedder, " ".join(fill(triple.relation, "", "").split()) or "is") for triple in triples]),
        np.stack([_vector(embedder, triple.value) for triple in triples]),
        {word: values.astype(np.float32) for word, values in misfits.items()},
    )


@lru_cache(maxsize=4096)
def _relation_words(relation: str) -> list[Word]:
    before, _, after = relation.partition(SUBJECT)
    words = words_around(*(TOKEN.findall(side.replace(VALUE, " it ")) for side in (before, after)))
    return words or [Word("is", "", 1.0, 1, False, False, 0, 0)]


@lru_cache(maxsize=1 << 15)
def _vector(embedder: Embedder, text: str) -> Array:
    vector: Array = embedder.embed([text])[0]
    return vector


def _above(cosines: Array, level: float) -> Array:
    excess: Array = np.maximum(cosines - np.float32(level), 0)
    return excess
