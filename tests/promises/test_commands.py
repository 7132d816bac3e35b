from collections import Counter
from pathlib import Path

import pytest

from factrail.cli import root_command

REFERENCE = Path(__file__).parents[2] / "docs/cli.md"
INTRODUCTION = """\
# Command line

<!-- Generated from the commands. To write it again: UPDATE_PROMISES=1 pytest tests/promises -->

`factrail COMMAND --help` prints the same as this page, and `factrail --version` the version. Results go to standard
output, and progress and warnings to standard error.

| Exit status | Meaning |
|---|---|
| 0 | Done |
| 1 | The answer of `check` failed, `ask` has no answer, `kb conflicts` found some, or a gate was missed |
| 2 | Any error: bad input, rows in error, a closed pipe, a fault in factrail |
| 130 | Ctrl-C. `batch` and `evaluate` keep the results so far. |
"""
# An option that this many commands have, in the same words, is described only once.
SHARED_BY = 4


@pytest.fixture(scope="module")
def commands():
    return dict(_leaves(root_command(), "factrail"))


def test_the_commands_keep_their_arguments_and_flags(commands, pin):
    root = [("factrail", flag) for option in root_command().params for flag in option.opts]
    pin("commands.txt", [*root, *((name, line) for name, command in commands.items() for line in _promises(command))])


def test_every_parameter_has_a_sentence_of_help(commands):
    helps = {(name, each.name): each.help or "" for name, command in commands.items() for each in _shown(command)}
    assert [place for place, text in helps.items() if not text.partition("[default")[0].strip().endswith(".")] == []


def test_the_reference_is_current(commands, is_updating):
    page = "\n".join(_reference(commands))
    if is_updating:
        REFERENCE.write_text(page, "utf-8")
    assert REFERENCE.read_text("utf-8") == page, "Run: UPDATE_PROMISES=1 pytest tests/promises"


def _leaves(command, name):
    for word, subcommand in getattr(command, "commands", {}).items():
        yield from _leaves(subcommand, f"{name} {word}")
    if not hasattr(command, "commands"):
        yield name, command


def _shown(command):
    return [parameter for parameter in command.params if not parameter.hidden]


def _usage(command):
    return [spelling(each).split(", ")[-1] for each in command.params if is_argument(each) or each.required]


def _promises(command):
    yield " ".join(["usage:", *_usage(command), "[OPTIONS]"])
    for option in _shown(command):
        if is_argument(option):
            continue
        value = "" if option.is_flag else " VALUE" + "..." * option.multiple
        default = "" if option.default is None or option.default is False else f" = {option.default}"
        flag, *others = sorted(option.opts, key=len, reverse=True)
        yield f"{flag}{value}{'' if option.required else default}"
        yield from (f"{other} is {flag}" for other in [*others, *filter(None, [option.envvar])])
        yield from option.secondary_opts
        yield from (f"{flag} {choice}" for choice in choices(option))


def _reference(commands):
    uses = Counter(_row(each) for command in commands.values() for each in _shown(command) if not is_argument(each))
    shared = {}
    for row, count in uses.most_common():
        if count >= SHARED_BY:
            shared.setdefault(row.split("`")[1].split()[0], row)
    yield INTRODUCTION
    summaries = {name: command.help.strip().splitlines()[0] for name, command in commands.items()}
    yield _table("Command", [f"| [`{name}`](#{name.replace(' ', '-')}) | {text} |" for name, text in summaries.items()])
    for name, command in commands.items():
        yield f"## {name}\n"
        yield f"```text\n{' '.join([name, *_usage(command)])} [OPTIONS]\n```\n"
        yield f"{command.help.strip()}\n"
        if own := [_row(each) for each in _shown(command) if _row(each) not in shared.values()]:
            yield _table("Parameter", own)
        if flags := [f"`{each.opts[0]}`" for each in _shown(command) if _row(each) in shared.values()]:
            yield f"[Shared options](#shared-options): {', '.join(flags)}\n"
    yield "## Shared options\n"
    yield _table("Option", sorted(shared.values()))


def _row(parameter):
    cells = [f"`{spelling(parameter)}`", explanation(parameter)]
    return "| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |"


def _table(heading, rows):
    return "\n".join([f"| {heading} | |", "|---|---|", *rows, ""])


def is_argument(parameter):
    """Whether it is given by its place, and not by a flag."""
    return bool(parameter.param_type_name == "argument")


def spelling(parameter):
    """How it is written: `[FILE]...`, `-o, --output FILE` or `--cache / --no-cache`."""
    if is_argument(parameter):
        name = parameter.metavar
        return (name if parameter.required else f"[{name}]") + ("" if parameter.nargs == 1 else "...")
    flags = " / ".join(filter(None, [", ".join(sorted(parameter.opts, key=len)), *parameter.secondary_opts]))
    return flags if parameter.is_flag else f"{flags} {parameter.metavar or '|'.join(choices(parameter))}"


def choices(parameter):
    """The values that it takes, if they are few."""
    return [str(choice) for choice in parameter.type_descriptor.choices or ()]


def explanation(parameter):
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
