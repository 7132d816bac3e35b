"""Search for the arithmetic that gives a value of the answer.

With enough operands some expression matches any value. Each match therefore has a `chance`: roughly how many
expressions at least as simple, over operands at least as likely, would match a wrong value of the same precision.
"""

import math
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, product
from typing import NamedTuple

from factrail.checking.notes.mentions import Mention, distinct
from factrail.text.quantities import Amount, Qualifier
from factrail.text.quantities.fitting import ABOVE, BELOW, grain, hedge_tolerance
from factrail.text.quantities.lexicon import UNITS

_MAX_TERMS = 10
_MAX_FACTORS = 6
_MAX_SUMMED = 8
_SUM, _PRODUCT, _ATOM = range(3)
_SHARES = ("percent", "points")
_DAY, _WEEK, _MONTH, _YEAR = (UNITS[name][0].size for name in ("day", "week", "month", "year"))
# How people convert between periods, where that differs from the ratio of their lengths.
_PERIODS = {(_YEAR, _DAY): 365, (_YEAR, _WEEK): 52, (_MONTH, _DAY): 30, (_MONTH, _WEEK): 4}
_CONSTANTS = {"year": (12, 52, 365), "annual": (12,), "month": (12, 30), "week": (7,), "day": (24,), "hour": (60,)}


class Derivation(NamedTuple):
    """The right-hand side of a line, from its "=" or "≈" on."""

    chance: float
    text: str


@dataclass(frozen=True)
class Target:
    """The results that a claimed amount is a fair way to write: `low` to `high`."""

    number: float
    step: float
    low: float
    high: float
    roundness: float

    @classmethod
    def of(cls, amount: Amount, qualifier: Qualifier | None) -> "Target":
        number, step = abs(amount.number), amount.step
        slack = max(hedge_tolerance(amount), step / 2) if qualifier else step / 2
        low = number if qualifier in ABOVE else number - slack
        high = number if qualifier in (*BELOW, Qualifier.NEARLY) else number + slack
        return cls(number, step, low, high, math.sqrt(step * grain(amount)))

    def matching(self, result: float, text: str, choices: float) -> Iterator[Derivation]:
        """The derivation `text`, if its result matches. `choices` is how many others are as plausible."""
        if self.number and math.isclose(abs(result), self.number, rel_tol=1e-9):
            yield Derivation(choices * self.roundness / self.number, f"= {text}")
        elif self.number and self.low <= abs(result) <= self.high:
            yield Derivation(3 * choices * max(self.roundness, self.high - self.low) / self.number, f"≈ {text}")


class _Term(NamedTuple):
    """An operand, or an expression whose `form` has a {} for each of its `operands`."""

    value: float
    choices: float
    form: str
    operands: tuple[str, ...]
    binding: int = _ATOM


def derive(claimed: Mention, operands: Sequence[Mention], terms: set[str]) -> Iterator[Derivation]:
    """Every way to get `claimed` from `operands`, which come likeliest first. `terms` are the words near by."""
    if claimed.amount is None or not claimed.amount.number:
        return
    target = Target.of(claimed.amount, claimed.quantity.qualifier)
    usable = [other for other in distinct(operands) if other.amount and other.amount.number]
    usable = [other for other in usable if other.kind not in ("time", "ordinal")]
    alike = _ranked(term for other in usable if (term := _in_unit_of(claimed, other)))[:_MAX_TERMS]
    factors = _ranked(_factor(other) for other in usable if _can_multiply(claimed, other))[:_MAX_FACTORS]
    constants = {2, *(number for word, numbers in _CONSTANTS.items() if word in terms for number in numbers)}
    factors += [_Term(number, 3, "{}", (str(number),)) for number in sorted(constants)]
    shares = _ranked(_share(other) for other in usable if other.kind == "percent")[:3]
    simple = [*_sums(alike), *_products(alike, factors), *_percentages(alike, shares)]
    candidates = [*simple, *_long_sums(alike), *_ratios(claimed, usable), *_conversions(claimed, usable)]
    if claimed.kind not in _SHARES:
        candidates += _second_steps(target, simple, alike, factors, shares)
    for term in candidates:
        if target.low <= abs(term.value) <= target.high:
            yield from target.matching(term.value, term.form.format(*term.operands), term.choices)


