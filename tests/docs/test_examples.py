"""Each page's Python and shell blocks run in order, in a folder that has examples/ and the contents of files/.

- A command exits with 0, or with 1 if its comment says "fails". In a console block it prints just what is shown.
- A Python expression whose comment is a literal has that value, and a `print` with a comment prints the comment.
- A Python block whose first line is `# NAME.py` is saved as that file.
- A block after `<!-- not run: REASON -->` is left to test_names.py.
"""

import ast
import asyncio
import inspect
import io
import re
import runpy
import shlex
import shutil
import socket
import sys
from contextlib import suppress
from functools import cache
from pathlib import Path

import pytest
from doc_pages import PAGES, ROOT, SHELL, blocks

from factrail.models import load

pytestmark = pytest.mark.slow

GIVEN = {
    "question": "How long do refunds take?",
    "answer": "Refunds take 5 working days.",
    "evidence": "Shoes can be returned within 30 days. Refunds take 5 working days.",
    "chunks": ["Refunds take 15 work", "ing days."],
}
"""The variables that examples use without defining them."""


def runnable(page):
    return [block for block in blocks(page) if block.runs and block.language in ("python", *SHELL)]


@pytest.fixture(scope="module", autouse=True)
def _models_are_opened_once(checker):
    """Asking for `checker` has them downloaded while there is still a network."""
    with pytest.MonkeyPatch.context() as patch:
        for name in ("OnnxNLIModel", "OnnxEmbedder"):
            patch.setattr(load, name, cache(getattr(load, name)))
        yield


@pytest.fixture(autouse=True)
def _no_network(monkeypatch):
    def refuse(*_, **__):
        pytest.fail("An example used the network. Put <!-- not run: REASON --> before its block.")

    monkeypatch.setattr(socket, "getaddrinfo", refuse)
    monkeypatch.setattr(socket.socket, "bind", refuse)
    monkeypatch.setattr(socket.socket, "connect", refuse)


@pytest.fixture(autouse=True)
def _folder(tmp_path, monkeypatch):
    shutil.copytree(Path(__file__).with_name("files"), tmp_path, dirs_exist_ok=True)
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    shutil.copy(ROOT / "examples/labelled.csv", tmp_path)
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("page", list(filter(runnable, PAGES)))
def test_the_examples_run(page, cli, capsys, monkeypatch):
    variables = {"__name__": "example", **GIVEN}
    for block in runnable(page):
        if block.language != "python":
            run_commands(block, cli, monkeypatch)
        elif name := re.match(r"# (\S+\.py)\n", block.code):
            Path(name[1]).write_text(block.code, encoding="utf-8")
        else:
            run_python(block, variables, capsys)


def test_the_streaming_example_corrects_the_wrong_number(capsys):
    runpy.run_path("examples/stream.py")
    assert capsys.readouterr().out.endswith("Returns are free. Refunds take 5 working days. Enjoy! \n")


def test_the_pytest_example_has_one_test_that_passes_and_one_that_fails():
    example = runpy.run_path("examples/test_answers.py")
    example["test_returns"]()
    with pytest.raises(AssertionError, match="the evidence says 5"):
        example["test_refunds"]()


def run_commands(block, cli, monkeypatch):
    for line, shown in block.commands():
        program, *words = shlex.split(line, comments=True)
        assert program == "factrail", f"{block.place} can run only factrail, not: {line}"
        if "<" in words:
            *words, _, source = words
            monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(Path(source).read_bytes()), "utf-8"))
        result = cli(*words)
        if block.language == "console":
            assert result.stdout.split() == shown.split(), f"{block.place}: {line}\n{result.stderr}"
        else:
            assert result.returncode == int("# fails" in line), f"{block.place}: {line}\n{result.stderr}"


def run_python(block, variables, capsys):
    lines = block.code.splitlines()
    for statement in ast.parse(block.code).body:
        capsys.readouterr()
        is_expression = isinstance(statement, ast.Expr)
        tree = ast.Expression(statement.value) if is_expression else ast.Module([statement], [])
        code = compile(tree, block.place, "eval" if is_expression else "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT)
        value = eval(code, variables)
        if inspect.iscoroutine(value):
            value = asyncio.run(value)
        comment = lines[statement.end_lineno - 1].encode()[statement.end_col_offset :].decode().lstrip(" #")
        if comment and lines[statement.lineno - 1].startswith("print("):
            assert capsys.readouterr().out.strip() == comment, block.place
        elif comment and is_expression:
            with suppress(SyntaxError, ValueError):  # The comment is prose.
                assert value == ast.literal_eval(comment), block.place
