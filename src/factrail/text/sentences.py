"""Splitting prose into sentences, and overlong sentences into pieces that a model can read."""

import re
from collections.abc import Iterator

import sentencex

from factrail.text.language import ENGLISH, language_of

# About one match for each token of a model's input, in any script.
_TOKEN = re.compile(r"[A-Z]?[a-z]{1,8}|\d{1,3}|\S")
_MAX_TOKENS = 140
_BREAKS = [re.compile(pattern) for pattern in (r"[.!?][\"”')]?\s", r"[;:|•]\s", r"[,，、]\s?(?!\d)", r"\s")]
# The segmenter takes time quadratic in a paragraph's quotations.
_WINDOW = 20_000
_SURROGATE = re.compile(r"[\ud800-\udfff]")
_FALSE_STOP = re.compile(
    r"\b(?:Ms|Mx|Ft|approx|est)\.\n|\b(?:oz|lbs?|Ph\.D)\.\n[a-z(]|\b[ap]\.m\.\n(?:[a-z]|\w+day\b|[A-Z]{1,3}T\b)"
)
_ANSWERING_NO = re.compile(r"No\.\s+(?=[^\W\d])")


def sentence_spans(text: str) -> list[tuple[int, int]]:
    """The start and end of each sentence. Together they hold every character of `text` but white space."""
    spans = []
    start = 0
    for end in _sentence_ends(_SURROGATE.sub("\ufffd", text)):
        if end < len(text) and _is_false_stop(text, end):
            continue
        for left, right in _pieces(text, start, end):
            piece = text[left:right]
            if piece.strip():
                spans.append((right - len(piece.lstrip()), left + len(piece.rstrip())))
        start = end
    return spans


def estimate_tokens(text: str) -> int:
    """Roughly the length of `text` to a model."""
    return len(_TOKEN.findall(text))


def middle_break(text: str, start: int, end: int) -> int:
    """The strongest break near the middle of a stretch, which has at least two characters."""
    middle, margin = (start + end) // 2, max((end - start) // 5, 1)
    cuts = ([match.end() for match in pattern.finditer(text, start + margin, end - margin)] for pattern in _BREAKS)
    return min(next(filter(None, cuts), [middle]), key=lambda place: abs(place - middle))


def _sentence_ends(text: str) -> Iterator[int]:
    # The segmenter reads "No." as the abbreviation of "number".
    start = opening.end() if (opening := _ANSWERING_NO.match(text)) else 0
    yield start
    while start < len(text):
        window = text[start : start + _WINDOW]
        # The window's last sentence may go on in the next window.
        ends = [start + found["end_index"] for found in _boundaries(window)][:-1]
        if not ends or start + _WINDOW >= len(text):
            ends.append(start + len(window))
        yield from ends
        start = ends[-1]


def _boundaries(text: str) -> list[dict[str, int]]:
    """Each language has its own abbreviations, which matter only where English would end a sentence at a full stop."""
    found: list[dict[str, int]] = sentencex.get_sentence_boundaries(ENGLISH, text)
    if len(found) > 1 and ". " in text and (language := language_of(text)) != ENGLISH:
        found = sentencex.get_sentence_boundaries(language, text)
    return found


def _is_false_stop(text: str, end: int) -> bool:
    """Whether the segmenter ended a sentence at an abbreviation that it does not know."""
    return _FALSE_STOP.search(text[max(0, end - 12) : end].rstrip() + "\n" + text[end : end + 12].lstrip()) is not None


def _pieces(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    """Halve a stretch until the pieces are short enough."""
    if end - start <= _MAX_TOKENS or estimate_tokens(text[start:end]) <= _MAX_TOKENS:
        yield start, end
        return
    cut = middle_break(text, start, end)
    yield from _pieces(text, start, cut)
    yield from _pieces(text, cut, end)
