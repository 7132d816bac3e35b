"""Graph search: from a name in the question along the base's links, perhaps with an LLM for the hops they lack."""

import re
from dataclasses import replace
from functools import partial

from factrail.answering.multihop.answer import Answer, Hop
from factrail.answering.multihop.models import Models
from factrail.answering.multihop.passages import Passage
from factrail.answering.multihop.phrasing import hop_question
from factrail.answering.multihop.prompts import prompt
from factrail.answering.multihop.question import Reading, read_question
from factrail.answering.multihop.search import MOST_HOPS, Chain, Search
from factrail.answering.multihop.short_names import full_name
from factrail.answering.multihop.verification import score_as_statement, verify
from factrail.knowledge.base import KnowledgeBase, links_of
from factrail.knowledge.grammar import is_denial
from factrail.knowledge.link_index import LinkIndex
from factrail.models.generators import CutReplyError, Generator
from factrail.models.protocols import Embedder
from factrail.text.lexicon import word_list
from factrail.text.quantities import Date, find_quantities

_MOST_WORDS = 30
_MAX_TOKENS = 32
_KIND_ASKED = re.compile(r"(?:\w+ )?wh(?:ich|at) (\w+)", re.IGNORECASE)
_LIKE_A_TIME = 0.43
_LEAST_AS_STATEMENT = 0.3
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
            answers = [
                _verified(question, [*hops, *_hops(chain, reading, base)], _skips(chain, reading), models)
                for chain in chains
            ]
            return _joined(answers)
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


def _skips(chain: Chain, reading: Reading) -> bool:
    """Whether the chain has a hop that the question does not ask for."""
    return any(not reading.taken[move.step].any() for move in chain.moves)


def _verified(question: str, hops: list[Hop], skips: bool, models: Models) -> Answer:
    """The chain's answer, if it passes. What an LLM recalled cannot be checked, so such a chain gets no score."""
    last, facts = hops[-1], tuple(hop.fact for hop in hops if hop.fact)
    is_stored, evidence = len(facts) == len(hops), Passage(facts).text
    score = verify(question, last.answer, evidence, models.checker) if is_stored else None
    if is_stored and (skips or (len(facts) == 1 and facts[0].context)):
        # A hop that nothing asked for, or a lone link that was read out of a document, is the likeliest to be astray.
        if score and score_as_statement(question, last.answer, evidence, models.checker) < _LEAST_AS_STATEMENT:
            score = None
    elif not score:
        score = _hop_by_hop(hops, models)  # The checker can lose the thread of a long chain.
    if not score or _is_stray_date(last, models.embedder):
        return Answer(question, None, missing=question)
    return Answer(question, last.answer, tuple(hops), evidence=facts, score=score if is_stored else None)


def _hop_by_hop(hops: list[Hop], models: Models) -> float:
    """The lowest score of a stored hop against its own fact, or 0 if one fails."""
    scores = (verify(hop.question, hop.answer, Passage((hop.fact,)).text, models.checker) for hop in hops if hop.fact)
    return min((score or 0 for score in scores), default=1)


def _is_stray_date(hop: Hop, embedder: Embedder) -> bool:
    """Whether a date answers "Which team ...?". The checker lets that pass."""
    asked = _KIND_ASKED.match(hop.question)
    dates = [found.text for found in find_quantities(hop.answer) if isinstance(found.readings[0], Date)]
    if not asked or asked[1] in word_list("function") or dates != [hop.answer]:
        return False
    kind, *times = embedder.embed([asked[1], "year", "date"])
    return bool(max(kind @ time for time in times) < _LIKE_A_TIME)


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
