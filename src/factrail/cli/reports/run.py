"""One run's report. The finest breakdown comes first, so that the headline metrics end up next to the prompt."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from rich.columns import Columns
from rich.console import Console, Group, RenderableType
from rich.table import Table
from rich.text import Text

from factrail.cli.output import plain, print_json
from factrail.cli.reports.layout import bar, duration, new_console, new_table
from factrail.evaluation.report import Report, Summary, options_of, warnings_about
from factrail.evaluation.tables import interval, percent, title
from factrail.evaluation.types import name_some
from factrail.models.generators import Usage

_MOST_GROUPS_IN_A_TABLE = 40
_FEW_GROUPS = 10
_LEAST_ITEMS_A_GROUP = 3
_CAUSES_SHOWN = 5
_THRESHOLDS_SHOWN = (0.02, 0.1, 0.3, 0.5, 0.7, 0.9, 0.98)


def print_report(report: Report, as_json: bool) -> None:
    """Print `report` on standard output."""
    if as_json:
        print_json(report.to_dict())
        return
    console = new_console()
    definition = report.run.definition
    data = name_some([Path(file).name for file in definition.plan.files], limit=3)
    console.print(plain(f"{definition.system_name} on {data}"), style="bold")
    for section in _sections(report, console):
        console.print()
        console.print(section)
    console.print()
    for note in _notes(report):
        console.print(note, soft_wrap=True)
    if definition.plan.benchmark == "fact-checking":
        _print_nemo_lines(report)


def _sections(report: Report, console: Console) -> Iterator[RenderableType]:
    decimals = 2 if report.n >= 5000 else 1
    for by, groups in reversed(list(report.breakdowns.items())):
        if len(groups) > _FEW_GROUPS and report.n < _LEAST_ITEMS_A_GROUP * len(groups):
            yield Text(f"By {by}: {len(groups):,} groups, too small to tell much. --json has them.", "dim")
        elif len(groups) > _MOST_GROUPS_IN_A_TABLE:
            yield _grid(by, groups, decimals)
        elif any(group.n < report.n for group in groups.values()):
            yield from _breakdown(by, groups, decimals, console)
    if curve := report.details.get("curve"):
        yield _curve(curve, console)
    if report.metrics:
        yield _overall(report, decimals, console)


def _overall(report: Report, decimals: int, console: Console) -> Table:
    table = new_table("Overall", "%", "95% interval", "n", "")
    sets = report.breakdowns.get("set", {}).values()
    for name, estimate in report.metrics.items():
        defining = sum(name in each.metrics for each in sets)
        mean = ", mean of sets" if defining == len(sets) else f", from {defining} of {len(sets)} sets"
        label = Text.assemble(title(name), (mean if len(sets) > 1 and name != "accuracy" else "", "dim"))
        value = Text(percent(estimate.value, decimals), style="bold")
        table.add_row(label, value, interval(estimate, decimals), f"{estimate.n:,}", bar(estimate.value, console))
    return table


def _breakdown(by: str, groups: Mapping[str, Summary], decimals: int, console: Console) -> Iterator[Table]:
    """As many tables as it takes to show every metric at the console's width."""
    columns: dict[str, list[Text]] = {}
    if any(group.errors for group in groups.values()):
        columns["Errors"] = [Text(f"{group.errors:,}", "red" if group.errors else "dim") for group in groups.values()]
    names = _distinct_metrics(list(groups.values()))
    for name in names:
        columns[title(name)] = [_cell(group, name, decimals) for group in groups.values()]
    if len(names) == 1:
        columns[""] = [bar(group.metrics[names[0]].value, console) for group in groups.values()]
    elif any(group.latency for group in groups.values()):
        times = (duration(group.latency["median"]) if group.latency else "-" for group in groups.values())
        columns["Median time"] = list(map(Text, times))

    labels = [plain(name, limit=40) for name in groups]
    room = console.width - max(len(by), *map(len, labels)) - len("  30,000")
    for page in _pages(columns, room):
        table = new_table(title(by), "n", *page)
        for label, group, *cells in zip(labels, groups.values(), *(columns[header] for header in page), strict=True):
            table.add_row(label, f"{group.n:,}", *cells)
        yield table


def _pages(columns: Mapping[str, Sequence[Text]], room: int) -> list[list[str]]:
    pages: list[list[str]] = [[]]
    used = 0
    for header, cells in columns.items():
        width = 2 + max(len(header), *map(len, cells))
        if used + width > room and pages[-1]:
            if not header:
                continue
            pages.append([])
            used = 0
        pages[-1].append(header)
        used += width
    return pages


