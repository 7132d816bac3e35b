"""The models that answer a question, and the prompts of an LLM."""

import threading
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from string import Template
from typing import TypeVar

from factrail import bundled
from factrail.checking.checker import Checker, default_checker
from factrail.models.load import load_reader, load_reranker
from factrail.models.protocols import Embedder, NLIModel, Reader, Reranker

_Model = TypeVar("_Model")

_loading = threading.Lock()
_default_reranker, _default_reader = cache(load_reranker), cache(load_reader)


@dataclass(frozen=True, slots=True)
class Models:
    """The caller's models. A default stands in for one that is not given, and is loaded only when it is needed."""

    given_checker: Checker | None = None
    given_reranker: Reranker | None = None
    given_reader: Reader | None = None

    @property
    def checker(self) -> Checker:
        return self.given_checker or default_checker()

    @property
    def nli_model(self) -> NLIModel:
        return self.checker.scorers.main.pipeline.model

    @property
    def embedder(self) -> Embedder:
        return self.checker.scorers.main.embedder

    @property
    def reranker(self) -> Reranker:
        return self.given_reranker or _once(_default_reranker)

    @property
    def reader(self) -> Reader:
        return self.given_reader or _once(_default_reader)


def _once(load: Callable[[], _Model]) -> _Model:
    with _loading:
        return load()


@cache
def prompt(name: str) -> Template:
    """The prompt of that name in prompts.toml."""
    return Template(bundled.read_toml(__package__, "prompts.toml")[name].strip())
