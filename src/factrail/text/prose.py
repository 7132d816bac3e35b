"""The sentences and code of a passage, with the headings, lead-ins and speakers that they stand under."""

import re
from collections.abc import Iterator
from dataclasses import replace

from factrail.text.excerpt import Excerpt
from factrail.text.layout import SPEAKER, Element
from factrail.text.parts import (
    ASIDE,
    MAX_CHUNK_LENGTH,
    MAX_LABEL_LENGTH,
    MAX_VALUE_LENGTH,
    PARTIAL,
    Part,
    Scope,
    joined,
)
from factrail.text.sentences import sentence_spans
from factrail.text.spans import Span
from factrail.text.visible import readable

_SHOWN_OF = re.compile(r"(\d+) of (\d[\d,]*)")
_OMISSION = re.compile(r"(?:\.\.\.|…).{0,60}|[\[(].{0,60}(?:\.\.\.|…|\d more|truncated).{0,40}[\])]")
_NUMBERING = re.compile(r"\(?\d{1,3}[.)]")
_RUN_IN_HEADING = re.compile(r"[A-Z]\w* \d[\d.]*\.")
_CODE_LINE = re.compile(r"\S(?:.*\S)?")


class Outline:
    """The headings, lead-ins, captions and speaker that are in force, as a text is read from the top."""

    def __init__(self) -> None:
        self._headings: list[tuple[int, str]] = []
        self._lead_ins: list[tuple[int, str]] = []
        self._captions: list[str] = []
        self._speaker = ""
        self._after_heading = False

    def enter(self, element: Element, speakers: set[str]) -> list[str]:
        """The context of the next element."""
        captions, self._captions = self._captions, self._captions if element.kind == "paragraph" else []
        after_heading, self._after_heading = self._after_heading, element.kind == "heading"
        if element.kind == "heading":
            # Headings of one level with nothing between them are the lines of one heading.
            kept = [(level, text) for level, text in self._headings if level < element.level + after_heading]
            self._headings, self._lead_ins, self._speaker = kept[-6:], [], ""
            return [text for _, text in self._headings]
        self._lead_ins = [(rank, text) for rank, text in self._lead_ins if rank < _rank(element)][-6:]
        turn = SPEAKER.match(element.content.text) if element.kind == "paragraph" else None
        if turn and turn["name"] in speakers:
            self._speaker = turn["name"]
        headings = [*(text for _, text in self._headings), self._speaker]
        lead_ins = [text for _, text in self._lead_ins]
        return [*headings, *captions, *lead_ins] if element.kind in ("table", "record") else [*headings, *lead_ins]

    def leave(self, element: Element, last_sentence: str, is_whole: bool) -> None:
        """Note what an element of prose says about those after it."""
        if element.kind in ("title", "heading"):
            self._headings.append((element.level, last_sentence))
        elif element.kind == "item" or last_sentence.endswith(":"):
            self._lead_ins.append((_rank(element), last_sentence))
        elif is_whole and not last_sentence.endswith((".", "!", "?")):
            self._captions = [*self._captions[-1:], last_sentence]
            self._lead_ins.append((_rank(element), last_sentence))
        else:
            aside = ASIDE.search(last_sentence.rstrip("."))
            self._captions = [aside[0]] if aside else []


def _rank(element: Element) -> int:
    """A lead-in applies to what follows it at a higher rank."""
    return {"paragraph": 2 * element.level, "item": 2 * element.level + 1}.get(element.kind, 1)


def sentence_parts(element: Element, scope: Scope, speakers: set[str]) -> list[Part]:
    """An element's sentences, each under its speaker, or under a numbered opening such as "Article 12."."""
    content = element.content
    is_label = element.kind in ("title", "heading") and len(content) <= MAX_LABEL_LENGTH
    spans = [(0, len(content))] if is_label else _sentence_spans(content.text)
    parts = []
    inner = scope
    for start, end in spans:
        said = start
        turn = SPEAKER.match(content.text, start, end) if element.kind in ("paragraph", "item") else None
        if turn and (turn["name"] in speakers or (len(spans) > 1 and (start == 0 or inner is not scope))):
            before = scope.context[:-1] if scope.context and scope.context[-1] in speakers else scope.context
            inner = replace(scope, context=before).under(turn["name"])
            said = turn.end() if turn.end() < end and turn.start("name") == start else start
        if span := content[start:end].span():
            parts.append(inner.part(readable(content.text[said:end]), *span))
        if start == 0 and _RUN_IN_HEADING.fullmatch(content.text, start, end):
            scope = inner = scope.under(content.text[start : end - 1])
    return parts


def _sentence_spans(text: str) -> list[Span]:
    """Sentences, without a break after an item's number, or inside a speaker's name, an address or a dotted name."""
    spans: list[Span] = []
    label_end = label.end() if (label := SPEAKER.match(text)) else 0
    for start, end in sentence_spans(text):
        left, right = spans[-1] if spans else (0, 0)
        is_dotted = right == start and text[start - 1 : start] in (".", "?") and end - left < 2 * MAX_CHUNK_LENGTH
        if spans and (is_dotted or start < label_end or _NUMBERING.fullmatch(text, left, right)):
            spans[-1] = (left, end)
        else:
            spans.append((start, end))
    return spans


def code_parts(code: Excerpt, scope: Scope) -> Iterator[Part]:
    """Runs of lines. The model sees no line breaks, so a semicolon stands for one that nothing else shows."""
    run: list[Part] = []
    offset = code.origins[0] if code else 0
    for line in _CODE_LINE.finditer(code.text):
        for start, end in sentence_spans(line[0]) if len(line[0]) > MAX_CHUNK_LENGTH else [(0, len(line[0]))]:
            if run and sum(len(part.text) for part in run) + end - start > MAX_VALUE_LENGTH:
                yield joined(run, " ", scope)
                run = []
            text = " ".join(line[0][start:end].split())
            if run and run[-1].text[-1] not in "{[(,;:\\" and text[0] not in "}])":
                run[-1].text += " ;"
            run.append(scope.part(text, offset + line.start() + start, offset + line.start() + end))
    if run:
        yield joined(run, " ", scope)


def partial_notices(elements: list[Element]) -> dict[int, str]:
    """For the elements of lists and tables that are said to be incomplete, the notice."""
    notices: dict[int, str] = {}
    start = 0
    for end, element in enumerate(elements, 1):
        if element.kind not in ("item", "table"):
            start = end
        elif end == len(elements) or element.kind == "table" or elements[end].kind != "item":
            size = len(element.lines) - 1 if element.lines else end - start
            before = elements[start - 1].content.text[-MAX_LABEL_LENGTH:] if start else ""
            after = elements[end].content.text[:MAX_LABEL_LENGTH] if end < len(elements) else ""
            counts = [match for match in _SHOWN_OF.finditer(f"{before}\n{after}") if match[1] == str(size) != match[2]]
            last = element.content.text[-MAX_LABEL_LENGTH:].rpartition("\n")[2]
            if counts or _OMISSION.fullmatch(after) or _OMISSION.fullmatch(last):
                notice = f"{PARTIAL}, {counts[0][0]}" if counts else PARTIAL
                notices |= dict.fromkeys(range(start, end), notice)
            start = end
    return notices
