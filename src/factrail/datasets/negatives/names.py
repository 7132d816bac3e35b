"""The names in the evidence, and what kind of thing each seems to name."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import takewhile
from typing import NamedTuple

from factrail.datasets.negatives.lexicon import categories, listed, table
from factrail.datasets.negatives.source import TrueAnswer
from factrail.text.lexicon import word_list
from factrail.text.words import lower_words

_WORD = r"(?:[A-Z]\.|[A-ZÀ-Þ]\w*(?:(?:-|['’](?!s\b))\w+)*)"
_RUN = re.compile(rf"(?<![\w'’.-]){_WORD}(?: (?:(?:of|de|da|van|von|bin|ibn|&) )?{_WORD})*")
_CALENDAR = re.compile(
    r"\b(?:Jan|Febr?)uary|\b(?:March|April|May|June|July|August|October)\b|[a-z]ember\b|[a-z]day\b|\b[A-Z]{1,2}\b(?!\.)"
)
_SENTENCE_START = re.compile(r"(?:^|[.!?:\n\"“(]\s*)$")
_SPEAKS = re.compile(r",? who\b")
_ENDS_A_PLACE = re.compile(r"[,.;]| (?:in|on|and|to|for|with|where|during)\b")
_MAX_VALUE_WORDS = 4


class Name(NamedTuple):
    text: str
    kind: str
    """Names of one kind can stand for each other. It is empty when nothing is known."""

    @property
    def has_kind(self) -> bool:
        """Whether more is known of it than that it follows "the"."""
        return self.kind not in ("", "the ")


class Mention(NamedTuple):
    start: int
    end: int
    name: Name


@lru_cache(maxsize=4)
def evidence_names(evidence: str) -> tuple[Name, ...]:
    """Each name in `evidence` once, and each person's surname too."""
    ordinary = {word for word in re.findall(r"\w+", evidence) if word.islower()}
    kinds: dict[str, str] = {}
    for run in _RUN.finditer(evidence):
        before = evidence[max(run.start() - 30, 0) : run.start()]
        name = _name_in(run[0], before, evidence[run.end() : run.end() + 10], ordinary)
        if name and not kinds.get(name.text):
            kinds[name.text] = name.kind
    for text, kind in list(kinds.items()):
        if kind == "person" and (surname := text.split()[-1]) in kinds:
            kinds[surname] = "person"
    return tuple(Name(text, kind) for text, kind in kinds.items())


def record_values(source: TrueAnswer) -> list[Name]:
    """The short texts of the evidence's records. Those under the same key are of one kind."""
    values = (
        Name(field.value.text, f"field {field.label}")
        for field in source.fields
        if field.is_string and isinstance(field.path[-1], str) and field.value.text[:1].isalpha()
    )
    return [name for name in dict.fromkeys(values) if len(name.text.split()) <= _MAX_VALUE_WORDS]


def find_mentions(statement: str, names: list[Name]) -> Iterator[Mention]:
    """Where `statement` has one of `names` whole, as written or in lower case. A longer name hides its parts."""
    taken = [False] * len(statement)
    lower = statement.lower()
    for name in sorted((name for name in names if name.text.lower() in lower), key=lambda name: -len(name.text)):
        spellings = f"{re.escape(name.text)}|{re.escape(name.text.lower())}"
        for match in re.finditer(rf"(?<![\w-])(?:{spellings})(?![\w-]| (?:of )?[A-Z])", statement):
            start, end = match.span()
            if not any(taken[start:end]) and not _continues_a_name(statement[:start]):
                taken[start:end] = [True] * (end - start)
                yield Mention(start, end, name)


def _continues_a_name(before: str) -> bool:
    word = re.search(r"\b([A-Z]\w*)\.? (?:of )?$", before)
    return word is not None and word[1].lower() not in word_list("function") | listed("titles")


def _name_in(run: str, before: str, after: str, ordinary: set[str]) -> Name | None:
    words = run.split()
    opens_sentence = bool(_SENTENCE_START.search(before))
    previous = "".join(lower_words(before)[-1:])
    while words and (words[0].lower() in word_list("function") | listed("titles")):
        previous, opens_sentence = words.pop(0).lower(), False
    # A heading that runs into the next sentence leaves that sentence's first word on the name.
    words = list(takewhile(lambda word: word.islower() or word.lower() not in word_list("function"), words))
    text = " ".join(words)
    if len(text) < 3 or text.isupper() or _CALENDAR.search(text) or (len(words) == 1 and text.lower() in ordinary):
        return None
    kind = _kind(words, previous, after)
    if opens_sentence and not kind:
        return None
    return Name(text, f"the {kind}" if previous == "the" else kind)


def _kind(words: list[str], previous: str, after: str) -> str:
    lower = [word.lower() for word in words]
    if group := categories().get(" ".join(lower)):
        return group[0]
    head = lower[lower.index("of") - 1] if "of" in lower else lower[-1]
    for endings in table("lists")["name_endings"]:
        if len(words) > 1 and head in endings.split():
            return str(endings)
    if previous == "the" or len(words) > 3 or "of" in lower or "&" in lower:
        return ""
    if previous in listed("titles") or (len(words) > 1 and (lower[0] in listed("given_names") or _SPEAKS.match(after))):
        return "person"
    return "place" if previous in ("in", "near") and _ENDS_A_PLACE.match(after) else ""
