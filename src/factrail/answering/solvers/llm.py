"""The `llm` solver."""

import re
from collections.abc import Sequence
from dataclasses import asdict
from string import Template, ascii_uppercase

from factrail import bundled
from factrail.answering.solvers.patterns import pattern
from factrail.answering.solvers.question import Question, Solution, from_logits, require_question
from factrail.errors import ModelError
from factrail.models.generators import CutReplyError, Generator
from factrail.text.words import count_negations, lower_words

_PROMPTS = bundled.read_toml(__package__, "prompts.toml")
# Room for a model that explains itself although it was asked not to.
_MAX_TOKENS = 512
# A choice's likelihood is taken for this many of its characters, on average, so that a long one is not held back.
_CHARACTERS = 10
_MARKUP = re.compile(r"[*_`$#]|\\(?:boxed|text|mathbf|textbf)")
_MARKED_LETTER = re.compile(r"(\*\*|__|`|\{)([A-Za-z])[.)]?(?:\1|\})")


class UnparsedChoiceError(ModelError):
    """An LLM's reply names no one choice."""


class LlmSolver:
    """Goes by the likelihood of each choice's text, else by that of its letter, else by what the model replies."""

    def __init__(self, llm: Generator) -> None:
        self.name = f"llm ({llm.name})"
        self.settings = llm.settings
        self.concurrency = llm.concurrency
        self._llm = llm

    def usage(self) -> dict[str, int]:
        return asdict(self._llm.usage)

    def solve(self, question: Question) -> Solution:
        require_question(question)
        texts = [f" {choice.text}" for choice in question.choices]
        if weights := self._llm.likelihoods(_prompt("completion", stem=question.stem), texts, chat=False):
            logits = [_CHARACTERS * weight / len(text) for weight, text in zip(weights, texts, strict=True)]
            return Solution(from_logits(question, logits))
        # The model always sees letters, because a digit as a label could be taken for the answer itself.
        letters = ascii_uppercase[: len(texts)]
        listed = "\n".join(f"{letter}. {' '.join(text.split())}" for letter, text in zip(letters, texts, strict=True))
        prompt = _prompt("instruction", stem=question.stem, choices=listed)
        if weights := self._llm.likelihoods(prompt, list(letters), chat=True):
            return Solution(from_logits(question, weights))
        chosen = self._chosen_in_reply(prompt, texts)
        return Solution({label: float(place == chosen) for place, label in enumerate(question.labels)})

    def _chosen_in_reply(self, prompt: str, texts: list[str]) -> int:
        try:
            reply = self._llm.reply(prompt, max_tokens=_MAX_TOKENS)
        except CutReplyError as error:
            raise UnparsedChoiceError(str(error)) from None
        chosen = read_choice(reply, texts)
        if chosen is None:
            shown = repr(reply[:200]) + "..." * (len(reply) > 200)
            raise UnparsedChoiceError(f"{self._llm.name} replied with no one choice: {shown}.")
        return chosen


def _prompt(name: str, **values: str) -> str:
    return Template(_PROMPTS[name]).substitute(values)


def read_choice(reply: str, texts: Sequence[str]) -> int | None:
    """The place among `texts` of the choice that `reply` ends up with. The choices were lettered from A.

    A reply that leaves any doubt names none.
    """
    plain = _MARKUP.sub("", _MARKED_LETTER.sub(r"(\2)", reply)).strip()
    if len(whole := _spelling(plain, texts)) == 1 and not pattern("lone_letter").fullmatch(plain):
        return whole.pop()
    if (lettered := pattern("lettered_text").fullmatch(plain)) and (meant := _spelling(lettered["text"], texts)):
        place = ascii_uppercase.find(lettered["letter"].upper())
        return place if place in meant else None
    # Only what follows a change of mind counts, if it names anything.
    for part in reversed(pattern("change_of_mind").split(plain)):
        stated = [match for match in pattern("stated_answer").finditer(part) if not _is_denied(part, match)]
        named = _letters(stated[-1][0], texts) if stated else _letters(part, texts) or _texts(part, texts)
        if named or count_negations(part) or pattern("retraction").search(part):
            return named.pop() if len(named) == 1 else None
    return None


def _spelling(said: str, texts: Sequence[str]) -> set[int]:
    """The choices whose whole text is `said`. Signs count only where there are no words."""
    words = lower_words(said) or said.strip()
    return {place for place, text in enumerate(texts) if (lower_words(text) or text.strip()) == words}


def _letters(part: str, texts: Sequence[str]) -> set[int]:
    # In "B. vitamin C", the C is no label.
    for text in sorted(texts, key=len, reverse=True):
        if len(text.strip()) > 1:
            part = re.sub(rf"(?<!\w){re.escape(text.strip())}(?!\w)", "…", part, flags=re.IGNORECASE)
    mentions = [match for match in pattern("letter").finditer(part) if not _is_denied(part, match)]
    places = {ascii_uppercase.find(match[0].strip("([]) \n").upper()) for match in mentions}
    return places & set(range(len(texts)))


def _texts(part: str, texts: Sequence[str]) -> set[int]:
    spelled = [re.escape(text.strip().rstrip(".") or text) for text in texts]
    longest_first = sorted(range(len(texts)), key=lambda place: -len(spelled[place]))
    any_text = "|".join(f"(?P<c{place}>{spelled[place]})" for place in longest_first)
    mentions = re.finditer(rf"(?<!\w)(?:{any_text})(?!\w)", part, re.IGNORECASE)
    return {int(match.lastgroup[1:]) for match in mentions if match.lastgroup and not _is_denied(part, match)}


def _is_denied(part: str, match: re.Match[str]) -> bool:
    before = part[max(0, match.start() - 40) : match.start()]
    return bool(pattern("denied_before").search(before) or pattern("denied_after").match(part, match.end()))
