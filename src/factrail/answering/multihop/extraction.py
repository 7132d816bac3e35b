"""One hop from passages: the reader's answers, weighed with the reranker's and the checker's views of them."""

import math
from itertools import islice
from typing import NamedTuple

from factrail.answering.multihop.answer import Hop
from factrail.answering.multihop.models import Models
from factrail.answering.multihop.passages import Passage
from factrail.answering.multihop.short_names import names_another
from factrail.answering.multihop.verification import score_as_statement, verify
from factrail.knowledge.facts import Fact
from factrail.models.protocols import Extract

_PASSAGES_READ, _ANSWERS_CHECKED = 5, 2
# A logistic model of whether an answer is right, rounded from a fit to questions on two handbooks. It weighs the
# reader's margin, the passage's relevance less the best one's, and the log-odds of the checker's two scores.
_BIAS, _MARGIN, _RELEVANCE, _AS_REPLY, _AS_STATEMENT = -0.8, 0.25, 0.65, 0.3, 0.7
# The most that the checker's scores are expected to add. What cannot pass even so is neither read nor checked.
_MOST_FROM_CHECKER = 3.5
_FARTHEST_BEHIND = 6.0
_FACTS_BEFORE = 2


class Found(NamedTuple):
    """A hop that passed the checker, the facts that it passed against, and its score."""

    hop: Hop
    evidence: tuple[Fact, ...]
    score: float
    confidence: float
    """The log-odds that it is right."""


def extract(question: str, ranked: dict[Passage, float], models: Models) -> Found | None:
    """The likeliest answer in the best of `ranked`, if it passes the checker and is more likely right than not."""
    best = max(ranked.values(), default=0)
    passages = [passage for passage in islice(ranked, _PASSAGES_READ) if ranked[passage] > best - _FARTHEST_BEHIND]
    spans = models.reader.read(question, [passage.titled for passage in passages]) if passages else []
    priors = [
        (_BIAS + _MARGIN * span.margin + _RELEVANCE * (ranked[passage] - best), passage, span)
        for passage, span in zip(passages, spans, strict=True)
    ]
    everything = " ".join(passage.text for passage in passages)
    found, least = None, 0.0
    for prior, passage, span in sorted(priors, key=lambda each: -each[0])[:_ANSWERS_CHECKED]:
        if prior + _MOST_FROM_CHECKER < least or not (cited := _cite(question, passage, span)):
            continue
        hop, evidence = cited
        if names_another(question, evidence.text, everything):
            continue
        if score := verify(question, hop.answer, evidence.titled, models.checker):
            stated = score_as_statement(question, hop.answer, evidence.titled, models.checker)
            confidence = prior + _AS_REPLY * _log_odds(score) + _AS_STATEMENT * _log_odds(stated)
            if confidence >= least:
                found, least = Found(hop, evidence.facts, score, confidence), confidence
    return found


def _cite(question: str, passage: Passage, span: Extract) -> tuple[Hop, Passage] | None:
    """The hop, and its fact after the few before it. With more, the checker takes a neighbour's subject for its own."""
    words, title = passage.titled[span.start : span.end], len(passage.titled) - len(passage.text)
    start = span.end - len(words.lstrip()) - title
    if start < 0 or not any(map(str.isalnum, words)):
        return None
    first, last = passage.place_of(start), passage.place_of(span.end - 1 - title)
    hop = Hop.from_fact(question, words.strip().rstrip(",;:."), passage.facts[first])
    return hop, Passage(passage.facts[max(first - _FACTS_BEFORE, 0) : last + 1])


def _log_odds(score: float) -> float:
    return math.log(max(score, 0.01) / max(1 - score, 0.01))
