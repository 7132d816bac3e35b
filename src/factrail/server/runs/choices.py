"""The routes that say what can be run, and take uploads."""

import asyncio
import shutil
from typing import TYPE_CHECKING, Annotated, Any, Literal

from fastapi import APIRouter, Query, Request

from factrail.files.writing import storage_errors
from factrail.server.errors import ApiError, documented
from factrail.server.runs import schemas
from factrail.server.runs.data_sets import DataSet, data_sets, store_upload
from factrail.server.runs.manager import TheRunManager
from factrail.server.runs.registry import BENCHMARKS
from factrail.server.runs.schemas import AsciiJson
from factrail.server.state import TheSettings

router = APIRouter()

if TYPE_CHECKING:
    BenchmarkName = str
else:
    BenchmarkName = Literal[*BENCHMARKS]

_FILE = {"required": True, "content": {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}}}


@router.get("/benchmarks", response_model=schemas.Benchmarks)
def list_benchmarks(run_manager: TheRunManager, settings: TheSettings) -> AsciiJson:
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
    return AsciiJson({"benchmarks": benchmarks})


@router.post(
    "/benchmarks/{benchmark}/uploads",
    status_code=201,
    response_model=schemas.DataSet,
    responses=documented(404),
    openapi_extra={"requestBody": _FILE},
)
async def upload_data_set(
    benchmark: BenchmarkName, name: Annotated[str, Query(examples=["rows.jsonl"])], request: Request
) -> AsciiJson:
    """Keep the body as a data set. The extension of `name` gives its format. Its rows are read when a run starts."""
    return AsciiJson(_described(await asyncio.to_thread(store_upload, benchmark, name, await request.body())), 201)


@router.delete("/benchmarks/{benchmark}/uploads/{data_set}", status_code=204, responses=documented(404))
def remove_data_set(benchmark: BenchmarkName, data_set: str) -> None:
    """Remove an upload. Its runs keep their items, but cannot be resumed."""
    uploads = {each.id: each.path for each in data_sets(benchmark, None) if each.origin == "uploaded"}
    if data_set not in uploads:
        raise ApiError(404, "There is no such upload. GET /v1/benchmarks lists them.")
    with storage_errors(uploads[data_set]):
        shutil.rmtree(uploads[data_set].parent)


def _described(data_set: DataSet) -> dict[str, Any]:
    return {name: getattr(data_set, name) for name in schemas.DataSet.__annotations__}
