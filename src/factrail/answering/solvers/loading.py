"""From a solver's name and options to the solver."""

import inspect
import os
import random
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from functools import cache, partial
from importlib.metadata import entry_points
from typing import Any

from factrail.answering.solvers.corpus import Base, open_base, open_search, state_of
from factrail.answering.solvers.own import OwnSolver, name_of, takes_kb
from factrail.answering.solvers.question import Question, Solution, Solver, require_question
from factrail.errors import InputError, require_extra
from factrail.fingerprints import Fingerprint, fingerprint_of
from factrail.models.generators import Generator, hide_secrets
from factrail.models.protocols import NLIModel
from factrail.user_code import load_callable

ENTRY_POINTS = "factrail.solvers"


@contextmanager
def open_solver(solver: Any = "entailment", **options: Any) -> Iterator[Solver]:
    """Open a solver: one of ours by name, a URL, FILE.py:NAME, an entry point's name, or a Python object.

    `options` are those of the command line, such as `kb="facts"` and `model="large"`. The `llm` solver takes a
    generator as `llm`. An option that does not apply is refused.
    """
    description, opener = _choose(solver)
    given = {name: value for name, value in options.items() if value is not None}
    accepted = inspect.signature(opener).parameters
    # A script can pass these to any solver.
    given = {name: value for name, value in given.items() if name in accepted or name not in ("seed", "threads")}
    if stray := sorted(given.keys() - accepted.keys()):
        raise InputError(f"--{stray[0].replace('_', '-')} does not apply to {description}. Leave it out.")
    with ExitStack() as stack:
        yield opener(stack, **given)


def _choose(solver: Any) -> tuple[str, Callable[..., Solver]]:
    if isinstance(solver, str) and solver in _BUILT_IN:
        return f"the {solver} solver", _BUILT_IN[solver]
    if isinstance(solver, str) and "://" in solver:
        return "a solver's address", partial(_remote, solver)
    return "a solver of your own", partial(_own, solver)


def _random(stack: ExitStack, seed: int = 0) -> Solver:
    return RandomSolver(seed)


def _text_search(stack: ExitStack, kb: Base = None, index_url: str | None = None) -> Solver:
    from factrail.answering.solvers.text_search import TextSearchSolver

    return TextSearchSolver(*open_search(stack, kb, index_url))


def _word_vectors(
    stack: ExitStack, vectors: str | os.PathLike[str] | None = None, allow_pickle: bool = False
) -> Solver:
    if vectors is None:
        raise InputError("The word-vectors solver needs --vectors FILE. Make one with: factrail solver train-vectors")
    require_extra("vectors", "The word-vectors solver", "gensim")
    from factrail.answering.solvers.word_vectors import WordVectorsSolver

    return WordVectorsSolver(vectors, allow_pickle)


def _entailment(
    stack: ExitStack,
    kb: Base = None,
    index_url: str | None = None,
    model: str | os.PathLike[str] | NLIModel = "base",
    threads: int | None = None,
    labels: list[str] | None = None,
    trust_remote_code: bool = False,
    allow_pickle: bool = False,
) -> Solver:
    from factrail.answering.solvers.entailment import EntailmentSolver
    from factrail.checking.checker import Checker
    from factrail.models.load import load_embedder, load_nli_model

    search, settings = open_search(stack, kb, index_url)
    if isinstance(model, str | os.PathLike):
        model = load_nli_model(
            model, threads=threads, labels=labels, trust_remote_code=trust_remote_code, allow_pickle=allow_pickle
        )
    # Only a yes-or-no question needs a checker.
    checker = cache(partial(Checker, model, threads=threads))
    return EntailmentSolver(search, settings, model, load_embedder(threads), checker)


def _llm(stack: ExitStack, llm: Generator | None = None) -> Solver:
    from factrail.answering.solvers.llm import LlmSolver

    if llm is None:
        raise InputError("The llm solver needs --llm and --model-name.")
    if isinstance(llm, str):
        raise InputError(f"llm takes a generator, not the name {llm!r}. Make one with factrail.load_generator.")
    return LlmSolver(llm)


def _remote(url: str, stack: ExitStack, solver_timeout: float = 60.0) -> Solver:
    from factrail.answering.solvers.remote import RemoteSolver

    return stack.enter_context(closing(RemoteSolver(url, solver_timeout)))


def _own(solver: Any, stack: ExitStack, kb: Base = None) -> Solver:
    given, code = _load_own(solver) if isinstance(solver, str) else (solver, fingerprint_of(solver))
    if takes_kb(given):
        base = open_base(stack, kb)
        return OwnSolver(given, {"code": code, **state_of(base, kb)}, base)
    if kb is not None:
        raise InputError(f"--kb does not apply to {name_of(given)}. Leave it out, or give its __init__ a kb parameter.")
    return OwnSolver(given, {"code": code})


def _load_own(name: str) -> tuple[Any, Fingerprint | None]:
    installed = entry_points(group=ENTRY_POINTS)
    if name in installed.names:
        try:
            given = installed[name].load()
        except Exception as error:
            raise InputError(f"The solver {name} could not be loaded: {hide_secrets(repr(error))}") from error
        return given, fingerprint_of(given)
    if not name.rpartition(":")[2].isidentifier() or ":" not in name:
        known = ", ".join([*_BUILT_IN, *sorted(installed.names)])
        raise InputError(f"There is no such solver. Choose from: {known}, FILE.py:NAME or http://HOST:PORT.")
    return load_callable(name)


_BUILT_IN: dict[str, Callable[..., Solver]] = {
    "random": _random,
    "text-search": _text_search,
    "word-vectors": _word_vectors,
    "entailment": _entailment,
    "llm": _llm,
}


class RandomSolver:
    """Guesses. The same seed and question give the same guess, whatever was asked before."""

    name = "random"

    def __init__(self, seed: int = 0) -> None:
        self._seed = seed
        self.settings = {"seed": seed}

    def solve(self, question: Question) -> Solution:
        require_question(question)
        chance = random.Random(ascii((self._seed, question.to_dict())))
        return Solution({label: chance.random() for label in question.labels})
