"""What an evaluation is made of: the plan, its items, the system under test, and a result for each item."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

Output = Mapping[str, Any]
"""A system's reply to one item, as JSON. Each benchmark decides its keys."""

UNKNOWN = "<unknown>"
"""The value of a setting that cannot be learnt just now, such as the name of a server that is down."""


@dataclass(frozen=True, slots=True)
class Plan:
    """What to evaluate. It is stored with the run, so that any process can open the same system and go on."""

    benchmark: str
    files: Sequence[str] = ()
    system: Mapping[str, Any] = field(default_factory=dict)
    """The options that open the system under test."""
    options: Mapping[str, Any] = field(default_factory=dict)
    """The options that the benchmark reads its items with."""
    num_samples: int | None = None
    seed: int = 0
    output: str | None = None
    """Where the benchmark writes its own result files, if it has any."""


@dataclass(frozen=True, slots=True)
class Item:
    """One question for the system. Every field is JSON."""

    id: str
    inputs: Mapping[str, Any]
    expected: Mapping[str, Any]
    groups: Mapping[str, str] = field(default_factory=dict)
    """The item's group in each of the report's breakdowns, the coarsest breakdown first."""
    source: str | None = None
    """Items that share a source document are resampled together."""
    error: str | None = None
    """Why the item could not be prepared. It is never asked, and counts as an error."""


@dataclass(frozen=True, slots=True)
class Dataset:
    """The items that a benchmark read."""

    items: Sequence[Item]
    left_out: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """The ids of the rows that gave no item, by reason."""
    usage: Mapping[str, int] = field(default_factory=dict)
    """What an LLM spent on preparing the items."""
    open_system: "Callable[[Plan], System] | None" = None
    """In place of the benchmark's own, to use what has been read already."""


@dataclass(frozen=True, slots=True)
class System:
    """A system under test, ready to be asked."""

    name: str
    settings: Mapping[str, Any]
    """All that decides its replies, the model's revision included. A run resumes only with the same settings."""
    ask: Callable[[Item], Output]
    workers: int = 1
    usage: Callable[[], Mapping[str, int]] = dict
    """What an LLM has spent since the system was opened."""
    close: Callable[[], None] = lambda: None
    recorded: Callable[[Dataset, Sequence[Item]], None] | None = None
    """Set when the replies come from a file. Given the data and its sample, it refuses a file that does not fit."""
    observe: Callable[[Output], Mapping[str, Any]] = lambda output: {}
    """What can change while the system is open, as it is at this reply. A run stops if any of it does."""
    is_remote: bool = False
    """Whether `ask` only waits for another process, so that a cancelled run need not wait with it."""


@dataclass(frozen=True, slots=True)
class Result:
    """How the system did on one item. An item in error has no output and no credit."""

    item: Item
    output: Output
    credit: float
    seconds: float | None = None
    error: str | None = None

    def to_dict(self) -> dict[str, Any]:
        """The item and the reply, as `runs export` writes them."""
        item = self.item
        return {
            "id": item.id,
            "credit": self.credit,
            "error": self.error,
            "seconds": self.seconds,
            "source": item.source,
            "groups": item.groups,
            "inputs": item.inputs,
            "expected": item.expected,
            "output": self.output,
        }


def group_results(results: Sequence[Result]) -> dict[str, dict[str, list[Result]]]:
    """The results in each group of each breakdown, in the data's order."""
    breakdowns: dict[str, dict[str, list[Result]]] = defaultdict(lambda: defaultdict(list))
    for result in results:
        for by, name in result.item.groups.items():
            breakdowns[by][name].append(result)
    return {by: dict(groups) for by, groups in breakdowns.items()}


def name_some(names: Sequence[str], limit: int = 5) -> str:
    """The first few of `names`, and how many more there are."""
    more = f" and {len(names) - limit:,} more" if len(names) > limit else ""
    return ", ".join(names[:limit]) + more
