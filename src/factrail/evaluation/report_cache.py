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


def load_figures(store: RunStore, run: Run) -> dict[str, Any]:
    """A run's report as JSON, without its items in error. Resampling is slow, so it is done once for each state."""
    with suppress(OSError, ValueError, KeyError, TypeError):
        kept = json.loads(store.figures_path(run).read_bytes())
        if kept["state"] == _state(run):
            return {**kept["figures"], "status": run.status}
    return keep_figures(store, build_report(run, store.results(run)))


def keep_figures(store: RunStore, report: Report) -> dict[str, Any]:
    """Spare `load_figures` its work, if the store can be written, and return what it would."""
    figures = report.to_dict()
    del figures["error_items"]
    with suppress(StorageError), atomic_write(store.figures_path(report.run)) as stream:
        json.dump({"state": _state(report.run), "figures": figures}, stream)
    return figures


def _state(run: Run) -> list[Any]:
    """A result is only ever added, or put in place of an error."""
    return [_FORMAT, factrail.__version__, run.done, run.errors, run.accuracy]
