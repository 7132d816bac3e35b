"""MeLLo (Zhong et al. 2023): an LLM splits the question, and checks each of its answers against the nearest fact."""

import os
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

from factrail.answering.multihop.answer import Answer, Hop
from factrail.answering.multihop.models import prompt
from factrail.errors import InputError, ModelError
from factrail.files.opening import read_text
from factrail.knowledge.base import KnowledgeBase
from factrail.knowledge.facts import Fact, Statement
from factrail.knowledge.grammar import read_triples
from factrail.models.generators import CutReplyError, Generator
from factrail.models.protocols import NLIModel, Pair

# Four hops, and one more turn for the final answer.
_MAX_TURNS = 5
_MAX_TOKENS = 192
# A reply has no stop string, so it needs room to repeat the transcript, or to run on past its turn.
_MAX_REPLY_TOKENS = 768
_QUOTED_CHARS = 120
_MQUAKE_PROMPT = "MeLLo-prompt.txt"

_RETRIEVED = "Retrieved fact:"

_NAMES = r"sub[- ]?question|generated answer|retrieved fact|final answer|question"
# Inside a line, only a capital letter tells a label from a remark such as "Here is the final answer:".
_LABEL = re.compile(rf"(?:^|(?<=\s)(?=[A-Z]))((?i:{_NAMES}))(?: ?#?\d+)?[ \t]*:", re.MULTILINE)
_LINE_MARKUP = re.compile(r"^[ \t]*(?:```.*|-{3,}[ \t]*$|(?:(?:#+|>|[-*+•]|\d+[.)])[ \t]+(?=.*:))*)", re.MULTILINE)
_EMPHASIS = re.compile(r"(?<!\w)([*_`]{1,3})(?=[^\s*])(.+?)(?<=\S)\1")
_LEAD_AND_VALUE = re.compile(r"^([^:\n]+:)\s*(.+)", re.MULTILINE)
# MeLLo's two verdicts differ in this one word: "contradicts", and "does not contradict".
_NOT = re.compile(r"\bnot\b|n['’]t\b")
_MIN_SIMILARITY = 0.45


@dataclass(frozen=True, slots=True)
class _Step:
    """A subquestion, the model's own answer, and the fact that was retrieved for it."""

    question: str
    guess: str
    fact: Fact | None


class _Decision(NamedTuple):
    conflicts: bool
    answer: str


class _Turn(NamedTuple):
    """A verdict on the last retrieved fact, if there is one, and then a final answer or a subquestion and a guess."""

    verdict: _Decision | None
    final: str | None = None
    question: str = ""
    guess: str = ""


class _Entry(NamedTuple):
    label: str
    value: str
    after: str
    """The lines that follow its value, up to the next label."""


def mello(question: str, kb: KnowledgeBase, llm: Generator, examples: str, nli_model: NLIModel | None) -> Answer:
    """Run the loop. An `nli_model`, if there is one, says whether a fact contradicts the LLM's answer."""
    leads = _verdict_leads(examples)
    transcript = f"Question: {' '.join(question.split())}\n"
    hops: list[Hop] = []
    undecided: _Step | None = None
    for _ in range(_MAX_TURNS):
        turn = _next_turn(llm, examples, transcript, leads)
        if undecided and turn.verdict:
            hops.append(_hop(undecided, _fact_wins(undecided, turn.verdict), turn.verdict.answer))
            transcript += f"{leads[hops[-1].fact is not None]} {turn.verdict.answer}\n"
        if turn.final is not None:
            return Answer(question, turn.final, tuple(hops))
        undecided = _Step(turn.question, turn.guess, kb.retriever.nearest(turn.question))
        transcript += f"Subquestion: {turn.question}\nGenerated answer: {turn.guess}\n"
        transcript += f"{_RETRIEVED} {undecided.fact.text if undecided.fact else 'None.'}\n"
        if nli_model:
            hops.append(_decide(undecided, nli_model))
            transcript += f"{leads[hops[-1].fact is not None]} {hops[-1].answer}\n"
            undecided = None
    return Answer(question, None, tuple(hops), undecided.question if undecided else question)


