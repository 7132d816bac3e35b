"""Find the source of a value of the answer, and say how the two spellings relate."""

import math
import re
from collections.abc import Sequence
from dataclasses import replace

from factrail.checking.notes.conventions import minor_unit, scales_in
from factrail.checking.notes.mentions import HEDGES, Mention
from factrail.checking.notes.note import Gloss, Note, conflict, statement
from factrail.checking.notes.sources import NoteContext, digits_of
from factrail.text.quantities import Fit, how_it_fits
from factrail.text.quantities.fitting import differs_only_in_unit
from factrail.text.quantities.lexicon import UNITS

# Per-share amounts are exempt from a statement's scale, and are seldom this large.
_LARGE = 1000
_CENT = 0.01
_ON_THE_HOUR = re.compile(r":0+\b")


def find_source(claimed: Mention, stated: Sequence[Mention], context: NoteContext) -> Note | None:
    """The note on the best source of `claimed` among `stated`. It is empty if the value stands there as written."""
    fits = {other: fit for other in stated if (fit := _fit(claimed, other))}
    if not fits:
        return _in_minor_units(claimed, stated) or _with_other_sign(claimed, stated)
    faults = []
    for source in sorted(fits, key=lambda other: (not _is_as_written(claimed, other), -fits[other])):
        if fault := _fault(claimed, source, stated, context):
            faults.append(fault)
        elif _is_as_written(claimed, source) or _repeats_caption(claimed, source, context):
            return Note(f"({source.quantity.number_text}) is negative." if _is_bracketed(source) else "")
        else:
            is_exact = fits[source] is Fit.EQUAL or _has_same_number(claimed, source)
            sign = "=" if is_exact or (claimed.date and claimed.date.years == 1) else "≈"
            theirs = f"{source.spelling}{', negative' * _is_bracketed(source)}"
            equals = [one for one in fits if fits[one] is Fit.EQUAL and not _fault(claimed, one, stated, context)]
            return Note(statement(claimed.spelling, sign, theirs), glosses=_respelled(equals, claimed))
    return faults[0]


def _respelled(equals: Sequence[Mention], claimed: Mention) -> tuple[Gloss, ...]:
    """The answer's spelling after each of the evidence's, as in "two weeks (14 days)".

    With the note alone, the model may still take "14 days" for a slip for another number of days in the evidence.
    """
    return tuple(
        Gloss(stated.chunk, stated.quantity.body_span[1], f" ({claimed.spelling})")
        for stated in equals
        if stated.chunk and stated.text is stated.chunk.text and not (stated.whole or stated.implied)
    )


def gives(stated: Mention, claimed: Mention) -> bool:
    """Whether `stated` is a source of `claimed`, whatever its sign."""
    return bool(_fit(claimed, stated) or _in_minor_units(claimed, [stated]) or _with_other_sign(claimed, [stated]))


def _fit(claimed: Mention, stated: Mention) -> Fit:
    """Bounds such as "at least" are language, so only a hedge is kept."""
    fit = how_it_fits(claimed.bare, stated.bare)
    if not fit and claimed.quantity.qualifier in HEDGES:
        fit = how_it_fits(claimed.quantity, stated.bare)
    if not fit and claimed.kind == stated.kind and ("/" in claimed.quantity.kind) != ("/" in stated.quantity.kind):
        # What an amount is per may be said in other words, which is the model's to read.
        fit = Fit.UNITLESS if _has_same_number(claimed, stated) and _unit_text(claimed) == _unit_text(stated) else fit
    # A count of three is not a rating of 3.04.
    is_loose = fit is Fit.UNITLESS and not _has_same_number(claimed, stated)
    return Fit.NONE if is_loose and claimed.is_small_count else fit


def _unit_text(mention: Mention) -> str:
    """The first unit as it is written, such as "$" or "mg"."""
    rest = mention.spelling.replace(mention.quantity.number_text, " ", 1)
    return next(iter(re.findall(r"[^\s/-]+", rest)), "").rstrip("s")


def _has_same_number(claimed: Mention, stated: Mention) -> bool:
    return any(ours.number == theirs.number for ours in claimed.quantity.amounts for theirs in stated.quantity.amounts)


def _is_as_written(claimed: Mention, stated: Mention) -> bool:
    """Whether a reader would see the same value without working anything out."""
    if stated.implied:
        return False
    if claimed.date and stated.date:
        names_month = [any(map(str.isalpha, mention.spelling)) for mention in (claimed, stated)]
        return not claimed.date.month or names_month[0] == names_month[1]
    # To a model, 6700 and 6,700 are different words.
    if ("," in claimed.quantity.number_text) != ("," in stated.quantity.number_text) and _has_digits(claimed, stated):
        return False
    ours, theirs = (digits_of(_ON_THE_HOUR.sub("", mention.quantity.number_text)) for mention in (claimed, stated))
    return ours == theirs if ours and theirs else _has_same_number(claimed, stated)


