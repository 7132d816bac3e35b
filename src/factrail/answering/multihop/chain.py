"""Graph search: from an entity in the question along the stored triples, perhaps with an LLM for the hops they lack."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import pairwise

from factrail.answering.multihop.answer import Answer, Hop
from factrail.answering.multihop.models import Models, prompt
from factrail.answering.multihop.passages import Passage
from factrail.answering.multihop.phrasing import hop_question
from factrail.answering.multihop.question import ParsedQuestion, parse_question
from factrail.answering.multihop.search import MAX_HOPS, Chain, Search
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

_MAX_WORDS = 30
_MAX_TOKENS = 32
_DECLINES = re.compile(
    r"^\W*(?:Unknown|None|N/A)?\W*$|^\W*(?:Sorry|I(?:'m| am| do| can))"
    r"|\b(?:unknown|no information|not (?:known|sure))\b"
)
_KIND_ASKED = re.compile(r"(?:\w+ )?wh(?:ich|at) (\w+)", re.IGNORECASE)
_MIN_TIME_COSINE = 0.43
_MIN_AS_STATEMENT = 0.3
# The statement of a longer question is too involved to judge.
_MAX_HOPS_AS_STATEMENT = 3


def graph_search(question: str, kb: KnowledgeBase, models: Models, llm: Generator | None = None) -> Answer:
    """Answer from the knowledge base's facts, if the checker agrees. `llm` is asked only for a hop that they lack."""
    triples = kb.retriever.indexes.triples()
    parses = parse_question(question, triples.known, partial(full_name, triples=triples))
    searches = [
        Search(each, triples, models.nli_model, models.embedder) for each in parses if 0 < len(each.words) <= _MAX_WORDS
    ]
    # A chain of facts cannot say why, or what is not so.
    if not searches or question.lower().startswith("why") or is_denial(question):
        return Answer(question, None, missing=question)
    starts = {search: _start(search, triples) for search in searches}
    search = max(searches, key=lambda each: each.total_score(each.best(starts[each])[0]))
    parsed, start = search.parsed, starts[search]
    hops: list[Hop] = []
    while True:
        chains = search.best_verified(start)
        if search.is_complete(chains[0]):
            return _joined([_answer(chain, hops, parsed, kb, models) for chain in chains])
        chain = chains[0]
        hops += _hops(chain, parsed, kb)
        step = search.next_step(chain)
        missing = hop_question(parsed, step, chain.name)
        recalled = _recall(llm, parsed.subquestion(step, chain.name)) if llm and len(hops) < MAX_HOPS else None
        if not recalled:
            return Answer(question, None, tuple(hops), missing)
        start = Chain(_as_stored(recalled, triples), int(parsed.steps[step, 1]))
        hops.append(Hop(missing, start.name, "llm"))


def _hops(chain: Chain, parsed: ParsedQuestion, kb: KnowledgeBase) -> list[Hop]:
    return [
        Hop.from_fact(hop_question(parsed, step, subject), edge.triple.value, kb.fact(edge.fact))
        for subject, step, _, edge in chain.moves
    ]


def _answer(chain: Chain, earlier: list[Hop], parsed: ParsedQuestion, kb: KnowledgeBase, models: Models) -> Answer:
    hops = _hops(chain, parsed, kb)
    assumed = {
        hop: fill(following.edge.triple.relation, move.subject, following.edge.triple.value) + "."
        for hop, (move, following) in zip(hops, pairwise(chain.moves), strict=False)
        if not parsed.taken[move.step].any()
    }
    return _checked(parsed.text, [*earlier, *hops], assumed, models)


def _joined(answers: list[Answer]) -> Answer:
    """The first that passed, with the rest of those as its `others`."""
    first, *others = [answer for answer in answers if answer] or answers[:1]
    evidence = dict.fromkeys(fact for answer in (first, *others) for fact in answer.evidence)
    return replace(first, others=tuple(str(other.answer) for other in others), evidence=tuple(evidence))


def _start(search: Search, triples: TripleIndex) -> Chain:
    """The name as it is written, or the full name that it is short for, if a stored fact gives the first hop."""
    written = search.parsed.written_name
    full = full_name(written, triples)
    return Chain(full if full and search.best_verified(Chain(full))[0].moves else written)


def _recall(llm: Generator, question: str) -> str | None:
    """The name that the model gives, unless it declines or rambles."""
    try:
        reply = llm.reply(prompt("recall").substitute(question=question), max_tokens=_MAX_TOKENS)
    except CutReplyError:
        return None
    return None if _DECLINES.search(reply) else reply.strip().splitlines()[0].strip(' *"').removesuffix(".")


def _as_stored(name: str, triples: TripleIndex) -> str:
    """The knowledge base's name for what an LLM calls `name`: "United States of America" for "United States"."""
    spellings = [triple.subject for _, triple in triples.about(name)] or [
        triple.value for _, triple in triples.pointing_to(name)
    ]
    if spellings:
        return spellings[0]
    longer = triples.subjects_beginning(f"{name} of", 2)
    return longer[0] if len(longer) == 1 else name


def _checked(question: str, hops: Sequence[Hop], assumed: Mapping[Hop, str], models: Models) -> Answer:
    """The chain's answer, if it passes as a whole or hop by hop. One with a hop from an LLM gets no score.

    `assumed` has each hop that the question did not ask for, with what it assumes: to go from Ana to her manager's
    city assumes that "Ana lives in Madrid".
    """
    last, facts, checker = hops[-1], tuple(hop.fact for hop in hops if hop.fact), models.checker
    is_stored, evidence = len(facts) == len(hops), Passage(facts).text
    score = verify(question, last.answer, evidence, checker) if is_stored else None
    if score and assumed and len(hops) <= _MAX_HOPS_AS_STATEMENT:
        score = score if score_as_statement(question, last.answer, evidence, checker) >= _MIN_AS_STATEMENT else None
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
    return bool(max(kind @ time for time in times) < _MIN_TIME_COSINE)
