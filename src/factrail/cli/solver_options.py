"""The options of every command that opens a solver."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import typer

from factrail.cli.checker_options import ModelOptions
from factrail.cli.llm_options import LlmOptions

SOLVERS = "random, text-search, word-vectors, entailment, llm, FILE.py:NAME, an installed solver's name"


@dataclass(frozen=True)
class SolverOptions(LlmOptions, ModelOptions):
    """Each field has the name of the keyword that `evaluate` takes for it."""

    kb: Annotated[
        Path | None, typer.Option("--kb", metavar="DIR", help="The knowledge base. [default: a small sample corpus]")
    ] = None
    index_url: Annotated[
        str | None,
        typer.Option("--index-url", metavar="URL", help="Search this OpenSearch server's `knowledge` index instead."),
    ] = None
    vectors: Annotated[
        Path | None, typer.Option("--vectors", metavar="FILE", help="For word-vectors: a word2vec or gensim file.")
    ] = None
