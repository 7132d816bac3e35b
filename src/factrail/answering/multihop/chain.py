"""Graph search: from a name in the question along the base's triples, perhaps with an LLM for the hops they lack."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import pairwise

from factrail.answering.multihop.answer import Answer, Hop
from factrail.answering.multihop.models import Models
from factrail.answering.multihop.passages import Passage
from factrail.answering.multihop.phrasing import hop_question
from factrail.answering.multihop.prompts import prompt
from factrail.answering.multihop.question import ParsedQuestion, read_question
from factrail.answering.multihop.search import MOST_HOPS, Chain, Search
from factrail.answering.multihop.short_names import full_name
from factrail.answering.multihop.verification import score_as_statement, support, verify
from factrail.checking.checker import Checker
from factrail.knowledge.base import KnowledgeBase
from factrail.knowledge.grammar import is_denial
from factrail.knowledge.index.triples import TripleIndex
from factrail.knowledge.triples import fill
from factrail.models.generators import CutReplyError, Generator
from factrail.models.protocols import Embedder
from factrail.text.lexicon import word_list
from factrail.text.quantities import Date, find_quantities

_MOST_WORDS = 30
_MAX_TOKENS = 32
_DECLINES = re.compile(
    r"^\W*(?:Unknown|None|N/A)?\W*$|^\W*(?:Sorry|I(?:'m| am| do| can))"
    r"|\b(?:unknown|no information|not (?:known|sure))\b"
)
_KIND_ASKED = re.compile(r"(?:\w+ )?wh(?:ich|at) (\w+)", re.IGNORECASE)
_LIKE_A_TIME = 0.43
_LEAST_AS_STATEMENT = 0.3
# The statement of a longer question is too involved to judge.
_MOST_HOPS_AS_STATEMENT = 3


def walk(question: str, base: KnowledgeBase, models: Models, llm: Generator | None = None) -> Answer:
    """Answer from the base's facts, if the checker agrees. `llm` is asked only for a hop that they lack."""
    triples = base.retriever.indexes.triples()
    readings = read_question(question, triples.known, partial(full_name, triples=triples))
    searches = [
        Search(each, triples, models.nli_model, models.embedder)
        for each in readings
        if 0 < len(each.words) <= _MOST_WORDS
    ]
    # A chain of facts cannot say why, or what is not so.
    if not searches or question.lower().startswith("why") or is_denial(question):
        return Answer(question, None, missing=question)
    starts = {search: _start(search, triples) for search in searches}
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
        start = Chain(_as_stored(recalled, triples), int(reading.steps[step, 1]))
        hops.append(Hop(missing, start.name, "llm"))


def _hops(chain: Chain, reading: ParsedQuestion, base: KnowledgeBase) -> list[Hop]:
    return [
        Hop.from_fact(hop_question(reading, step, subject), edge.triple.value, base.fact(edge.fact))
        for subject, step, _, edge in chain.moves
    ]


def _answer(chain: Chain, earlier: list[Hop], reading: ParsedQuestion, base: KnowledgeBase, models: Models) -> Answer:
    hops = _hops(chain, reading, base)
    assumed = {
        hop: fill(following.edge.triple.relation, move.subject, following.edge.triple.value) + "."
        for hop, (move, following) in zip(hops, pairwise(chain.moves), strict=False)
        if not reading.taken[move.step].any()
    }
    return checked(reading.text, [*earlier, *hops], assumed, models)


def _joined(answers: list[Answer]) -> Answer:
    """The first that passed, with the rest of those as its `others`."""
    first, *others = [answer for answer in answers if answer] or answers[:1]
    evidence = dict.fromkeys(fact for answer in (first, *others) for fact in answer.evidence)
    return replace(first, others=tuple(str(other.answer) for other in others), evidence=tuple(evidence))


def _start(search: Search, triples: TripleIndex) -> Chain:
    """The name as it is written, or the full name that it is short for, if the base has the first hop from that."""
    written = search.reading.written_name
    full = full_name(written, triples)
    return Chain(full if full and search.best_vetted(Chain(full))[0].moves else written)


def _recall(llm: Generator, question: str) -> str | None:
    """The name that the model gives, unless it declines or rambles."""
    try:
        reply = llm.reply(prompt("recall").substitute(question=question), max_tokens=_MAX_TOKENS)
    except CutReplyError:
        return None
    return None if _DECLINES.search(reply) else reply.strip().splitlines()[0].strip(' *"').removesuffix(".")


def _as_stored(name: str, triples: TripleIndex) -> str:
    """The base's name for what an LLM calls `name`: "United States of America" for "United States"."""
    spellings = [triple.subject for _, triple in triples.about(name)] or [
        triple.value for _, triple in triples.pointing_to(name)
    ]
    if spellings:
        return spellings[0]
    longer = triples.subjects_beginning(f"{name} of", 2)
    return longer[0] if len(longer) == 1 else name


def checked(question: str, hops: Sequence[Hop], assumed: Mapping[Hop, str], models: Models) -> Answer:
    """The chain's answer, if it passes as a whole or hop by hop. One with a hop from an LLM gets no score.

    `assumed` has each hop that the question did not ask for, with what it assumes: to go from Ana to her manager's
    city assumes that "Ana lives in Madrid".
    """
    last, facts, checker = hops[-1], tuple(hop.fact for hop in hops if hop.fact), models.checker
    is_stored, evidence = len(facts) == len(hops), Passage(facts).text
    score = verify(question, last.answer, evidence, checker) if is_stored else None
    if score and assumed and len(hops) <= _MOST_HOPS_AS_STATEMENT:
        score = score if score_as_statement(question, last.answer, evidence, checker) >= _LEAST_AS_STATEMENT else None
    score = score or min((each or 0 for each in _hop_by_hop(hops, assumed, checker)), default=1)
    if not score or _is_stray_date(last, models.embedder):
        return Answer(question, None, missing=question)
    return Answer(question, last.answer, tuple(hops), evidence=facts, score=score if is_stored else None)


def _hop_by_hop(hops: Sequence[Hop], assumed: Mapping[Hop, str], checker: Checker) -> Iterator[float | None]:
    """The checker can lose the thread of a long chain, and still judge each stored hop against its own fact."""
    for hop, following in pairwise([*hops, None]):
        if hop and hop.fact and following and following.fact and hop in assumed:
            yield support(checker.check(assumed[hop], Passage((hop.fact, following.fact)).text))
        elif hop and hop.fact:
            yield verify(hop.question, hop.answer, Passage((hop.fact,)).text, checker)


def _is_stray_date(hop: Hop, embedder: Embedder) -> bool:
    """Whether a date answers "Which team ...?". The checker lets that pass."""
    asked = _KIND_ASKED.match(hop.question)
    dates = [found.text for found in find_quantities(hop.answer) if isinstance(found.readings[0], Date)]
    if not asked or asked[1] in word_list("function") or dates != [hop.answer]:
        return False
    kind, *times = embedder.embed([asked[1], "year", "date"])
    return bool(max(kind @ time for time in times) < _LIKE_A_TIME)
