"""Stored runs, in one SQLite file that several processes can read and write at once."""

import json
import secrets
import sqlite3
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Literal, Self

from filelock import FileLock, Timeout

from factrail import bundled
from factrail.errors import InputError
from factrail.evaluation.definition import Definition
from factrail.evaluation.types import Item, Plan, Result
from factrail.files.database import Database
from factrail.locations import home_folder

# Listing runs holds a run's lock for an instant, to learn whether the run is alive.
_SECONDS_TO_WAIT_FOR_A_RUN = 0.5
_OF_RUN = "run = (SELECT number FROM runs WHERE id = ?)"
_NEWEST_WITH_NAME = "WHERE json_extract(definition, '$.system_name') = ? ORDER BY number DESC LIMIT 1"
_encode = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode

Status = Literal["running", "interrupted", "finished"]
ResultFilter = Literal["all", "right", "failing", "false_block", "miss", "error"]

_FILTER_CONDITIONS: Mapping[ResultFilter, str] = {
    "all": "TRUE",
    "right": "credit >= 1",
    "failing": "credit < 1",
    "false_block": "credit < 1 AND json_extract(item, '$[2].supported')",
    "miss": "credit < 1 AND NOT json_extract(item, '$[2].supported')",
    "error": "error IS NOT NULL",
}
_IN_GROUP = "EXISTS (SELECT 1 FROM json_each(item, '$[3]') WHERE key = ? AND value = ?)"
_RESULTS = "SELECT item, output, credit, seconds, error FROM results JOIN items USING (run, position)"


@dataclass(frozen=True, slots=True)
class Run:
    """A stored run, and how far it has come."""

    id: str
    started: str
    definition: Definition
    status: Status
    total: int
    done: int
    errors: int
    accuracy: float | None
    """The mean credit so far."""
    usage: Mapping[str, int]

    def to_dict(self) -> dict[str, Any]:
        """The run as `runs list --json` prints it."""
        definition = self.definition
        return {
            "run": self.id,
            "benchmark": definition.plan.benchmark,
            "system": definition.system_name,
            "files": definition.plan.files,
            "started": self.started,
            "status": self.status,
            "total": self.total,
            "n": self.done,
            "errors": self.errors,
            "accuracy": self.accuracy,
        }


