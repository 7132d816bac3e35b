"""The private routes of the Check page: a file as evidence, and a verdict with all that the page draws."""

import json
import re
from typing import Any

from fastapi import APIRouter, Request

from factrail.checking.inputs import as_passages, with_base
from factrail.errors import InputError
from factrail.files.documents import read_document
from factrail.files.json_text import parse_values
from factrail.files.opening import read_text
from factrail.guard.guard import Guard, beside
from factrail.guard.messages import Conversation, Reply
from factrail.server.api.check import Threshold
from factrail.server.bodies import Body, Evidence
from factrail.server.pages.rendering import markdown_tree, word_diff
from factrail.server.state import TheChecker
from factrail.server.uploads import Content, for_a_client, temporary_file
from factrail.server.work import Job, QueuedRoute, queued

router = APIRouter(prefix="/internal", route_class=QueuedRoute, include_in_schema=False)

_CHAT_SHAPE = 'Paste the whole list of messages, as JSON with double quotes: [{"role": "user", "content": "Hi"}, ...].'


class PageCheck(Body):
    """An `answer`, or a `chat` as it was pasted."""

    answer: str = ""
    question: str | None = None
    chat: str | None = None
    every_reply: bool = False
    user_evidence: bool = False
    evidence: Evidence
    kb: bool = False
    threshold: Threshold | None = None


@router.post("/documents")
@queued(Job.unpacking)
def read_upload(name: str, content: Content, checker: TheChecker) -> dict[str, Any]:
    """The text of the file in the body, and the offset at which each of its pages starts. Nothing is kept."""
    warnings: list[str] = []
    with temporary_file(name, content) as path:
        read = read_document(path, max_chars=checker.settings["max_evidence_chars"], warn=warnings.append)
        # JSON stays as it was typed, where 1.10 may be a version.
        text = read if isinstance(read, str) else read_text(path)
    if not text.strip():
        raise InputError(f"{name} holds no text.")
    notes = [for_a_client(warning, [path]) for warning in warnings]
    return {"source": name, "text": text, "pages": getattr(text, "starts", []), "warnings": notes}


@router.post("/check")
@queued(Job.checking)
def check_for_page(body: PageCheck, request: Request) -> dict[str, Any]:
    """Each reply's verdict and repair, with its Markdown and the passages that its citations count."""
    state = request.app.state
    guard: Guard = state.guard.with_options(on_fail="repair", threshold=body.threshold)

    def judged(reply: Reply) -> dict[str, Any]:
        if not reply.text.strip():
            raise InputError("The answer is empty, so there is nothing to check.")
        passages = as_passages(beside(reply.evidence, body.evidence))
        outcome = guard.check(
            reply.text, with_base(passages, state.kb) if body.kb else passages, reply.turns or body.question
        )
        state.metrics.record(request.scope, outcome)
        return outcome.to_dict() | {
            "answer": reply.text,
            "tree": markdown_tree(reply.text),
            "diff": word_diff(reply.text, outcome.text) if outcome.action in ("repair", "trim") else [],
            "chat_passages": [{"text": _as_json(each.text), "source": each.source} for each in reply.evidence],
        }

    # Read first, so that a change in mid-check makes the verdict out of date.
    version = state.kb.version if body.kb else None
    return {"kb_version": version, "replies": list(map(judged, _replies(body)))}


def _replies(body: PageCheck) -> list[Reply]:
    if body.chat is None:
        return [Reply(0, body.answer, [], [])]
    return list(Conversation(body.user_evidence).extend(_messages(body.chat)).replies(every=body.every_reply))


def _messages(chat: str) -> list[Any]:
    """A list of messages, one on each line, or a request that holds them."""
    try:
        values = list(parse_values(chat, open_lists=True))
    except InputError as error:
        line = re.search(r"line \d+", str(error))
        raise InputError(f"The chat cannot be read{f' at {line[0]}' if line else ''}. {_CHAT_SHAPE}") from None
    match values:
        case [{"messages": list(messages)} as whole] | [{"input": list(messages)} as whole]:
            system = whole.get("system") or whole.get("instructions")
            # Read them as they are first, so that an error counts only the messages that were pasted.
            Conversation().extend(messages)
            return [{"role": "system", "content": system}, *messages] if system else messages
    if values and not any(isinstance(value, dict) and ("role" in value or "type" in value) for value in values):
        raise InputError(f"The chat holds no messages. {_CHAT_SHAPE}")
    return values


def _as_json(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value, indent=2, ensure_ascii=False)
