"""Graph search: from a name in the question along the base's links, perhaps with an LLM for the hops they lack."""

import re
from dataclasses import replace
from functools import partial
from itertools import pairwise

from factrail.answering.multihop.answer import Answer, Hop
from factrail.answering.multihop.chain_check import checked
from factrail.answering.multihop.models import Models
from factrail.answering.multihop.phrasing import hop_question
from factrail.answering.multihop.prompts import prompt
from factrail.answering.multihop.question import Reading, read_question
from factrail.answering.multihop.search import MOST_HOPS, Chain, Search
from factrail.answering.multihop.short_names import full_name
from factrail.knowledge.base import KnowledgeBase, links_of
from factrail.knowledge.grammar import is_denial
from factrail.knowledge.link_index import LinkIndex
from factrail.knowledge.links import fill
from factrail.models.generators import CutReplyError, Generator

_MOST_WORDS = 30
_MAX_TOKENS = 32
_DECLINES = re.compile(
    r"^\W*(?:Unknown|None|N/A)?\W*$|^\W*(?:Sorry|I(?:'m| am| do| can))"
    r"|\b(?:unknown|no information|not (?:known|sure))\b"
)


def walk(question: str, base: KnowledgeBase, models: Models, llm: Generator | None = None) -> Answer:
    """Answer from the base's facts, if the checker agrees. `llm` is asked only for a hop that they lack."""
    links = links_of(base)
    readings = read_question(question, links.known, partial(full_name, links=links))
    searches = [
        Search(each, links, models.entailer, models.embedder) for each in readings if 0 < len(each.words) <= _MOST_WORDS
    ]
    # A chain of facts cannot say why, or what is not so.
    if not searches or question.lower().startswith("why") or is_denial(question):
        return Answer(question, None, missing=question)
    starts = {search: _start(search, links) for search in searches}
    search = max(searches, key=lambda each: each.merit(each.best(starts[each])[0]))
    reading, start = search.reading, starts[search]
    hops: list[Hop] = []
    while True:
        chains = search.best_vetted(start)
        if search.is_complete(chains[0]):
            return _joined([_answer(chain, hops, reading, base, models) for chain in chains])
        chain = chains[0]
        hops += _hops(chain, reading, base)
        step = search.next_step(chain)
        missing = hop_question(reading, step, chain.name)
        recalled = _recall(llm, reading.subquestion(step, chain.name)) if llm and len(hops) < MOST_HOPS else None
        if not recalled:
            return Answer(question, None, tuple(hops), missing)
        start = Chain(_as_stored(recalled, links), int(reading.steps[step, 1]))
        hops.append(Hop(missing, start.name, "llm"))


def _hops(chain: Chain, reading: Reading, base: KnowledgeBase) -> list[Hop]:
    return [
        Hop.from_fact(hop_question(reading, step, subject), edge.link.value, base.fact(edge.fact))
        for subject, step, _, edge in chain.moves
    ]


def _answer(chain: Chain, earlier: list[Hop], reading: Reading, base: KnowledgeBase, models: Models) -> Answer:
    hops = _hops(chain, reading, base)
    assumed = {
        hop: fill(following.edge.link.relation, move.subject, following.edge.link.value) + "."
        for hop, (move, following) in zip(hops, pairwise(chain.moves), strict=False)
        if not reading.taken[move.step].any()
    }
    return checked(reading.text, [*earlier, *hops], assumed, models)


def _joined(answers: list[Answer]) -> Answer:
    """The first that passed, with the rest of those as its `others`."""
    first, *others = [answer for answer in answers if answer] or answers[:1]
    evidence = dict.fromkeys(fact for answer in (first, *others) for fact in answer.evidence)
    return replace(first, others=tuple(str(other.answer) for other in others), evidence=tuple(evidence))


def _start(search: Search, links: LinkIndex) -> Chain:
    """The name as it is written, or the full name that it is short for, if the base has the first hop from that."""
    written = search.reading.written_name
    full = full_name(written, links)
    return Chain(full if full and search.best_vetted(Chain(full))[0].moves else written)


def _recall(llm: Generator, question: str) -> str | None:
    """The name that the model gives, unless it declines or rambles."""
    try:
        reply = llm.reply(prompt("recall").substitute(question=question), max_tokens=_MAX_TOKENS)
    except CutReplyError:
        return None
    return None if _DECLINES.search(reply) else reply.strip().splitlines()[0].strip(' *"').removesuffix(".")


def _as_stored(name: str, links: LinkIndex) -> str:
    """The base's name for what an LLM calls `name`: "United States of America" for "United States"."""
    spellings = [link.subject for _, link in links.about(name)] or [link.value for _, link in links.pointing_to(name)]
    if spellings:
        return spellings[0]
    longer = links.subjects_beginning(f"{name} of", 2)
    return longer[0] if len(longer) == 1 else name
