"""`factrail negatives`."""

import json
import sys
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

import factrail
from factrail.cli import options
from factrail.cli.options import LlmOptions, with_option_groups
from factrail.cli.output import counted, plain
from factrail.errors import one_line

app = typer.Typer()

_SHOWN = 10


@app.command()
@with_option_groups
def negatives(
    *,
    source: Annotated[Path, typer.Argument(metavar="IN", help="Rows with a true answer, its evidence and a question.")],
    output: Annotated[Path, typer.Option("--output", "-o", metavar="OUT.jsonl", help="Gets every row of IN.")],
    column: options.Columns = None,
    encoding: options.Encoding = None,
    seed: options.Seed = 0,
    llm: LlmOptions,
    as_json: options.Json = False,
) -> None:
    """Add a hard negative to each row of a file.

    Each row gets an incorrect_answer: a small change to its answer that the evidence does not support.
    Rules write them, unless --llm names a model. The status is 2 if any row was in error, else 0.
    """
    from factrail.evaluation.systems.llm import open_generator

    columns = options.assignments("--column", column)
    generator = open_generator(**llm.given()) if llm.llm or llm.model_name or llm.base_url else None
    summary = factrail.add_negatives(source, output, seed=seed, llm=generator, columns=columns)
    for error in summary.errors[:_SHOWN]:
        print(f"error: {plain(error)}", file=sys.stderr)
    if generator:
        print(f"{generator.name}: {generator.usage}", file=sys.stderr)
    print(json.dumps({"output": str(output), **asdict(summary)}) if as_json else "\n".join(_described(summary, output)))
    raise typer.Exit(2 if summary.errors else 0)


def _described(summary: "factrail.NegativesSummary", output: Path) -> Iterator[str]:

    yield f"Wrote {counted(summary.rows, 'row')} to {one_line(output)}."
    if summary.kinds:
        kinds = ", ".join(f"{count:,} {kind}" for kind, count in summary.kinds.items())
        yield f"New negatives: {sum(summary.kinds.values()):,} ({kinds})"
    if summary.kept:
        yield f"Had one already: {summary.kept:,}"
    if ids := summary.without_negative:
        shown = ", ".join(map(str, ids[:_SHOWN])) + ", ..." * (len(ids) > _SHOWN)
        yield f"Got none: {len(ids):,} (id {plain(shown)})"
    if summary.errors:
        yield f"In error: {len(summary.errors):,} (see negative_error in the output)"
