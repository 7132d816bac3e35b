"""Passages: neighbouring facts as one text for a model to read, and the best of them for a question."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import PurePath

from factrail.knowledge.base import KnowledgeBase
from factrail.knowledge.facts import Fact
from factrail.models.protocols import Reranker

_RERANKED = 36
_CLOSING = ')"”’'


@dataclass(frozen=True, slots=True)
class Passage:
    """Facts that are read together."""

    facts: tuple[Fact, ...]

    @property
    def text(self) -> str:
        return "".join(self._parts()).rstrip()

    @property
    def titled(self) -> str:
        """The text after the name of its page, which often says what a section leaves unsaid."""
        source = self.facts[0].source
        return f"{re.sub('[-_]', ' ', PurePath(source).stem)}: {self.text}" if source else self.text

    def place_of(self, start: int) -> int:
        """Which fact has the text's character at `start`. A heading counts as a part of the fact after it."""
        for place, part in enumerate(self._parts()):
            if (start := start - len(part)) < 0:
                return place
        return len(self.facts) - 1

    def _parts(self) -> Iterator[str]:
        """Each fact, after whatever the text has not yet said of its context."""
        said: set[str] = set()
        for place, fact in enumerate(self.facts):
            setting = fact.context if place else fact.setting
            lead = [part for part in setting.split(": ") if part and part not in said]
            said.update(lead, [fact.text.removesuffix(":")])
            yield ": ".join([*lead, fact.text]) + "." * (fact.text.rstrip(_CLOSING)[-1:] not in ".!?:;,") + " "


def find_passages(query: str, kb: KnowledgeBase) -> list[Passage]:
    """Keyword and semantic search."""
    return [Passage(tuple(facts)) for facts in kb.retriever.windows_about(query, _RERANKED)]


def rerank(question: str, passages: list[Passage], reranker: Reranker) -> dict[Passage, float]:
    """Each passage's relevance, the highest first. One whose facts are mostly in better ones is left out."""
    scores = reranker.rank(question, [passage.titled for passage in passages])
    kept: dict[Passage, float] = {}
    seen: set[Fact] = set()
    for score, passage in sorted(zip(scores, passages, strict=True), key=lambda pair: -pair[0]):
        if 3 * len(seen.intersection(passage.facts)) <= 2 * len(passage.facts):
            kept[passage] = score
            seen.update(passage.facts)
    return kept
