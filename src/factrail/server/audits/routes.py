"""The private routes of the Audit page."""

import heapq
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Depends, Response

from factrail.evaluation.audit import summary
from factrail.evaluation.audit.verdicts import Line, RowStatus, read_lines
from factrail.server.audits.manager import AuditManager, StoredAudit
from factrail.server.bodies import JsonReply
from factrail.server.pages.rendering import markdown_tree
from factrail.server.paging import Selection
from factrail.server.state import shared
from factrail.server.uploads import ChosenColumns, Content, asking_for_columns, for_a_client, naming_only
from factrail.server.work import Job, queued

_WORST_FIRST: list[RowStatus] = ["failed", "error", "empty", "no_claims", "passed"]
_MOST_GROUPS = 200


router = APIRouter(prefix="/internal/audits", include_in_schema=False)

Audits = Annotated[AuditManager, shared("audits")]


def _found(audit_id: str, audits: Audits) -> StoredAudit:
    return audits.find(audit_id)


Found = Annotated[StoredAudit, Depends(_found)]


@router.get("")
def list_audits(audits: Audits) -> JsonReply:
    """Every audit, the newest first."""
    return JsonReply({"audits": [audits.describe(audit) for audit in audits.newest_first()]})


@router.post("")
@queued(Job.unpacking)
def start_audit(
    name: str,
    content: Content,
    audits: Audits,
    columns: ChosenColumns,
    kb: bool = False,
    every_reply: bool = False,
    user_evidence: bool = False,
) -> dict[str, Any]:
    """Keep the log in the body, and start to check its rows."""
    options = {"kb": kb, "every_reply": every_reply, "user_evidence": user_evidence}
    with asking_for_columns():
        return audits.describe(audits.create(name, content, options, columns))


@router.get("/{audit_id}")
def show_audit(audit: Found, audits: Audits) -> JsonReply:
    """How far it has come."""
    return JsonReply(audits.describe(audit))


@router.post("/{audit_id}/resume")
def resume_audit(audit: Found, audits: Audits, afresh: bool = False) -> JsonReply:
    """Check the rows that are left, or all of them again."""
    return JsonReply(audits.describe(audits.resume(audit, afresh=afresh)), 202)


@router.post("/{audit_id}/cancel")
def cancel_audit(audit: Found, audits: Audits) -> JsonReply:
    """Stop, and keep the verdicts so far."""
    audits.jobs.cancel(audit.id)
    return JsonReply(audits.describe(audit))


@router.delete("/{audit_id}", status_code=204)
def delete_audit(audit: Found, audits: Audits) -> None:
    """Remove the log and its verdicts."""
    audits.delete(audit)


@router.get("/{audit_id}/summary")
def show_summary(audit: Found, by: str | None = None) -> JsonReply:
    """The rates, and those of the lowest groups of the column `by`."""
    with naming_only([audit.verdicts]):
        report = summary.audit(audit.verdicts, by=by or (), worst=0).to_dict()
    groups = list(report.pop("breakdowns").get(by, {}).items())
    return JsonReply(report | {"groups": groups[:_MOST_GROUPS], "group_count": len(groups)})


@router.get("/{audit_id}/rows")
def list_rows(audit: Found, chosen: Selection, outcome: RowStatus | Literal["all"] = "all") -> JsonReply:
    """A page of the verdicts, the worst first."""
    total, group = 0, chosen.only()

    def ranked() -> Iterator[tuple[int, float, int, Line]]:
        nonlocal total
        for position, line in enumerate(read_lines(audit.verdicts)):
            if outcome in ("all", line.outcome) and (not group or summary.group_of(line, group[0]) == group[1]):
                total += 1
                yield _WORST_FIRST.index(line.outcome), line.score, position, line

    def shown(line: Line) -> dict[str, Any]:
        error = for_a_client(line.data.get("error", ""), [audit.log]) or None
        tree = markdown_tree(line.data.get("answer", ""))
        return {**line.data, "outcome": line.outcome, "question": line.question, "error": error, "tree": tree}

    with naming_only([audit.verdicts, audit.log]):
        worst = heapq.nsmallest(chosen.offset + chosen.limit, ranked())[chosen.offset :]
    return JsonReply({"total": total, "rows": [shown(line) for *_, line in worst]})


@router.get("/{audit_id}/export")
def export_audit(audit: Found, format: Literal["csv", "html"], by: str | None = None) -> Response:
    """What `factrail batch` writes with `--csv` or `--html`."""
    with TemporaryDirectory(prefix="factrail-") as folder, naming_only([audit.verdicts]):
        report, path = summary.audit(audit.verdicts, by=by or ()), Path(folder, "report")
        (report.write_csv if format == "csv" else report.write_html)(path)
        content = path.read_bytes().replace(bytes(audit.log), audit.name.encode())
    return Response(content, media_type="application/octet-stream")
