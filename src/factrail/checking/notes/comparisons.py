"""Put values in order: the user's against a rule's, and two that a segment sets side by side."""

import re
from collections.abc import Iterator, Sequence

from factrail.checking.notes.mentions import HEDGES, Mention, distinct, is_far
from factrail.checking.notes.note import Note, statement
from factrail.checking.notes.sources import NoteContext
from factrail.text.quantities import fits
from factrail.text.quantities.lexicon import word_before

_VERSION = re.compile(r"(?<![\w.$€£])v?(\d{1,4}(?:\.\d{1,4}){1,3})(?![\w%]|\.\d)")
_MAX_USER_VALUES = 3


def compare(first: Mention, second: Mention) -> str:
    """A line such as "720 < 910.", or nothing if the two are equal or have no order."""
    keys = _sort_keys(first, second)
    if keys is None or keys[0] == keys[1]:
        return ""
    return statement(first.spelling, "<" if keys[0] < keys[1] else ">", second.spelling)


def user_against_rules(claimed: Sequence[Mention], is_opening: bool, context: NoteContext) -> Iterator[Note]:
    """The user's values against those that the segment cites, or if it repeats them or opens, the evidence's limits."""
    if not (claimed or is_opening):
        return
    cited = {mention.quantity.value for mention in claimed}
    asked = [mention for mention in context.said if mention.text is context.sources.question and not _is_vague(mention)]
    for value in list(distinct(asked))[:_MAX_USER_VALUES]:
        stated = [other for other in context.stated if other.meaning is None and _is_comparable(value, other)]
        if any(other.quantity.value == value.quantity.value for other in stated):
            continue
        near = [other for other in stated if not is_far(value, other, 6 if _is_limit(other) else 3)]
        rivals = [other for other in near if other.quantity.value in cited]
        if not rivals and (is_opening or value.quantity.value in cited):
            rivals = list(filter(_is_limit, near))
        if rivals:
            ranks = [_is_limit(other) + value.likeness(other) - is_far(value, other, 2) for other in rivals]
            yield Note(compare(value, rivals[ranks.index(max(ranks))]))


def enclosed(end: Mention, context: NoteContext) -> Note | None:
    """For an end of "between 40 and 50": the stated values, if it holds them all and so sums them up."""
    if not end.range or not end.range.text.lower().startswith("between"):
        return None
    values = [other for other in distinct(context.stated) if other.amount and other.kind == end.kind]
    if len(values) < 2 or not all(fits(end.range, other.quantity) for other in values):
        return None
    low, *_, high = sorted(values, key=lambda other: other.measure.value)
    return Note(statement(f"{low.spelling} to {high.spelling}", "is", end.range.text))


def side_by_side(claimed: Sequence[Mention]) -> Iterator[Note]:
    """The order of a segment's only two values of a kind, if it is hard to see. Only a "from" range counts."""
    ends = [
        mention for mention in claimed if not mention.range or word_before(mention.text, mention.range.start) == "from"
    ]
    values = [
        mention for mention in distinct(ends) if mention.kind not in ("date", "time") and " | " not in mention.text
    ]
    for kind in dict.fromkeys(mention.kind for mention in values):
        pair = [mention for mention in values if mention.kind == kind]
        if len(pair) == 2 and (pair[0].range or _is_comparable(*pair)) and _is_hard_to_order(*pair):
            yield Note(compare(*pair))


def versions(segment: str, is_opening: bool, context: NoteContext) -> Iterator[Note]:
    """The user's version against the one that the segment names, or else the first in the evidence."""
    for own in _VERSION.findall(context.sources.question)[:1]:
        others = _VERSION.findall(segment)
        if (is_opening or own in others) and set(others) <= {own}:
            others = _VERSION.findall(context.shown_text)
        # Two decimals are left to `compare`, unless their order as versions differs.
        for other in [other for other in others if other != own][:1]:
            ours, theirs = ([int(part) for part in version.split(".")] for version in (own, other))
            is_decimal = len(ours) == len(theirs) == 2 and (ours < theirs) == (float(own) < float(other))
            if not is_decimal and ours[: len(theirs)] != theirs[: len(ours)]:
                yield Note(f"version {own} {'<' if ours < theirs else '>'} {other}.")


def _is_hard_to_order(first: Mention, second: Mention) -> bool:
    """Whether they are in different units or scales, or are long numbers that lie close together."""
    a, b = first.measure, second.measure
    if a.unit != b.unit or (a.step != b.step and max(a.step, b.step) > 1):
        return first.quantity.kind == second.quantity.kind == first.kind and not is_far(first, second, 4)
    are_long = all(abs(one.number) >= (100 if one.step < 1 else 1000) * one.step for one in (a, b))
    return are_long and not is_far(first, second, 1.5)


def _is_vague(mention: Mention) -> bool:
    date = mention.date
    is_rough_date = date is not None and not (date.month and (date.day or date.year))
    return mention.is_worded or mention.kind == "ordinal" or is_rough_date


def _is_limit(mention: Mention) -> bool:
    return mention.quantity.qualifier not in (None, *HEDGES) or mention.range is not None


def _is_comparable(first: Mention, second: Mention) -> bool:
    """A unit says much of what a value is. Plain numbers must count the same thing, or follow the same word."""
    if _is_vague(first) or _is_vague(second):
        return False
    if first.kind == second.kind != "number":
        return True
    if first.kind != second.kind and not second.is_field:
        return False
    is_same_field = bool(first.lead & second.lead) and not (first.noun and second.noun)
    return "number" in (first.kind, second.kind) and (bool(first.noun & second.noun) or is_same_field)


def _sort_keys(first: Mention, second: Mention) -> tuple[list[float], list[float]] | None:
    if first.date and second.date:
        parts = [(getattr(first.date, name), getattr(second.date, name)) for name in ("year", "month", "day")]
        known = [(a, b) for a, b in parts if a and b]
        is_ambiguous = len(first.quantity.dates) > 1 or len(second.quantity.dates) > 1
        return None if is_ambiguous else ([a for a, _ in known], [b for _, b in known])
    a, b = first.amount, second.amount
    if a is None or b is None:
        return None
    if "number" in (a.kind, b.kind) and "time" not in (a.kind, b.kind):
        return [a.number], [b.number]
    for ours in first.quantity.amounts:
        for theirs in second.quantity.amounts:
            if ours.unit.is_like(theirs.unit):
                return [round(ours.value, 9)], [round(theirs.value, 9)]
    return None