class RunStore:
    """The runs in `folder`, by default `FACTRAIL_HOME`. Thread-safe, and a context manager that closes itself."""

    def __init__(self, folder: Path | str | None = None) -> None:
        self.folder = Path(folder or home_folder()).absolute()
        self.path = self.folder / "runs.sqlite"
        schema = bundled.read_text(__package__, "schema.sql")
        remedy = "set FACTRAIL_HOME to another folder"
        self._database = Database(self.path, "the run store", remedy, schema)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Close the file."""
        self._database.close()

    def runs(self, limit: int | None = None, offset: int = 0) -> list[Run]:
        """The stored runs, the newest first."""
        return self._select_runs("ORDER BY number DESC LIMIT ? OFFSET ?", -1 if limit is None else limit, offset)

    def count(self) -> int:
        """How many runs are stored."""
        with self._database.reading() as database:
            return int(database.execute("SELECT count(*) FROM runs").fetchone()[0])

    def run(self, run_id: str) -> Run:
        """The run with this id, else the newest with this name, or the newest of all for `latest`."""
        found = self.runs(limit=1) if run_id == "latest" else self._select_runs("WHERE id = ?", run_id)
        found = found or self._select_runs(_NEWEST_WITH_NAME, run_id)
        if not found:
            raise InputError(f"There is no run {run_id!r} in {self.folder}. `factrail runs list` shows the runs.")
        return found[0]

    def items(self, run: Run) -> list[Item]:
        """Every item of a run, in order."""
        with self._database.reading() as database:
            rows = database.execute(f"SELECT item FROM items WHERE {_OF_RUN} ORDER BY position", (run.id,))
            return [Item(*fields) for fields in _decode_all(item for (item,) in rows)]

    def results(self, run: Run) -> list[Result]:
        """The results so far, in the order of their items."""
        with self._database.reading() as database:
            return _decode_results(database.execute(f"{_RESULTS} WHERE {_OF_RUN} ORDER BY position", (run.id,)))

    def page(
        self,
        run: Run,
        offset: int,
        limit: int,
        *,
        outcome: ResultFilter = "all",
        group: tuple[str, str] | None = None,
        last_first: bool = False,
    ) -> tuple[int, list[Result]]:
        """How many results have `outcome` in `group` (a breakdown and a name), and `limit` of them from `offset`."""
        matching = f"WHERE {_OF_RUN} AND {_FILTER_CONDITIONS[outcome]} AND {_IN_GROUP if group else 'TRUE'}"
        values = (run.id, *(group or ()))
        order = f"ORDER BY position {'DESC' if last_first else 'ASC'} LIMIT ? OFFSET ?"
        with self._database.reading() as database:
            counting = f"SELECT count(*) FROM results JOIN items USING (run, position) {matching}"
            (count,) = database.execute(counting, values).fetchone()
            return count, _decode_results(database.execute(f"{_RESULTS} {matching} {order}", (*values, limit, offset)))

    def create(self, definition: Definition, items: Sequence[Item], usage: Mapping[str, int]) -> Run:
        """Store a new run with all its items, so that a resumed run asks exactly the same."""
        run_id = f"{definition.plan.benchmark}-{secrets.token_hex(4)}"
        started = datetime.now(UTC).isoformat(timespec="seconds")
        encoded = [_encode([i.id, i.inputs, i.expected, i.groups, i.source, i.error]) for i in items]
        with self._database.writing() as database:
            number = database.execute(
                "INSERT INTO runs (id, started, definition, total, usage) VALUES (?, ?, ?, ?, ?)",
                (run_id, started, _encode(asdict(definition)), len(items), _encode(usage)),
            ).lastrowid
            database.executemany("INSERT INTO items VALUES (?, ?, ?)", ((number, *row) for row in enumerate(encoded)))
        return self.run(run_id)

    def save(self, run: Run, results: Mapping[int, Result], usage: Mapping[str, int]) -> None:
        """Store results, by their items' positions, and the run's total use of an LLM so far."""
        rows = [
            (position, result.credit, result.seconds, _encode(result.output), result.error and _encode(result.error))
            for position, result in results.items()
        ]
        with self._database.writing() as database:
            (number,) = database.execute("SELECT number FROM runs WHERE id = ?", (run.id,)).fetchone()
            database.executemany(f"INSERT OR REPLACE INTO results VALUES ({number}, ?, ?, ?, ?, ?)", rows)
            if usage:
                database.execute("UPDATE runs SET usage = ? WHERE number = ?", (_encode(usage), number))

    def delete(self, run: Run) -> None:
        """Remove a run that is not running, and leave none of its text in the store's files."""
        with self.claim(run), self._database.writing() as database:
            for table in ("results", "items"):
                database.execute(f"DELETE FROM {table} WHERE {_OF_RUN}", (run.id,))
            database.execute("DELETE FROM runs WHERE id = ?", (run.id,))
            self.metrics_path(run).unlink(missing_ok=True)
        self._database.erase_deleted()

    def metrics_path(self, run: Run) -> Path:
        """Where a run's metrics are kept once they are worked out. The file can be deleted."""
        return self.folder / "figures" / f"{run.id}.json"

    @contextmanager
    def claim(self, run: Run) -> Iterator[None]:
        """Be the one process that works on `run`. The operating system lets go if the process is killed."""
        lock = FileLock(self._lock_path(run.id))
        with self._database.explained():
            try:
                lock.acquire(timeout=_SECONDS_TO_WAIT_FOR_A_RUN)
            except Timeout:
                raise InputError(f"Run {run.id} is still running. Wait for it, or stop it first.") from None
        try:
            yield
        finally:
            lock.release()

    def _select_runs(self, clause: str, *parameters: str | int) -> list[Run]:
        runs = []
        with self._database.reading() as database:
            query = f"SELECT number, id, started, definition, total, usage FROM runs {clause}"
            for number, run_id, started, stored, total, usage in database.execute(query, parameters).fetchall():
                done, errors, credit = database.execute(
                    "SELECT count(*), count(error), avg(credit) FROM results WHERE run = ?", (number,)
                ).fetchone()
                definition = _decode_definition(run_id, stored)
                status = self._status(run_id, complete=done == total)
                runs.append(Run(run_id, started, definition, status, total, done, errors, credit, json.loads(usage)))
        return runs

    def _status(self, run_id: str, complete: bool) -> Status:
        if complete:
            return "finished"
        try:
            with FileLock(self._lock_path(run_id), blocking=False):
                return "interrupted"
        except Timeout:
            return "running"
        except OSError:  # In a read-only store, no lock can be tried.
            return "interrupted"

    def _lock_path(self, name: str) -> Path:
        return self.folder / "locks" / f"{name}.lock"


def _decode_definition(run_id: str, stored: str) -> Definition:
    fields = json.loads(stored)
    try:
        return Definition(**fields | {"plan": Plan(**fields["plan"])})
    except (TypeError, KeyError) as error:
        raise sqlite3.DataError(f"the definition of {run_id} cannot be read") from error


def _decode_results(found: Iterable[Any]) -> list[Result]:
    rows = list(found)
    items, outputs = _decode_all(row[0] for row in rows), _decode_all(row[1] for row in rows)
    return [
        Result(Item(*item), output, credit, seconds, error and json.loads(error))
        for item, output, (_, _, credit, seconds, error) in zip(items, outputs, rows, strict=True)
    ]


def _decode_all(documents: Iterable[str]) -> list[Any]:
    decoded: list[Any] = json.loads(f"[{','.join(documents)}]")
    return decoded