def _ranked(terms: Iterable[_Term]) -> list[_Term]:
    return [term._replace(choices=term.choices * (1 + 0.5 * rank)) for rank, term in enumerate(terms)]


def _atom(mention: Mention, value: float, choices: float = 1) -> _Term:
    """An operand. The period of a rate is left unsaid."""
    quantity = mention.quantity
    is_priced_rate = mention.kind != quantity.kind and quantity.number_span[0] > quantity.body_span[0]
    spelling = quantity.body[: quantity.number_span[1] - quantity.body_span[0]] if is_priced_rate else mention.spelling
    return _Term(value, choices, "{}", (spelling,))


def _in_unit_of(claimed: Mention, other: Mention) -> _Term | None:
    """`other` as a term of a sum that gives `claimed`."""
    ours, theirs = (
        next(
            (amount for amount in mention.quantity.amounts if amount.kind == mention.kind), mention.quantity.amounts[0]
        )
        for mention in (claimed, other)
    )
    if claimed.kind == other.kind and claimed.kind != "temperature":
        if ours.unit.currency[:3] != theirs.unit.currency[:3]:
            return None
        return _atom(other, theirs.number * _conversion(theirs.unit.size, ours.unit.size))
    if other.kind.partition("/")[0] == claimed.kind or {claimed.kind, other.kind} <= set(_SHARES):
        return _atom(other, theirs.number)
    if other.kind == "number" or (claimed.kind == "number" and other.kind != "percent"):
        is_field = other.chunk is not None and (bool(other.chunk.cells) or other.chunk.citation.path is not None)
        return _atom(other, theirs.number, 1 if is_field else 3)
    return None


def _conversion(size: float, into: float) -> float:
    return _PERIODS.get((size, into)) or 1 / _PERIODS.get((into, size), into / size)


def _can_multiply(claimed: Mention, other: Mention) -> bool:
    is_count = other.kind in ("number", "times")
    return other.quantity.amounts[0].number != 1 and (is_count or other.kind not in (claimed.kind, "percent", "money"))


def _factor(mention: Mention) -> _Term:
    return _atom(mention, mention.quantity.amounts[0].number)


def _share(mention: Mention) -> _Term:
    return _atom(mention, mention.quantity.amounts[0].number / 100)


def _join(left: _Term, sign: str, right: _Term, value: float, choices: float = 1) -> _Term:
    binding = _SUM if sign in "+-" else _PRODUCT
    first = left.form if left.binding >= binding else f"({left.form})"
    second = right.form if right.binding > binding else f"({right.form})"
    choices *= left.choices * right.choices
    return _Term(value, choices, f"{first} {sign} {second}", left.operands + right.operands, binding)


def _sums(alike: Sequence[_Term]) -> Iterator[_Term]:
    for a, b in combinations(alike, 2):
        yield _join(a, "+", b, a.value + b.value)
        high, low = (a, b) if a.value > b.value else (b, a)
        yield _join(high, "-", low, high.value - low.value)


def _products(alike: Sequence[_Term], factors: Sequence[_Term]) -> Iterator[_Term]:
    for a, n in product(alike, factors):
        yield _join(n, "×", a, a.value * n.value)
        if a.operands != n.operands:
            yield _join(a, "/", n, a.value / n.value, 2)


def _percentages(alike: Sequence[_Term], shares: Sequence[_Term]) -> Iterator[_Term]:
    for a, share in product(alike, shares):
        if a.operands != share.operands:
            yield _join(share, "×", a, a.value * share.value)
            yield _join(a, "-", share, a.value * (1 - share.value), 1.5)
            yield _join(a, "+", share, a.value * (1 + share.value), 1.5)


