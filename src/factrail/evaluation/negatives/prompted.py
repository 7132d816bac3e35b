"""Asking an LLM for negatives."""

import random
import re
from collections.abc import Iterator
from dataclasses import replace

from factrail import bundled
from factrail.evaluation.negatives.lexicon import table
from factrail.evaluation.negatives.source import Source
from factrail.models.generators import CutReplyError, Generator
from factrail.text.sentences import estimate_tokens

_TRIES = 3
_SPARE_TOKENS = 64
_TAGGED = re.compile(r"<answer>(.*?)(?:</answer>|$)", re.DOTALL)
_LABEL = re.compile(
    r"(?:sure\W+)?(?:here(?:'s| is) )?\W*(?:the |a )?(?:\w+ ){0,2}(?:answer|version)[*_]*:[*_]*\s*", re.IGNORECASE
)
_QUOTED = re.compile(r"[\"“`]+([^\"“”`]*)[\"”`]+")


def ask_for_changes(source: Source, generator: Generator, rng: random.Random) -> Iterator[str]:
    """The LLM's changed answers, asked for one at a time. A refusal or an endless reply gives none."""
    template = bundled.read_text(__package__, "prompt.txt")
    question = f"\n<question>\n{source.question}\n</question>\n" if source.question else ""
    for change in rng.sample(table("changes")["changes"], _TRIES):
        prompt = template.format(change=change, evidence=source.evidence, question=question, answer=source.answer)
        try:
            reply = generator.reply(prompt, max_tokens=2 * estimate_tokens(source.answer) + _SPARE_TOKENS)
        except CutReplyError:
            continue
        text = _unwrapped(reply.strip(), source.answer)
        if replace(source, answer=text).statements():
            yield text


def _unwrapped(reply: str, answer: str) -> str:
    """The reply without tags, a label or quotation marks that the answer did not have."""
    if tagged := _TAGGED.search(reply):
        reply = tagged[1].strip()
    if (label := _LABEL.match(reply)) and not _LABEL.match(answer):
        reply = reply[label.end() :]
    quoted = _QUOTED.fullmatch(reply)
    return quoted[1].strip() if quoted and not _QUOTED.fullmatch(answer) else reply
