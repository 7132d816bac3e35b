"""Where a solver looks for evidence: a knowledge base, the sample corpus, or another's OpenSearch index."""

import logging
import os
import tempfile
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any

from factrail.answering.solvers.retrieval import Found, Search, search_in
from factrail.errors import InputError
from factrail.knowledge.base import KnowledgeBase

SAMPLES = Path(__file__).with_name("samples")
BASE_VERSION, SAMPLE_CORPUS = "knowledge base", "the sample corpus"

Base = str | os.PathLike[str] | KnowledgeBase | None

_log = logging.getLogger(__name__)


def open_search(stack: ExitStack, kb: Base, index_url: str | None) -> tuple[Search, dict[str, Any]]:
    """A search, and what decides its results."""
    if index_url is None:
        base = open_base(stack, kb)
        return search_in(base), state_of(base, kb)
    if kb is not None:
        raise InputError("--kb and --index-url each say where to search. Give only one.")
    from factrail.knowledge.index.foreign import ForeignIndex

    index = stack.enter_context(closing(ForeignIndex(index_url)))

    def search(query: str, limit: int) -> list[Found]:
        return [Found(text, None, score) for text, score in index.search(query, limit)]

    return search, {"index": index.name}


def state_of(base: KnowledgeBase, kb: Base) -> dict[str, Any]:
    """What tells one knowledge base, at one time, from another. The sample's is made afresh each time."""
    return {"facts": base.count(), BASE_VERSION: SAMPLE_CORPUS if kb is None else base.version}


def open_base(stack: ExitStack, kb: Base) -> KnowledgeBase:
    """The knowledge base that `kb` is or names, or else one of the sample corpus."""
    if isinstance(kb, KnowledgeBase):
        return kb
    if kb is not None:
        return stack.enter_context(KnowledgeBase(kb, create=False))
    _log.warning("note: without --kb, the solver searches only the few sentences that come with the sample exam.")
    base = stack.enter_context(KnowledgeBase(stack.enter_context(tempfile.TemporaryDirectory(prefix="factrail-"))))
    sentences = (SAMPLES / "corpus.txt").read_text("utf-8").splitlines()
    base.add_facts(sentences, source=SAMPLE_CORPUS, find_conflicts=False)
    return base
