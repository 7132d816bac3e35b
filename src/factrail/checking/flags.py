"""Narrowing a failed claim to its wrong words."""

from collections.abc import Iterator
from itertools import groupby, pairwise

from factrail.checking.claims import Claim
from factrail.checking.findings import Finding
from factrail.checking.looks import Look
from factrail.checking.verdict import Failure, Flag
from factrail.text.lexicon import word_list
from factrail.text.spans import Span, overlaps, overlaps_any
from factrail.text.words import content_terms, spoken_words, term_weight

_REASONS: dict[Failure, str] = {
    "contradicted": "the evidence says otherwise",
    "unsupported": "the evidence does not say this",
}
# Words are flagged if their risk is at least this share of the claim's highest.
_RISK_SHARE = 0.4
# So few words between two doubted ones belong to the same phrase.
_BRIDGED_WORDS = 2


def flag_words(answer: str, finding: Finding) -> tuple[Flag, ...]:
    """The narrowest flags that explain a failure: wrong quantities, else the words in doubt, else the whole claim."""
    look, general_reason = finding.look, _REASONS[finding.failure]
    wrong = [mismatch for mismatch in look.quantities.mismatches if mismatch.certain]
    reasons = {(mismatch.start, mismatch.end): mismatch.reason for mismatch in wrong}
    if not (wrong and finding.failure == "contradicted"):
        for phrase in _doubted_phrases(finding, list(reasons)):
            inside = (
                other.reason for other in look.quantities.mismatches if overlaps(phrase, (other.start, other.end))
            )
            reasons[phrase] = next(inside, general_reason)
    flags = [
        Flag(*span, answer[slice(*span)], reason)
        for phrase, reason in sorted(reasons.items())
        if (span := _in_answer(look, phrase, finding.claim))
    ]
    return tuple(flags) or (flag_whole(answer, finding.claim, general_reason),)


def flag_whole(answer: str, claim: Claim, reason: str) -> Flag:
    """A flag on all of a claim."""
    return Flag(claim.start, claim.end, answer[claim.start : claim.end], reason)


def _in_answer(look: Look, phrase: Span, claim: Claim) -> Span | None:
    """Where words of the reading are in the answer. Words that run from a lead-in into an item count in the item."""
    span = look.reading[slice(*phrase)].span()
    if span and span[0] < claim.start < span[1]:
        return claim.start, span[1]
    return span


def _doubted_phrases(finding: Finding, flagged: list[Span]) -> Iterator[Span]:
    """The runs of doubted words, around those that are `flagged` already, without small words at their ends."""
    text = finding.look.reading.text
    words = [word.span() for word in spoken_words(text)]
    doubted = _risky(finding, words) if finding.judgement.token_risks else _absent(finding.look, words)
    places = [place for place, is_doubted in enumerate(doubted) if is_doubted]
    for before, after in pairwise(places):
        if after - before <= _BRIDGED_WORDS + 1:
            doubted[before:after] = [True] * (after - before)
    marked = [is_doubted and not overlaps_any(word, flagged) for word, is_doubted in zip(words, doubted, strict=True)]
    for is_marked, group in groupby(zip(words, marked, strict=True), lambda entry: entry[1]):
        run = [word for word, _ in group if text[slice(*word)].lower() not in word_list("filler")]
        if is_marked and run:
            yield run[0][0], run[-1][1]


def _risky(finding: Finding, words: list[Span]) -> list[bool]:
    """Which words the model's token head doubts most."""
    respelled = finding.look.quantities
    tokens = [(respelled.original_span(start, end), risk) for start, end, risk in finding.judgement.token_risks]
    risks = [max((risk for token, risk in tokens if overlaps(token, word)), default=0.0) for word in words]
    least = _RISK_SHARE * max(risks, default=0.0)
    return [risk >= least for risk in risks]


def _absent(look: Look, words: list[Span]) -> list[bool]:
    """Which words the premise lacks, or else its best unit: rare words, failing those any, failing those negations."""
    spellings = [look.reading.text[slice(*word)] for word in words]
    for known in (content_terms(look.premise.text), look.premise.cited[0].terms):
        weights = [max(map(term_weight, content_terms(spelling) - known), default=0.0) for spelling in spellings]
        if any(weights):
            return [weight == max(weights) for weight in weights]
    return [spelling.lower() in word_list("negations") for spelling in spellings]
