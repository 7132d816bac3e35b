"""Claims about the cells of a Markdown table, and comparisons between its rows."""

from collections.abc import Callable
from dataclasses import dataclass
from random import Random

from .rows import Pair
from .templates import distinct, fill, load


@dataclass(frozen=True, slots=True)
class _Column:
    header: str
    values: str
    phrase: str
    highest: str
    lowest: str
    higher: str
    lower: str


def table_pair(rng: Random) -> Pair:
    """A claim about a table, and the table again with cells exchanged."""
    topic = rng.choice(load("tables")["table"])
    names = distinct(rng, topic["name"], rng.randint(3, 5))
    columns = [_Column(*entry) for entry in rng.sample(topic["columns"], len(topic["columns"]))]
    cells = {column.header: sorted(distinct(rng, column.values, len(names)), key=_amount) for column in columns}
    for column in columns[1:]:
        rng.shuffle(cells[column.header])
    header, affirmed, denied = topic["flag"]
    cells[header] = rng.choices(["Yes", "No"], k=len(names))
    if rng.random() < 0.25:
        claim, cells[header], wrong = _flag_claim(rng, names, topic["noun"], affirmed, denied)
    else:
        header = columns[0].header
        claim, wrong = _number_claim(rng, names, topic["noun"], columns[0], cells[header])
    render = _renderer(rng, topic["noun"].capitalize(), names, list(cells))
    return Pair(claim, render(cells), render(cells | {header: wrong}), "contradicted")


def _number_claim(
    rng: Random, names: list[str], noun: str, column: _Column, rising: list[str]
) -> tuple[str, list[str]]:
    low, high = sorted(rng.sample(range(len(names)), 2))
    last = len(names) - 1
    scope = fill(rng, f"<of the {noun}s listed,|among these {noun}s,|in the table,|>")
    options = [
        (f"{names[low]} {fill(rng, column.phrase, {'x': f'[{rising[low]}]'})}", low, high),
        (f"{names[high]} {fill(rng, column.phrase, {'x': f'[{rising[high]}]'})}", low, high),
        (f"{scope} {names[last]} [{fill(rng, column.highest)}]", low, last),
        (f"{scope} {names[0]} [{fill(rng, column.lowest)}]", 0, high),
        (f"{names[high]} [{fill(rng, column.higher)}] than {names[low]}", low, high),
        (f"{names[low]} [{fill(rng, column.lower)}] than {names[high]}", low, high),
    ]
    ((claim, one, other),) = rng.choices(options, [3, 3, 1, 1, 1, 1])
    wrong = list(rising)
    wrong[one], wrong[other] = wrong[other], wrong[one]
    return claim, wrong


def _flag_claim(rng: Random, names: list[str], noun: str, has: str, lacks: str) -> tuple[str, list[str], list[str]]:
    others = len(names) - 1
    mixed = rng.choices(["Yes", "No"], k=others - 1)
    claim, right, flipped = rng.choice(
        [
            (f"[<every|each>] {noun} <listed|in the table> {has}", ["Yes"] * len(names), [0]),
            (f"[none] of the {noun}s <listed|in the table> {has}", ["No"] * len(names), [0]),
            (f"of these {noun}s, [only] {names[0]} {has}", ["Yes"] + ["No"] * others, [1]),
            (f"{names[0]} [{has}]", ["Yes", "No", *mixed], [0, 1]),
            (f"{names[0]} [{lacks}]", ["No", "Yes", *mixed], [0, 1]),
        ]
    )
    wrong = [{"Yes": "No", "No": "Yes"}[cell] if row in flipped else cell for row, cell in enumerate(right)]
    return fill(rng, claim), right, wrong


def _renderer(rng: Random, noun: str, names: list[str], headers: list[str]) -> Callable[[dict[str, list[str]]], str]:
    headers = rng.sample(headers, len(headers))
    order = rng.sample(range(len(names)), len(names))

    def render(cells: dict[str, list[str]]) -> str:
        lines = [[noun, *headers], ["---"] * (len(headers) + 1)]
        lines += [[names[row], *(cells[header][row] for header in headers)] for row in order]
        return "\n".join(f"| {' | '.join(line)} |" for line in lines)

    return render


def _amount(cell: str) -> int:
    return int("".join(filter(str.isdigit, cell)))
