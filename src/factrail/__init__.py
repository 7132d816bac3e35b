"""Check whether an answer is supported by its evidence, claim by claim, on a CPU."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from factrail.answering.multihop.answer import Answer, Hop
    from factrail.answering.multihop.asking import ask
    from factrail.answering.solvers.loading import open_solver
    from factrail.answering.solvers.question import Choice, Question, Solution
    from factrail.checking.checker import Checker, check
    from factrail.checking.inputs import Passage
    from factrail.checking.streaming import ClaimStream
    from factrail.checking.verdict import Citation, ClaimVerdict, Flag, Verdict
    from factrail.errors import FactrailError, InputError, LimitError, ModelError
    from factrail.knowledge.base import KnowledgeBase
    from factrail.knowledge.facts import AmbiguousEditError, Change, Fact, Hit

__version__ = "0.1.0"
__all__ = [
    "AmbiguousEditError",
    "Answer",
    "Change",
    "Checker",
    "Choice",
    "Citation",
    "ClaimStream",
    "ClaimVerdict",
    "Fact",
    "FactrailError",
    "Flag",
    "Hit",
    "Hop",
    "InputError",
    "KnowledgeBase",
    "LimitError",
    "ModelError",
    "Passage",
    "Question",
    "Solution",
    "Verdict",
    "ask",
    "check",
    "open_solver",
]

# The lightest first: a name is imported from the first of these that has it.
_HOMES = (
    "errors",
    "checking.verdict",
    "knowledge.facts",
    "answering.multihop.answer",
    "knowledge.base",
    "answering.solvers.question",
    "checking.checker",
    "checking.streaming",
    "answering.multihop.asking",
    "answering.solvers.loading",
)


def __getattr__(name: str) -> object:
    if name in __all__:
        for home in _HOMES:
            if found := getattr(import_module(f"factrail.{home}"), name, None):
                return found
    raise AttributeError(f"module 'factrail' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
