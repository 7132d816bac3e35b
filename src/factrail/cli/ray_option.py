"""The option `--ray`, whose value is optional, which typer cannot say."""

import os
from typing import Annotated, Any

import typer
from typer.core import TyperCommand, TyperGroup

from factrail.execution.cluster import LOCAL, is_address

Ray = Annotated[
    str | None,
    typer.Option(
        "--ray",
        metavar="[ADDRESS]",
        help="Run on Ray: local, auto, or a cluster's HOST:PORT. Without an address, RAY_ADDRESS or else local.",
    ),
]


class RayCommand(TyperCommand):
    """A command that takes `Ray`."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        return super().parse_args(ctx, with_address(args))


class RayGroup(TyperGroup):
    """A group whose commands take `Ray`."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        return super().parse_args(ctx, with_address(args))


def with_address(arguments: list[str]) -> list[str]:
    """`arguments`, with the default address for each `--ray` that is followed by none, as by the name of a file."""
    filled = list(arguments)
    for place, (argument, following) in enumerate(zip(arguments, [*arguments[1:], ""], strict=False)):
        if argument == "--":
            break
        if argument == "--ray" and not (is_address(following) or "://" in following):
            filled[place] = f"--ray={os.environ.get('RAY_ADDRESS') or LOCAL}"
    return filled