def _distinct_metrics(groups: Sequence[Summary]) -> list[str]:
    """Where each group has one label, the accuracy on that label only repeats the accuracy."""
    names = list(dict.fromkeys(name for group in groups for name in group.metrics))
    repeats = all(estimate == group.metrics["accuracy"] for group in groups for estimate in group.metrics.values())
    return ["accuracy"] if repeats else names


def _grid(by: str, groups: Mapping[str, Summary], decimals: int) -> Group:
    width = max(len(plain(name, limit=40)) for name in groups)
    cells = []
    for name, group in sorted(groups.items(), key=lambda named: named[1].metrics["accuracy"].value):
        accuracy = percent(group.metrics["accuracy"].value, decimals).rjust(decimals + 4)
        cells.append(Text.assemble(f"{plain(name, limit=40):<{width}} {accuracy}", (f" of {group.n:,}", "dim")))
    return Group(Text(f"Accuracy by {by}, worst first", "bold"), Columns(cells, padding=(0, 4), column_first=True))


def _curve(points: Sequence[Mapping[str, float]], console: Console) -> Table:
    table = new_table("Threshold", "False blocks", "", "Missed", "")
    for point in points:
        if point["threshold"] in _THRESHOLDS_SHOWN:
            shares = point["false_block_rate"], point["miss_rate"]
            cells: list[RenderableType] = []
            for share in shares:
                cells += [percent(share), bar(share, console)]
            table.add_row(f"{point['threshold']:.2f}", *cells)
    return table


def _cell(group: Summary, name: str, decimals: int) -> Text:
    if (estimate := group.metrics.get(name)) is None:
        return Text("-", style="dim")
    detail = f"({interval(estimate)})".rjust(12) + f" of {estimate.n:,}" * (estimate.n != group.n)
    return Text.assemble(f"{percent(estimate.value, decimals)} ", (detail, "dim"))


def _notes(report: Report) -> Iterator[Text]:
    run = report.run
    yield Text(f"Run {run.id}: {report.n:,} items, {report.errors:,} in error.")
    if run.status != "finished":
        advice = f" To go on: factrail runs resume {run.id}" if run.status == "interrupted" else ""
        yield Text(f"It is {run.status}.{advice}", "yellow")
    yield from (Text(warning, "yellow") for warning in warnings_about(run))
    if options := options_of(run):
        yield Text(plain(f"Options: {', '.join(f'{name} {value}' for name, value in options.items())}."))
    if report.latency:
        median, p95 = duration(report.latency["median"]), duration(report.latency["p95"])
        yield Text(f"Time per item: median {median}, 95th percentile {p95}.")
    if run.usage:
        yield Text(f"LLM use: {Usage(**run.usage)}.")
    for reason, ids in run.definition.left_out.items():
        yield Text(plain(f"Rows with {reason}: {len(ids):,} ({name_some(ids, limit=10)})."))
    if spoiled := report.details.get("spoiled"):
        yield Text(
            f"Cases whose chain another case's edit changes, so that their gold answer is stale: {len(spoiled):,}."
        )
    if unparsed := [result for result in report.results if result.output.get("unparsed")]:
        first = f"{unparsed[0].item.id}: {unparsed[0].output['unparsed']}"
        yield Text(plain(f"Replies that name no one choice, and count as wrong: {len(unparsed):,}. {first}", limit=400))
    yield from _errors(report)


def _errors(report: Report) -> Iterator[Text]:
    causes = defaultdict(list)
    for result in report.results:
        if result.error:
            causes[result.error].append(result.item.id)
    for cause, ids in list(causes.items())[:_CAUSES_SHOWN]:
        yield Text(plain(f"Error in {name_some(ids, limit=3)}: {cause}", limit=400), "red")
    if len(causes) > _CAUSES_SHOWN:
        yield Text(f"There are {len(causes) - _CAUSES_SHOWN:,} more errors. --json lists them all.", "red")


def _print_nemo_lines(report: Report) -> None:
    """Exactly as NeMo Guardrails prints them, for the scripts that read them."""
    print()
    for label, name in (("Positive", "positive_accuracy"), ("Negative", "negative_accuracy"), ("Overall", "accuracy")):
        if name in report.metrics:
            print(f"{label} Accuracy: {round(report.metrics[name].value * 100, 4)}")
    if report.latency:
        print(f"---Time taken per sample:---\nAsk LLM:\t{report.latency['mean'] * 1000:.1f}ms")
