"""What typer lacks: plain help in place of `{FILE} <list[str]>` and `[x>=1]`, and an option whose value is optional."""

import os
import re
from functools import partial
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


def with_plain_help(command: Any) -> Any:
    """`command`, whose parameters and those of its subcommands now describe themselves as below."""
    for parameter in command.params:
        parameter.get_help_record = partial(_record, parameter)
        if is_argument(parameter):
            parameter.get_usage_pieces = partial(_usage, parameter)
    for subcommand in getattr(command, "commands", {}).values():
        # Left to itself, typer cuts a summary off at the end of the line.
        subcommand.short_help = re.split(r"(?<=\.)\s", subcommand.help, maxsplit=1)[0]
        with_plain_help(subcommand)
    return command


def is_argument(parameter: Any) -> bool:
    """Whether it is given by its place, and not by a flag."""
    return bool(parameter.param_type_name == "argument")


def spelling(parameter: Any) -> str:
    """How it is written: `[FILE]...`, `-o, --output FILE` or `--cache / --no-cache`."""
    if is_argument(parameter):
        name: str = parameter.metavar
        return (name if parameter.required else f"[{name}]") + ("" if parameter.nargs == 1 else "...")
    flags = " / ".join(filter(None, [", ".join(sorted(parameter.opts, key=len)), *parameter.secondary_opts]))
    return flags if parameter.is_flag else f"{flags} {parameter.metavar or '|'.join(choices(parameter))}"


def choices(parameter: Any) -> list[str]:
    """The values that it takes, if they are few."""
    return [str(choice) for choice in parameter.type_descriptor.choices or ()]


def explanation(parameter: Any) -> str:
    """Its help, with its default and its variable."""
    default = parameter.default
    if isinstance(default, bool):
        default = parameter.secondary_opts and ("on" if default else "off")
    notes = [
        parameter.required and not is_argument(parameter) and "[required]",
        parameter.envvar and f"[default: {parameter.envvar}]",
        not parameter.required and default not in (None, []) and f"[default: {default}]",
    ]
    return " ".join(str(part) for part in (parameter.help, *notes) if part)


def _record(parameter: Any, ctx: object) -> tuple[str, str] | None:
    return None if parameter.hidden else (spelling(parameter), explanation(parameter))


def _usage(parameter: Any, ctx: object) -> list[str]:
    return [spelling(parameter)]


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
