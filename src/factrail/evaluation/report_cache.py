"""A run's report as JSON, kept beside the store so that its page opens at once."""

import json
from contextlib import suppress
from typing import Any

import factrail
from factrail.errors import StorageError
from factrail.evaluation.report import Report, build_report
from factrail.evaluation.store import Run, RunStore
from factrail.files.writing import atomic_write

_FORMAT = 2


def load_metrics(store: RunStore, run: Run) -> dict[str, Any]:
    """A run's report as JSON, without its items in error. Resampling is slow, so it is done once for each state."""
    with suppress(OSError, ValueError, KeyError, TypeError):
        kept = json.loads(store.metrics_path(run).read_bytes())
        if kept["state"] == _state(run):
            return {**kept["metrics"], "status": run.status}
    return keep_metrics(store, build_report(run, store.results(run)))


def keep_metrics(store: RunStore, report: Report) -> dict[str, Any]:
    """Spare `load_metrics` its work, if the store can be written, and return what it would."""
    metrics = report.to_dict()
    del metrics["error_items"]
    with suppress(StorageError), atomic_write(store.metrics_path(report.run)) as stream:
        json.dump({"state": _state(report.run), "metrics": metrics}, stream)
    return metrics


def _state(run: Run) -> list[Any]:
    """A result is only ever added, or put in place of an error."""
    return [_FORMAT, factrail.__version__, run.done, run.errors, run.accuracy]
