"""The private routes of the Knowledge page: uploads, and paging through facts and changes."""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated, Any

from fastapi import APIRouter, Query
from fastapi.routing import APIRoute

from factrail.knowledge.browsing import page_of_facts, page_of_history
from factrail.server.paging import Limit, Offset
from factrail.server.state import TheBase
from factrail.server.uploads import Content, for_a_client, temporary_file
from factrail.server.work import Job, QueuedRoute, queued

router = APIRouter(prefix="/internal/kb", route_class=QueuedRoute, include_in_schema=False)

Words = Annotated[str, Query(max_length=1000)]
_MOST_SIMILAR = 200


def show_version(base: TheBase) -> dict[str, str]:
    """What differs after any change. Pages poll it, so it takes no place in the queue."""
    return {"version": base.version}


router.add_api_route("/version", show_version, route_class_override=APIRoute)


@router.get("/facts")
@queued(Job.reading_knowledge)
def browse_facts(
    base: TheBase, words: Words = "", source: str | None = None, offset: Offset = 0, limit: Limit = 20
) -> dict[str, Any]:
    """The current facts that hold all of `words`. If none does, those that a search finds, as `is_similar` says."""
    total, facts = page_of_facts(base.folder, words, source, offset, limit)
    if is_similar := not total and bool(words.strip()):
        found = [hit.fact for hit in base.search(words, _MOST_SIMILAR) if source in (None, hit.fact.source)]
        total, facts = len(found), found[offset : offset + limit]
    return {"total": total, "facts": [fact.to_dict() for fact in facts], "is_similar": is_similar}


@router.get("/history")
@queued(Job.reading_knowledge)
def browse_history(
    base: TheBase,
    words: Words = "",
    fact: Annotated[int | None, Query(ge=1, lt=2**63)] = None,
    offset: Offset = 0,
    limit: Limit = 20,
) -> dict[str, Any]:
    """The changes to one fact, to those that hold all of `words`, or to any."""
    total, entries = page_of_history(base.folder, words, fact, offset, limit)
    changes = [e.change.to_dict() | {"is_in_force": e.is_in_force, "is_redo": e.is_redo} for e in entries]
    return {"total": total, "changes": changes}


@router.post("/documents")
@queued(Job.writing_knowledge)
def add_upload(name: str, content: Content, base: TheBase, dry_run: bool = False) -> dict[str, Any]:
    """Add the file in the body as the source `name`, in place of that source's earlier facts. The file is not kept."""
    with temporary_file(name, content) as path, _collected_warnings() as warnings:
        change = base.add_upload(path, dry_run=dry_run)
    return change.to_dict() | {"warnings": [for_a_client(warning, [path]) for warning in warnings]}


@contextmanager
def _collected_warnings() -> Iterator[list[str]]:
    """What this thread logs about a file, which the command line would print."""
    warnings: list[str] = []
    thread, logger = threading.get_ident(), logging.getLogger("factrail.knowledge")

    class Collector(logging.Handler):
        def emit(self, record: logging.LogRecord) -> None:
            if record.thread == thread:
                message = record.getMessage().removeprefix("warning: ")
                warnings.append(message[:1].upper() + message[1:])

    logger.addHandler(handler := Collector(logging.WARNING))
    try:
        yield warnings
    finally:
        logger.removeHandler(handler)