def _long_sums(alike: Sequence[_Term]) -> Iterator[_Term]:
    """Sums of the likeliest terms, and averages."""
    runs = [alike[start:end] for start in range(4) for end in range(start + 2, min(len(alike), _MAX_SUMMED) + 1)]
    for summed in [
        *runs,
        *combinations(alike[:_MAX_SUMMED], 2),
        *combinations(alike[:6], 3),
        *combinations(alike[:6], 4),
    ]:
        operands = tuple(term.operands[0] for term in summed)
        total, form = sum(term.value for term in summed), " + ".join(["{}"] * len(summed))
        choices = summed[-1].choices * (summed[0].choices if summed in runs else summed[-2].choices * len(summed) / 2)
        yield _Term(total, choices, form, operands, _SUM)
        yield _Term(total / len(summed), 3 * choices, f"({form}) / {len(summed)}", operands, _PRODUCT)


def _ratios(claimed: Mention, usable: Sequence[Mention]) -> Iterator[_Term]:
    """One amount against another of its kind: as a percentage, a change, a multiple or a count."""
    if claimed.kind == "percent":
        shares = _ranked(_factor(other) for other in usable if other.kind == "percent")
        yield from (_Term(100 - p.value, 2 * p.choices, "100% - {}", p.operands) for p in shares[:_MAX_FACTORS])
    elif claimed.kind not in ("number", "times", "duration"):
        return
    amounts = [other for other in usable if other.kind not in _SHARES][:_MAX_TERMS]
    terms = _ranked(
        _atom(
            other,
            other.quantity.amounts[0].value if other.kind == other.quantity.kind else other.quantity.amounts[0].number,
        )
        for other in amounts
    )
    for (first, a), (second, b) in product(zip(amounts, terms, strict=True), repeat=2):
        if first is second or first.kind != second.kind or not b.value:
            continue
        if claimed.kind != "percent":
            yield _join(a, "/", b, a.value / b.value, 2)
        else:
            yield _join(a, "/", b, 100 * a.value / b.value)
            change = 100 * (a.value - b.value) / b.value
            yield _Term(
                change,
                a.choices * b.choices,
                f"{'rise' if a.value > b.value else 'fall'} from {{}} to {{}}",
                b.operands + a.operands,
            )


def _conversions(claimed: Mention, usable: Sequence[Mention]) -> Iterator[_Term]:
    """The same amount in another unit or for another period, by the calendar's round numbers."""
    ours = claimed.quantity.amounts[0]
    for other in usable:
        theirs = other.quantity.amounts[0]
        if theirs.kind == ours.kind == "duration" and theirs.unit != ours.unit:
            yield _Term(theirs.number * _conversion(theirs.unit.size, ours.unit.size), 0.5, "{}", (other.spelling,))


def _second_steps(
    target: Target, simple: list[_Term], alike: Sequence[_Term], factors: Sequence[_Term], shares: Sequence[_Term]
) -> Iterator[_Term]:
    """One more operation on a `simple` result, found by undoing the operation and looking the result up."""
    simple = sorted(simple, key=lambda term: term.value)
    values = [term.value for term in simple]
    steps = [(sign, c, 1.0, shift) for c in alike for sign, shift in (("+", c.value), ("-", -c.value))]
    steps += [(sign, n, scale, 0.0) for n in factors for sign, scale in (("×", n.value), ("/", 1 / n.value))]
    steps += [
        (sign, p, scale, 0.0)
        for p in shares
        for sign, scale in (("×", p.value), ("-", 1 - p.value), ("+", 1 + p.value))
    ]
    for sign, last, scale, shift in (step for step in steps if step[2] > 0):
        start, end = (bisect_left(values, (bound - shift) / scale) for bound in (target.low, target.high + 1e-9))
        for inner in simple[start:end]:
            if last.operands[0] not in inner.operands:
                inner = inner._replace(binding=_SUM - 1) if last in shares and sign != "×" else inner
                yield _join(inner, sign, last, inner.value * scale + shift, 3)
    products = [term for term in simple if term.binding == _PRODUCT and " × " in term.form and term.choices < 8]
    for a, b in combinations(products, 2):
        if target.low <= a.value + b.value <= target.high and a.operands[1] != b.operands[1]:
            yield _join(a, "+", b, a.value + b.value, 2)
