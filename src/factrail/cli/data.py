"""`factrail data`."""

import json
import sys
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from factrail.cli import options
from factrail.cli.output import counted, plain, print_json
from factrail.errors import one_line

if TYPE_CHECKING:
    from factrail.datasets.audit import Example, HeuristicAudit
    from factrail.datasets.catalogue import DataSet
    from factrail.datasets.probes.generation import Split

app = typer.Typer(name="data", help="Download, convert, generate and audit data sets.", no_args_is_help=True)


@app.command("list")
def list_data_sets(as_json: options.Json = False) -> None:
    """List the public data sets. Their names work wherever their files do."""
    from factrail.datasets.catalogue import data_sets

    known = data_sets().values()
    if as_json:
        print_json([_data_set_json(data_set, data_set.path) for data_set in known])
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
        fetched.append(_data_set_json(data_set, path))
        if not as_json:
            print(path)
    if as_json:
        print_json(fetched)


def _data_set_json(data_set: "DataSet", path: Path) -> dict[str, Any]:
    return {**asdict(data_set), "path": str(path) if path.is_file() else None}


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
    print(f"Wrote {counted(result.written, 'row')} to {one_line(output)}.")
    for reason, count in result.skipped.items():
        print(f"Left out {count:,} with {reason}.")


@app.command()
def probes(
    output: Annotated[Path, typer.Option("--output", "-o", metavar="DIR", help="Gets a train and an evaluation file.")],
    train_size: Annotated[int, typer.Option(min=0, metavar="N", help="Pairs to train on, in all.")] = 30_000,
    evaluation_size: Annotated[int, typer.Option(min=0, metavar="N", help="Pairs to measure on, in all.")] = 3_000,
    subcase: Annotated[list[str] | None, typer.Option(metavar="NAME", help="Only this subcase. Repeatable.")] = None,
    vocabulary: Annotated[Path | None, typer.Option(metavar="FILE", help="Your own words, as TOML or JSON.")] = None,
    file_format: Annotated[
        Literal["txt", "jsonl"], typer.Option("--format", help="Tab-separated, or JSON Lines.")
    ] = "txt",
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
            print(f"Wrote {counted(sizes[split], 'pair')} to {one_line(path)}.")
    if as_json:
        print(json.dumps({split: {"output": str(path), "pairs": sizes[split]} for split, path in paths.items()}))


@app.command()
def audit(
    source: Annotated[str, typer.Argument(metavar="IN", help="An NLI file, or a data set's name.")],
    limit: Annotated[int, typer.Option(min=0, metavar="N", help="Pairs to print in each list. --json has all.")] = 10,
    column: options.Columns = None,
    encoding: options.Encoding = None,
    as_json: options.Json = False,
) -> None:
    """Find the pairs of an NLI file that fit each heuristic.

    For each heuristic of HANS, this counts the pairs that fit it by label, and lists those that contradict it.
    """
    from factrail.datasets.audit import audit_file

    result = audit_file(source, options.assignments("--column", column))
    print(json.dumps(asdict(result)) if as_json else "\n".join(_audit_lines(result, limit)))


def _audit_lines(result: "HeuristicAudit", limit: int) -> Iterator[str]:
    yield f"Pairs: {result.pairs:,}"
    if result.without_label:
        yield f"Left out, with no gold label: {result.without_label:,}"
    for name, found in result.heuristics.items():
        yield f"\n{name}: {_label_counts(found.labels)}"
        yield f"  By HANS's own scripts: {_label_counts(found.labels_by_hans_scripts)}"
        if found.contradicting:
            yield f"  Contradicting it: {len(found.contradicting):,}"
            yield from _example_lines(found.contradicting, limit)
    if result.skipped:
        yield "\nconstituent: skipped, because the file has no parses (sentence1_binary_parse)."
    elif result.without_parse:
        yield f"  Skipped for this heuristic, with no parse: {result.without_parse:,}"
    if result.misfiled:
        yield f"\nNot fitting the heuristic that they are filed under: {len(result.misfiled):,}"
        yield from _example_lines(result.misfiled, limit)
    elif result.misfiled is not None:
        yield "\nEvery pair that could be tested fits the heuristic that it is filed under."


def _label_counts(labels: dict[str, int]) -> str:
    each = ", ".join(f"{count:,} {label}" for label, count in sorted(labels.items()))
    return f"{sum(labels.values()):,} fit" + (f" ({each})" if each else "")


def _example_lines(examples: "list[Example]", limit: int) -> Iterator[str]:

    for example in examples[:limit]:
        yield "    " + plain(f"{example.id} ({example.label}): {example.premise} => {example.hypothesis}")
    if 0 < limit < len(examples):
        yield f"    and {len(examples) - limit:,} more"
