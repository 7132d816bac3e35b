"""Finding the facts that bear on a text."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from factrail.knowledge.facts import Fact, Hit
from factrail.knowledge.index.indexes import Indexes
from factrail.knowledge.store.reader import Store

_CANDIDATES = 40
# What the best match by words gains, on top of its cosine.
_WORDS_WEIGHT = 0.4
# A fact with no word of the query needs this cosine.
_MIN_SIMILARITY = 0.3
_FACTS_PER_QUERY = 12
_FACTS_WITH_NEIGHBOURS = 4
_WINDOW_REACH, _WINDOW_WORDS = 6, 80


@dataclass(frozen=True, slots=True)
class Retriever:
    """Searches one open store through its indexes."""

    store: Store
    indexes: Indexes
    may_fall_back: bool = False
    """Whether to use the embedded index if the search server fails, however long that takes to build."""

    def search(self, query: str, limit: int, by_meaning: bool | None = None) -> list[Hit]:
        """The best matches by keyword search, joined by semantic search if `by_meaning` or there are few facts."""
        everything = None if by_meaning is False else self.indexes.all_embedded()
        by_meaning = bool(everything) if by_meaning is None else by_meaning
        wanted = max(limit, _CANDIDATES) if by_meaning else limit
        scores = dict(self.indexes.keywords.search(query, wanted, self.may_fall_back))
        # The store has the last word on what is current.
        facts = everything.facts if everything else list(self.store.current(scores).values())
        if by_meaning and facts and query.strip():
            vectors = everything.vectors if everything else self.indexes.vectors(facts)
            cosines = vectors @ self.indexes.embed(query)
            by_words = np.array([scores.get(fact.id, 0) for fact in facts]) / max(scores.values(), default=1)
            joined = cosines + _WORDS_WEIGHT * by_words
            related = np.flatnonzero((by_words > 0) | (cosines >= _MIN_SIMILARITY))
            scores = {facts[place].id: float(joined[place]) for place in related}
        best = sorted((fact for fact in facts if fact.id in scores), key=lambda fact: (-scores[fact.id], fact.id))
        # Read again, because a file can be renamed, or its lines can shift, with no change to any fact.
        fresh = self.store.current(fact.id for fact in best[:limit])
        return [Hit(fresh[fact.id], scores[fact.id]) for fact in best[:limit] if fact.id in fresh]

    def nearest(self, text: str) -> Fact | None:
        """The fact nearest in meaning, however far. In a large knowledge base, it must also share a word."""
        if everything := self.indexes.all_embedded():
            return self.store.fact(everything.facts[int((everything.vectors @ self.indexes.embed(text)).argmax())].id)
        return next((hit.fact for hit in self.search(text, 1, by_meaning=True)), None)

    def windows_about(self, query: str, limit: int) -> list[list[Fact]]:
        """The best matches of keyword and semantic search, each among its neighbours under its heading."""
        windows: list[list[Fact]] = []
        covered: set[int] = set()
        for hit in self.search(query, 3 * limit, by_meaning=True):
            if hit.fact.id not in covered and len(windows) < limit:
                windows.append(_window(hit.fact, self.store.around(hit.fact, _WINDOW_REACH)))
                covered.update(fact.id for fact in windows[-1])
        return self._under_current_headings(windows)

    def retrieve(self, queries: Iterable[str]) -> list[list[Fact]]:
        """The facts that bear on any of `queries`, in runs of sentences that stand together in their sources."""
        facts: dict[int, Fact] = {}
        following: dict[int, int] = {}
        for query in dict.fromkeys(queries):
            for rank, hit in enumerate(self.search(query, _FACTS_PER_QUERY)):
                facts[hit.fact.id] = hit.fact
                if rank < _FACTS_WITH_NEIGHBOURS:
                    before, after = (self.store.neighbour(hit.fact, step) for step in (-1, 1))
                    run = list(filter(None, [before, hit.fact, after]))
                    facts |= {fact.id: fact for fact in run}
                    following |= {first.id: second.id for first, second in pairwise(run)}
        runs = defaultdict(list)
        for first in sorted(facts.keys() - following.values()):
            number: int | None = first
            while number:
                runs[first].append(facts[number])
                number = following.get(number)
        return self._under_current_headings(list(runs.values()))

    def _under_current_headings(self, runs: list[list[Fact]]) -> list[list[Fact]]:
        """A heading that has been corrected must not go on supporting its claim as the context of other facts."""
        now = self.store.corrected_headings({fact.context for run in runs for fact in run})
        return [
            [replace(fact, context=now.get((fact.source, fact.context), fact.context)) for fact in run] for run in runs
        ]


def _window(centre: Fact, around: list[Fact]) -> list[Fact]:
    """Grow both ways from `centre`, as far as its section and the budget of words allow."""
    if centre not in around:
        return [centre]
    first = last = around.index(centre)
    # A heading is stored as a fact with no context, just before its section.
    heading = (centre.context or centre.text).partition(": ")[0]
    room = _WINDOW_WORDS - len(centre.text.split())
    for step in (1, -1) * _WINDOW_REACH:
        place = last + 1 if step > 0 else first - 1
        if not 0 <= place < len(around) or around[place].context.partition(": ")[0] not in (heading, centre.context):
            continue
        if (words := len(around[place].text.split())) <= room:
            first, last, room = min(first, place), max(last, place), room - words
    return around[first : last + 1]
