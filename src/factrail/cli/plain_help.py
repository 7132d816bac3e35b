"""Help in plain words. typer's own shows `{FILE} <list[str]>`, `[x>=1]` and `[default: llm-cache]`."""

import re
from functools import partial
from typing import Any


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
