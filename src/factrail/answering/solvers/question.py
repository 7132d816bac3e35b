"""A multiple-choice question, and what a solver makes of it."""

import math
import reprlib
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from numbers import Real
from string import ascii_uppercase
from typing import Any, NamedTuple, Protocol

from factrail.checking.inputs import Passage
from factrail.errors import InputError, LimitError, ModelError

MAX_CHOICES = len(ascii_uppercase)
MAX_CHARACTERS = 100_000


class Choice(NamedTuple):
    """One possible answer."""

    label: str
    text: str


@dataclass(frozen=True, slots=True, init=False)
class Question:
    """A stem and its choices. It has no place for the answer key, so no solver can be sent one.

    A choice is a `Choice`, a mapping with its `label` and `text`, or a bare text, which is labelled A, B, C and so on.
    """

    stem: str
    choices: tuple[Choice, ...]

    def __init__(self, stem: str, choices: Sequence[Choice | Mapping[str, Any] | str]) -> None:
        if not isinstance(stem, str) or not stem.strip():
            raise InputError(f"The stem must be the question's text, not {reprlib.repr(stem)}.")
        if not isinstance(choices, list | tuple) or len(choices) < 2:
            raise InputError(f"The choices must be a list of at least two, not {reprlib.repr(choices)}.")
        if len(choices) > MAX_CHOICES:
            raise LimitError(f"The question has {len(choices):,} choices, and the most is {MAX_CHOICES}.")
        read = tuple(_read_choice(choice, place) for place, choice in enumerate(choices))
        label, count = Counter(choice.label for choice in read).most_common(1)[0]
        if count > 1:
            raise InputError(f"{count} choices have the label {reprlib.repr(label)}. Give each its own.")
        if (length := len(stem) + sum(len(label) + len(text) for label, text in read)) > MAX_CHARACTERS:
            raise LimitError(f"The question has {length:,} characters, and the most is {MAX_CHARACTERS:,}.")
        object.__setattr__(self, "stem", stem)
        object.__setattr__(self, "choices", read)

    @property
    def labels(self) -> list[str]:
        """The choices' labels, in order."""
        return [choice.label for choice in self.choices]

    def to_dict(self) -> dict[str, Any]:
        """The question as Aristo mini's solvers take it."""
        return {"stem": self.stem, "choices": [choice._asdict() for choice in self.choices]}


@dataclass(frozen=True, slots=True)
class Solution:
    """A confidence for each choice's label, which is any real number, and the sentences behind it, the best first."""

    confidences: Mapping[str, float]
    evidence: Mapping[str, Sequence[Passage]] = field(default_factory=dict)

    @property
    def chosen(self) -> list[str]:
        """The label of the most confident choice, or of each that ties for it."""
        best = max(self.confidences.values())
        return [label for label, confidence in self.confidences.items() if confidence == best]

    def to_dict(self) -> dict[str, Any]:
        """The solution as JSON data."""
        evidence = {label: [asdict(passage) for passage in passages] for label, passages in self.evidence.items()}
        return {"chosen": self.chosen, "confidences": dict(self.confidences), "evidence": evidence}


class Solver(Protocol):
    """Answers questions. Ours are thread-safe."""

    @property
    def name(self) -> str: ...

    @property
    def settings(self) -> Mapping[str, Any]:
        """What decides its solutions, as JSON data."""

    def solve(self, question: Question) -> Solution: ...


def require_question(given: object) -> None:
    """Refuse what is not a `Question`, such as its JSON."""
    if not isinstance(given, Question):
        raise InputError(f"solve takes a factrail.Question(stem, choices), not {reprlib.repr(given)}.")


def valid_confidences(question: Question, given: Iterable[tuple[object, object]]) -> dict[str, float]:
    """Another's labels and confidences, in the question's order. A choice that it left out cannot be chosen."""
    confidences = {}
    for given_label, confidence in given:
        label = str(given_label)
        if label not in question.labels or label in confidences:
            fault = "a second confidence for" if label in confidences else "a confidence for the unknown label"
            raise ModelError(f"The solver gave {fault} {reprlib.repr(given_label)} ({', '.join(question.labels)}).")
        if not isinstance(confidence, Real) or not _is_finite(confidence):
            raise ModelError(f"The solver's confidence in {label} is {reprlib.repr(confidence)}, not a finite number.")
        confidences[label] = float(confidence)
    if not confidences:
        raise ModelError("The solver gave no confidence for any choice.")
    return {label: confidences[label] for label in question.labels if label in confidences}


def from_logits(question: Question, logits: Sequence[float]) -> dict[str, float]:
    """Confidences that sum to 1."""
    odds = [math.exp(logit - max(logits)) for logit in logits]
    return {label: each / sum(odds) for label, each in zip(question.labels, odds, strict=True)}


def _is_finite(number: Any) -> bool:
    """`math.isfinite` would overflow on a huge whole number."""
    return bool(abs(number) <= 1e308)


def _read_choice(choice: object, place: int) -> Choice:
    match choice:
        case str(text):
            return _read_choice((ascii_uppercase[place], text), place)
        case {"label": label, "text": text} | (label, text):
            for part, value in (("label", label), ("text", text)):
                if type(value) not in (str, int, float) or not str(value).strip():
                    raise InputError(f"The {part} of choice {place + 1} must be text, not {reprlib.repr(value)}.")
            return Choice(str(label), str(text))
    raise InputError(f"Choice {place + 1} must have a label and a text, and is {reprlib.repr(choice)}.")