def mello_examples(prompts: str | os.PathLike[str] | None) -> str:
    """Our worked examples, or those in a file or in MQuAKE's folder of prompts."""
    if prompts is None:
        return prompt("mello").template
    return read_text(Path(prompts, _MQUAKE_PROMPT) if Path(prompts).is_dir() else Path(prompts))


def _next_turn(llm: Generator, examples: str, transcript: str, leads: Mapping[bool, str]) -> _Turn:
    """Have the text continued. A model that does not keep to the format is asked once more, in a chat."""
    text = prompt("mello_transcript").substitute(examples=examples.strip()) + f"\n\n{transcript}"
    with suppress(CutReplyError):
        if turn := _read_turn(llm.complete(text, stop=[_RETRIEVED], max_tokens=_MAX_TOKENS), transcript, leads):
            return turn
    reply = llm.reply(prompt("mello_reminder").substitute(transcript=text), max_tokens=_MAX_REPLY_TOKENS)
    if turn := _read_turn(reply, transcript, leads):
        return turn
    raise ModelError(
        'The LLM\'s reply has neither a "Subquestion:" with a "Generated answer:" nor a "Final answer:", so MeLLo '
        f"cannot go on: {reply[:_QUOTED_CHARS]!r}. Use a model that follows instructions more closely."
    )


def _fact_wins(step: _Step, verdict: _Decision) -> bool:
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


def _verdict_leads(examples: str) -> dict[bool, str]:
    """How the examples say that a fact does, and does not, contradict an answer."""
    leads = {not _NOT.search(line): line for line in re.findall(rf"^{_RETRIEVED}.*\n(.*?:)", examples, re.MULTILINE)}
    if len(leads) < 2:
        raise InputError(
            f'The MeLLo prompt needs worked examples in which a line "{_RETRIEVED} ..." is followed by a verdict, '
            "one of each kind."
        )
    return leads


def _read_turn(reply: str, so_far: str, leads: Mapping[bool, str]) -> _Turn | None:
    """The turn that continues the transcript `so_far`, whatever Markdown and remarks a chat model puts around it."""
    entries, earlier = list(_entries(reply)), {entry[:2] for entry in _entries(so_far)}
    # A chat model may first repeat the transcript, or its last lines.
    repeated = [entry.label for entry in takewhile(lambda entry: entry[:2] in earlier, entries)]
    if "retrievedfact" in repeated:
        entries = entries[len(repeated) - 1 - repeated[::-1].index("retrievedfact") :]
    elif "question" in repeated:
        if _RETRIEVED in so_far and len(repeated) == len(entries):
            return None  # The stop string ended the repetition before anything new.
        entries = entries[repeated.index("question") :]
    verdict = _verdict(entries[0].after, leads)
    question = ""
    for label, value, _ in entries[1:]:
        if label == "subquestion" and not question:
            question = value
        elif label == "generatedanswer" and question:
            return _Turn(verdict, None, question, value)
        elif label == "finalanswer" and not question:
            return _Turn(verdict, value.removesuffix("."))
        elif label != "question":
            break  # Whatever follows a fact that the model made up cannot be used.
    return None


def _entries(text: str) -> Iterator[_Entry]:
    """What comes before the first label, and then each label that has a value."""
    opening, *parts = _LABEL.split(_EMPHASIS.sub(r"\2", _LINE_MARKUP.sub("", _EMPHASIS.sub(r"\2", text))))
    yield _Entry("", "", opening)
    for label, body in zip(parts[::2], parts[1::2], strict=True):
        value, _, after = body.strip().partition("\n")
        if any(map(str.isalnum, value)):
            yield _Entry(re.sub(r"\W", "", label.lower()), value.strip(), after)


def _verdict(text: str, leads: Mapping[bool, str]) -> _Decision | None:
    """The line that is most like the examples' verdicts. A remark can end in a colon too."""
    lines = (_LEAD_AND_VALUE.match(text, start.start()) for start in re.finditer("^", text, re.MULTILINE))
    scored = [
        (max(SequenceMatcher(None, line[1].lower(), lead.lower()).ratio() for lead in leads.values()), line[1], line[2])
        for line in filter(None, lines)
    ]
    resemblance, lead, value = max(scored, default=(0, "", ""))
    if resemblance < _MIN_SIMILARITY:
        return None
    return _Decision(not _NOT.search(lead.lower()), value.strip().removesuffix("."))
