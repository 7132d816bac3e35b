"""Asking an LLM about some claims of one answer, in one call."""

import json
import logging
from collections.abc import Sequence
from typing import Protocol

from factrail.bundled import read_toml
from factrail.checking.chunks import render
from factrail.checking.pipeline import Session
from factrail.checking.verdict import ClaimVerdict, Verdict
from factrail.errors import FactrailError
from factrail.models.generators.reasoning import without_reasoning

_log = logging.getLogger("factrail.guard")

_CHAT_TOKENS = 300
_ANSWER_CHARACTERS = 4_000


class Llm(Protocol):
    """The part of a `Generator` that a guard uses."""

    @property
    def settings(self) -> dict[str, str]: ...

    def reply(self, prompt: str, *, max_tokens: int = ...) -> str: ...


def ask_about(
    task: str, claims: Sequence[ClaimVerdict], verdict: Verdict, session: Session, llm: Llm, max_tokens: int
) -> list[object]:
    """The LLM's value for each claim, by the prompt named `task`. It is None where the call or its reply failed."""
    findings = dict(zip((claim.start for claim in verdict.claims), session.find(verdict.answer), strict=True))
    # As JSON, no text of the user's can pass for the end of the data or for another claim.
    data = {
        "evidence": list(dict.fromkeys(render(findings[claim.start].reading.chunks) for claim in claims)),
        "chat": [f"{speaker}: {text}" for speaker, text in session.case.chat.last_turns(_CHAT_TOKENS)],
        "answer": verdict.answer[max(claims[-1].end - _ANSWER_CHARACTERS, 0) : claims[-1].end],
        "claims": {str(number): claim.text for number, claim in enumerate(claims, 1)},
    }
    prompt = read_toml(__package__, "prompts.toml")[task].replace("DATA", json.dumps(data, ensure_ascii=False))
    try:
        values = _only_object(llm.reply(prompt, max_tokens=max_tokens))
    except (FactrailError, ValueError, RecursionError) as error:
        # Its message could quote the answer.
        _log.warning("The LLM's %s failed (%s), so its claims stay failed.", task, type(error).__name__)
        values = {}
    return [values.get(number) for number in data["claims"]]


def _only_object(reply: str) -> dict[str, object]:
    """The JSON object in a reply, with any words or fence around it. Two objects, or a repeated key, are ambiguous."""
    text = without_reasoning(reply)
    pairs = json.loads(text[text.index("{") : text.rindex("}") + 1], object_pairs_hook=list)
    if len(values := dict(pairs)) < len(pairs):
        raise ValueError
    return values
