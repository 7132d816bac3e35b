"""From a solver's name and options to the solver."""

import inspect
import logging
import os
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from importlib.metadata import entry_points
from pathlib import Path
from typing import Any

from factrail.answering.solvers.question import Solver
from factrail.answering.solvers.retrieval import Found, Search, search_in
from factrail.errors import InputError, require_extra
from factrail.knowledge.base import KnowledgeBase
from factrail.models.generators import Generator, hide_secrets
from factrail.models.protocols import Entailer
from factrail.user_code import fingerprint_of, load_callable

ENTRY_POINTS = "factrail.solvers"
SAMPLES = Path(__file__).with_name("samples")

Base = str | os.PathLike[str] | KnowledgeBase | None

_log = logging.getLogger(__name__)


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
        return "a solver's address", lambda stack, solver_timeout=None: _remote(stack, solver, solver_timeout)
    return "a solver of your own", lambda stack, kb=None: _own(stack, solver, kb)


def _random(stack: ExitStack, seed: int = 0) -> Solver:
    from factrail.answering.solvers.guessing import RandomSolver

    return RandomSolver(seed)


def _text_search(stack: ExitStack, kb: Base = None, index_url: str | None = None) -> Solver:
    from factrail.answering.solvers.text_search import TextSearchSolver

    return TextSearchSolver(*_search(stack, kb, index_url))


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
    model: str | os.PathLike[str] | Entailer = "base",
    threads: int | None = None,
    labels: list[str] | None = None,
    trust_remote_code: bool = False,
    allow_pickle: bool = False,
) -> Solver:
    from factrail.answering.solvers.entailment import EntailmentSolver
    from factrail.models.load import load_embedder, load_entailer

    search, settings = _search(stack, kb, index_url)
    if isinstance(model, str | os.PathLike):
        model = load_entailer(
            model, threads=threads, labels=labels, trust_remote_code=trust_remote_code, allow_pickle=allow_pickle
        )
    return EntailmentSolver(search, settings, model, load_embedder(threads))


def _llm(stack: ExitStack, llm: Generator | None = None) -> Solver:
    from factrail.answering.solvers.llm import LlmSolver

    if llm is None:
        raise InputError("The llm solver needs --llm and --model-name.")
    return LlmSolver(llm)


def _remote(stack: ExitStack, url: str, timeout: float | None) -> Solver:
    from factrail.answering.solvers.remote import DEFAULT_TIMEOUT, RemoteSolver

    return stack.enter_context(closing(RemoteSolver(url, DEFAULT_TIMEOUT if timeout is None else timeout)))


def _own(stack: ExitStack, solver: Any, kb: Base) -> Solver:
    from factrail.answering.solvers.own import OwnSolver

    given, code = _load_own(solver) if isinstance(solver, str) else (solver, fingerprint_of(solver))
    base = None if kb is None else _base(stack, kb)
    return OwnSolver(given, {"code": code, **(_state(base, kb) if base else {})}, base)


def _load_own(name: str) -> tuple[Any, str | None]:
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


def _search(stack: ExitStack, kb: Base, index_url: str | None) -> tuple[Search, dict[str, Any]]:
    """A search, and what decides its results."""
    if index_url is None:
        base = _base(stack, kb)
        return search_in(base), _state(base, kb)
    if kb is not None:
        raise InputError("--kb and --index-url each say where to search. Give only one.")
    from factrail.knowledge.foreign_index import ForeignIndex

    index = stack.enter_context(closing(ForeignIndex(index_url)))

    def search(query: str, limit: int) -> list[Found]:
        return [Found(text, None, score) for text, score in index.search(query, limit)]

    return search, {"index": index.name}


def _state(base: KnowledgeBase, kb: Base) -> dict[str, Any]:
    """What tells one base, at one time, from another. The sample's is made afresh each time."""
    last = [] if kb is None else base.history(limit=1)
    return {"facts": base.count(), "last change": [[change.id, change.at] for change in last]}


def _base(stack: ExitStack, kb: Base) -> KnowledgeBase:
    if isinstance(kb, KnowledgeBase):
        return kb
    if kb is not None:
        return stack.enter_context(KnowledgeBase(kb, create=False))
    _log.warning("note: without --kb, the solver searches only the few sentences that come with the sample exam.")
    base = stack.enter_context(KnowledgeBase(stack.enter_context(tempfile.TemporaryDirectory(prefix="factrail-"))))
    base.add_facts((SAMPLES / "corpus.txt").read_text("utf-8").splitlines(), source="the sample corpus")
    return base


_BUILT_IN: dict[str, Callable[..., Solver]] = {
    "random": _random,
    "text-search": _text_search,
    "word-vectors": _word_vectors,
    "entailment": _entailment,
    "llm": _llm,
}
