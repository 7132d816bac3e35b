"""Checking one answer, or a batch of them."""

from typing import Annotated, Any, Self

from fastapi import APIRouter, Request
from fastapi.responses import JSONResponse
from pydantic import ConfigDict, Field, SkipValidation, model_validator
from pydantic_core import to_json
from typing_extensions import TypedDict

from factrail.checking.inputs import with_base
from factrail.errors import LimitError
from factrail.execution.local import map_in_order
from factrail.guard.guard import Guard
from factrail.guard.outcome import OnFail, Outcome, OutcomeJson
from factrail.server.bodies import Body, Evidence, Messages, QuestionOrChat, RowId
from factrail.server.errors import Error, as_api_error, documented
from factrail.server.scheduler import AbandonedError
from factrail.server.state import TheChecker, TheQueue, TheSettings
from factrail.server.work import Job, QueuedRoute, queued

Threshold = Annotated[float, Field(gt=0, le=1)]

router = APIRouter(prefix="/v1", tags=["checking"], route_class=QueuedRoute, responses=documented(429))

_GIVEN: Any = {"not": {"type": "null"}}


class Check(Body):
    """An `answer` with its `evidence`, `"kb": true` or both; or a chat's `messages`."""

    model_config = ConfigDict(
        json_schema_extra={
            "anyOf": [
                {"required": ["answer", "evidence"], "properties": {"answer": _GIVEN, "evidence": _GIVEN}},
                {"required": ["answer", "kb"], "properties": {"answer": _GIVEN, "kb": {"const": True}}},
                {"required": ["messages"], "properties": {"messages": _GIVEN}},
            ],
            "examples": [{"answer": "Her pulse was 140.", "evidence": "Pulse today was 104."}],
        }
    )

    answer: str | None = None
    messages: Messages | None = Field(
        default=None, description="A chat. Its last reply is checked against its system, developer and tool messages."
    )
    every_reply: bool = Field(default=False, description="Check every reply in `messages`.")
    user_evidence: bool = Field(default=False, description="Count the user's `messages` as evidence too.")
    evidence: Evidence | None = Field(
        default=None, description="A text, a record, `{text, source}`, or a list of those."
    )
    kb: bool = Field(default=False, description="Use the server's knowledge base as evidence too.")
    question: QuestionOrChat | None = Field(
        default=None, description="The question, or the chat so far as `{role, content}`."
    )
    threshold: Threshold | None = Field(default=None, description="The default is the server's.")
    on_fail: OnFail | None = Field(default=None, description="The default is the server's.")

    @model_validator(mode="after")
    def _has_answer_and_evidence(self) -> Self:
        if self.messages is not None:
            if self.answer is not None or self.question is not None:
                raise ValueError("messages hold the answer and its question, so give neither beside them")
        elif self.answer is None:
            raise ValueError("Give an answer, or the messages of a chat")
        elif self.every_reply or self.user_evidence:
            raise ValueError("every_reply and user_evidence need messages")
        elif not self.kb and self.evidence is None:
            raise ValueError('Give evidence, or "kb": true to use the knowledge base')
        return self


class Row(Check):
    """A check in a batch."""

    id: RowId | None = Field(
        default=None, description="Comes back with the result. The default is the row's number, from 1."
    )


class Batch(Body):
    """Checks that are independent of each other. Anything in `rows` that is no valid row gets an error of its own."""

    rows: list[Annotated[Row | Any, SkipValidation]]
    threshold: Threshold | None = Field(default=None, description="For the rows that give none.")


class RowVerdict(OutcomeJson):
    """The verdict of a row."""

    id: str | int


class RowError(Error):
    """Why a row has no verdict."""

    id: str | int


class BatchResults(TypedDict):
    """One result for each row, in order."""

    results: list[RowVerdict | RowError]


@router.post("/check", response_model=OutcomeJson)
@queued(Job.checking)
def check(body: Check, request: Request) -> dict[str, Any]:
    """Judge each claim of an answer against its evidence. An answer that fails is a 200 too: read `passed`."""
    return outcome_of(body, request).to_dict()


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


def outcome_of(asked: Check, request: Request, threshold: float | None = None) -> Outcome:
    """Check with the server's guard, and count the outcome."""
    state = request.app.state
    guard: Guard = state.guard.with_options(on_fail=asked.on_fail, threshold=asked.threshold or threshold)
    evidence: Any = with_base(asked.evidence, state.kb) if asked.kb else asked.evidence
    if asked.messages is None:
        outcome = guard.check(asked.answer or "", evidence, asked.question)
    else:
        options = {"every_reply": asked.every_reply, "user_evidence": asked.user_evidence}
        outcome = guard.check_chat(asked.messages, evidence, **options)
    state.metrics.record(request.scope, outcome)
    return outcome


def _row_result(number: int, row: Any, threshold: float | None, request: Request) -> dict[str, Any]:
    name = row["id"] if isinstance(row, dict) and type(row.get("id")) in (str, int) else number
    try:
        return {"id": name, **outcome_of(Row.model_validate(row), request, threshold).to_dict()}
    except AbandonedError:
        raise
    except Exception as error:
        return {"id": name, **as_api_error(error).body}
