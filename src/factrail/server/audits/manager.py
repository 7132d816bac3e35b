"""The audits that a server holds. Each is a folder with the log, its verdicts so far, and `audit.json`."""

import json
import secrets
import shutil
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field, replace
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import Any

from factrail.errors import InputError
from factrail.files.writing import atomic_write, storage_errors
from factrail.guard.batch import check_file
from factrail.guard.batch_rows import read_batch
from factrail.guard.guard import Guard
from factrail.knowledge.base import KnowledgeBase
from factrail.locations import home_folder
from factrail.server.background import BackgroundJobs
from factrail.server.errors import ApiError
from factrail.server.uploads import for_a_client, temporary_file

_FORMAT = 1
_MOST_COLUMNS = 50


@dataclass(frozen=True)
class StoredAudit:
    """What `audit.json` holds."""

    id: str
    name: str
    total: int
    columns: list[str]
    options: dict[str, bool]
    """`kb`, `every_reply` and `user_evidence`."""
    chosen_columns: dict[str, str] = field(default_factory=dict)
    started: str = ""
    threshold: float | None = None
    kb_version: str | None = None
    format: int = _FORMAT

    @property
    def folder(self) -> Path:
        return _root() / self.id

    @property
    def log(self) -> Path:
        return self.folder / "log" / self.name

    @property
    def verdicts(self) -> Path:
        return self.folder / "verdicts.jsonl"


class AuditManager:
    """Runs one audit at a time, in a thread that outlasts the request."""

    def __init__(self, guard: Guard, base: KnowledgeBase) -> None:
        self._guard, self._base = guard.with_options(on_fail="keep"), base
        self.jobs = BackgroundJobs()

    def newest_first(self) -> list[StoredAudit]:
        """Every audit in this format."""
        stored = (json.loads(path.read_bytes()) for path in _root().glob("*/audit.json"))
        audits = [StoredAudit(**fields) for fields in stored if fields["format"] == _FORMAT]
        return sorted(audits, key=lambda audit: audit.started, reverse=True)

    def find(self, audit_id: str) -> StoredAudit:
        """The audit, or a 404."""
        for audit in self.newest_first():
            if audit.id == audit_id:
                return audit
        raise ApiError(404, "There is no such audit. It may have been deleted, or made by a newer factrail.")

    def describe(self, audit: StoredAudit) -> dict[str, Any]:
        """The audit as JSON, with its status and the number of rows that are done."""
        is_running, done = audit.id in self.jobs.running, 0
        with suppress(FileNotFoundError), audit.verdicts.open("rb") as lines:
            done = sum(line.endswith(b"\n") for line in lines)
        status = "running" if is_running else "finished" if done == audit.total else "interrupted"
        is_outdated = audit.options["kb"] and audit.kb_version != self._base.version
        if failure := self.jobs.failures.get(audit.id):
            failure = for_a_client(failure, [audit.log, audit.verdicts, self._base.folder])
        return asdict(audit) | {"n": done, "status": status, "failure": failure, "is_outdated": is_outdated}

    def create(self, name: str, content: bytes, options: dict[str, bool], chosen: dict[str, str]) -> StoredAudit:
        """Keep a log and start on it. One that cannot be read is refused, and not kept."""
        with temporary_file(name, content) as path:
            total, columns = _survey(path, chosen, needs_evidence=not options["kb"])
        audit = StoredAudit(secrets.token_hex(6), name, total, columns, options, chosen)
        with self._starting(audit):
            with storage_errors(audit.folder):
                audit.folder.mkdir(mode=0o700, parents=True)
                audit.log.parent.mkdir()
                audit.log.write_bytes(content)
            return self._begin(audit, afresh=True)

    def resume(self, audit: StoredAudit, *, afresh: bool) -> StoredAudit:
        """Check the rows that are left, or all of them again."""
        with self._starting(audit):
            return self._begin(audit, afresh=afresh)

    def delete(self, audit: StoredAudit) -> None:
        """Remove the log and its verdicts."""
        with self.jobs.lock, storage_errors(audit.folder):
            self.jobs.cancel(audit.id)
            shutil.rmtree(audit.folder)

    @contextmanager
    def _starting(self, audit: StoredAudit) -> Iterator[None]:
        with self.jobs.lock:
            if self.jobs.running:
                raise ApiError(409, "An audit is running. Wait for it, or cancel it.")
            if audit.options["kb"] and not self._base.count():
                raise InputError("The knowledge base has no facts to check against. Add some on the Knowledge page.")
            yield

    def _begin(self, audit: StoredAudit, *, afresh: bool) -> StoredAudit:
        if afresh:
            started, threshold = datetime.now(UTC).isoformat(), self._guard.settings["threshold"]
            audit = replace(audit, started=started, threshold=threshold, kb_version=self._base.version)
            audit.verdicts.unlink(missing_ok=True)
            with atomic_write(audit.folder / "audit.json") as stream:
                json.dump(asdict(audit), stream)
        self.jobs.start(audit.id, partial(self._check, audit))
        return audit

    def _check(self, audit: StoredAudit, cancel: threading.Event) -> None:
        options: dict[str, Any] = audit.options | {"kb": self._base if audit.options["kb"] else None}
        check_file(audit.log, audit.verdicts, self._guard, columns=audit.chosen_columns, cancel=cancel, **options)


def _survey(path: Path, chosen: dict[str, str], *, needs_evidence: bool) -> tuple[int, list[str]]:
    """The number of rows, and the user's other columns."""
    total = 0
    columns: dict[str, None] = {}
    for row in read_batch([path], chosen, needs_evidence=needs_evidence):
        total += 1
        columns |= dict.fromkeys(row.kept.get("columns", ()))
    if not total:
        raise InputError(f"{path} has no rows.")
    return total, list(columns)[:_MOST_COLUMNS]


def _root() -> Path:
    return home_folder().absolute() / "audits"
