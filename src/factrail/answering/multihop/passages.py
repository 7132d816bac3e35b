"""Passages: neighbouring facts as one text for a model to read, and the best of them for a question."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import PurePath

from factrail.knowledge.base import KnowledgeBase, windows_about
from factrail.knowledge.facts import Fact
from factrail.models.protocols import Reranker

_RERANKED = 16


@dataclass(frozen=True, slots=True)
class Passage:
    """Facts that stand together in their source."""

    facts: tuple[Fact, ...]

    @property
    def text(self) -> str:
        return "".join(part for part, _ in self._parts()).strip()

    def fact_at(self, start: int) -> Fact:
        """The fact that has the text's character at `start`. A heading counts as a part of the fact after it."""
        for part, fact in self._parts():
            if (start := start - len(part)) < 0:
                return fact
        return self.facts[-1]

    def _parts(self) -> Iterator[tuple[str, Fact]]:
        """Each fact, after whatever the text has not yet said of its context."""
        said = set()
        for place, fact in enumerate(self.facts):
            lead = [part for part in fact.context.split(": ") if part and part not in said]
            said.update(lead, [fact.text.removesuffix(":")])
            text = f"{fact.topic}: {fact.text}" if fact.topic and not place else fact.text
            yield "".join(f"{part}: " for part in lead) + text + "." * text[-1].isalnum() + " ", fact


def best_passages(question: str, base: KnowledgeBase, reranker: Reranker) -> list[tuple[Passage, float]]:
    """Search by words and by meaning, and rerank. Each passage comes with its relevance, the highest first."""
    passages = [Passage(tuple(facts)) for facts in windows_about(base, question, _RERANKED)]
    scores = reranker.rank(question, [_titled(passage) for passage in passages])
    return sorted(zip(passages, scores, strict=True), key=lambda pair: -pair[1])


def _titled(passage: Passage) -> str:
    """A page's name often says what its sections leave unsaid."""
    source = passage.facts[0].source
    return f"{PurePath(source).stem.replace('-', ' ')}: {passage.text}" if source else passage.text
