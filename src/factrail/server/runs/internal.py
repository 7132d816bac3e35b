"""The routes that serve only our own pages. They are no promise, so the OpenAPI document leaves them out."""

from functools import lru_cache
from typing import Annotated, Literal

from fastapi import APIRouter, Depends
from fastapi.responses import HTMLResponse

from factrail.answering.solvers.remote import solver_info
from factrail.errors import ModelError
from factrail.evaluation.comparison import Comparison, compare
from factrail.evaluation.store import RunStore
from factrail.models.generators import public_url
from factrail.server.bodies import JsonReply
from factrail.server.errors import refusing_with
from factrail.server.pages.saving import saved_page
from factrail.server.paging import Selection
from factrail.server.runs.data_sets import store_upload
from factrail.server.runs.manager import TheRunManager
from factrail.server.runs.plans import require_readable
from factrail.server.runs.routes import BenchmarkName
from factrail.server.state import TheSettings
from factrail.server.uploads import ChosenColumns, Content, asking_for_columns
from factrail.server.work import Job, queued

router = APIRouter(prefix="/internal", include_in_schema=False)


def _compared(run: str, other: str, run_manager: TheRunManager) -> Comparison:
    first, second = run_manager.find(run), run_manager.find(other)
    with refusing_with(409):
        return _compare_once(
            run_manager.store, first.id, second.id, first.done, first.errors, second.done, second.errors
        )


@lru_cache(maxsize=2)
def _compare_once(store: RunStore, first: str, second: str, *progress: int) -> Comparison:
    return compare(store, first, second)


Compared = Annotated[Comparison, Depends(_compared)]


@router.post("/benchmarks/{benchmark}/uploads")
@queued(Job.unpacking)
def upload_readable(benchmark: BenchmarkName, name: str, content: Content, columns: ChosenColumns) -> dict[str, str]:
    """Keep the body as a data set if its rows can be read, and give its `id`."""
    with asking_for_columns():
        require_readable(benchmark, name, content, columns)
    return {"id": store_upload(benchmark, name, content, columns).id}


@router.get("/solver")
def show_solver(settings: TheSettings) -> JsonReply:
    """The `name` of the solver that answers at `--solver-url` just now, or else the `problem`."""
    solver = {"url": public_url(settings.solver_url), "name": None, "problem": None}
    try:
        return JsonReply(solver | {"name": solver_info(settings.solver_url)})
    except ModelError as error:
        return JsonReply(solver | {"problem": str(error)})


@router.get("/runs/{run}/export")
def export_run(run: str, run_manager: TheRunManager) -> HTMLResponse:
    """The run's page as one self-contained HTML file."""
    found = run_manager.find(run)
    page = saved_page(run_manager.store, found, run_manager.store.results(found))
    return HTMLResponse(page, headers={"Content-Disposition": f'attachment; filename="{found.id}.html"'})


@router.get("/runs/{run}/comparison/{other}")
def compare_runs(comparison: Compared) -> JsonReply:
    """What `factrail runs compare --json` prints, with the items `fixed` and `broken` counted and not listed."""
    return JsonReply(comparison.to_dict() | {"fixed": len(comparison.fixed), "broken": len(comparison.broken)})


@router.get("/runs/{run}/comparison/{other}/items")
def list_changed_items(comparison: Compared, change: Literal["fixed", "broken"], chosen: Selection) -> JsonReply:
    """A page of the items that `other` fixed, or broke."""
    pairs = comparison.fixed if change == "fixed" else comparison.broken
    if group := chosen.only():
        pairs = [pair for pair in pairs if group in pair.first.item.groups.items()]
    page = pairs[chosen.offset : chosen.offset + chosen.limit]
    items = [{"first": first.to_dict(), "second": second.to_dict()} for first, second in page]
    return JsonReply({"total": len(pairs), "items": items})
