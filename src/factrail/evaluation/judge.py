"""An LLM as the judge of whether evidence supports an answer."""

import json
import re
from functools import cache
from pathlib import Path
from string import Template

from factrail import bundled
from factrail.errors import InputError, ModelError
from factrail.evaluation.judge_replies import read_verdict
from factrail.files.opening import read_text
from factrail.models.generators import Generator

# Room for a model that explains itself although it was asked not to: a cut reply is an error.
_MAX_TOKENS = 256
# Tokenizers read <|im_end|>, </s> and [INST] as the end or the start of a turn, wherever they stand.
_CONTROL_TOKEN = re.compile(r"(<(?=[|｜/]|\w+\|?>)|\[(?=/?[A-Z_]{4,}\]))")
_OTHER_LINE_BREAKS = {code: f"\\u{code:04x}" for code in (0x85, 0x2028, 0x2029)}


class UnparsedReplyError(ModelError):
    """A judge's reply says neither yes nor no clearly."""


def judge_with_llm(
    generator: Generator, answer: str, evidence: object, question: object = None, template: str | None = None
) -> bool:
    """Whether `generator` finds `answer` supported by `evidence`: a text, a list of texts or a JSON-like record."""
    prompt = _prompt(template or _default_template(), answer, evidence, question)
    reply = generator.reply(prompt, max_tokens=_MAX_TOKENS)
    verdict = read_verdict(reply)
    if verdict is None:
        shown = repr(reply[:200]) + ("..." if len(reply) > 200 else "")
        raise UnparsedReplyError(f"{generator.name} replied with no clear yes or no: {shown}. Try a stronger model.")
    return verdict


def read_template(path: str | Path) -> str:
    """A user's prompt for the judge."""
    template = read_text(Path(path)).strip()
    names = _placeholders(template)
    missing, unknown = {"evidence", "claim"} - names, names - {"evidence", "claim", "question"}
    if missing or unknown:
        fault = f"has no ${min(missing)}" if missing else f"has the unknown placeholder ${min(unknown)}"
        raise InputError(
            f"{path} {fault}. A judge's prompt has $evidence and $claim, and may have $question. Write $$ for a $."
        )
    return template


def _prompt(template: str, answer: str, evidence: object, question: object) -> str:
    paragraphs = [each for each in template.split("\n\n") if question or _placeholders(each) != {"question"}]
    values = {"evidence": evidence, "question": question or "", "claim": answer}
    return Template("\n\n".join(paragraphs)).safe_substitute({name: _quoted(value) for name, value in values.items()})


def _placeholders(template: str) -> set[str]:
    return set(Template(template).get_identifiers())


@cache
def _default_template() -> str:
    return bundled.read_text(__package__, "judge_prompt.txt").strip()


def _quoted(value: object) -> str:
    """One line of JSON, so that nothing in `value` can close its quotes or pass for a line of the prompt."""
    line = json.dumps(value, ensure_ascii=False, default=str).translate(_OTHER_LINE_BREAKS)
    return _CONTROL_TOKEN.sub(r"\1 ", line)
