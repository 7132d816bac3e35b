"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

from factrail.errors import InputError


def _use_encoding(context: typer.Context, name: str | None) -> str | None:
    """Apply `--encoding` to every text file that the command reads."""
    if name:
        from factrail.files.encoding import using_encoding

        context.with_resource(using_encoding(name))
    return name


Model = Annotated[
    str,
    typer.Option(
        "--model", metavar="NAME", help="The checker's model: a preset of `models list`, a hub name or a folder."
    ),
]
Labels = Annotated[
    str | None,
    typer.Option(
        "--labels",
        metavar="A,B[,C]",
        help="What the model's outputs mean, in order, if it does not name them: entailment,neutral,contradiction.",
    ),
]
TrustRemoteCode = Annotated[bool, typer.Option("--trust-remote-code", help="Run code from the model's repository.")]
AllowPickle = Annotated[bool, typer.Option("--allow-pickle", help="Load pickled weights if there are no safetensors.")]
Threads = Annotated[
    int | None, typer.Option("--threads", min=1, metavar="N", help="CPU threads. [default: every core that is allowed]")
]
Columns = Annotated[
    list[str] | None,
    typer.Option("--column", metavar="FIELD=NAME", help="Read FIELD from the column NAME. Repeatable."),
]
Encoding = Annotated[
    str | None,
    typer.Option(
        "--encoding",
        metavar="NAME",
        callback=_use_encoding,
        help="The encoding of text that is not UTF-8: cp1252, say.",
    ),
]
EvidenceBase = Annotated[
    Path | None, typer.Option("--kb", metavar="DIR", help="A knowledge base, alone or beside other evidence.")
]
Json = Annotated[bool, typer.Option("--json", help="Print one JSON document.")]
Seed = Annotated[int, typer.Option("--seed", metavar="N", help="The seed of every random choice.")]


def split_labels(labels: str | None) -> list[str] | None:
    """The value of `--labels` as a list."""
    return None if labels is None else [label.strip() for label in labels.split(",")]


def assignments(option: str, values: list[str] | None) -> dict[str, str]:
    """The values of a repeatable `NAME=VALUE` option as a mapping."""
    pairs = {}
    for value in values or []:
        left, _, right = value.partition("=")
        if not left.strip() or not right.strip():
            raise InputError(f"{option} takes NAME=VALUE, not {value!r}.")
        pairs[left.strip()] = right.strip()
    return pairs
