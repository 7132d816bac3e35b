"""The routes that read stored runs. Items come a page at a time, so that no reply grows with the run."""

from dataclasses import dataclass
from typing import Annotated

from fastapi import APIRouter, Depends, Query

from factrail.errors import InputError
from factrail.evaluation.figures import load_figures
from factrail.evaluation.store import Outcome
from factrail.server.problems import documented
from factrail.server.runs import shapes
from factrail.server.runs.bench import TheBench
from factrail.server.runs.shapes import AsciiJson

router = APIRouter(prefix="/runs", responses=documented(404))

Offset = Annotated[int, Query(ge=0, le=10**9)]
Limit = Annotated[int, Query(ge=1, le=200)]


@dataclass
class _Selection:
    by: Annotated[str | None, Query(description="A breakdown, such as subcase. It needs `group`.")] = None
    group: Annotated[str | None, Query(description="Only the items in this group of `by`.")] = None
    offset: Offset = 0
    limit: Limit = 50

    def only(self) -> tuple[str, str] | None:
        if self.by is None and self.group is None:
            return None
        if self.by is None or self.group is None:
            raise InputError("Give both by and group, or neither.")
        return self.by, self.group


Selection = Annotated[_Selection, Depends()]


@router.get("", response_model=shapes.Runs)
def list_runs(bench: TheBench, offset: Offset = 0, limit: Limit = 50) -> AsciiJson:
    """The stored runs, the newest first."""
    return AsciiJson({"total": bench.store.count(), "runs": bench.describe_newest(offset, limit)})


@router.get("/{run}", response_model=shapes.Run)
def show_run(run: str, bench: TheBench) -> AsciiJson:
    """How far a run has come, and its accuracy so far. This is cheap enough to poll."""
    return AsciiJson(bench.describe(run))


@router.get("/{run}/report", response_model=shapes.Report)
def show_report(run: str, bench: TheBench) -> AsciiJson:
    """The metrics and breakdowns of the items that are done, with 95% intervals."""
    return AsciiJson(load_figures(bench.store, bench.find(run)))


@router.get("/{run}/items", response_model=shapes.Items)
def list_items(
    run: str, bench: TheBench, chosen: Selection, outcome: Outcome = "all", last_first: bool = False
) -> AsciiJson:
    """A page of a run's results. `failing` is any without full credit."""
    total, results = bench.store.page(
        bench.find(run), chosen.offset, chosen.limit, outcome=outcome, group=chosen.only(), last_first=last_first
    )
    return AsciiJson({"total": total, "items": [result.to_dict() for result in results]})
