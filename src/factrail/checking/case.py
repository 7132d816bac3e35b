"""A case: the evidence and the chat of one check, indexed once for all the windows of its answer."""

import copy
from collections.abc import Sequence

import numpy as np

from factrail.checking.caching import cached_property
from factrail.checking.chunks import chunks_of_facts, cut_into_chunks
from factrail.checking.inputs import Evidence, Limits, QuestionOrChat, knowledge_bases, read_chat, read_evidence
from factrail.checking.notes import Sources
from factrail.checking.retrieval import Index
from factrail.models.protocols import Embedder, Vectors
from factrail.text.chunking import Chunker
from factrail.text.language import ENGLISH, language_of

_TEXTS_REMEMBERED = 20_000


class Case:
    """Making one validates the input. The indexing waits for its first use, which in a stream is in another thread."""

    def __init__(self, evidence: Evidence, question: QuestionOrChat, embedder: Embedder, limits: Limits) -> None:
        self.chat = read_chat(question, limits)
        self.documents = read_evidence(evidence, limits)
        self.bases = knowledge_bases(evidence)
        self.limits = limits
        self.chunker = Chunker(limits.max_depth)
        self.embedder = MemoizedEmbedder(embedder)

    def with_embedder(self, embedder: Embedder) -> "Case":
        """The same evidence and chat, to be indexed by another embedder."""
        other = copy.copy(self)
        other.embedder = MemoizedEmbedder(embedder)
        vars(other).pop("index", None)
        return other

    @cached_property
    def language(self) -> str:
        """The language of the first passage that is not English, if there is one."""
        return next((found for each in self.documents if (found := language_of(each.text)) != ENGLISH), ENGLISH)

    def is_english(self, answer: str) -> bool:
        """Whether `answer`, the passages and the user's last turn all are."""
        return {self.language, *map(language_of, [answer, *self.chat.user_turns[-1:]])} == {ENGLISH}

    @cached_property
    def index(self) -> Index:
        """Of the passages. Facts are not in it."""
        return Index(cut_into_chunks(self.documents, self.chunker), self.embedder)

    def evidence_for(self, queries: Sequence[str]) -> tuple[list[Index], Sources]:
        """The passages, and whichever facts of the knowledge bases bear on `queries`."""
        # A session can outlive a rebuild of a knowledge base, so it keeps no retriever.
        runs = [run for base in self.bases for run in base.retriever.retrieve(queries)]
        if not runs:
            return [self.index], self._sources
        facts = chunks_of_facts(runs, len(self.documents))
        return [self.index, Index(facts, self.embedder)], Sources([*self.index.chunks, *facts], self.chat.user_turns)

    @cached_property
    def _sources(self) -> Sources:
        return Sources(self.index.chunks, self.chat.user_turns)


class MemoizedEmbedder:
    """An `Embedder` that embeds each text once, until it holds too many and starts afresh. Threads may share it."""

    def __init__(self, embedder: Embedder) -> None:
        self._embedder = embedder
        self._vectors: dict[str, Vectors] = {}

    def embed(self, texts: Sequence[str]) -> Vectors:
        known = self._vectors
        if len(known) > _TEXTS_REMEMBERED:
            # Not `clear`: another thread may be about to read what it has just added.
            known = self._vectors = {}
        if new := [text for text in dict.fromkeys(texts) if text not in known]:
            known.update(zip(new, self._embedder.embed(new), strict=True))
        return np.array([known[text] for text in texts], np.float32)

    def static_embed(self, texts: Sequence[str]) -> Vectors:
        return self._embedder.static_embed(texts)
