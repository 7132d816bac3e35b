"""The API of evaluations: what can be run, running it, and reading the stored runs."""

import shutil
from typing import TYPE_CHECKING, Annotated, Any, Literal

from fastapi import APIRouter, Query
from pydantic import Field

from factrail.evaluation.report import load_metrics
from factrail.evaluation.store import ResultFilter
from factrail.files.writing import storage_errors
from factrail.server.bodies import Body, JsonReply, JsonRoute
from factrail.server.errors import ApiError, documented, refusing_with
from factrail.server.paging import Limit, Offset, Selection
from factrail.server.runs import schemas
from factrail.server.runs.data_sets import DataSet, data_sets, store_upload
from factrail.server.runs.manager import TheRunManager
from factrail.server.runs.registry import BENCHMARKS
from factrail.server.state import TheSettings
from factrail.server.uploads import Content

router = APIRouter(prefix="/v1", tags=["runs"], route_class=JsonRoute)

if TYPE_CHECKING:
    BenchmarkName = str
else:
    BenchmarkName = Literal[*BENCHMARKS]

_FILE = {"required": True, "content": {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}}}


class NewRun(Body):
    """Every name is one that `GET /v1/benchmarks` lists."""

    benchmark: BenchmarkName
    data_sets: list[str] = Field(min_length=1, max_length=100, examples=[["bundled"]])
    system: str = Field(examples=["overlap"])
    num_samples: int | None = Field(None, ge=1, le=10**9, description="Ask only so many rows. The default is all.")
    seed: int = Field(0, ge=0, lt=2**32)
    own_negatives: bool = Field(False, description="In fact-checking, use the rows' incorrect_answer if they have one.")


@router.get("/benchmarks", response_model=schemas.Benchmarks)
def list_benchmarks(run_manager: TheRunManager, settings: TheSettings) -> JsonReply:
    """Each benchmark, with the data sets that there are now and the systems that it can test."""
    benchmarks = [
        {
            "name": name,
            "title": offer.title,
            "description": offer.description,
            "data_format": offer.data_format,
            "data_sets": [_described(data_set) for data_set in data_sets(name, settings.questions)],
            "systems": [
                {"id": system_id, "name": system.name, "description": system.description}
                for system_id, system in run_manager.planner.systems_of(name).items()
            ],
        }
        for name, offer in BENCHMARKS.items()
    ]
    return JsonReply({"benchmarks": benchmarks})


@router.post(
    "/benchmarks/{benchmark}/uploads",
    status_code=201,
    response_model=schemas.DataSet,
    responses=documented(404),
    openapi_extra={"requestBody": _FILE},
)
def upload_data_set(
    benchmark: BenchmarkName, name: Annotated[str, Query(examples=["rows.jsonl"])], content: Content
) -> JsonReply:
    """Keep the body as a data set. The extension of `name` gives its format. Its rows are read when a run starts."""
    return JsonReply(_described(store_upload(benchmark, name, content)), 201)


@router.delete("/benchmarks/{benchmark}/uploads/{data_set}", status_code=204, responses=documented(404))
def remove_data_set(benchmark: BenchmarkName, data_set: str) -> None:
    """Remove an upload. Its runs keep their items, but cannot be resumed."""
    uploads = {each.id: each.path for each in data_sets(benchmark, None) if each.origin == "uploaded"}
    if data_set not in uploads:
        raise ApiError(404, "There is no such upload. GET /v1/benchmarks lists them.")
    with storage_errors(uploads[data_set]):
        shutil.rmtree(uploads[data_set].parent)


@router.post("/runs", status_code=202, response_model=schemas.Run, responses=documented(404, 409))
def start_run(body: NewRun, run_manager: TheRunManager) -> JsonReply:
    """Read the data and start a run, which goes on in the server. Follow it with `GET /v1/runs/{run}`."""
    plan = run_manager.planner.new(body.benchmark, body.data_sets, body.system, body.num_samples, body.seed)
    return JsonReply(run_manager.start(plan, own_negatives=body.own_negatives), 202)


@router.post("/runs/{run}/resume", status_code=202, response_model=schemas.Run, responses=documented(404, 409))
def resume_run(run: str, run_manager: TheRunManager) -> JsonReply:
    """Ask the items that a run lacks or has in error, if this server offers its data and its system."""
    return JsonReply(run_manager.resume(run_manager.find(run)), 202)


@router.post("/runs/{run}/cancel", response_model=schemas.Run, responses=documented(404, 409))
def cancel_run(run: str, run_manager: TheRunManager) -> JsonReply:
    """Stop a run that this server is running. It keeps its results, and can be resumed."""
    found = run_manager.find(run)
    run_manager.cancel(found)
    return JsonReply(run_manager.describe(found.id))


@router.delete("/runs/{run}", status_code=204, responses=documented(404, 409))
def delete_run(run: str, run_manager: TheRunManager) -> None:
    """Remove a run that is not running, with its results."""
    found = run_manager.find(run)
    run_manager.require_idle(found)
    with refusing_with(409):
        run_manager.store.delete(found)


@router.get("/runs", response_model=schemas.Runs, responses=documented(404))
def list_runs(run_manager: TheRunManager, offset: Offset = 0, limit: Limit = 50) -> JsonReply:
    """The stored runs, the newest first."""
    return JsonReply({"total": run_manager.store.count(), "runs": run_manager.describe_newest(offset, limit)})


@router.get("/runs/{run}", response_model=schemas.Run, responses=documented(404))
def show_run(run: str, run_manager: TheRunManager) -> JsonReply:
    """How far a run has come, and its accuracy so far. This is cheap enough to poll."""
    return JsonReply(run_manager.describe(run))


@router.get("/runs/{run}/report", response_model=schemas.Report, responses=documented(404))
def show_report(run: str, run_manager: TheRunManager) -> JsonReply:
    """The metrics and breakdowns of the items that are done, with 95% intervals."""
    return JsonReply(load_metrics(run_manager.store, run_manager.find(run)))


@router.get("/runs/{run}/items", response_model=schemas.Items, responses=documented(404))
def list_items(
    run: str, run_manager: TheRunManager, chosen: Selection, outcome: ResultFilter = "all", last_first: bool = False
) -> JsonReply:
    """A page of a run's results. `failing` is any without full credit."""
    total, results = run_manager.store.page(
        run_manager.find(run), chosen.offset, chosen.limit, outcome=outcome, group=chosen.only(), last_first=last_first
    )
    return JsonReply({"total": total, "items": [result.to_dict() for result in results]})


def _described(data_set: DataSet) -> dict[str, Any]:
    return {name: getattr(data_set, name) for name in schemas.DataSet.__annotations__}
