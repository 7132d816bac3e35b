"""The commands, options and Python names in the docs exist, in prose and in blocks that are not run too."""

import ast
import re
import shlex
from itertools import takewhile

import pytest
import typer.main
from doc_pages import PAGES, ROOT, SHELL, blocks, spans

import factrail
from factrail.cli import app

CLI = typer.main.get_command(app)
_SCRIPTS = "".join(path.read_text(encoding="utf-8") for path in ROOT.glob("benchmarks/**/*.py"))
SCRIPT_OPTIONS = set(re.findall(r'add_argument\(\s*"(--[\w-]+)', _SCRIPTS))


def find(words):
    """The command that `words` begin with, and the words that are left."""
    command = CLI
    while words and words[0] in getattr(command, "commands", {}):
        command, words = command.commands[words[0]], words[1:]
    return command, words


def options(command):
    """Those of a command, or of any command in a group."""
    own = {name for parameter in command.params for name in parameter.opts + parameter.secondary_opts}
    return own.union({"--help"}, *map(options, getattr(command, "commands", {}).values()))


def flags(words):
    return {word.partition("=")[0] for word in words if re.match(r"--?[a-z]", word)}


@pytest.mark.parametrize("page", PAGES)
def test_commands_in_blocks_parse(page):
    lines = [line for block in blocks(page) if block.language in SHELL for line, _ in block.commands()]
    for line in filter(re.compile(r"factrail ").match, lines):
        command, words = find(shlex.split(line, comments=True)[1:])
        assert not hasattr(command, "commands"), f"not a command: {line}"
        command.make_context(line, list(takewhile(lambda word: word != "<", words)))


@pytest.mark.parametrize("page", PAGES)
def test_commands_and_options_in_prose_exist(page):
    for span in spans(page, "code_inline"):
        first, *rest = span.content.split() or [""]
        if first == "factrail" or first in CLI.commands or first.startswith("--"):
            command, words = find(rest if first == "factrail" else [first, *rest])
            assert flags(words) <= options(command) | (SCRIPT_OPTIONS if command is CLI else set()), span.content
            if first == "factrail" and hasattr(command, "commands"):
                assert not re.match("[a-z]", " ".join(words)), f"not a command: {span.content}"


@pytest.mark.parametrize("page", PAGES)
def test_python_blocks_use_only_public_names(page):
    public = {*factrail.__all__, "__version__"}
    for block in (block for block in blocks(page) if block.language == "python"):
        for node in ast.walk(ast.parse(block.code, block.place)):
            match node:
                case ast.Attribute(value=ast.Name("factrail"), attr=name):
                    assert name in public, block.place
                case ast.ImportFrom(module="factrail", names=names):
                    assert {alias.name for alias in names} <= public, block.place
                case ast.ImportFrom(module=name) | ast.alias(name=name) if name.startswith("factrail."):
                    assert name.startswith("factrail.integrations."), block.place


@pytest.mark.parametrize("page", PAGES)
def test_prose_names_no_private_module(page):
    names = {found[1] for span in spans(page, "code_inline") if (found := re.match(r"factrail\.(\w+)\.", span.content))}
    assert names <= {*factrail.__all__, "integrations"}


@pytest.mark.parametrize("page", PAGES)
def test_no_command_escapes_in_a_block_of_no_language(page):
    unnamed = [block for block in blocks(page) if not block.language]
    assert [block.place for block in unnamed if re.search(r"^(\$ )?factrail ", block.code, re.MULTILINE)] == []
