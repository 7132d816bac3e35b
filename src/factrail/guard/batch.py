"""Checking every row of a file, in a way that survives being stopped."""

import os
import threading
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

from factrail import __version__
from factrail.checking.checker import Checker
from factrail.checking.inputs import with_base
from factrail.errors import FactrailError, InputError
from factrail.execution.cluster import require_cluster
from factrail.execution.distributed import in_order, map_on_ray
from factrail.execution.local import map_in_order
from factrail.execution.worker import Job
from factrail.files.encoding import chosen_encoding
from factrail.files.journal import open_journal
from factrail.files.row_ids import file_names
from factrail.files.rows import Row
from factrail.files.writing import file_sha256, require_distinct
from factrail.guard.batch_rows import BatchRow, read_batch
from factrail.guard.guard import Guard, check_conversation
from factrail.guard.messages import Conversation, last_question
from factrail.knowledge.base import KnowledgeBase
from factrail.progress import progress

_ERRORS_KEPT = 5
_BASE = "knowledge base"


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
    source: str | Path | Sequence[str | Path],
    output: str | Path,
    checker: Checker | Guard | Callable[[], Checker | Guard] = Checker,
    *,
    columns: Mapping[str, str] | None = None,
    kb: str | Path | KnowledgeBase | None = None,
    every_reply: bool = False,
    user_evidence: bool = False,
    overwrite: bool = False,
    ray: str | None = None,
    ray_threads: int = 1,
    cancel: threading.Event | None = None,
) -> BatchSummary:
    """Write one line to `output` for each row of `source`, in order: `id` and the outcome's keys, or `id` and `error`.

    A line also keeps the row's question, its answer and its other columns, for `audit`.
    A run that was stopped goes on where it stopped, if the input and the settings are the same.

    Args:
        source: A file of rows with an answer, evidence, and perhaps a question and an id, or with a chat's
            `messages`. Or a list of such files.
        output: A JSON Lines file.
        checker: A checker or a guard, or a function that makes one once the files are found to be in order.
        columns: The column of any field whose name is not a usual one.
        kb: A knowledge base or its folder, as evidence beside each row's own, which rows then need not have.
        every_reply, user_evidence: For rows with `messages`, as in `check_chat`.
        overwrite: Start again, and replace whatever `output` holds.
        ray: Check on a Ray cluster: `local`, `auto` or HOST:PORT. `checker` must be a function, for each worker.
        ray_threads: The CPUs of each of Ray's workers.
        cancel: Set it from another thread to stop early. A later call goes on from there.
    """
    if ray is not None:
        if not callable(checker):
            raise InputError("Each Ray worker loads its own checker. Pass a function, such as partial(Checker, ...).")
        require_cluster(ray)
    sources = _distinct_files(source)
    require_distinct(output, *sources)
    chat_options = {"every_reply": every_reply, "user_evidence": user_evidence}
    job: dict[str, Any] = {
        **chat_options,
        "input": _digest(sources),
        "columns": dict(columns or {}),
        "factrail version": __version__,
        "encoding": chosen_encoding.get(),
    }
    rows = partial(read_batch, sources, columns, needs_evidence=kb is None)
    total = sum(1 for _ in rows())
    tally = _Tally()
    with ExitStack() as stack:
        base = _open_base(stack, kb)
        job[_BASE] = base and base.version
        journal = stack.enter_context(open_journal(output, job, overwrite))
        for line in journal.earlier_lines(row.id for row in rows()):
            tally.add(line)
        resumed = tally.rows
        own = _as_guard(checker() if callable(checker) else checker)
        journal.begin(own.settings)
        remaining = islice(rows(), resumed, None)
        if ray is not None and callable(checker):
            opener = partial(_open_job, checker, base.folder if base else None, chat_options)
            settings = {**own.settings, _BASE: job[_BASE]}
            placed = stack.enter_context(
                closing(map_on_ray(ray, opener, settings, remaining, total - resumed, ray_threads))
            )
            lines = in_order(placed)
        else:
            line_for = partial(_line_for, own, base, chat_options)
            lines = stack.enter_context(closing(map_in_order(line_for, remaining, own.checker.threads)))
        with progress("Checking", total, resumed) as advance:
            for line in lines:
                if base and base.version != job[_BASE]:
                    raise InputError(
                        f"The knowledge base {base.folder} changed in mid-run. Run again with --overwrite."
                    )
                journal.append(line)
                tally.add(line)
                advance(1)
                if cancel and cancel.is_set():
                    break
    if _digest(sources) != job["input"]:
        changed = " or ".join(map(str, sources))
        raise InputError(f"{changed} changed while it was being checked. Run again with --overwrite.")
    return tally.summary(resumed)


