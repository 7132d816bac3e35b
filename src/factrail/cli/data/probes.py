"""`factrail data probes`."""

import json
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from factrail.cli import options
from factrail.errors import one_line

if TYPE_CHECKING:
    from factrail.datasets.probes.generation import Split

app = typer.Typer()


class Format(StrEnum):
    TXT = "txt"
    JSONL = "jsonl"


@app.command()
def probes(
    output: Annotated[Path, typer.Option("--output", "-o", metavar="DIR", help="Gets a train and an evaluation file.")],
    train_size: Annotated[int, typer.Option(min=0, metavar="N", help="Pairs to train on, in all.")] = 30_000,
    evaluation_size: Annotated[int, typer.Option(min=0, metavar="N", help="Pairs to measure on, in all.")] = 3_000,
    subcase: Annotated[list[str] | None, typer.Option(metavar="NAME", help="Only this subcase. Repeatable.")] = None,
    vocabulary: Annotated[Path | None, typer.Option(metavar="FILE", help="Your own words, as TOML or JSON.")] = None,
    file_format: Annotated[Format, typer.Option("--format", help="Tab-separated, or JSON Lines.")] = Format.TXT,
    seed: options.Seed = 0,
    as_json: options.Json = False,
) -> None:
    """Generate train and evaluation sets like HANS.

    They cover its 30 subcases, in its format and with parses, and share no premise.
    """
    from factrail.datasets.probes import generate_probes, read_vocabulary, write_probes

    words = read_vocabulary(vocabulary) if vocabulary else None
    sizes: dict[Split, int] = {"train": train_size, "evaluation": evaluation_size}
    sets = {
        split: generate_probes(size, seed=seed, subcases=subcase or None, split=split, vocabulary=words)
        for split, size in sizes.items()
        if size
    }
    paths = {split: output / f"probes_{split}_set.{file_format}" for split in sets}
    for split, path in paths.items():
        write_probes(path, sets[split])
        if not as_json:
            print(f"Wrote {sizes[split]:,} pair{'s' * (sizes[split] != 1)} to {one_line(path)}.")
    if as_json:
        print(json.dumps({split: {"output": str(path), "pairs": sizes[split]} for split, path in paths.items()}))
