"""Checking one answer, or a batch of them."""

from typing import Annotated, Any, Self

from fastapi import APIRouter, Request
from fastapi.responses import JSONResponse
from pydantic import ConfigDict, Field, SkipValidation, model_validator
from pydantic_core import to_json
from typing_extensions import TypedDict

from factrail.checking import verdict
from factrail.checking.inputs import with_base
from factrail.errors import LimitError
from factrail.execution.local import map_in_order
from factrail.server.api.verdicts import Threshold, Verdict
from factrail.server.bodies import Body, Evidence, Question, RowId
from factrail.server.problems import Error, as_api_error, documented
from factrail.server.state import TheChecker, TheQueue, TheSettings
from factrail.server.turns import AbandonedError
from factrail.server.work import Job, QueuedRoute

router = APIRouter(prefix="/v1", tags=["checking"], route_class=QueuedRoute, responses=documented(429))


class Check(Body):
    """An answer, and its `evidence`, `"kb": true` or both."""

    model_config = ConfigDict(
        json_schema_extra={
            "anyOf": [
                {"required": ["evidence"], "properties": {"evidence": {"not": {"type": "null"}}}},
                {"required": ["kb"], "properties": {"kb": {"const": True}}},
            ],
            "examples": [{"answer": "Her pulse was 140.", "evidence": "Pulse today was 104."}],
        }
    )

    answer: str
    evidence: Evidence | None = Field(
        default=None, description="A text, a record, `{text, source}`, or a list of those."
    )
    kb: bool = Field(default=False, description="Use the server's knowledge base as evidence too.")
    question: Question | None = Field(
        default=None, description="The question, or the chat so far as `{role, content}`."
    )
    threshold: Threshold | None = Field(default=None, description="The default is the server's.")

    @model_validator(mode="after")
    def _has_evidence(self) -> Self:
        if not self.kb and self.evidence is None:
            raise ValueError('Give evidence, or "kb": true to use the knowledge base')
        return self


class Row(Check):
    """A check in a batch."""

    id: RowId | None = Field(
        default=None, description="Comes back with the result. The default is the row's number, from 1."
    )


class Batch(Body):
    """Checks that are independent of each other. Anything in `rows` that is no sound row gets an error of its own."""

    rows: list[Annotated[Row | Any, SkipValidation]]
    threshold: Threshold | None = Field(default=None, description="For the rows that give none.")


class RowVerdict(Verdict):
    """The verdict of a row."""

    id: str | int


class RowError(Error):
    """Why a row has no verdict."""

    id: str | int


class BatchResults(TypedDict):
    """One result for each row, in order."""

    results: list[RowVerdict | RowError]


@router.post("/check", response_model=Verdict)
async def check(body: Check, request: Request, queue: TheQueue) -> JSONResponse:
    """Judge each claim of an answer against its evidence. An answer that fails is a 200 too: read `passed`."""

    def work(job: Job) -> JSONResponse:
        with job.checking():
            return JSONResponse(verdict_of(body, request).to_dict())

    return await queue.run(request, work)


@router.post("/check/batch", response_model=BatchResults)
async def check_batch(
    body: Batch, request: Request, queue: TheQueue, checker: TheChecker, settings: TheSettings
) -> JSONResponse:
    """Check many answers. A row that cannot be checked gets an error, and does not fail the others."""
    if len(body.rows) > settings.max_batch_rows:
        raise LimitError(
            f"The batch has more than the limit of {settings.max_batch_rows:,} rows. Raise --max-batch-rows."
        )

    def work(job: Job) -> JSONResponse:
        def result(numbered: tuple[int, Any]) -> dict[str, Any]:
            with job.checking(len(to_json(numbered[1]))):
                return _row_result(*numbered, body.threshold, request)

        return JSONResponse({"results": list(map_in_order(result, enumerate(body.rows, 1), checker.threads))})

    return await queue.run(request, work)


def verdict_of(asked: Check, request: Request, threshold: float | None = None) -> verdict.Verdict:
    """Check with the server's checker, and count the verdict."""
    state = request.app.state
    evidence = with_base(asked.evidence, state.kb) if asked.kb else asked.evidence
    found: verdict.Verdict = state.checker.check(asked.answer, evidence, asked.question)
    found = found.at_threshold(asked.threshold or threshold or found.threshold)
    state.metrics.verdicts.labels(found.status).inc()
    return found


def _row_result(number: int, row: Any, threshold: float | None, request: Request) -> dict[str, Any]:
    name = row["id"] if isinstance(row, dict) and type(row.get("id")) in (str, int) else number
    try:
        return {"id": name, **verdict_of(Row.model_validate(row), request, threshold).to_dict()}
    except AbandonedError:
        raise
    except Exception as error:
        return {"id": name, **as_api_error(error).body}
