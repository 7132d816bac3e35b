"""`factrail check`."""

import json
import os
import sys
from collections.abc import Iterator
from contextlib import nullcontext
from pathlib import Path
from typing import Annotated

import typer

import factrail
from factrail.cli import options
from factrail.cli.options import CheckerOptions, GuardOptions, with_option_groups
from factrail.cli.output import print_warnings
from factrail.errors import InputError

app = typer.Typer()


@app.command()
@with_option_groups
def check(
    *,
    answer: Annotated[str, typer.Argument(metavar="ANSWER", help="The answer to check, or - for standard input.")],
    evidence: Annotated[
        list[str] | None,
        typer.Option("--evidence", "-e", metavar="TEXT", help="A passage or a JSON record. Repeatable."),
    ] = None,
    evidence_file: Annotated[
        list[Path] | None,
        typer.Option(
            "--evidence-file", "-f", metavar="PATH", help="A document, an email, a table or JSON. Repeatable."
        ),
    ] = None,
    kb: options.EvidenceBase = None,
    question: Annotated[
        str | None,
        typer.Option(
            "--question", "-q", metavar="TEXT", help="The question, without which a short answer means nothing."
        ),
    ] = None,
    encoding: options.Encoding = None,
    guard: GuardOptions,
    checker: CheckerOptions,
    as_json: options.Json = False,
) -> None:
    """Check one answer against its evidence.

    The exit status is 0 if it passes, 1 if it fails, and 2 if it could not be checked.
    """
    from factrail.checking.inputs import as_passages, with_base
    from factrail.files.opening import read_piped_answer

    if evidence is None and evidence_file is None and kb is None:
        raise InputError(
            "There is no evidence to check against. Give --evidence TEXT, --evidence-file PATH or --kb DIR."
        )
    print_warnings(_paths_given_as_text(answer, evidence or []))
    passages = as_passages(evidence or [])
    for path in evidence_file or []:
        passages += as_passages(factrail.read_document(path, max_chars=checker.max_evidence_chars), source=str(path))
    if answer == "-":
        answer = read_piped_answer(sys.stdin.buffer, checker.max_answer_chars)
    with factrail.KnowledgeBase(kb, create=False) if kb else nullcontext() as base:
        all_evidence = passages if base is None else with_base(passages, base)
        outcome = guard.load(checker.load).check(answer, all_evidence, question)
    verdict = outcome.verdict
    print_warnings(verdict.warnings)
    if as_json:
        print(json.dumps(outcome.to_dict()))
    else:
        from factrail.cli.reports.verdict import show_output, show_verdict

        show_verdict(verdict)
        if guard.on_fail and not verdict.passed:
            show_output(outcome)
    raise typer.Exit(0 if verdict.passed else 1)


def _paths_given_as_text(answer: str, evidence: list[str]) -> Iterator[str]:
    """Only warnings, since a file's name can be a real answer or passage."""
    if answer != "-" and os.path.isfile(answer):  # noqa: PTH113 (Path.is_file raises on a long text)
        yield f"The answer is the text {answer!r}, not that file. To check the file, use: factrail check - < FILE"
    for passage in filter(os.path.isfile, evidence):
        yield f"The evidence is the text {passage!r}, not that file. To read the file, use --evidence-file."
