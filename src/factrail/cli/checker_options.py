"""The options of every command that loads a checker."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from factrail.cli import options
from factrail.cli.option_groups import Keywords

if TYPE_CHECKING:
    from factrail.checking.checker import Checker


@dataclass(frozen=True)
class ModelOptions(Keywords):
    """Which model to load, and how."""

    model: options.Model = "base"
    threads: options.Threads = None
    labels: options.Labels = None
    trust_remote_code: options.TrustRemoteCode = False
    allow_pickle: options.AllowPickle = False

    def given(self) -> dict[str, Any]:
        return super().given() | ({} if self.labels is None else {"labels": options.split_labels(self.labels)})


@dataclass(frozen=True)
class CheckerOptions(ModelOptions):
    """The keywords of `Checker`."""

    profile: Annotated[
        Path | None,
        typer.Option("--profile", metavar="FILE", help="The scoring and the threshold that `calibrate` wrote."),
    ] = None
    threshold: Annotated[
        float | None,
        typer.Option(
            "--threshold", metavar="SCORE", help="The score that a claim must reach. [default: the profile's, else 0.5]"
        ),
    ] = None
    require_claims: Annotated[
        bool, typer.Option("--require-claims", help="Fail an answer that claims nothing, such as a refusal.")
    ] = False
    max_answer_chars: Annotated[
        int, typer.Option("--max-answer-chars", min=1, metavar="N", help="Refuse a longer answer.")
    ] = 100_000
    max_evidence_chars: Annotated[
        int, typer.Option("--max-evidence-chars", min=1, metavar="N", help="Refuse longer evidence.")
    ] = 2_000_000
    max_depth: Annotated[
        int, typer.Option("--max-depth", min=1, metavar="N", help="Refuse JSON evidence that is nested deeper.")
    ] = 64

    def load(self) -> "Checker":
        """The checker that these options describe."""
        from factrail.checking.checker import Checker

        return Checker(**self.given())
