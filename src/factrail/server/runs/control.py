"""The routes that start, stop, resume and delete runs."""

from fastapi import APIRouter
from pydantic import Field

from factrail.answering.solvers.remote import solver_info
from factrail.errors import ModelError
from factrail.evaluation.runner import Evaluation
from factrail.evaluation.types import Plan
from factrail.server.bodies import Body, JsonRoute
from factrail.server.errors import ApiError, documented, refusing_with
from factrail.server.runs import schemas
from factrail.server.runs.choices import BenchmarkName
from factrail.server.runs.manager import TheRunManager
from factrail.server.runs.plans import with_own_negatives
from factrail.server.runs.schemas import AsciiJson
from factrail.server.settings import Settings
from factrail.server.state import TheSettings
from factrail.server.uploads import naming_only

router = APIRouter(prefix="/runs", route_class=JsonRoute, responses=documented(404, 409))


class NewRun(Body):
    """Every name is one that `GET /v1/benchmarks` lists."""

    benchmark: BenchmarkName
    data_sets: list[str] = Field(min_length=1, max_length=100, examples=[["bundled"]])
    system: str = Field(examples=["overlap"])
    num_samples: int | None = Field(None, ge=1, le=10**9, description="Ask only so many rows. The default is all.")
    seed: int = Field(0, ge=0, lt=2**32)
    own_negatives: bool = Field(False, description="In fact-checking, use the rows' incorrect_answer if they have one.")


@router.post("", status_code=202, response_model=schemas.Run)
def start_run(body: NewRun, run_manager: TheRunManager, settings: TheSettings) -> AsciiJson:
    """Read the data and start a run, which goes on in the server. Follow it with `GET /v1/runs/{run}`."""
    plan = run_manager.planner.new(body.benchmark, body.data_sets, body.system, body.num_samples, body.seed)
    _require_solver(plan, settings)
    with naming_only(plan.files):
        plan = with_own_negatives(plan) if body.own_negatives else plan
        return AsciiJson(run_manager.begin(lambda: Evaluation.start(run_manager.store, plan)), 202)


@router.post("/{run}/resume", status_code=202, response_model=schemas.Run)
def resume_run(run: str, run_manager: TheRunManager, settings: TheSettings) -> AsciiJson:
    """Ask the items that a run lacks or has in error, if this server offers its data and its system."""
    found = run_manager.find(run)

    def reopen() -> Evaluation:
        run_manager.require_idle(found)
        plan = run_manager.planner.resuming(found)
        _require_solver(plan, settings)
        return Evaluation.resume(run_manager.store, found.id, plan)

    with refusing_with(409), naming_only(found.definition.plan.files):
        return AsciiJson(run_manager.begin(reopen), 202)


@router.post("/{run}/cancel", response_model=schemas.Run)
def cancel_run(run: str, run_manager: TheRunManager) -> AsciiJson:
    """Stop a run that this server is running. It keeps its results, and can be resumed."""
    found = run_manager.find(run)
    run_manager.cancel(found)
    return AsciiJson(run_manager.describe(found.id))


@router.delete("/{run}", status_code=204)
def delete_run(run: str, run_manager: TheRunManager) -> None:
    """Remove a run that is not running, with its results."""
    found = run_manager.find(run)
    run_manager.require_idle(found)
    with refusing_with(409):
        run_manager.store.delete(found)


def _require_solver(plan: Plan, settings: Settings) -> None:
    """Without this, a solver that is away would give a run of nothing but errors."""
    if plan.system.get("solver") == settings.solver_url:
        try:
            solver_info(settings.solver_url)
        except ModelError as error:
            raise ApiError(409, str(error)) from None
