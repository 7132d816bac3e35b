"""From what callers give, a sentence or a triple, to a statement."""

import re
import reprlib
from collections.abc import Iterator
from typing import TypeAlias

from factrail.errors import InputError, LimitError
from factrail.knowledge.facts import Statement
from factrail.knowledge.grammar import read_triples
from factrail.text.lexicon import word_list
from factrail.text.sentences import sentence_spans
from factrail.text.words import has_verb, is_verb

Given: TypeAlias = str | tuple[str, str, str]

MAX_FACT_CHARS = 10_000
MAX_PLAIN_LINE_CHARS = 600

_WORDS_OF_PER_LONG_NAME = 8
_INNER_STOP = re.compile(r"[.!?][\"'”’)]*\s+[\"“(]?[A-Z]")
_JOINT = re.compile(r"_+|(?<=[a-z])(?=[A-Z][a-z])")
_SURROGATE = re.compile(r"[\ud800-\udfff]")


def as_statement(given: object, position: str = "", context: str = "") -> Statement:
    """A sentence as it is, or a (subject, relation, value) triple put into words."""
    parts = [given] if isinstance(given, str) else given
    if not isinstance(parts, list | tuple) or len(parts) != (1 if parts is not given else 3):
        raise InputError(f"A fact is a sentence or a (subject, relation, value) tuple, not {reprlib.repr(given)}.")
    if not all(isinstance(part, str) and part.strip() and not _SURROGATE.search(part) for part in parts):
        raise InputError(f"A fact needs text in each of its parts, and {reprlib.repr(given)} lacks it.")
    if sum(map(len, parts)) > MAX_FACT_CHARS:
        raise LimitError(f"A fact has at most {MAX_FACT_CHARS:,} characters. Add a longer text as a document.")
    parts = [" ".join(part.split()) for part in parts]
    if len(parts) == 1:
        return Statement(parts[0], position, context)
    subject, relation, value = parts
    text = f"{_lead_up(subject, relation, value[0].isdigit())} {value.removesuffix('.')}."
    return Statement(text, position, context, subject=subject, value=value)


def require_text(text: object) -> None:
    """Refuse what is not a document that can be stored."""
    if not isinstance(text, str) or _SURROGATE.search(text):
        raise InputError(f"The text to add must be a string of whole characters, not {reprlib.repr(text)}.")


def _lead_up(subject: str, relation: str, is_number: bool) -> str:
    """The sentence up to its value. A relation is a prompt ("The capital of {} is"), a verb phrase or a noun."""
    if "{}" in relation:
        return relation.replace("{}", subject)
    words = [word if word.isupper() else word.lower() for word in _JOINT.sub(" ", relation).split()] or [relation]
    phrase, first = " ".join(words), words[0]
    has_preposition = words[-1] in word_list("prepositions")
    # "Calls" and "hosts" are verbs, unless they count something.
    ends_like_a_verb = first.endswith("s") and not first.endswith(("ss", "us", "is", "ers", "ees")) and not is_number
    is_active = (
        first in word_list("auxiliaries")
        or first in word_list("never_passive")
        or (is_verb(first) and first[-1] == "s")
    )
    if is_active or (ends_like_a_verb and (len(words) == 1 or (has_preposition and words[-1] != "of"))):
        return f"{subject} {phrase}"
    if has_preposition:
        return f"{subject} is {'the ' * (words[-1] == 'of' and not is_verb(first))}{phrase}"
    return f"{subject} {phrase}" if len(words) == 1 and is_verb(first) else f"The {phrase} of {subject} is"


def sentences_of(whole: Statement) -> Iterator[Statement]:
    """The sentences of a line. A stop inside a name, as in "Yahoo! Japan", leaves a short part with no verb."""
    text = whole.text
    if whole.subject or (len(text) <= MAX_PLAIN_LINE_CHARS and not _INNER_STOP.search(text)):
        yield whole
        return
    spans: list[tuple[int, int]] = []
    for start, end in sentence_spans(text):
        sides = (
            (text[slice(*spans[-1])], text[start:end]) if spans and end - spans[-1][0] < MAX_PLAIN_LINE_CHARS else ()
        )
        if not all(map(_stands_alone, sides)):
            start = spans.pop()[0]
        spans.append((start, end))
    for place, (start, end) in enumerate(spans):
        yield whole._replace(text=text[start:end], continues=place > 0)


def _stands_alone(text: str) -> bool:
    return text.count(" ") >= _WORDS_OF_PER_LONG_NAME or has_verb(text) or any(read_triples(Statement(text)))
