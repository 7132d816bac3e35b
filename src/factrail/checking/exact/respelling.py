"""Writing a quantity of the claim as the premise writes it, which spares the model the arithmetic."""

import re

from factrail.checking.exact.comparison import Respelling
from factrail.checking.exact.mentions import NEIGHBOURHOOD, Mention
from factrail.text.quantities import Fit, Qualifier, Quantity, how_it_fits
from factrail.text.quantities.lexicon import word_before
from factrail.text.spans import overlaps

_HEDGES = (Qualifier.ABOUT, Qualifier.NEARLY, Qualifier.JUST_OVER)
_SPACING = re.compile(r"[\s-]|s$|\.0+$")


def respell(claimed: Mention, stated: Quantity, fit: Fit) -> Respelling | None:
    quantity = claimed.quantity
    is_end = stated.qualifier is Qualifier.BETWEEN
    if is_end:
        stated = max(stated.parts, key=lambda end: how_it_fits(quantity, end))
    if fit is Fit.ROUNDED and quantity.qualifier in _HEDGES and not is_end:
        return Respelling(quantity.start, quantity.end, written(stated))
    if fit < Fit.ROUNDED or _SPACING.sub("", quantity.spelling.lower()) == _SPACING.sub("", stated.spelling.lower()):
        return None
    # "A 12-month lease" must not become "a a year lease", nor "the 4th of March" "the March 4".
    is_attribute = word_before(claimed.text, quantity.start) in ("a", "an", "the")
    if (is_attribute and stated.spelling[0].isalpha()) or quantity.kind != stated.kind:
        return None
    return Respelling(*quantity.body_span, stated.spelling)


def written(quantity: Quantity) -> str:
    """The quantity with its qualifier, and with any unit that it shares."""
    start, end = (offset - quantity.start for offset in quantity.body_span)
    return quantity.text[:start] + quantity.spelling + quantity.text[end:]


def keeping_shared_units(claimed: list[Mention], respellings: list[Respelling]) -> tuple[Respelling, ...]:
    """Write out "3,000" in "3,000 to 5,000 metres" if the metres are about to become kilometres."""
    kept = list(respellings)
    for member in (part for mention in claimed for part in mention.quantity.parts or [mention.quantity]):
        start, end = member.body_span
        is_shared = member.spelling != member.body
        is_respelled = any(overlaps((start, end), (other.start, other.end)) for other in respellings)
        is_exposed = any(abs(other.start - end) < NEIGHBOURHOOD // 2 for other in respellings)
        if is_shared and is_exposed and not is_respelled:
            kept.append(Respelling(start, end, member.spelling))
    return tuple(sorted(kept, key=lambda respelling: respelling.start))


def rewritten(claim: str, respellings: tuple[Respelling, ...]) -> str:
    pieces, position = [], 0
    for respelling in respellings:
        pieces += [claim[position : respelling.start], respelling.text]
        position = respelling.end
    return "".join(pieces) + claim[position:]
