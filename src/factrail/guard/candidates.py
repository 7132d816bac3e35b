"""Substitutions that might correct a claim: each puts a value of its evidence in the place of a flagged one."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from typing import NamedTuple

from factrail.checking.chunks import Chunk
from factrail.checking.findings import Finding
from factrail.checking.verdict import ClaimVerdict
from factrail.guard.outcome import Repair
from factrail.text.quantities import Quantity, find_quantities, fits
from factrail.text.spans import Span, overlaps_any
from factrail.text.words import content_terms

# A word, a number, a flag, a path or an address, with the signs inside it.
_TOKEN = re.compile(r"(?<![\w-])(?:--?|[/.](?=[a-zA-Z]))?\w+(?:(?:[-'’./:@=?&#]|://)\w+)*")
_IDENTIFIER = re.compile(r"^[-/.]|[_/@]|[a-z][A-Z]|[a-zA-Z][-.]?\d|\d-?[A-Z]|\w\w\.[a-zA-Z]|\d\.\d+\.\d")
# The checker does not judge grammar, so a phrase must be short, and stand among the very words that the claim has.
_LONGEST_PHRASE, _ANCHOR_WORDS = 2, 3
_CONTEXT_CHARACTERS = 50
# What a candidate gains in rank from a cited chunk, from the same kind and unit, and from its likeness in spelling.
_CITED_VALUE, _SAME_UNIT_VALUE, _SPELLING_VALUE = 0.4, 0.4, 0.5


class _Swap(NamedTuple):
    wrong: Span
    """In the claim's text."""
    text: str
    origin: Span
    """In the chunk's text."""
    bonus: float = 0.0


def find_candidates(claim: ClaimVerdict, finding: Finding) -> list[Repair]:
    """The likeliest first: those whose place in the evidence has most of the claim's other words around it."""
    flagged = [(flag.start - claim.start, flag.end - claim.start) for flag in claim.flags]
    terms = content_terms(finding.segment.text)
    ranks: dict[str, tuple[float, Repair]] = {}
    for chunk in finding.reading.chunks:
        shared = len(terms & chunk.terms) / (len(terms) or 1) + _CITED_VALUE * (chunk in finding.match.cited)
        for wrong, text, origin, bonus in _swaps(claim.text, flagged, chunk):
            # One change cannot correct a claim that is wrong in two places, as "Yes, it exits with 1" may be.
            is_whole = all(overlaps_any(flag, [wrong]) for flag in flagged)
            if not is_whole or text.casefold() == claim.text[slice(*wrong)].casefold():
                continue
            near = _around(claim.text, wrong)
            rank = shared + bonus + len(near & _around(chunk.text, origin)) / (len(near) or 1)
            result = (claim.text[: wrong[0]] + text + claim.text[wrong[1] :]).casefold()
            if rank > ranks.get(result, (-1.0,))[0]:
                ranks[result] = rank, Repair(claim.start + wrong[0], claim.start + wrong[1], text, "evidence")
    return [repair for _, repair in sorted(ranks.values(), key=lambda entry: -entry[0])]


def _swaps(claim: str, flagged: list[Span], chunk: Chunk) -> Iterator[_Swap]:
    """An identifier stands for an identifier, a quantity for a quantity, and a name for a name."""
    tokens, given = _tokens(claim), _tokens(chunk.text)
    identifiers = _flagged(_identifiers(claim, tokens), flagged)
    for wrong in identifiers:
        for origin in _identifiers(chunk.text, given):
            yield _by_spelling(claim, wrong, chunk.text, origin)
    quantities = [q for q in _quantities(claim, flagged) if not overlaps_any(q.body_span, identifiers)]
    for quantity in quantities:
        yield from _of_quantity(quantity, claim, chunk.text)
    if identifiers or quantities:
        return
    for wrong in _flagged(_names(claim, tokens), flagged):
        for origin in _names(chunk.text, given):
            yield _by_spelling(claim, wrong, chunk.text, origin)
    yield from _aligned(claim, tokens, flagged, chunk.text, given)


