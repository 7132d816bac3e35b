"""Find the source of a value of the answer, and say how the two spellings relate."""

import re
from collections.abc import Sequence
from dataclasses import replace

from factrail.checking.notes.mentions import HEDGES, Mention
from factrail.checking.notes.note import Mismatch, Note
from factrail.checking.notes.sources import SCALE_CAPTION, digits_of
from factrail.checking.notes.window import Window
from factrail.text.quantities import Amount, Fit, Qualifier, how_it_fits
from factrail.text.quantities.differences import differs_only_in_unit
from factrail.text.quantities.lexicon import UNITS

# Per-share amounts are exempt from a statement's scale, and are seldom this large.
_LARGE = 1000
_SIGNED = re.compile(r"[-−+]|minus|negative")


def find_source(claimed: Mention, stated: Sequence[Mention], window: Window) -> Note | None:
    """The note on the best source of `claimed` among `stated`. It is empty if the value stands there as written."""
    fitting = [(fit, other) for other in stated if (fit := _fit(claimed, other))]
    if not fitting:
        return _in_minor_units(claimed, stated) or _with_other_sign(claimed, stated)
    faults = {other: _fault(claimed, other, fit, stated, window) for fit, other in fitting}

    def preference(pair: tuple[Fit, Mention]) -> tuple[bool, bool, Fit, float]:
        fit, other = pair
        return faults[other] is None, _is_as_written(claimed, other), fit, claimed.likeness(other)

    fit, source = max(fitting, key=preference)
    if faults[source] or _is_as_written(claimed, source):
        return faults[source] or _sign_note(claimed, source)
    is_exact = fit is Fit.EQUAL or claimed.date or _has_same_number(claimed, source)
    if claimed.quantity.qualifier in HEDGES or is_exact or fit is Fit.ROUNDED or fit is Fit.UNITLESS:
        return Note(f"{claimed.spelling} {'=' if is_exact else '≈'} {source.spelling.removesuffix('.')}.")
    return None


def _fit(claimed: Mention, stated: Mention) -> Fit:
    """Bounds such as "at least" are language, so only a hedge is kept."""
    fit = how_it_fits(claimed.bare, stated.bare)
    if not fit and claimed.quantity.qualifier in HEDGES:
        fit = how_it_fits(claimed.quantity, stated.bare)
    # Nobody rounds a bare number to the nearest 12 months or 5 kg.
    is_loose = fit is Fit.UNITLESS and not _has_same_number(claimed, stated)
    return Fit.NONE if is_loose and claimed.is_small_count else fit


def _has_same_number(claimed: Mention, stated: Mention) -> bool:
    return any(ours.number == theirs.number for ours in claimed.quantity.amounts for theirs in stated.quantity.amounts)


def _is_as_written(claimed: Mention, stated: Mention) -> bool:
    """Whether a reader would see the same value without working anything out."""
    if stated.implied:
        return False
    if claimed.date and stated.date:
        return not claimed.date.month or any(map(str.isalpha, claimed.spelling)) == any(
            map(str.isalpha, stated.spelling)
        )
    ours, theirs = (_plain(mention.quantity.number_text) for mention in (claimed, stated))
    if claimed.kind == "time":
        return ours == theirs
    is_worded = not (ours and theirs)
    return ours == theirs if not is_worded else _has_same_number(claimed, stated)


def _plain(number: str) -> list[str]:
    return digits_of(re.sub(r"[.:]0+\b", "", number)) + ["" for _ in ()]


def _fault(claimed: Mention, source: Mention, fit: Fit, stated: Sequence[Mention], window: Window) -> Note | None:
    """What is wrong although the numbers agree: a dropped scale, another currency or another unit."""
    ours, quantity = claimed.amount, claimed.quantity
    if ours is None:
        return None
    if (meaning := source.meaning) and claimed.kind in ("number", "money") and not SCALE_CAPTION.search(window.text):
        is_minor = meaning.kind == "money" and meaning.quantity.amounts[0].unit.size < 1
        if claimed.kind == "money" or not is_minor:
            certain = claimed.kind == "money" and (is_minor or ours.number >= _LARGE)
            return _conflict(
                quantity.body_span, f"{source.spelling} means {meaning.spelling}.", meaning.spelling, certain
            )
    if fit is not Fit.UNITLESS or source.kind != "number":
        return None
    if claimed.kind == "money" and source.chunk and (currency := window.sources.currency_beside(source.chunk)):
        if not any(amount.unit.currency[:3] == currency.currency[:3] for amount in quantity.amounts):
            priced = f"{source.spelling} {window.sources.currency_code_beside(source.chunk)}"
            return _conflict(
                quantity.unit_span or quantity.body_span, f"{source.spelling} means {priced}.", priced, True
            )
    for other in stated:
        if differs_only_in_unit(quantity, other.quantity) and claimed.likeness(other) >= max(
            1, claimed.likeness(source)
        ):
            span = quantity.unit_span or quantity.body_span
            return _conflict(
                span,
                f"No source for {claimed.spelling}.",
                other.spelling,
                source.chunk is not None and not source.chunk.cells,
            )
    return None


def _conflict(span: tuple[int, int], line: str, stated: str, certain: bool) -> Note:
    return Note(line, Mismatch(*span, f"the evidence says {stated}", conflict=True, certain=certain))


def _in_minor_units(claimed: Mention, stated: Sequence[Mention]) -> Note | None:
    """Payment systems give £12 as 1200."""
    ours = claimed.amount
    if ours is None or claimed.kind != "money" or not ours.number:
        return None
    name = "pence" if ours.unit.currency == "pound" else "cents"
    for other in stated:
        is_field = other.chunk is not None and (
            other.chunk.citation.path is not None or bool(other.chunk.cells) or '"' in other.before
        )
        if is_field and other.spelling == f"{ours.number * 100:.0f}" and claimed.quantity.amounts[-1].unit.size == 1:
            return Note(f"{claimed.spelling} = {other.spelling} {name}.")
    return None


def _sign_note(claimed: Mention, source: Mention) -> Note:
    """Accountants put a negative amount in brackets."""
    start, end = source.quantity.body_span
    is_bracketed = source.text[start - 1 : start] == "(" and source.text[end : end + 1] == ")"
    if is_bracketed and source.chunk and source.chunk.cells and source.kind != "date":
        return Note(f"({source.quantity.body}) is negative.")
    return Note()


def _with_other_sign(claimed: Mention, stated: Sequence[Mention]) -> Note | None:
    """A fall of 5% is a change of -5%, so the sign alone is seldom a certain fault."""
    if claimed.amount is None or not claimed.amount.number:
        return None
    opposite = tuple(replace(amount, number=-amount.number) for amount in claimed.quantity.amounts)
    negated = Mention(replace(claimed.quantity, readings=opposite), claimed.text)
    source = next((other for other in stated if other.meaning is None and _fit(negated, other)), None)
    if source is None:
        return None
    if _sign_note(claimed, source).line:
        return Note(f"{claimed.spelling} = ({source.spelling}).")
    is_plus = claimed.text[: claimed.quantity.body_span[0]].endswith("+")
    certain = claimed.amount.number > 0 and is_plus
    line = f"{source.spelling} is {'negative' if claimed.amount.number > 0 else 'positive'}."
    return _conflict(claimed.quantity.body_span, line, source.spelling, certain)
