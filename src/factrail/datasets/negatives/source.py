"""What the rules know of a row: the answer's statements, and what the evidence says."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, cached_property

from factrail import bundled
from factrail.checking.inputs import Evidence, Limits, QuestionOrChat, read_answer, read_chat, read_evidence
from factrail.text.quantities import Quantity, find_quantities
from factrail.text.records import Field, describe_owners, is_record, read_fields
from factrail.text.sentences import sentence_spans
from factrail.text.words import Word, content_terms, content_words, has_verb, lower_words

_MAX_FRAGMENT_WORDS = 6
_LINE = re.compile(r"(?m)^[ \t]*(?:[-*•>]+[ \t]+|\d{1,2}[.)][ \t]+)?(?P<text>[^\s#].*)")
_SLOPPY_STOP = re.compile(r"[.!?] ")
_I_KNOW = re.compile(r"i (?:do )?know (?:that )?", re.IGNORECASE)
_ABOUT_THE_SPEAKER = re.compile(r"i\b", re.IGNORECASE)


@dataclass(frozen=True)
class TrueAnswer:
    """A true answer, with its evidence and its question as plain text."""

    answer: str
    evidence: str
    question: str
    fields: tuple[Field, ...] = ()
    """The values of the evidence's records."""

    @cached_property
    def words(self) -> list[Word]:
        return content_words(self.evidence)

    @cached_property
    def places(self) -> dict[str, list[int]]:
        """Where each term stands in `words`."""
        places = defaultdict(list)
        for place, word in enumerate(self.words):
            places[word.term].append(place)
        return dict(places)

    @cached_property
    def normalised(self) -> str:
        """The evidence's words in lower case, each between spaces."""
        return f" {' '.join(lower_words(self.evidence))} "

    @cached_property
    def quantities(self) -> list[Quantity]:
        return find_quantities(self.evidence)

    @cached_property
    def is_fragment(self) -> bool:
        """Whether the answer is a few words that claim something only as a reply to the question."""
        return len(lower_words(self.answer)) <= _MAX_FRAGMENT_WORDS and not has_verb(self.answer)

    def mentions(self, text: str) -> bool:
        """Whether the evidence has every content word of `text`."""
        return content_terms(text) <= self.places.keys()

    def terms_in_use(self, statement: str) -> set[str]:
        """The terms of `statement` and of the question, which a replacement must not repeat."""
        return content_terms(f"{statement} {self.question}")

    def statements(self) -> list[tuple[int, int]]:
        """The spans of the answer that state facts: no greetings, refusals, headings or "according to passage 2"."""
        spans = (_statement(self.answer, *span) for span in _sentences(self.answer))
        return [span for span in spans if span]


def read_source(answer: str, evidence: Evidence, question: QuestionOrChat) -> TrueAnswer:
    """Take the three in any form that a check takes. Each value of a record becomes a line of text."""
    limits = Limits()
    texts: list[str] = []
    fields: list[Field] = []
    for document in read_evidence(evidence, limits):
        record = list(read_fields(document.text, limits.max_depth)) if is_record(document.text) else []
        title, parts = describe_owners(record)
        known = [(part, field) for part, field in zip(parts, record, strict=True) if _is_known(field)]
        lines = [" ".join(filter(None, (title, part, f"{field.label}: {field.value.text}"))) for part, field in known]
        texts.extend(lines or [document.text])
        fields.extend(field for _, field in known)
    asked = "".join(read_chat(question, limits).user_turns[-1:])
    return TrueAnswer(read_answer(answer, limits), "\n".join(texts), asked, tuple(fields))


def _is_known(field: Field) -> bool:
    return field.is_string or field.value.text not in ("null", "NaN")


def _sentences(answer: str) -> Iterator[tuple[int, int]]:
    for line in _LINE.finditer(answer):
        offset = line.start("text")
        yield from ((offset + start, offset + end) for start, end in sentence_spans(line["text"]))


def _statement(answer: str, start: int, end: int) -> tuple[int, int] | None:
    while opening := _phrase("opening").match(answer, start, end) or _I_KNOW.match(answer, start, end):
        start = opening.end()
    if _phrase("boilerplate").match(answer, start, end) or _ABOUT_THE_SPEAKER.match(answer, start, end):
        turn = _phrase("turn").search(answer, start, end) or _SLOPPY_STOP.search(answer, start, end)
        return _statement(answer, turn.end(), end) if turn else None
    for name in ("marker", "attribution"):
        if aside := _phrase(name).search(answer, start, end):
            end = aside.start()
    text = answer[start:end].strip()
    is_boilerplate = _phrase("pleasantry").fullmatch(text.rstrip(".!")) or _phrase("announcement").match(text)
    if is_boilerplate or text.endswith((":", "?")) or not lower_words(text):
        return None
    start = answer.index(text, start)
    return start, start + len(text)


@cache
def _phrase(name: str) -> re.Pattern[str]:
    """The pattern of that name in words/phrases.toml, whose head explains the notation."""
    entries = bundled.read_toml(__package__, "words", "phrases.toml")

    def expand(entry: str) -> str:
        alternatives = "|".join(line.strip() for line in entries[entry].strip().splitlines()).replace("'", "['’]")
        return "(?:" + re.sub(r"<([a-z_]+)>", lambda part: expand(part[1]), alternatives) + ")"

    return re.compile(expand(name), re.IGNORECASE)
