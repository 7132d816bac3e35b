"""An answer that an LLM writes from the retrieved facts, if it passes the checker."""

import json

from factrail.answering.multihop.answer import Answer, Hop
from factrail.answering.multihop.models import Models, prompt
from factrail.answering.multihop.passages import Passage, find_passages, rerank
from factrail.answering.multihop.verification import support
from factrail.knowledge.base import KnowledgeBase
from factrail.models.generators import Generator
from factrail.text.words import content_words

_PASSAGES, _FURTHER_PASSAGES = 4, 3
_DECLINES = "UNKNOWN"


def generate(question: str, kb: KnowledgeBase, models: Models, llm: Generator) -> Answer:
    """The hops are the facts that the checker cites for each claim of the reply."""
    nothing = Answer(question, None, missing=question)
    if not (passages := _passages(question, kb, models)):
        return nothing
    texts = [passage.text for passage in passages]
    facts, asked = (json.dumps(text, ensure_ascii=False, indent=1) for text in (texts, question))
    reply = llm.reply(prompt("write").substitute(facts=facts, question=asked, declines=_DECLINES)).strip()
    if _DECLINES in reply or not _is_on_topic(reply, question, texts):
        return nothing
    verdict = models.checker.check(reply, texts, question)
    if not (score := support(verdict)):
        return Answer(question, None, missing=question, reason="The LLM's answer did not pass the checker.")
    cited = {
        passages[citation.passage].facts[passages[citation.passage].place_of(citation.start or 0)]: claim.text
        for claim in verdict.claims
        for citation in claim.citations
    }
    hops = tuple(Hop.from_fact(question, claim, fact) for fact, claim in cited.items())
    evidence = tuple(dict.fromkeys(fact for passage in passages for fact in passage.facts))
    return Answer(question, reply, hops, evidence=evidence, score=score)


def _is_on_topic(reply: str, question: str, texts: list[str]) -> bool:
    """Small talk can pass the checker. An answer has a word of the question, or only words of the facts."""
    said, asked, stated = ({word.term for word in content_words(text)} for text in (reply, question, " ".join(texts)))
    return bool(said & asked) or (bool(reply) and said <= stated)


def _passages(question: str, kb: KnowledgeBase, models: Models) -> list[Passage]:
    """The best passages, and for a further hop those about what the very best one names."""
    best = [*rerank(question, find_passages(question, kb), models.reranker)][:_PASSAGES]
    seen = {fact for passage in best for fact in passage.facts}
    further = find_passages(f"{question} {best[0].text}", kb) if best else []
    return best + [passage for passage in further if seen.isdisjoint(passage.facts)][:_FURTHER_PASSAGES]
