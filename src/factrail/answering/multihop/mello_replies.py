"""Reading an LLM's turn in MeLLo's transcript, whatever Markdown and remarks a chat model puts around it."""

import re
from collections.abc import Iterator, Mapping
from difflib import SequenceMatcher
from itertools import takewhile
from typing import NamedTuple

from factrail.errors import InputError

RETRIEVED = "Retrieved fact:"

_NAMES = r"sub[- ]?question|generated answer|retrieved fact|final answer|question"
# Inside a line, only a capital letter tells a label from a remark such as "Here is the final answer:".
_LABEL = re.compile(rf"(?:^|(?<=\s)(?=[A-Z]))((?i:{_NAMES}))(?: ?#?\d+)?[ \t]*:", re.MULTILINE)
_LINE_MARKUP = re.compile(r"^[ \t]*(?:```.*|-{3,}[ \t]*$|(?:(?:#+|>|[-*+•]|\d+[.)])[ \t]+(?=.*:))*)", re.MULTILINE)
_EMPHASIS = re.compile(r"(?<!\w)([*_`]{1,3})(?=[^\s*])(.+?)(?<=\S)\1")
_LEAD_AND_VALUE = re.compile(r"^([^:\n]+:)\s*(.+)", re.MULTILINE)
_DENIAL = re.compile(r"\bnot\b|n['’]t\b")
_LEAST_RESEMBLANCE = 0.45


class Verdict(NamedTuple):
    conflicts: bool
    answer: str


class Turn(NamedTuple):
    """A verdict on the last retrieved fact, if there is one, and then a final answer or a subquestion and a guess."""

    verdict: Verdict | None
    final: str | None = None
    question: str = ""
    guess: str = ""


class _Entry(NamedTuple):
    label: str
    value: str
    after: str
    """The lines that follow its value, up to the next label."""


def verdict_leads(examples: str) -> dict[bool, str]:
    """How the examples say that a fact does, and does not, contradict an answer."""
    leads = {not _DENIAL.search(line): line for line in re.findall(rf"^{RETRIEVED}.*\n(.*?:)", examples, re.MULTILINE)}
    if len(leads) < 2:
        raise InputError(
            f'The MeLLo prompt needs worked examples in which a line "{RETRIEVED} ..." is followed by a verdict, '
            "one of each kind."
        )
    return leads


def read_turn(reply: str, so_far: str, leads: Mapping[bool, str]) -> Turn | None:
    """The turn that continues the transcript `so_far`, or None if the reply has none."""
    entries, earlier = list(_entries(reply)), {entry[:2] for entry in _entries(so_far)}
    # A chat model may first repeat the transcript, or its last lines.
    repeated = [entry.label for entry in takewhile(lambda entry: entry[:2] in earlier, entries)]
    if "retrievedfact" in repeated:
        entries = entries[len(repeated) - 1 - repeated[::-1].index("retrievedfact") :]
    elif "question" in repeated:
        if RETRIEVED in so_far and len(repeated) == len(entries):
            return None  # The stop string ended the repetition before anything new.
        entries = entries[repeated.index("question") :]
    verdict = _verdict(entries[0].after, leads)
    question = ""
    for label, value, _ in entries[1:]:
        if label == "subquestion" and not question:
            question = value
        elif label == "generatedanswer" and question:
            return Turn(verdict, None, question, value)
        elif label == "finalanswer" and not question:
            return Turn(verdict, value.removesuffix("."))
        elif label != "question":
            break  # Whatever follows a fact that the model made up cannot be used.
    return None


def _entries(text: str) -> Iterator[_Entry]:
    """What comes before the first label, and then each label that has a value."""
    opening, *parts = _LABEL.split(_EMPHASIS.sub(r"\2", _LINE_MARKUP.sub("", _EMPHASIS.sub(r"\2", text))))
    yield _Entry("", "", opening)
    for label, body in zip(parts[::2], parts[1::2], strict=True):
        value, _, after = body.strip().partition("\n")
        if any(map(str.isalnum, value)):
            yield _Entry(re.sub(r"\W", "", label.lower()), value.strip(), after)


def _verdict(text: str, leads: Mapping[bool, str]) -> Verdict | None:
    """The line that is most like the examples' verdicts. A remark can end in a colon too."""
    lines = (_LEAD_AND_VALUE.match(text, start.start()) for start in re.finditer("^", text, re.MULTILINE))
    scored = [
        (max(SequenceMatcher(None, line[1].lower(), lead.lower()).ratio() for lead in leads.values()), line[1], line[2])
        for line in filter(None, lines)
    ]
    resemblance, lead, value = max(scored, default=(0, "", ""))
    if resemblance < _LEAST_RESEMBLANCE:
        return None
    return Verdict(not _DENIAL.search(lead.lower()), value.strip().removesuffix("."))