def _has_digits(*mentions: Mention) -> bool:
    return all(mention.amount and digits_of(mention.quantity.number_text) for mention in mentions)


def _repeats_caption(claimed: Mention, stated: Mention, context: NoteContext) -> bool:
    """Whether it is "8.4 million" for an 8.4 under "in millions", and the model sees that caption."""
    return claimed.quantity.number_text == stated.spelling.lstrip("$€£ ") and bool(scales_in(context.shown_text))


def _is_bracketed(mention: Mention) -> bool:
    """Accountants put a negative amount in brackets."""
    number = mention.quantity.number_text
    cells = mention.chunk.cells if mention.chunk and mention.amount else ()
    return any(value.strip("$€£% ").startswith("(") and value.strip("()$€£% ") == number for _, value in cells)


def _fault(claimed: Mention, source: Mention, stated: Sequence[Mention], context: NoteContext) -> Note | None:
    """What is wrong although the numbers agree: a dropped scale, another currency or another unit."""
    quantity, is_money = claimed.quantity, claimed.kind == "money"
    unit_span = quantity.unit_span or quantity.body_span
    if (meaning := source.meaning) and not scales_in(context.text):
        is_minor = meaning.measure.unit.size < 1
        is_per_share = not is_minor and claimed.measure.step == _CENT
        if (is_money or (claimed.kind == "number" and not is_minor)) and not (claimed.is_small_count or is_per_share):
            certain = is_money and (is_minor or claimed.measure.number >= _LARGE)
            line = statement(claimed.spelling, "≠", meaning.spelling)
            return conflict(line, quantity.body_span, meaning.spelling, certain)
    code = context.sources.conventions.currency_of(source.chunk) if is_money and source.chunk else ""
    if code and (source.kind == "number" or source.implied):
        currency = UNITS[code][0]
        if not any(replace(amount.unit, kind="money").is_like(currency) for amount in quantity.amounts):
            priced = f"{source.spelling} {code}"
            return conflict(statement(claimed.spelling, "≠", priced), unit_span, priced, source.is_field)
    # "5 g" is a slip for a stated "5 mg", though a plain 5 is stated too.
    for other in stated if source.kind == "number" != claimed.kind and not source.is_field else ():
        if differs_only_in_unit(quantity, other.quantity) and claimed.likeness(other) > claimed.likeness(source) + 1:
            return conflict(
                statement(claimed.spelling, "≠", other.spelling), unit_span, other.spelling, bool(source.chunk)
            )
    return None


def _in_minor_units(claimed: Mention, stated: Sequence[Mention]) -> Note | None:
    """Payment systems give £12 as 1200, and not all of them name the currency. Others give 50p as 0.5."""
    if claimed.kind != "money":
        return None
    ours = claimed.measure
    for other in (other for other in stated if other.kind == "number"):
        if ours.unit.size < 1 and math.isclose(ours.value, other.measure.number):
            return Note(statement(claimed.spelling, "=", other.spelling))
        if ours.unit.size == 1 and other.is_field and other.spelling == f"{ours.number * 100:.0f}":
            return Note(statement(claimed.spelling, "=", other.spelling, minor_unit(ours.unit.currency)))
    return None


def _with_other_sign(claimed: Mention, stated: Sequence[Mention]) -> Note | None:
    """A fall of 5% is a change of -5%, so the fault is certain only with a written plus, or for a temperature."""
    if claimed.amount is None or claimed.is_worded:
        return None
    opposite = tuple(replace(amount, number=-amount.number) for amount in claimed.quantity.amounts)
    negated = Mention(replace(claimed.quantity, readings=opposite), claimed.text)
    source = next((other for other in stated if _fit(negated, other)), None)
    if source is None:
        return None
    if _is_bracketed(source):
        return Note(statement(claimed.spelling, "=", f"{source.spelling}, negative"))
    is_positive = claimed.amount.number > 0
    is_above_zero = claimed.kind == "temperature" and source.is_field and "below" not in claimed.text
    certain = is_positive and (is_above_zero or claimed.text.endswith("+", 0, claimed.quantity.body_span[0]))
    line = statement(source.spelling, "is", "negative" if is_positive else "positive")
    return conflict(line, claimed.quantity.body_span, source.spelling, certain)
