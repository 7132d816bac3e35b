"""`factrail data audit`."""

import json
from collections.abc import Iterator
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

import typer

from factrail.cli import options

if TYPE_CHECKING:
    from factrail.datasets.audit import Example, HeuristicAudit

app = typer.Typer()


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
    print(json.dumps(asdict(result)) if as_json else "\n".join(_described(result, limit)))


def _described(result: "HeuristicAudit", limit: int) -> Iterator[str]:
    yield f"Pairs: {result.pairs:,}"
    if result.without_label:
        yield f"Left out, with no gold label: {result.without_label:,}"
    for name, found in result.heuristics.items():
        yield f"\n{name}: {_counted(found.labels)}"
        yield f"  By HANS's own scripts: {_counted(found.labels_by_hans_scripts)}"
        if found.contradicting:
            yield f"  Contradicting it: {len(found.contradicting):,}"
            yield from _listed(found.contradicting, limit)
    if result.skipped:
        yield "\nconstituent: skipped, because the file has no parses (sentence1_binary_parse)."
    elif result.without_parse:
        yield f"  Skipped for this heuristic, with no parse: {result.without_parse:,}"
    if result.misfiled:
        yield f"\nNot fitting the heuristic that they are filed under: {len(result.misfiled):,}"
        yield from _listed(result.misfiled, limit)
    elif result.misfiled is not None:
        yield "\nEvery pair that could be tested fits the heuristic that it is filed under."


def _counted(labels: dict[str, int]) -> str:
    each = ", ".join(f"{count:,} {label}" for label, count in sorted(labels.items()))
    return f"{sum(labels.values()):,} fit" + (f" ({each})" if each else "")


def _listed(examples: "list[Example]", limit: int) -> Iterator[str]:
    from factrail.cli.reports.layout import plain

    for example in examples[:limit]:
        yield "    " + plain(f"{example.id} ({example.label}): {example.premise} => {example.hypothesis}")
    if 0 < limit < len(examples):
        yield f"    and {len(examples) - limit:,} more"
