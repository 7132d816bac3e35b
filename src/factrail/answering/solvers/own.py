"""A solver that a user wrote in Python, and the file that `solver new` starts them with."""

import inspect
import keyword
import re
import threading
from collections.abc import Callable, Mapping
from importlib import resources
from pathlib import Path
from string import Template
from typing import Any

import numpy as np

from factrail.answering.solvers.question import Question, Solution, sound_confidences
from factrail.checking.inputs import Passage
from factrail.errors import FactrailError, InputError, ModelError
from factrail.files.writing import atomic_write
from factrail.knowledge.base import KnowledgeBase
from factrail.models.generators import hide_secrets


class OwnSolver:
    """A function of a question, or a class or an object with `solve`, or with Aristo mini's `answer_question`.

    A class whose constructor has a `kb` parameter is given the knowledge base. Questions come one at a time.
    """

    def __init__(self, given: Any, settings: Mapping[str, Any], kb: KnowledgeBase | None = None) -> None:
        called = getattr(given, "__name__", type(given).__name__)
        if kb and not (inspect.isclass(given) and "kb" in inspect.signature(given).parameters):
            raise InputError(f"--kb does not apply to {called}. Leave it out, or give its __init__ a kb parameter.")
        solver = _construct(given, kb) if inspect.isclass(given) else given
        method = getattr(solver, "solve", None) or getattr(solver, "answer_question", solver)
        if not callable(method):
            raise InputError(f"{called} is no solver: it needs a method solve(question). See: factrail solver new")
        self._solve: Callable[[Question], Any] = method
        self._turn = threading.Lock()
        self.name = str(solver.solver_info() if hasattr(solver, "solver_info") else getattr(solver, "name", called))
        self.settings = {"name": self.name, **settings}

    def solve(self, question: Question) -> Solution:
        with self._turn:
            reply = self._solve(question)
        if not isinstance(reply, Solution):
            return Solution(sound_confidences(question, _labelled(question, reply)))
        evidence = {
            label: [each if isinstance(each, Passage) else Passage(str(each)) for each in _listed(passages)]
            for label, passages in reply.evidence.items()
        }
        return Solution(sound_confidences(question, _labelled(question, reply.confidences)), evidence)


def write_new_solver(name: str) -> str:
    """Write NAME.py, a solver that runs as it is, and return its FILE.py:Class."""
    path = Path(name if name.endswith(".py") else f"{name}.py")
    class_name = "".join(word[:1].upper() + word[1:] for word in re.split(r"[-_]", path.stem))
    if not class_name.isidentifier() or keyword.iskeyword(class_name):
        raise InputError(f"{path.stem!r} cannot name a solver. Use letters, digits, - and _, and start with a letter.")
    if path.exists():
        raise InputError(f"{path} exists. Choose another name.")
    template = Template(resources.files(__package__).joinpath("new_solver.py.txt").read_text("utf-8"))
    with atomic_write(path) as file:
        file.write(template.substitute(name=path.stem, file=path.name, Name=class_name))
    return f"{path}:{class_name}"


def _construct(kind: type, kb: KnowledgeBase | None) -> Any:
    try:
        return kind(kb=kb) if kb else kind()
    except FactrailError:
        raise
    except (Exception, SystemExit) as error:
        cause = hide_secrets(str(error))
        raise InputError(f"{kind.__name__}() failed: {type(error).__name__}: {cause}") from error


def _labelled(question: Question, reply: Any) -> list[tuple[object, object]]:
    if hasattr(reply, "choiceConfidences"):
        return [(each.choice.label, each.confidence) for each in reply.choiceConfidences]
    if isinstance(reply, Mapping):
        return list(reply.items())
    if isinstance(reply, list | tuple | np.ndarray) and len(reply) == len(question.choices):
        return list(zip(question.labels, reply, strict=True))
    raise ModelError(f"solve must return a confidence for each of {', '.join(question.labels)}, as a dict or a list.")


def _listed(passages: Any) -> Any:
    return [passages] if isinstance(passages, str | Passage) else passages