def _as_guard(checker: Checker | Guard) -> Guard:
    return checker if isinstance(checker, Guard) else Guard(checker)


def _check_row(guard: Guard, base: KnowledgeBase | None, chat_options: dict[str, bool], row: Row) -> dict[str, Any]:
    """A row's outcome, as JSON data."""
    evidence = row["evidence"] if base is None else with_base(row["evidence"], base)
    if "messages" not in row.values:
        if any(chat_options.values()):
            raise InputError("--every-reply and --user-evidence are for rows that have messages and no evidence.")
        return guard.check(row["answer"], evidence, row["question"]).to_dict()
    messages = row["messages"]
    if row["answer"] is not None and isinstance(messages, list):
        messages = [*messages, {"role": "assistant", "content": row["answer"]}]
    chat, every_reply = Conversation(chat_options["user_evidence"]).extend(messages), chat_options["every_reply"]
    outcome = check_conversation(guard, chat, evidence, every_reply)
    turns = next(reply.turns for reply in chat.replies(every=every_reply) if reply.position == outcome.message)
    return {"question": last_question(turns), "answer": outcome.verdict.answer, **outcome.to_dict()}


def _line_for(
    guard: Guard, base: KnowledgeBase | None, chat_options: dict[str, bool], given: BatchRow
) -> dict[str, Any]:
    row = given.row
    try:
        outcome = {"error": str(row.error)} if row.error else _check_row(guard, base, chat_options, row)
    except FactrailError as error:
        outcome = {"error": f"{row.place}: {error}"}
    except Exception as error:
        # A fault that one row brings out must not stop every later run at that row.
        outcome = {"error": f"{row.place}: the checker failed ({type(error).__name__}: {error})."}
    return {"id": given.id, **given.kept, **outcome}


def _open_job(
    load: Callable[[], Checker | Guard], folder: Path | None, chat_options: dict[str, bool]
) -> Job[BatchRow, dict[str, Any]]:
    guard, base = _as_guard(load()), None if folder is None else KnowledgeBase(folder, create=False)
    settings = {**guard.settings, _BASE: base and base.version}
    return Job(partial(_line_for, guard, base, chat_options), settings, guard.checker.threads)


def _open_base(stack: ExitStack, kb: str | Path | KnowledgeBase | None) -> KnowledgeBase | None:
    base = kb if isinstance(kb, KnowledgeBase | None) else stack.enter_context(KnowledgeBase(kb, create=False))
    if base and not base.count():
        raise InputError(
            f"The knowledge base {base.folder} has no facts to check against. Add some with factrail kb add."
        )
    return base


def _distinct_files(source: str | Path | Sequence[str | Path]) -> list[Path]:
    files = [Path(file) for file in ([source] if isinstance(source, str | os.PathLike) else source)]
    if not files:
        raise InputError("There is no file to check. Name one or more.")
    if repeated := [file for file, count in Counter(file.resolve() for file in files).items() if count > 1]:
        raise InputError(f"{repeated[0]} is named twice. Name each file once.")
    return files


def _digest(sources: Sequence[Path]) -> str | list[list[str]]:
    """Among several files, the names and the order decide the ids too."""
    if len(sources) == 1:
        return file_sha256(sources[0])
    return [[name, file_sha256(source)] for name, source in zip(file_names(sources), sources, strict=True)]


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
