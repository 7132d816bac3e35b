"""`factrail data convert`."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from factrail.cli import options
from factrail.errors import one_line

app = typer.Typer()


@app.command()
def convert(
    source: Annotated[str, typer.Argument(metavar="IN", help="An MS MARCO or SQuAD file, or a data set's name.")],
    output: Annotated[Path, typer.Option("--output", "-o", metavar="OUT", help="A .jsonl, .json or .csv file.")],
    limit: Annotated[
        int | None, typer.Option("--num-samples", min=1, metavar="N", help="Write only the first N rows.")
    ] = None,
    encoding: options.Encoding = None,
    as_json: options.Json = False,
) -> None:
    """Turn MS MARCO or SQuAD into rows for fact-checking.

    The rows have id, question, evidence and answer.
    """
    from factrail.datasets import conversion

    result = conversion.convert(source, output, limit)
    if as_json:
        print(json.dumps({"output": str(output), **asdict(result)}))
        return
    print(f"Wrote {result.written:,} row{'s' * (result.written != 1)} to {one_line(output)}.")
    for reason, count in result.skipped.items():
        print(f"Left out {count:,} with {reason}.")
