"""The `llm` solver."""

from dataclasses import asdict
from functools import cache
from string import Template, ascii_uppercase

from factrail import bundled
from factrail.answering.solvers.question import Question, Solution, from_logits, require_question
from factrail.answering.solvers.replies import read_choice
from factrail.errors import ModelError
from factrail.models.generators import CutReplyError, Generator

# Room for a model that explains itself although it was asked not to.
_MAX_TOKENS = 512
# A choice's likelihood is taken for this many of its characters, on average, so that a long one is not held back.
_CHARACTERS = 10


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
    return Template(_prompts()[name]).substitute(values)


@cache
def _prompts() -> dict[str, str]:
    return bundled.read_toml(__package__, "prompts.toml")
