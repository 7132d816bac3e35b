"""Finding current facts that contradict each other. The model reads only the pairs that are close in meaning."""

import logging
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace

from factrail.errors import FactrailError
from factrail.knowledge.facts import Change, Conflict, Fact
from factrail.knowledge.index.bm25 import searched_text
from factrail.knowledge.retriever import Retriever
from factrail.knowledge.store.corrections import plain_text
from factrail.knowledge.update_pairs import setting_of, update_pair
from factrail.models.protocols import NLIModel
from factrail.progress import in_steps

_log = logging.getLogger(__name__)

# The probability of a contradiction, in whichever order the two are read, from which they are reported.
CONFLICTING = 0.8

_FOUND_BY_WORDS, _JUDGED_PER_FACT = 8, 2
_MIN_SIMILARITY = 0.6
_FACTS_PER_STEP = 100


def find_conflicts(
    facts: Iterable[Fact], retriever: Retriever, model: Callable[[], NLIModel], total: int | None = None
) -> list[Conflict]:
    """The conflicts of these facts with any current fact, the likeliest first. The model is loaded if it is needed."""
    scores: dict[tuple[Fact, Fact], float] = {}
    for step in in_steps(facts, "Comparing facts", _FACTS_PER_STEP, total):
        scores |= _scored((pair for pair in _close_pairs(step, (), retriever) if pair not in scores), model)
    return _conflicts(scores)


def with_conflicts(change: Change, retriever: Retriever, model: Callable[[], NLIModel]) -> Change:
    """An addition, with the conflicts of the facts that it lists. Those are at most 100, which bounds the cost."""
    # After a dry run the index still has the facts that would go, and they can be left out only if all are listed.
    if change.id is None and change.ended_count > len(change.ended):
        return change
    try:
        scores = _scored(_close_pairs(change.added, change.ended, retriever), model)
    except FactrailError as error:
        # The change is stored, so an error would invite the caller to make it twice.
        _log.warning("warning: %s The new facts were not compared with the others.", error)
        return change
    return replace(change, conflicts=tuple(_conflicts(scores)), uncompared_count=change.added_count - len(change.added))


def _close_pairs(facts: Sequence[Fact], ended: Sequence[Fact], retriever: Retriever) -> Iterator[tuple[Fact, Fact]]:
    """Each fact with those closest to it, the newer one first. A dry run's facts have the id 0, and are in no index."""
    gone = {fact.id for fact in ended}
    hits = (hit for fact in facts for hit in retriever.search(searched_text(fact), _FOUND_BY_WORDS, by_meaning=False))
    pool = list(dict.fromkeys([*facts, *(hit.fact for hit in hits if hit.fact.id not in gone)]))
    if len(pool) < 2:
        return
    vectors, texts = retriever.indexes.vectors(pool), [plain_text(fact.text) for fact in pool]
    for own in range(len(set(facts))):
        cosines = vectors @ vectors[own]
        close = [n for n in (-cosines).argsort() if cosines[n] >= _MIN_SIMILARITY and texts[n] != texts[own]]
        for other in close[:_JUDGED_PER_FACT]:
            older, newer = sorted((own, other), key=lambda n: (not pool[n].id, pool[n].id, n))
            yield pool[newer], pool[older]


def _scored(pairs: Iterable[tuple[Fact, Fact]], model: Callable[[], NLIModel]) -> dict[tuple[Fact, Fact], float]:
    def contradictions(some: list[tuple[Fact, Fact]]) -> list[float]:
        inputs = [update_pair(old.text, setting_of(old), new.text, setting_of(new)) for new, old in some]
        return [prediction.contradiction for prediction in model().judge(inputs)] if inputs else []

    distinct = list(dict.fromkeys(pairs))
    scores = dict(zip(distinct, contradictions(distinct), strict=True))
    likely = [pair for pair in distinct if scores[pair] >= CONFLICTING]
    backwards = contradictions([(old, new) for new, old in likely])
    return scores | {pair: min(scores[pair], score) for pair, score in zip(likely, backwards, strict=True)}


def _conflicts(scores: dict[tuple[Fact, Fact], float]) -> list[Conflict]:
    found = [Conflict(*pair, score) for pair, score in scores.items() if score >= CONFLICTING]
    return sorted(found, key=lambda conflict: -conflict.score)