def _quantities(text: str, flagged: list[Span]) -> Iterator[Quantity]:
    """The flagged quantities. Of a range with one flagged end, only that."""
    for quantity in find_quantities(text):
        parts = [part for part in quantity.parts if overlaps_any(part.body_span, flagged)]
        if overlaps_any(quantity.body_span, flagged):
            yield parts[0] if len(parts) == 1 else quantity


def _of_quantity(wrong: Quantity, claim: str, evidence: str) -> Iterator[_Swap]:
    """The claim keeps its own way to write a unit, where the evidence has the same unit or none."""
    for whole in find_quantities(evidence):
        for right in (whole,) if wrong.parts or not whole.parts else whole.parts:
            if bool(right.parts) != bool(wrong.parts) or fits(wrong, right):
                continue
            is_plain = wrong.amounts and right.amounts and not wrong.parts and wrong.kind != "time"
            is_same_unit = is_plain and wrong.amounts[0].unit == right.amounts[0].unit
            if is_same_unit or (is_plain and right.kind == "number"):
                bonus = _SAME_UNIT_VALUE if is_same_unit else 0.0
                yield _Swap(wrong.number_span, right.number_text, right.body_span, bonus)
            elif right.kind == wrong.kind:
                yield _Swap(wrong.body_span, right.spelling, right.body_span, _SAME_UNIT_VALUE)


def _aligned(claim: str, tokens: list[Span], flagged: list[Span], evidence: str, given: list[Span]) -> Iterator[_Swap]:
    """The few words that the evidence has in the place of flagged ones, where the words beside them agree."""
    words = [[text[slice(*span)].casefold() for span in spans] for text, spans in ((claim, tokens), (evidence, given))]
    steps = SequenceMatcher(None, words[0], words[1], autojunk=False).get_opcodes()
    agreeing = [0, *((last - first) * (step == "equal") for step, first, last, _, _ in steps), 0]
    for place, (step, first, last, given_first, given_last) in enumerate(steps):
        is_anchored = agreeing[place] + agreeing[place + 2] >= _ANCHOR_WORDS
        if step == "replace" and is_anchored and max(last - first, given_last - given_first) <= _LONGEST_PHRASE:
            wrong, origin = (tokens[first][0], tokens[last - 1][1]), (given[given_first][0], given[given_last - 1][1])
            is_flagged = all(overlaps_any(token, flagged) for token in tokens[first:last])
            if is_flagged and not find_quantities(evidence[slice(*origin)]):
                yield _Swap(wrong, evidence[slice(*origin)], origin)


def _by_spelling(claim: str, wrong: Span, evidence: str, origin: Span) -> _Swap:
    text = evidence[slice(*origin)]
    return _Swap(wrong, text, origin, _SPELLING_VALUE * SequenceMatcher(None, claim[slice(*wrong)], text).ratio())


def _tokens(text: str) -> list[Span]:
    return [token.span() for token in _TOKEN.finditer(text)]


def _identifiers(text: str, tokens: list[Span]) -> list[Span]:
    return [span for span in tokens if _IDENTIFIER.search(text[slice(*span)])]


def _names(text: str, tokens: list[Span]) -> list[Span]:
    """Runs of capitalised words, less function words."""
    runs: list[Span] = []
    for start, end in tokens:
        if text[start].isupper() and content_terms(text[start:end]):
            follows = runs and text[runs[-1][1] : start] == " "
            runs.append((runs.pop()[0] if follows else start, end))
    return runs


def _flagged(spans: list[Span], flagged: list[Span]) -> list[Span]:
    return [span for span in spans if overlaps_any(span, flagged)]


def _around(text: str, span: Span) -> set[str]:
    before, after = text[max(span[0] - _CONTEXT_CHARACTERS, 0) : span[0]], text[span[1] :][:_CONTEXT_CHARACTERS]
    return content_terms(f"{before} {after}")
