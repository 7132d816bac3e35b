"""The chain walk: from a name in the question, along the base's links, with an LLM for the hops that they lack."""

import re
from functools import partial

from factrail.answering.multihop.answer import Answer, Hop
from factrail.answering.multihop.phrasing import hop_question
from factrail.answering.multihop.prompts import prompt
from factrail.answering.multihop.question import read_question
from factrail.answering.multihop.search import MOST_HOPS, Chain, Search
from factrail.answering.multihop.short_names import full_name
from factrail.errors import LimitError
from factrail.knowledge.base import KnowledgeBase, links_of
from factrail.knowledge.grammar import is_denial
from factrail.knowledge.link_index import LinkIndex
from factrail.models.generators import CutReplyError, Generator

_MOST_WORDS = 30
_MAX_TOKENS = 32
_DECLINES = re.compile(
    r"^\W*(?:Unknown|None|N/A)?\W*$|^\W*(?:Sorry|I(?:'m| am| do| can))"
    r"|\b(?:unknown|no information|not (?:known|sure))\b"
)
# A chain of facts cannot say why, or yes or no, or what is not so.
_NO_CHAIN = re.compile(r"\W*(?:why|is|are|was|were|do|does|did|has|have|can|could|will)\b(?! you\b)", re.IGNORECASE)


def walk(question: str, base: KnowledgeBase, llm: Generator | None) -> Answer:
    """Answer from the base's facts. `llm` is asked only for a hop that they lack."""
    links = links_of(base)
    readings = read_question(question, links.known, partial(full_name, links=links))
    searches = [Search(reading, links) for reading in readings if reading.words]
    if not searches or _NO_CHAIN.match(question) or is_denial(question):
        return Answer(question, None, missing=question)
    if (count := max(len(search.reading.words) for search in searches)) > _MOST_WORDS:
        raise LimitError(f"The question has {count} words of substance, over the limit of {_MOST_WORDS}. Shorten it.")
    starts = {search: _start(search, links) for search in searches}
    search = max(searches, key=lambda each: each.merit(each.best(starts[each])[0]))
    reading, start = search.reading, starts[search]
    hops: list[Hop] = []
    while True:
        chain, *rivals = search.best_vetted(start)
        for subject, step, _, edge in chain.moves:
            hops.append(Hop.from_fact(hop_question(reading, step, subject), edge.link.value, base.fact(edge.fact)))
        if search.is_complete(chain):
            return Answer(question, chain.name, tuple(hops), None, tuple(rival.name for rival in rivals))
        step = search.next_step(chain)
        missing = hop_question(reading, step, chain.name)
        recalled = _recall(llm, reading.subquestion(step, chain.name)) if llm and len(hops) < MOST_HOPS else None
        if not recalled:
            return Answer(question, None, tuple(hops), missing)
        start = Chain(_as_stored(recalled, links), int(reading.steps[step, 1]))
        hops.append(Hop(missing, start.name, "llm"))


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
