"""The options of every command that guards answers."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from factrail.cli import llm_options
from factrail.errors import InputError

if TYPE_CHECKING:
    from factrail.checking.checker import Checker
    from factrail.guard.guard import Guard
    from factrail.models.generators.protocol import Generator


@dataclass(frozen=True)
class GuardOptions:
    """The keywords of `Guard`, and its LLM."""

    on_fail: Annotated[
        Literal["replace", "keep", "mark", "trim", "repair"] | None,
        typer.Option("--on-fail", help="What the reader gets when an answer fails. [default: replace]"),
    ] = None
    fallback: Annotated[
        str | None, typer.Option("--fallback", metavar="TEXT", help="The message that replaces a failed answer.")
    ] = None
    review: Annotated[bool, typer.Option("--review", help="Let the LLM decide the claims in doubt.")] = False
    llm: llm_options.Llm = None
    model_name: llm_options.ModelName = None
    base_url: llm_options.BaseUrl = None
    llm_concurrency: llm_options.Concurrency = None
    llm_timeout: llm_options.Timeout = None

    def policy(self) -> dict[str, Any]:
        """The settings that were given, less the LLM."""
        given = {"on_fail": self.on_fail, "fallback": self.fallback, "review": self.review}
        return {name: value for name, value in given.items() if value is not None}

    def load_llm(self) -> "Generator | None":
        """The LLM, if one is named. Its replies quote users' answers, so they are not cached on disk."""
        if not (self.llm or self.model_name or self.base_url or self.review):
            return None
        if not (self.llm or self.model_name):
            raise InputError("--review and --base-url need an LLM. Name one with --llm and --model-name.")
        from factrail.models.generators.loading import load_generator

        limits: dict[str, Any] = {"concurrency": self.llm_concurrency, "timeout": self.llm_timeout}
        return load_generator(self.llm, self.model_name, self.base_url, cache=False, **limits)

    def load(self, load_checker: Callable[[], "Checker"]) -> "Guard":
        """The guard that these options describe."""
        from factrail.guard.guard import Guard

        llm = self.load_llm()
        return Guard(load_checker(), llm=llm, **self.policy())
