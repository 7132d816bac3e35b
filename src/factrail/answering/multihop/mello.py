"""MeLLo (Zhong et al. 2023): an LLM splits the question, and checks each of its answers against the nearest fact."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass

from factrail.answering.multihop.answer import Answer, Hop
from factrail.answering.multihop.mello_replies import RETRIEVED, Turn, Verdict, read_turn, verdict_leads
from factrail.answering.multihop.prompts import prompt
from factrail.errors import ModelError
from factrail.knowledge.base import KnowledgeBase
from factrail.knowledge.facts import Fact, Statement
from factrail.knowledge.grammar import read_triples
from factrail.models.generators import CutReplyError, Generator
from factrail.models.protocols import NLIModel, Pair

# Four hops, and one more turn for the final answer.
_MOST_TURNS = 5
_MAX_TOKENS = 192
# A reply has no stop string, so it needs room to repeat the transcript, or to run on past its turn.
_MAX_REPLY_TOKENS = 768
_QUOTED_CHARS = 120


@dataclass(frozen=True, slots=True)
class _Step:
    """A subquestion, the model's own answer, and the fact that was retrieved for it."""

    question: str
    guess: str
    fact: Fact | None


def mello(question: str, base: KnowledgeBase, llm: Generator, examples: str, nli_model: NLIModel | None) -> Answer:
    """Run the loop. An `nli_model`, if there is one, says whether a fact contradicts the LLM's answer."""
    leads = verdict_leads(examples)
    transcript = f"Question: {' '.join(question.split())}\n"
    hops: list[Hop] = []
    undecided: _Step | None = None
    for _ in range(_MOST_TURNS):
        turn = _next_turn(llm, examples, transcript, leads)
        if undecided and turn.verdict:
            hops.append(_hop(undecided, _fact_wins(undecided, turn.verdict), turn.verdict.answer))
            transcript += f"{leads[hops[-1].fact is not None]} {turn.verdict.answer}\n"
        if turn.final is not None:
            return Answer(question, turn.final, tuple(hops))
        undecided = _Step(turn.question, turn.guess, base.retriever.nearest(turn.question))
        transcript += f"Subquestion: {turn.question}\nGenerated answer: {turn.guess}\n"
        transcript += f"{RETRIEVED} {undecided.fact.text if undecided.fact else 'None.'}\n"
        if nli_model:
            hops.append(_decide(undecided, nli_model))
            transcript += f"{leads[hops[-1].fact is not None]} {hops[-1].answer}\n"
            undecided = None
    return Answer(question, None, tuple(hops), undecided.question if undecided else question)


def _next_turn(llm: Generator, examples: str, transcript: str, leads: Mapping[bool, str]) -> Turn:
    """Have the text continued. A model that does not keep to the format is asked once more, in a chat."""
    text = prompt("mello_transcript").substitute(examples=examples.strip()) + f"\n\n{transcript}"
    with suppress(CutReplyError):
        if turn := read_turn(llm.complete(text, stop=[RETRIEVED], max_tokens=_MAX_TOKENS), transcript, leads):
            return turn
    reply = llm.reply(prompt("mello_reminder").substitute(transcript=text), max_tokens=_MAX_REPLY_TOKENS)
    if turn := read_turn(reply, transcript, leads):
        return turn
    raise ModelError(
        'The LLM\'s reply has neither a "Subquestion:" with a "Generated answer:" nor a "Final answer:", so MeLLo '
        f"cannot go on: {reply[:_QUOTED_CHARS]!r}. Use a model that follows instructions more closely."
    )


def _fact_wins(step: _Step, verdict: Verdict) -> bool:
    """A chat model words its verdict freely, so the answer that it goes on with counts for more."""
    in_fact, in_guess = (
        verdict.answer.casefold() in text.casefold() for text in (step.fact.text if step.fact else "", step.guess)
    )
    return in_fact if in_fact != in_guess else verdict.conflicts


def _decide(step: _Step, nli_model: NLIModel) -> Hop:
    if step.fact:
        stated = next(read_triples(step.fact), None)
        # Entailment models call any two sentences about different things a contradiction.
        is_on_topic = stated is None or stated.subject.casefold() in f"{step.question} {step.guess}".casefold()
        if is_on_topic and nli_model.judge([Pair(step.fact.text, step.guess)])[0].contradiction > 0.5:
            return _hop(step, True, stated.value if stated else step.fact.text)
    guessed = next(read_triples(Statement(step.guess)), None)
    return _hop(step, False, guessed.value if guessed else step.guess.removesuffix("."))


def _hop(step: _Step, fact_wins: bool, answer: str) -> Hop:
    return (
        Hop.from_fact(step.question, answer, step.fact)
        if fact_wins and step.fact
        else Hop(step.question, answer, "llm")
    )
