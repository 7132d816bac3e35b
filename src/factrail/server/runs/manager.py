"""The evaluations that a server is running, each in a thread of its own, and the store that they write to."""

import threading
from collections.abc import Callable
from functools import cached_property
from typing import Annotated, Any, NamedTuple

from factrail.checking.checker import Checker
from factrail.errors import InputError
from factrail.evaluation.runner import Evaluation
from factrail.evaluation.store import Run, RunStore
from factrail.server.errors import ApiError, as_api_error
from factrail.server.runs.labels import labels_of
from factrail.server.runs.plans import Planner
from factrail.server.runs.registry import offered_systems
from factrail.server.settings import Settings
from factrail.server.state import shared

MOST_AT_ONCE = 2


class _Job(NamedTuple):
    thread: threading.Thread
    cancel: threading.Event


class RunManager:
    """A run belongs to the server and not to a request, so it goes on when its client has gone."""

    def __init__(self, checker: Checker, settings: Settings) -> None:
        self.planner = Planner(offered_systems(checker, settings), settings.questions)
        self._jobs: dict[str, _Job] = {}
        self._failures: dict[str, str] = {}
        self._starting = threading.Lock()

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
        return self._describe(lambda: [self.find(run_id)])[0]

    def describe_newest(self, offset: int, limit: int) -> list[dict[str, Any]]:
        """A page of the runs as JSON."""
        return self._describe(lambda: self.store.runs(limit, offset))

    def require_idle(self, run: Run) -> None:
        """Refuse a run that this process or another is working on."""
        if run.id in self._jobs or run.status == "running":
            raise ApiError(409, f"Run {run.id} is still running. Wait for it, or stop it first.")

    def begin(self, open_evaluation: Callable[[], Evaluation]) -> dict[str, Any]:
        """Open an evaluation, leave it running, and describe it."""
        with self._starting:
            if len(running := list(self._jobs)) >= MOST_AT_ONCE:
                raise ApiError(409, f"The server is running {' and '.join(running)}. Wait for one, or cancel it.")
            evaluation, cancel = open_evaluation(), threading.Event()
            thread = threading.Thread(target=self._finish, args=(evaluation, cancel), name="factrail-evaluation")
            self._jobs[evaluation.run.id] = _Job(thread, cancel)
            self._failures.pop(evaluation.run.id, None)
            (described,) = self._describe(lambda: [evaluation.run])
            thread.start()
        return described

    def cancel(self, run: Run) -> None:
        """Stop a run after the items that it is asking, and wait for that. A solver that hangs is not waited for."""
        if job := self._jobs.get(run.id):
            job.cancel.set()
            job.thread.join()
        elif run.status == "running":
            raise ApiError(409, f"Another process is running {run.id}. Stop it there.")

    def close(self) -> None:
        """Stop every run where it can be resumed."""
        with self._starting:
            jobs = list(self._jobs.values())
            for job in jobs:
                job.cancel.set()
            for job in jobs:
                job.thread.join()
        if "store" in vars(self):
            self.store.close()

    def _describe(self, read: Callable[[], list[Run]]) -> list[dict[str, Any]]:
        """The store cannot know of a run that is about to begin, or that is asking its errors again."""
        # A job that ends during the read counts as running, so that a run is never done with stale metrics.
        ours = set(self._jobs)
        return [
            run.to_dict()
            | {"status": "running" if run.id in ours else run.status}
            | {"can_cancel": run.id in ours, "failure": self._failures.get(run.id), "labels": labels_of(run)}
            for run in read()
        ]

    def _finish(self, evaluation: Evaluation, cancel: threading.Event) -> None:
        try:
            evaluation.finish(cancel=cancel)
        except Exception as error:
            self._failures[evaluation.run.id] = as_api_error(error).body["error"]
        finally:
            del self._jobs[evaluation.run.id]


TheRunManager = Annotated[RunManager, shared("run_manager")]
