"""Yes-or-no questions, which the checker answers itself."""

from factrail.answering.multihop.answer import Answer, Hop
from factrail.answering.multihop.models import Models
from factrail.answering.multihop.passages import find_passages, rerank
from factrail.answering.multihop.short_names import names_another
from factrail.answering.multihop.verification import support
from factrail.knowledge.base import KnowledgeBase

_PASSAGES_CHECKED = 3
# Where the facts do not say, both replies score about the same.
_LEAST_LEAD = 0.4


def yes_or_no(question: str, base: KnowledgeBase, models: Models) -> Answer:
    """Check both replies against each of the best passages, until one of them clearly passes."""
    passages = [*rerank(question, find_passages(question, base), models.reranker)][:_PASSAGES_CHECKED]
    for passage in passages:
        if names_another(question, passage.text, " ".join(each.text for each in passages)):
            continue
        session = models.checker.session(passage.text, question)
        worse, better = sorted(map(session.check, ("Yes.", "No.")), key=lambda verdict: verdict.score)
        if (score := support(better)) and score - worse.score >= _LEAST_LEAD:
            relevance = models.reranker.rank(question, [f"{fact.setting} {fact.text}" for fact in passage.facts])
            hop = Hop.from_fact(question, better.answer[:-1], passage.facts[relevance.index(max(relevance))])
            return Answer(question, hop.answer, (hop,), evidence=passage.facts, score=score)
    return Answer(question, None, missing=question)
