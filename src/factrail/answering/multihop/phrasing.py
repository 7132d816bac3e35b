"""A hop as a question for a person to read.

A hop may take in a clause and leave its head: "[Ana lives]" of "the country where Ana lives". Cut there, neither part
is English. So the clause borrows its head, and the next hop speaks of "the country of Oslo".
"""

import re

from factrail.answering.multihop.places import kind_named
from factrail.answering.multihop.question import ParsedQuestion, is_verb_after
from factrail.answering.multihop.words import Word
from factrail.knowledge.triples import ARTICLES, RELATIVES

_NOUN = r"(?:[\w-]+ )??[\w-]+(?<! of)"
_HEAD = re.compile(
    rf"(?:(?P<opening>^(?:\w+ )?wh(?:ich|at)) (?P<noun>{_NOUN}) (?:do|does|did|is|was|are|were)"
    rf"|\b(?:the|an?) (?P<described>{_NOUN})"
    r"(?:(?: (?:in|at|on|from|for|to|of))? (?:that|which|whom?|where))?(?: (?:is|was|are|were))?) $",
    re.IGNORECASE,
)


def hop_question(parsed: ParsedQuestion, step: int, subject: str) -> str:
    """What `step` asks about `subject`."""
    text, (start, end) = parsed.text, parsed.steps[step]
    if start == end:
        return parsed.subquestion(step, subject)
    (inner_start, inner_end), (outer_start, outer_end) = parsed.span(start), parsed.span(end)
    is_last = end == len(parsed.states) - 1
    if head := _head_of(parsed, start):
        noun = head["noun"] or head["described"]
        is_place = _is_place(noun)
        if parsed.taken[step].sum() <= len(noun.split()) and inner_end == outer_end:
            return f"In which {noun} is {subject}?" if is_place else f"What is the {noun} of {subject}?"
        if head["described"]:
            subject, inner_start = f"the {noun} of {subject}" if is_place else subject, head.start()
    if is_last:
        return text[:inner_start] + subject + text[inner_end:]
    phrase = text[outer_start:inner_start] + subject + text[inner_end:outer_end]
    if not (head := _head_of(parsed, end)):
        return f"What is {phrase}?"
    noun = head["noun"] or head["described"]
    # The hop may end at a smaller place than the head names.
    lead = head[0].replace(noun, "place") if _is_place(noun) else head[0]
    return f"{lead}{phrase}?" if head["opening"] else f"What is {lead}{phrase}?"


def _head_of(parsed: ParsedQuestion, state: int) -> re.Match[str] | None:
    """The words that lead up to what a state has taken in, if that is a bare clause."""
    return _HEAD.search(parsed.text, 0, parsed.span(state)[0]) if _is_clause(parsed, state) else None


def _is_clause(parsed: ParsedQuestion, state: int) -> bool:
    (left, right), (before, after) = parsed.states[state], parsed.phrases
    first = before[left - 1][0].place if left else 0
    if left and _opens_with_verb(parsed, before[left - 1]):
        return True
    places = {phrase[0].place for phrase in after[:right] if is_verb_after(parsed, phrase[0])}
    verbs = sum(place - 1 not in places for place in places)
    return verbs > sum(token in RELATIVES for token in parsed.tokens(first, 0))


def _opens_with_verb(parsed: ParsedQuestion, phrase: list[Word]) -> bool:
    around = parsed.tokens(phrase[0].place - 1, phrase[-1].place + 2)
    return not any(word.is_kind for word in phrase) and around[0] not in ARTICLES and around[-1] != "of"


def _is_place(noun: str) -> bool:
    return kind_named(noun.rpartition(" ")[2].lower()) is not None
