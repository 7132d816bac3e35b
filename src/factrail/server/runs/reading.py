"""The routes that read stored runs. Items come a page at a time, so that no reply grows with the run."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Annotated, Literal

from fastapi import APIRouter, Depends, Query, Response
from fastapi.responses import HTMLResponse

from factrail.errors import InputError
from factrail.evaluation.comparison import Comparison, compare
from factrail.evaluation.report import load_figures
from factrail.evaluation.store import Outcome, RunStore
from factrail.server.pages.saving import saved_page
from factrail.server.problems import documented, refusing_with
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


def _compared(run: str, other: str, bench: TheBench) -> Comparison:
    first, second = bench.find(run), bench.find(other)
    with refusing_with(409):
        return _compare_once(bench.store, first.id, second.id, first.done, first.errors, second.done, second.errors)


@lru_cache(maxsize=2)
def _compare_once(store: RunStore, first: str, second: str, *progress: int) -> Comparison:
    return compare(store, first, second)


Selection = Annotated[_Selection, Depends()]
Compared = Annotated[Comparison, Depends(_compared)]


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


@router.get("/{run}/export", response_class=Response, responses={200: {"content": {"text/html": {}}}})
def export_run(run: str, bench: TheBench) -> HTMLResponse:
    """The run's page as one self-contained HTML file."""
    found = bench.find(run)
    page = saved_page(bench.store, found, bench.store.results(found))
    return HTMLResponse(page, headers={"Content-Disposition": f'attachment; filename="{found.id}.html"'})


@router.get("/{run}/comparison/{other}", response_model=shapes.Comparison, responses=documented(409))
def compare_runs(comparison: Compared) -> AsciiJson:
    """How `other` differs from `run`, on the items that they share."""
    return AsciiJson(comparison.to_dict() | {"fixed": len(comparison.fixed), "broken": len(comparison.broken)})


@router.get("/{run}/comparison/{other}/items", response_model=shapes.ChangedItems, responses=documented(409))
def list_changed_items(comparison: Compared, change: Literal["fixed", "broken"], chosen: Selection) -> AsciiJson:
    """A page of the items that `other` fixed, or broke."""
    pairs = comparison.fixed if change == "fixed" else comparison.broken
    if group := chosen.only():
        pairs = [pair for pair in pairs if group in pair.first.item.groups.items()]
    page = pairs[chosen.offset : chosen.offset + chosen.limit]
    items = [{"first": first.to_dict(), "second": second.to_dict()} for first, second in page]
    return AsciiJson({"total": len(pairs), "items": items})
