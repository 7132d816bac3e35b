"""Checking every row of a file, in a way that survives being stopped."""

from collections import Counter
from collections.abc import Callable, Generator, Iterator, Mapping
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

from factrail import __version__
from factrail.checking.checker import Checker
from factrail.errors import FactrailError, InputError
from factrail.execution.cluster import require_cluster
from factrail.execution.distributed import in_order, map_on_ray
from factrail.execution.local import map_in_order
from factrail.execution.worker import Job
from factrail.files.encoding import chosen_encoding
from factrail.files.fields import ANSWER, EVIDENCE, ID, QUESTION
from factrail.files.journal import open_journal
from factrail.files.rows import Row, read_rows
from factrail.files.writing import file_sha256, require_distinct
from factrail.progress import progress

_ERRORS_KEPT = 5


@dataclass(frozen=True)
class BatchSummary:
    """What an output holds, earlier runs' rows included."""

    rows: int
    resumed: int
    """The rows that were done before this run."""
    passed: int
    failed: int
    errors: int
    statuses: dict[str, int]
    first_errors: tuple[str, ...]


def check_file(
    source: str | Path,
    output: str | Path,
    checker: Checker | Callable[[], Checker] = Checker,
    *,
    columns: Mapping[str, str] | None = None,
    overwrite: bool = False,
    ray: str | None = None,
    ray_threads: int = 1,
) -> BatchSummary:
    """Write one line to `output` for each row of `source`, in order: `id` and the verdict's keys, or `id` and `error`.

    A run that was stopped goes on where it stopped, if the input and the settings are the same.

    Args:
        source: A file of rows with an answer, evidence, and perhaps a question and an id.
        output: A JSON Lines file.
        checker: A checker, or a function that makes one. It is called only once the files are found to be in order.
        columns: The column of any field whose name is not a usual one.
        overwrite: Start again, and replace whatever `output` holds.
        ray: Check on a Ray cluster: `local`, `auto` or HOST:PORT. `checker` must be a function, for each worker.
        ray_threads: The CPUs of each of Ray's workers.
    """
    if ray is not None:
        if not callable(checker):
            raise InputError("Each Ray worker loads its own checker. Pass a function, such as partial(Checker, ...).")
        require_cluster(ray)
    require_distinct(output, source)
    job: dict[str, Any] = {
        "input": file_sha256(source),
        "columns": dict(columns or {}),
        "factrail version": __version__,
    }
    job["encoding"] = chosen_encoding.get()

    def rows() -> Iterator[Row]:
        return read_rows(source, [ID, QUESTION, EVIDENCE, ANSWER], columns)

    total = sum(1 for _ in rows())
    tally = _Tally()
    with open_journal(output, job, overwrite) as journal:
        for line in journal.earlier_lines(row.id for row in rows()):
            tally.add(line)
        resumed = tally.rows
        own = checker() if callable(checker) else checker
        journal.begin(own.settings)
        remaining = islice(rows(), resumed, None)
        if ray is not None and callable(checker):
            lines = _check_on_ray(ray, checker, own.settings, remaining, total - resumed, ray_threads)
        else:
            lines = map_in_order(partial(_check_row, own), remaining, own.threads)
        with progress("Checking", total, resumed) as advance, closing(lines):
            for line in lines:
                journal.append(line)
                tally.add(line)
                advance(1)
    if file_sha256(source) != job["input"]:
        raise InputError(f"{source} changed while it was being checked. Run again with --overwrite.")
    return tally.summary(resumed)


def _check_on_ray(
    address: str, load: Callable[[], Checker], settings: Mapping[str, Any], rows: Iterator[Row], total: int, cpus: int
) -> Generator[dict[str, Any], None, None]:
    lean = (replace(row, original={}) for row in rows)
    with closing(map_on_ray(address, partial(_open_job, load), settings, lean, total, cpus)) as placed:
        yield from in_order(placed)


def _open_job(load: Callable[[], Checker]) -> Job[Row, dict[str, Any]]:
    checker = load()
    return Job(partial(_check_row, checker), checker.settings, checker.threads)


def _check_row(checker: Checker, row: Row) -> dict[str, Any]:
    if row.error:
        return {"id": row.id, "error": str(row.error)}
    try:
        return {"id": row.id, **checker.check(row["answer"], row["evidence"], row["question"]).to_dict()}
    except FactrailError as error:
        return {"id": row.id, "error": f"{row.place}: {error}"}
    except Exception as error:
        # A fault that one row brings out must not stop every later run at that row.
        return {"id": row.id, "error": f"{row.place}: the checker failed ({type(error).__name__}: {error})."}


class _Tally:
    def __init__(self) -> None:
        self.rows = 0
        self._passed = 0
        self._statuses: Counter[str] = Counter()
        self._first_errors: list[str] = []

    def add(self, line: Mapping[str, Any]) -> None:
        self.rows += 1
        if isinstance(line.get("status"), str):
            self._statuses[line["status"]] += 1
            self._passed += bool(line.get("passed"))
        elif len(self._first_errors) < _ERRORS_KEPT:
            self._first_errors.append(str(line.get("error", f"Line {self.rows} of the output has no verdict.")))

    def summary(self, resumed: int) -> BatchSummary:
        checked = self._statuses.total()
        return BatchSummary(
            rows=self.rows,
            resumed=resumed,
            passed=self._passed,
            failed=checked - self._passed,
            errors=self.rows - checked,
            statuses=dict(self._statuses.most_common()),
            first_errors=tuple(self._first_errors),
        )
