"""A solver that a user writes in Python, and the file that `solver new` starts one with."""

import inspect
import keyword
import re
import threading
import traceback
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from string import Template
from typing import Any

import numpy as np

from factrail import bundled
from factrail.answering.solvers.question import Question, Solution, require_question, valid_confidences
from factrail.checking.inputs import Passage
from factrail.errors import FactrailError, InputError, ModelError
from factrail.files.writing import atomic_write
from factrail.knowledge.base import KnowledgeBase
from factrail.models.generators import hide_secrets


class OwnSolver:
    """A function of a question, or a class or an object with `solve`, or with Aristo mini's `answer_question`.

    Questions come one at a time, so it need not be thread-safe.
    """

    concurrency = 1

    def __init__(self, given: Any, settings: Mapping[str, Any], kb: KnowledgeBase | None = None) -> None:
        called, keywords = name_of(given), {"kb": kb} if kb else {}
        with _user_errors(called, InputError):
            solver = given(**keywords) if inspect.isclass(given) else given
            self.name = str(solver.solver_info() if hasattr(solver, "solver_info") else getattr(solver, "name", called))
        method = getattr(solver, "solve", None) or getattr(solver, "answer_question", solver)
        if not callable(method):
            raise InputError(f"{called} is no solver: it needs a method solve(question). See: factrail solver new")
        self._solve: Callable[[Question], Any] = method
        self._turn = threading.Lock()
        self.settings = {"name": self.name, **settings}

    def solve(self, question: Question) -> Solution:
        require_question(question)
        with self._turn, _user_errors(self.name, ModelError):
            reply = self._solve(question)
        if not isinstance(reply, Solution):
            return Solution(valid_confidences(question, _labelled(question, reply)))
        return Solution(valid_confidences(question, _labelled(question, reply.confidences)), _evidence(reply.evidence))


def name_of(given: Any) -> str:
    """What its author calls a function, a class or an object."""
    return str(getattr(given, "__name__", type(given).__name__))


def takes_kb(given: Any) -> bool:
    """Whether `given` is a class that asks for the knowledge base."""
    return inspect.isclass(given) and "kb" in inspect.signature(given).parameters


@contextmanager
def _user_errors(called: str, kind: type[FactrailError]) -> Iterator[None]:
    """Turn what the user's code raises into one line, with the last place in the user's own file."""
    try:
        yield
    except FactrailError:
        raise
    except (Exception, SystemExit) as error:
        frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename != __file__]
        own = [frame for frame in frames if frame.filename == frames[0].filename]
        place = f" at {Path(own[-1].filename).name}:{own[-1].lineno}" if own else ""
        raise kind(f"{called} failed{place}: {type(error).__name__}: {hide_secrets(str(error))}") from error


def _labelled(question: Question, reply: Any) -> list[tuple[object, object]]:
    if hasattr(reply, "choiceConfidences"):
        return [(each.choice.label, each.confidence) for each in reply.choiceConfidences]
    if isinstance(reply, Mapping):
        return list(reply.items())
    listed = reply.tolist() if isinstance(reply, np.ndarray) else reply
    if isinstance(listed, list | tuple) and len(listed) == len(question.choices):
        return list(zip(question.labels, listed, strict=True))
    raise ModelError(f"solve must return a confidence for each of {', '.join(question.labels)}, as a dict or a list.")


def _evidence(given: Any) -> dict[str, list[Passage]]:
    if not isinstance(given, Mapping):
        raise ModelError("A solution's evidence must be a dict from a choice's label to its sentences.")
    listed = {str(label): found if isinstance(found, list | tuple) else [found] for label, found in given.items()}
    return {
        label: [each if isinstance(each, Passage) else Passage(str(each)) for each in found]
        for label, found in listed.items()
    }


def write_new_solver(name: str) -> str:
    """Write NAME.py, a solver that runs as it is, and return its FILE.py:Class."""
    path = Path(name if name.endswith(".py") else f"{name}.py")
    class_name = "".join(word[:1].upper() + word[1:] for word in re.split(r"[-_]", path.stem))
    if not class_name.isidentifier() or keyword.iskeyword(class_name):
        raise InputError(f"{path.stem!r} cannot name a solver. Use letters, digits, - and _, and start with a letter.")
    if path.exists():
        raise InputError(f"{path} exists. Choose another name.")
    template = Template(bundled.read_text(__package__, "new_solver.py.txt"))
    with atomic_write(path) as file:
        file.write(template.substitute(name=path.stem, file=path.name, Name=class_name))
    return f"{path}:{class_name}"
