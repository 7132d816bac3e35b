"""The checker's last word on a chain that graph search found."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise

from factrail.answering.multihop.answer import Answer, Hop
from factrail.answering.multihop.models import Models
from factrail.answering.multihop.passages import Passage
from factrail.answering.multihop.verification import score_as_statement, support, verify
from factrail.checking.checker import Checker
from factrail.models.protocols import Embedder
from factrail.text.lexicon import word_list
from factrail.text.quantities import Date, find_quantities

_KIND_ASKED = re.compile(r"(?:\w+ )?wh(?:ich|at) (\w+)", re.IGNORECASE)
_LIKE_A_TIME = 0.43
_LEAST_AS_STATEMENT = 0.3
# The statement of a longer question is too involved to judge.
_MOST_HOPS_AS_STATEMENT = 3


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
