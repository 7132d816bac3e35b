"""The routes that read stored runs. Items come a page at a time, so that no reply grows with the run."""

from dataclasses import dataclass
from typing import Annotated

from fastapi import APIRouter, Depends, Query

from factrail.errors import InputError
from factrail.evaluation.report import load_metrics
from factrail.evaluation.store import Outcome
from factrail.server.errors import documented
from factrail.server.runs import schemas
from factrail.server.runs.manager import TheRunManager
from factrail.server.runs.schemas import AsciiJson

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


@router.get("", response_model=schemas.Runs)
def list_runs(run_manager: TheRunManager, offset: Offset = 0, limit: Limit = 50) -> AsciiJson:
    """The stored runs, the newest first."""
    return AsciiJson({"total": run_manager.store.count(), "runs": run_manager.describe_newest(offset, limit)})


@router.get("/{run}", response_model=schemas.Run)
def show_run(run: str, run_manager: TheRunManager) -> AsciiJson:
    """How far a run has come, and its accuracy so far. This is cheap enough to poll."""
    return AsciiJson(run_manager.describe(run))


@router.get("/{run}/report", response_model=schemas.Report)
def show_report(run: str, run_manager: TheRunManager) -> AsciiJson:
    """The metrics and breakdowns of the items that are done, with 95% intervals."""
    return AsciiJson(load_metrics(run_manager.store, run_manager.find(run)))


@router.get("/{run}/items", response_model=schemas.Items)
def list_items(
    run: str, run_manager: TheRunManager, chosen: Selection, outcome: Outcome = "all", last_first: bool = False
) -> AsciiJson:
    """A page of a run's results. `failing` is any without full credit."""
    total, results = run_manager.store.page(
        run_manager.find(run), chosen.offset, chosen.limit, outcome=outcome, group=chosen.only(), last_first=last_first
    )
    return AsciiJson({"total": total, "items": [result.to_dict() for result in results]})
