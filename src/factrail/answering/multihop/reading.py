"""Answering from prose: retrieve, rerank, extract and verify, with a further hop where the question needs one."""

import math
import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from factrail.answering.multihop.answer import Answer, Hop
from factrail.answering.multihop.models import Models
from factrail.answering.multihop.passages import Passage, find_passages, rerank
from factrail.answering.multihop.routing import is_for_graph_search
from factrail.answering.multihop.short_names import names_another
from factrail.answering.multihop.verification import last_sentence, score_as_statement, support, verify
from factrail.answering.multihop.words import BE
from factrail.knowledge.base import KnowledgeBase
from factrail.knowledge.facts import Fact
from factrail.knowledge.triples import ARTICLES, RELATIVES
from factrail.models.protocols import Extract
from factrail.text.lexicon import word_list
from factrail.text.words import content_words, lower_words

_SURE = 1.5
_PASSAGES_FOR_BRIDGE = 10
_DESCRIPTION = re.compile(r"(?<= )(?:the|our) (?=\S+ \S)")
_DESCRIPTIONS_TRIED = 2

_PASSAGES_READ, _ANSWERS_CHECKED = 5, 2
# A logistic model of whether an answer is right, rounded from a fit to questions on two handbooks. It weighs the
# reader's margin, the passage's relevance less the best one's, and the log-odds of the checker's two scores.
_BIAS, _MARGIN, _RELEVANCE, _AS_REPLY, _AS_STATEMENT = -0.8, 0.25, 0.65, 0.3, 0.7
# The most that the checker's scores are expected to add. What cannot pass even so is neither read nor checked.
_MAX_FROM_CHECKER = 3.5
_FARTHEST_BEHIND = 6.0
_FACTS_BEFORE = 2

_PASSAGES_CHECKED = 3
# Where the facts do not say, both replies score about the same.
_MIN_LEAD = 0.4


class _Candidate(NamedTuple):
    """A hop that passed the checker, the facts that it passed against, and its score."""

    hop: Hop
    evidence: tuple[Fact, ...]
    score: float
    confidence: float
    """The log-odds that it is right."""


def read(question: str, kb: KnowledgeBase, models: Models) -> Answer:
    """Answer in one hop, or find what a description in the question stands for and ask about that."""
    ranked = _ranked(question, find_passages(question, kb), models)
    direct = _extract(question, ranked, models)
    for before, description in _descriptions(question):
        asked = f"What is {description}?"
        bridge = _extract(asked, _ranked(asked, [*ranked][:_PASSAGES_FOR_BRIDGE], models), models)
        if not bridge or (name := bridge.hop.answer) == name.lower() or _overlap(name, question):
            continue
        # Asked about "the team that prints posters", a reader tends to give that team, whatever else is asked.
        is_bridge = direct and _overlap(name, direct.hop.answer)
        if direct and not is_bridge and direct.confidence >= _SURE:
            break
        onward = f"{before}{name}{_main_verb(before, description, bridge.evidence)}?"
        if last := _follow(onward, name, kb, models):
            return _answer(question, bridge, last)
        if not direct or (is_bridge and not RELATIVES.isdisjoint(lower_words(description))):
            return Answer(question, None, (bridge.hop,), onward)
        break
    return _answer(question, direct) if direct else Answer(question, None, missing=question)


def yes_or_no(question: str, kb: KnowledgeBase, models: Models) -> Answer:
    """Check both replies against each of the best passages, until one of them clearly passes."""
    passages = [*rerank(question, find_passages(question, kb), models.reranker)][:_PASSAGES_CHECKED]
    for passage in passages:
        if names_another(question, passage.text, " ".join(each.text for each in passages)):
            continue
        session = models.checker.session(passage.text, question)
        worse, better = sorted(map(session.check, ("Yes.", "No.")), key=lambda verdict: verdict.score)
        if (score := support(better)) and score - worse.score >= _MIN_LEAD:
            relevance = models.reranker.rank(question, [f"{fact.setting} {fact.text}" for fact in passage.facts])
            hop = Hop.from_fact(question, better.answer[:-1], passage.facts[relevance.index(max(relevance))])
            return Answer(question, hop.answer, (hop,), evidence=passage.facts, score=score)
    return Answer(question, None, missing=question)


def _follow(question: str, name: str, kb: KnowledgeBase, models: Models) -> _Candidate | None:
    """The second hop, from passages that have the name which the first hop found."""
    naming = [passage for passage in find_passages(question, kb) if _overlap(name, passage.text)]
    found = _extract(question, _ranked(question, naming, models), models)
    return found if found and not _overlap(name, found.hop.answer) else None


def _ranked(question: str, passages: list[Passage], models: Models) -> dict[Passage, float]:
    passages = [passage for passage in passages if not is_for_graph_search(question, passage)]
    return rerank(question, passages, models.reranker) if passages else {}


def _descriptions(question: str) -> Iterator[tuple[str, str]]:
    """The places to cut the question: "Who chairs " and "the body that hears appeals". The reader judges each cut."""
    asked = last_sentence(question).rstrip("?. ")
    cuts = [found.start() for found in _DESCRIPTION.finditer(asked)]
    # After a bare "What is", the description is the whole question.
    for cut in [cut for cut in cuts if not _is_bare(asked[:cut])][:_DESCRIPTIONS_TRIED]:
        yield asked[:cut], asked[cut:]


def _is_bare(opening: str) -> bool:
    words = lower_words(opening)
    return words[:1] in (["what"], ["who"], ["which"]) and not content_words(opening)


def _main_verb(before: str, description: str, evidence: tuple[Fact, ...]) -> str:
    """The end of "How often does the board that hears appeals meet": the words after those that the evidence has."""
    if not word_list("auxiliaries").difference(BE).intersection(lower_words(before)[-1:]):
        return ""
    known = {word.term for word in content_words(Passage(evidence).text)}
    words = description.split()
    shared = [place for place, word in enumerate(words[:-1]) if any(w.term in known for w in content_words(word))]
    return " " + " ".join(words[shared[-1] + 1 :] if shared else words[-1:])


def _overlap(name: str, text: str) -> bool:
    """Whether `text` has every word of `name`."""
    return set(lower_words(name)) - ARTICLES <= set(lower_words(text))


def _answer(question: str, *found: _Candidate) -> Answer:
    hops, evidence = tuple(each.hop for each in found), dict.fromkeys(fact for each in found for fact in each.evidence)
    return Answer(question, hops[-1].answer, hops, evidence=tuple(evidence), score=min(each.score for each in found))


def _extract(question: str, ranked: dict[Passage, float], models: Models) -> _Candidate | None:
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
        if prior + _MAX_FROM_CHECKER < least or not (cited := _cite(question, passage, span)):
            continue
        hop, evidence = cited
        if names_another(question, evidence.text, everything):
            continue
        if score := verify(question, hop.answer, evidence.titled, models.checker):
            stated = score_as_statement(question, hop.answer, evidence.titled, models.checker)
            confidence = prior + _AS_REPLY * _log_odds(score) + _AS_STATEMENT * _log_odds(stated)
            if confidence >= least:
                found, least = _Candidate(hop, evidence.facts, score, confidence), confidence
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
