"""The JSON that the routes of runs return, as the OpenAPI document describes it."""

from typing import Any

from pydantic import ConfigDict, with_config
from typing_extensions import TypedDict

from factrail.evaluation.intervals import Estimate
from factrail.evaluation.report import Summary
from factrail.evaluation.store import Status
from factrail.server.runs.data_sets import Origin


class DataSet(TypedDict):
    """One with a `problem` cannot be run."""

    id: str
    name: str
    description: str
    origin: Origin
    problem: str | None


class System(TypedDict):
    id: str
    name: str
    description: str


class Benchmark(TypedDict):
    name: str
    title: str
    description: str
    data_format: str
    data_sets: list[DataSet]
    systems: list[System]


class Benchmarks(TypedDict):
    benchmarks: list[Benchmark]


class Run(TypedDict):
    """`n` items of `total` are done. `failure` says why this server broke off the run, if it did.

    `labels` are for people: its threshold, corpus, sample, seed and options, in words.
    """

    run: str
    benchmark: str
    system: str
    files: list[str]
    labels: list[str]
    started: str
    status: Status
    total: int
    n: int
    errors: int
    accuracy: float | None
    can_cancel: bool
    failure: str | None


class Runs(TypedDict):
    total: int
    runs: list[Run]


@with_config(ConfigDict(extra="allow"))
class Report(TypedDict):
    """What `factrail runs show --json` prints, without `error_items`."""

    run: str
    benchmark: str
    n: int
    errors: int
    metrics: dict[str, Estimate]
    breakdowns: dict[str, dict[str, Summary]]


class Item(TypedDict):
    """A line of `factrail runs export`. The benchmark decides the keys of `inputs`, `expected` and `output`."""

    id: str
    credit: float
    error: str | None
    seconds: float | None
    source: str | None
    groups: dict[str, str]
    inputs: dict[str, Any]
    expected: dict[str, Any]
    output: dict[str, Any]


class Items(TypedDict):
    total: int
    items: list[Item]
