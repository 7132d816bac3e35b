"""`factrail ask`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

import factrail
from factrail.cli import options
from factrail.cli.options import LlmOptions, with_option_groups
from factrail.cli.output import plain, print_json

app = typer.Typer()

Prompts = Annotated[
    Path | None,
    typer.Option("--prompts", metavar="PATH", help="For MeLLo, a file of examples, or MQuAKE's folder of prompts."),
]


@app.command()
@with_option_groups
def ask(
    *,
    question: Annotated[str, typer.Argument(metavar="QUESTION", help="A question of one hop or several.")],
    kb: Annotated[Path, typer.Option("--kb", metavar="DIR", help="The knowledge base.")],
    method: Annotated[
        Literal["auto", "chain", "mello"],
        typer.Option(
            "--method", help="Graph search and then reading, graph search alone, or MeLLo's loop with an LLM."
        ),
    ] = "auto",
    model: options.Model = None,
    llm: LlmOptions,
    prompts: Prompts = None,
    entailment_check: options.EntailmentCheck = False,
    as_json: options.Json = False,
) -> None:
    """Answer a question from a knowledge base, and show each hop. The status is 1 if there is no answer."""
    from factrail.answering.multihop.asking import check_method
    from factrail.evaluation.systems.llm import open_generator

    check_method(method, bool(llm.given()), prompts, entailment_check)
    with factrail.KnowledgeBase(kb, create=False) as base:
        generator = open_generator(**llm.given()) if llm.given() else None
        checker = None if model is None else factrail.Checker(model)
        answer = factrail.ask(
            question,
            base,
            generator,
            method=method,
            prompts=prompts,
            entailment_check=entailment_check,
            checker=checker,
        )
    if as_json:
        print_json(answer.to_dict())
    else:
        _show(answer)
    raise typer.Exit(0 if answer else 1)


def _show(answer: "factrail.Answer") -> None:
    from factrail.cli.reports.layout import new_console

    console = new_console()
    for number, hop in enumerate(answer.hops, 1):
        if hop.fact:
            text, origin = hop.fact.text, f"fact {hop.fact.id}, {hop.fact.place}"
        else:
            text, origin = f"{hop.question} {hop.answer}", "from the LLM, unchecked"
        console.print(f"{number}. {plain(text)}", end=" ", soft_wrap=True)
        console.print(f"({plain(origin)})", style="dim" if hop.fact else "yellow", soft_wrap=True)
    if answer.answer is None:
        has_gap = answer.missing not in (None, answer.question)
        why = f"The missing hop: {answer.missing}" if has_gap else answer.reason
        console.print(f"No answer. {plain(why)}", style="bold yellow", soft_wrap=True)
    else:
        note = " (unchecked)" * (answer.score is None)
        console.print(f"Answer: {plain(answer.answer)}{note}", style="bold green", soft_wrap=True)
    if answer.others:
        console.print(f"Also: {plain('; '.join(answer.others))}", soft_wrap=True)
