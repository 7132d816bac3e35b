"""The options that the `evaluate` commands share."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from factrail.cli import options
from factrail.cli.options import CheckerOptions, LlmOptions
from factrail.cli.ray_option import Ray
from factrail.errors import InputError

if TYPE_CHECKING:
    from factrail.evaluation.gates import Gates

Files = Annotated[list[str], typer.Argument(metavar="FILE", help="Files of data, or names from `data list`.")]
NumSamples = Annotated[
    int | None, typer.Option("--num-samples", min=1, metavar="N", help="Take a seeded, stratified sample of N rows.")
]
FailUnder = Annotated[
    list[str] | None,
    typer.Option(
        "--fail-under", metavar="METRIC=VALUE", help="Exit with 1 if a metric, from 0 to 1, is lower. Repeatable."
    ),
]
FailOver = Annotated[
    list[str] | None,
    typer.Option("--fail-over", metavar="METRIC=VALUE", help="Exit with 1 if a rate of faults is higher. Repeatable."),
]
Predictions = Annotated[
    Path | None, typer.Option("--predictions", metavar="FILE", help="Score predictions that were made elsewhere.")
]


@dataclass(frozen=True)
class RunOptions:
    """What every benchmark takes."""

    name: Annotated[
        str | None, typer.Option("--name", metavar="NAME", help="What reports call the run. It also works as its id.")
    ] = None
    seed: options.Seed = 0
    columns: options.Columns = None
    encoding: options.Encoding = None
    resume: Annotated[
        str | None, typer.Option("--resume", metavar="RUN", help="Finish this earlier run of the same command.")
    ] = None
    fail_under: FailUnder = None
    fail_over: FailOver = None
    as_json: options.Json = False
    ray: Ray = None


@dataclass(frozen=True)
class SystemOptions(LlmOptions, CheckerOptions):
    """The checker under test. Each field has the name of the keyword that `evaluate` takes for it."""

    system: Annotated[
        str | None,
        typer.Option(
            "--system",
            metavar="SYSTEM",
            help="What to test: checker, model (its entailment model alone), overlap (a baseline), "
            "an AlignScore URL, or FILE.py:FUNCTION. [default: checker]",
        ),
    ] = None
    predictions: Predictions = None
    judge_prompt: Annotated[
        Path | None,
        typer.Option(
            "--judge-prompt", metavar="FILE", help="The LLM judge's prompt, with $evidence, $claim and $question."
        ),
    ] = None
    system_timeout: Annotated[
        float | None,
        typer.Option("--system-timeout", metavar="SECONDS", help="How long to wait for a URL. [default: 120]"),
    ] = None
    workers: Annotated[
        int | None,
        typer.Option("--workers", min=1, metavar="N", help="Items to ask a URL or a function at once. [default: 1]"),
    ] = None


def read_gates(fail_under: list[str] | None, fail_over: list[str] | None) -> "Gates":
    """The values of `--fail-under` and `--fail-over`."""
    from factrail.evaluation.gates import Gates

    return Gates(_limits("--fail-under", fail_under), _limits("--fail-over", fail_over))


def _limits(option: str, given: list[str] | None) -> dict[str, float]:
    limits = {}
    for name, value in options.assignments(option, given).items():
        try:
            limits[name] = float(value)
        except ValueError:
            raise InputError(f"{option} takes a number from 0 to 1, such as {name}=0.8, not {value!r}.") from None
    return limits
