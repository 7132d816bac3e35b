"""The evaluations that a server is running, and the store that they write to."""

from functools import cached_property
from typing import Annotated, Any

from factrail.answering.solvers.remote import solver_info
from factrail.checking.checker import Checker
from factrail.errors import InputError, ModelError
from factrail.evaluation.runner import Evaluation
from factrail.evaluation.store import Run, RunStore
from factrail.evaluation.types import Plan
from factrail.server.background import BackgroundJobs
from factrail.server.errors import ApiError, refusing_with
from factrail.server.runs.labels import labels_of
from factrail.server.runs.plans import Planner, with_own_negatives
from factrail.server.runs.registry import offered_systems
from factrail.server.settings import Settings
from factrail.server.state import shared
from factrail.server.uploads import naming_only

MOST_AT_ONCE = 2


class RunManager:
    """Starts, stops and describes runs."""

    def __init__(self, checker: Checker, settings: Settings) -> None:
        self.planner = Planner(offered_systems(checker, settings), settings.questions)
        self.jobs = BackgroundJobs()
        self._solver_url = settings.solver_url

    @cached_property
    def store(self) -> RunStore:
        """Opened on first use, so that a server that only checks needs none."""
        return RunStore()

    def find(self, run_id: str) -> Run:
        """The run, or a 404."""
        try:
            return self.store.run(run_id)
        except InputError:
            raise ApiError(404, f"There is no run {run_id[:100]!r}. It may have been deleted.") from None

    def describe(self, run_id: str) -> dict[str, Any]:
        """A run as JSON, or a 404."""
        # Looked at first: a job that ends during the read counts as running, so no run is done with stale metrics.
        ours = set(self.jobs.running)
        return self._described(self.find(run_id), ours)

    def describe_newest(self, offset: int, limit: int) -> list[dict[str, Any]]:
        """A page of the runs as JSON."""
        ours = set(self.jobs.running)
        return [self._described(run, ours) for run in self.store.runs(limit, offset)]

    def require_idle(self, run: Run) -> None:
        """Refuse a run that this process or another is working on."""
        if run.id in self.jobs.running or run.status == "running":
            raise ApiError(409, f"Run {run.id} is still running. Wait for it, or stop it first.")

    def start(self, plan: Plan, *, own_negatives: bool) -> dict[str, Any]:
        """Read the plan's data, leave it running, and describe the run."""
        self._require_solver(plan)
        with naming_only(plan.files), self.jobs.lock:
            self._require_room()
            return self._begin(Evaluation.start(self.store, with_own_negatives(plan) if own_negatives else plan))

    def resume(self, run: Run) -> dict[str, Any]:
        """Go on with a stored run, and describe it."""
        with refusing_with(409), naming_only(run.definition.plan.files), self.jobs.lock:
            self._require_room()
            self.require_idle(run)
            plan = self.planner.resuming(run)
            self._require_solver(plan)
            return self._begin(Evaluation.resume(self.store, run.id, plan))

    def cancel(self, run: Run) -> None:
        """Stop a run after the items that it is asking, and wait for that. A solver that hangs is not waited for."""
        if run.id not in self.jobs.running and run.status == "running":
            raise ApiError(409, f"Another process is running {run.id}. Stop it there.")
        self.jobs.cancel(run.id)

    def close(self) -> None:
        """Stop every run where it can be resumed."""
        self.jobs.close()
        if "store" in vars(self):
            self.store.close()

    def _require_room(self) -> None:
        if len(running := list(self.jobs.running)) >= MOST_AT_ONCE:
            raise ApiError(409, f"The server is running {' and '.join(running)}. Wait for one, or cancel it.")

    def _require_solver(self, plan: Plan) -> None:
        """Without this, a solver that is away would give a run of nothing but errors."""
        if plan.system.get("solver") == self._solver_url:
            try:
                solver_info(self._solver_url)
            except ModelError as error:
                raise ApiError(409, str(error)) from None

    def _begin(self, evaluation: Evaluation) -> dict[str, Any]:
        run = evaluation.run
        self.jobs.start(run.id, lambda cancel: evaluation.finish(cancel=cancel))
        return self._described(run, {run.id})

    def _described(self, run: Run, ours: set[str]) -> dict[str, Any]:
        """The store cannot know of a run that is about to begin, or that is asking its errors again."""
        return run.to_dict() | {
            "status": "running" if run.id in ours else run.status,
            "can_cancel": run.id in ours,
            "failure": self.jobs.failures.get(run.id),
            "labels": labels_of(run),
        }


TheRunManager = Annotated[RunManager, shared("run_manager")]
