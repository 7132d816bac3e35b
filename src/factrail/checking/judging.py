"""Judging claims, with as little reading as each needs: a glance, a narrow look, and a second look if in doubt."""

from collections.abc import Iterator, Sequence

from factrail.checking.claims import Claim
from factrail.checking.findings import Finding
from factrail.checking.looks import Look, take_look
from factrail.checking.premises import NARROW, TIGHT, WIDE, PremiseSelector
from factrail.models.protocols import Entailer, Pair
from factrail.text.words import content_terms

# A claim gets a glance if its best units alone have this share of its words. The model judges it all the same.
_GLANCE_COVERAGE = 0.85
# Neither is the caller's threshold: scores must not depend on that, or a verdict could not be decided again.
_GLANCE_SETTLES_FROM = 0.9
_SECOND_LOOK_BELOW = 0.5


def judge_claims(claims: Sequence[Claim], selector: PremiseSelector, model: Entailer) -> list[Finding]:
    """The most favourable finding for each claim. Their looks are judged in rounds, so that all the cores work."""
    found: list[dict[Pair, Finding]] = [{} for _ in claims]
    inquiries = [_inquire(claim, known, selector, model) for claim, known in zip(claims, found, strict=True)]
    while wanted := [(place, look) for place, inquiry in enumerate(inquiries) for look in next(inquiry, [])]:
        for (place, look), judgement in zip(wanted, model.judge([look.pair for _, look in wanted]), strict=True):
            found[place][look.pair] = Finding(claims[place], look, judgement)
    return [max(known.values(), key=_favour) for known in found]


def _inquire(
    claim: Claim, found: dict[Pair, Finding], selector: PremiseSelector, model: Entailer
) -> Iterator[list[Look]]:
    """The looks that `claim` needs, round by round. After each round, `found` has what they found."""
    reading = claim.readings[0]
    glance = take_look(reading, selector, TIGHT, model)
    if glance.premise.coverage >= _GLANCE_COVERAGE:
        yield [glance]
        if _is_supported(found[glance.pair], _GLANCE_SETTLES_FROM):
            return
    narrow = take_look(reading, selector, NARROW, model)
    if narrow.pair not in found:
        yield [narrow]
    if not _is_supported(found[narrow.pair], _SECOND_LOOK_BELOW):
        yield [look for look in _second_looks(found[narrow.pair], selector, model) if look.pair not in found]


def _second_looks(first: Finding, selector: PremiseSelector, model: Entailer) -> Iterator[Look]:
    yield from (take_look(reading, selector, NARROW, model) for reading in first.claim.readings[1:])
    # If one unit has every word, sentences like it can only confuse. Otherwise something may have been missed.
    if not content_terms(first.look.pair.claim) <= first.look.premise.cited[0].terms:
        yield take_look(first.look.reading, selector, WIDE, model)


def _is_supported(finding: Finding, least: float) -> bool:
    return finding.support >= least and not finding.has_wrong_quantity


def _favour(finding: Finding) -> tuple[bool, float]:
    return _is_supported(finding, _SECOND_LOOK_BELOW), finding.support
