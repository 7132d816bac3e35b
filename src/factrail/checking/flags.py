"""Narrowing a failed claim to its wrong words."""

from collections.abc import Iterator
from itertools import groupby, pairwise

from factrail.checking.findings import Finding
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
    segment, general_reason = finding.segment, _REASONS[finding.failure]
    if not finding.match.cited:
        return (Flag(segment.start, segment.end, answer[segment.start : segment.end], "there is no evidence"),)
    reasons = {(wrong.start, wrong.end): wrong.reason for wrong in finding.mismatches if wrong.certain}
    if not (reasons and finding.failure == "contradicted"):
        for phrase in _doubted_phrases(finding, list(reasons)):
            inside = (other.reason for other in finding.mismatches if overlaps(phrase, (other.start, other.end)))
            reasons[phrase] = next(inside, general_reason)
    spans = [(span, why) for phrase, why in sorted(reasons.items()) if (span := segment.words[slice(*phrase)].span())]
    whole = [((segment.start, segment.end), general_reason)]
    return tuple(Flag(start, end, answer[start:end], reason) for (start, end), reason in spans or whole)


def _doubted_phrases(finding: Finding, flagged: list[Span]) -> Iterator[Span]:
    """The runs of doubted words, around those that are `flagged` already, without small words at their ends."""
    text = finding.segment.text
    words = [word.span() for word in spoken_words(text)]
    doubted = _risky(finding, words) if finding.prediction.token_risks else _absent(finding, words)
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
    tokens = finding.prediction.token_risks
    risks = [max((risk for start, end, risk in tokens if overlaps((start, end), word)), default=0.0) for word in words]
    least = _RISK_SHARE * max(risks, default=0.0)
    return [risk >= least for risk in risks]


def _absent(finding: Finding, words: list[Span]) -> list[bool]:
    """Which words the premise lacks, or else its best chunk: rare words, failing those any."""
    terms = [content_terms(finding.segment.text[slice(*word)]) for word in words]
    for known in (content_terms(finding.reading.input.premise), finding.match.cited[0].terms):
        weights = [max(map(term_weight, of_word - known), default=0.0) for of_word in terms]
        if any(weights):
            return [weight == max(weights) for weight in weights]
    return [False] * len(words)
