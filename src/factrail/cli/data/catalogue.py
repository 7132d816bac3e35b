"""`factrail data list` and `factrail data get`."""

import json
import sys
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from factrail.cli import options

if TYPE_CHECKING:
    from factrail.datasets.catalogue import DataSet

app = typer.Typer()


@app.command("list")
def list_data_sets(as_json: options.Json = False) -> None:
    """List the public data sets. Their names work wherever their files do."""
    from factrail.datasets.catalogue import data_sets

    known = data_sets().values()
    if as_json:
        print(json.dumps([_described(data_set, data_set.path) for data_set in known], indent=2))
        return
    table = [("NAME", "CONTENT", "LICENCE", "DOWNLOADED")]
    table += [(each.name, each.description, each.licence, "yes" if each.path.is_file() else "no") for each in known]
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    for line in table:
        print("  ".join(map(str.ljust, line, widths)).rstrip())


@app.command()
def get(
    names: Annotated[list[str], typer.Argument(metavar="NAME", help="Data sets from `factrail data list`.")],
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="DIR", help="Also copy the files into this folder.")
    ] = None,
    as_json: options.Json = False,
) -> None:
    """Download data sets from their publishers.

    This shows each one's licence and the paper to cite, and prints where its file is.
    """
    from factrail.datasets.catalogue import fetch, find_data_set
    from factrail.files.writing import copy_into

    fetched = []
    for data_set in [find_data_set(name) for name in names]:
        print(f"{data_set.name}: {data_set.description}\n{data_set.credit}", file=sys.stderr)
        path = copy_into(output, fetch(data_set)) if output else fetch(data_set)
        fetched.append(_described(data_set, path))
        if not as_json:
            print(path)
    if as_json:
        print(json.dumps(fetched, indent=2))


def _described(data_set: "DataSet", path: Path) -> dict[str, Any]:
    return {**asdict(data_set), "path": str(path) if path.is_file() else None}
