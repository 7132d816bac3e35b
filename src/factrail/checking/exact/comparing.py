"""Holding each quantity of a claim against those of its premise."""

import re
from dataclasses import replace

from factrail.checking.exact.comparison import Comparison, Mismatch, Respelling
from factrail.checking.exact.mentions import SAME_THING, Mention, is_far, is_manner_of_speaking, rival_of
from factrail.checking.exact.mismatches import mismatch_of, not_given
from factrail.checking.exact.respelling import keeping_shared_units, respell, rewritten, written
from factrail.text.quantities import Fit, Qualifier, Quantity, find_quantities, fits, how_it_fits
from factrail.text.quantities.differences import differs_only_in_unit
from factrail.text.quantities.lexicon import CONTEXT, word_before

_BOUNDS = (Qualifier.MORE_THAN, Qualifier.AT_LEAST, Qualifier.LESS_THAN, Qualifier.AT_MOST, Qualifier.BETWEEN)
_LIST_GAP = re.compile(r"-?,? (?:(?:and|or) )?")


def compare_quantities(claim: str, premise: str) -> Comparison:
    """Respell the quantities of `claim` that fit one of `premise`, and list those that fit none."""
    claimed = [Mention(quantity, claim) for quantity in find_quantities(claim)]
    if not claimed:
        return Comparison(claim, ())
    stated = [Mention(quantity, premise) for quantity in find_quantities(premise)]
    stated += [
        part for mention in stated if mention.quantity.qualifier is not Qualifier.BETWEEN for part in mention.parts
    ]
    findings = [finding for mention in claimed for finding in _compare(mention, stated, premise)]
    respellings = keeping_shared_units(claimed, [finding for finding in findings if isinstance(finding, Respelling)])
    mismatches = tuple(finding for finding in findings if isinstance(finding, Mismatch))
    return Comparison(rewritten(claim, respellings), mismatches, respellings)


def _compare(claimed: Mention, stated: list[Mention], premise: str) -> list[Respelling | Mismatch]:
    quantity = claimed.quantity
    graded = [(fit, other) for other in stated if (fit := how_it_fits(quantity, other.quantity))]
    fit, closest = max(graded, key=lambda pair: _preference(claimed, *pair), default=(Fit.NONE, None))
    is_bound = quantity.qualifier in _BOUNDS
    if is_bound and fit < Fit.ROUNDED and (findings := _compare_bound(claimed, stated)) is not None:
        return findings
    # "1 h 30 min" and "12 out of 40" may be stated in pieces.
    is_pieced = not closest and any(fits(part, other.quantity) for part in quantity.parts for other in stated)
    if quantity.qualifier is Qualifier.BETWEEN or is_pieced:
        findings = [finding for part in claimed.parts for finding in _compare(part, stated, premise)]
        if fit is Fit.NONE:
            return findings
        # A range that holds a stated value may be a fair summary of it.
        return [replace(found, certain=False) if isinstance(found, Mismatch) else found for found in findings]
    if closest is None or (fit is Fit.UNITLESS and _has_wrong_unit(claimed, closest, stated)):
        return [] if _is_quoted(quantity, stated, premise) else [mismatch_of(claimed, stated, premise)]
    if is_bound and not _is_near(quantity, closest.quantity):
        return [Mismatch(quantity.start, quantity.end, not_given(quantity), conflict=False, certain=False)]
    # The "two" of "two reasons" has nothing to do with a 2 elsewhere.
    if quantity.kind == "number" and is_manner_of_speaking(claimed) and not claimed.likeness(closest):
        return []
    respelling = respell(claimed, closest.quantity, fit)
    return [respelling] if respelling else []


def _preference(claimed: Mention, fit: Fit, stated: Mention) -> tuple[int, int, bool]:
    return fit, claimed.likeness(stated), claimed.quantity.spelling == stated.quantity.spelling


def _is_near(claimed: Quantity, stated: Quantity) -> bool:
    """Whether the values agree, whatever the qualifiers say."""
    return fits(replace(claimed, qualifier=Qualifier.ABOUT), stated)


def _compare_bound(claimed: Mention, stated: list[Mention]) -> list[Respelling | Mismatch] | None:
    """Hold a bound or range against the values that it seems to be about. None if that settles nothing."""
    quantity, rival = claimed.quantity, rival_of(claimed, stated)
    if rival is None or rival.quantity.qualifier in _BOUNDS or claimed.follows("unsettling_a_bound"):
        return None
    if is_far(quantity, rival.quantity) and claimed.likeness(rival) < SAME_THING:
        return None
    values = _listed_with(rival, stated)
    outside = [value for value in values if not fits(quantity, value)]
    is_range, is_universal = quantity.qualifier is Qualifier.BETWEEN, claimed.follows("universal")
    if outside and is_universal:
        reason = f"the evidence says {outside[0].spelling}"
        return [Mismatch(quantity.start, quantity.end, reason, conflict=True, certain=len(values) > 1)]
    # "Bake for 10-15 minutes" says more than "bake for 12 minutes" does.
    if outside or (is_range and not quantity.text.lower().startswith("between")):
        return None
    previous = word_before(claimed.text, quantity.start)
    # In "orders over $50" the bound picks out some orders, and one order of $60 says nothing of the rest.
    picks_out = quantity.text.lower().startswith(("over", "under", "above", "below", "within")) and (
        previous in CONTEXT["plural_without_s"] or previous.endswith("s") or previous == "aged"
    )
    if quantity.kind in ("date", "time") or (picks_out and previous not in CONTEXT["before_asserted_bound"]):
        return []
    values.sort(key=lambda value: value.amounts[0].value)
    text = written(values[0]) if len(values) == 1 else f"between {values[0].spelling} and {values[-1].spelling}"
    return [Respelling(quantity.start, quantity.end, text)]


def _listed_with(member: Mention, stated: list[Mention]) -> list[Quantity]:
    """The values of the list that `member` stands in, which may be only itself."""
    runs: list[list[Quantity]] = []
    for other in (mention.quantity for mention in stated if mention.quantity.kind == member.quantity.kind):
        if runs and _LIST_GAP.fullmatch(member.text, runs[-1][-1].end, other.start):
            runs[-1].append(other)
        else:
            runs.append([other])
    return next(run for run in runs if member.quantity in run)


def _is_quoted(quantity: Quantity, stated: list[Mention], premise: str) -> bool:
    """Whether the premise has the same words where they were not read as a quantity: "Type-2", "one of"."""
    start = r"(?<![0-9])(?<![0-9][.,])" if quantity.spelling[0].isdigit() else r"(?<!\w)"
    pattern = rf"{start}{re.escape(quantity.spelling)}(?![a-z]{{3}}|[.,]?[0-9])"
    taken = {offset for mention in stated for offset in range(*mention.quantity.body_span)}
    return any(taken.isdisjoint(range(*match.span())) for match in re.finditer(pattern, premise, re.I))


def _has_wrong_unit(claimed: Mention, unitless: Mention, stated: list[Mention]) -> bool:
    """Whether "5 g" is a slip for a stated "5 mg", though a plain 5 is stated too."""
    return any(
        differs_only_in_unit(claimed.quantity, other.quantity) and claimed.likeness(other) >= claimed.likeness(unitless)
        for other in stated
    )
