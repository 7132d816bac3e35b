"""Search for the arithmetic that gives a value of the answer.

With enough operands some expression matches any value. Each match therefore has a `chance`: roughly how many
expressions at least as simple, over operands at least as likely, would match a wrong value of the same precision.
"""

import math
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, combinations, permutations, product
from typing import NamedTuple

from factrail.checking.notes.mentions import Mention, distinct
from factrail.text.quantities import Amount, Qualifier
from factrail.text.quantities.fitting import ABOVE, BELOW, grain, hedge_tolerance
from factrail.text.quantities.lexicon import UNITS

# How many operands are tried: in one step, and in expressions of three or more.
_MAX_OPERANDS, _MAX_TERMS, _MAX_FACTORS = 30, 7, 5
# Without a hedge, "two years" is not a way to write 18 months.
_MOST_ROUNDING = 0.05
_SUM, _PRODUCT, _ATOM = range(3)
_SHARES = {"percent", "points"}
_DAY, _WEEK, _MONTH, _YEAR = (UNITS[name][0].size for name in ("day", "week", "month", "year"))
# How people convert between periods, where that differs from the ratio of their lengths.
_PERIODS = {(_YEAR, _DAY): 365, (_YEAR, _WEEK): 52, (_MONTH, _DAY): 30, (_MONTH, _WEEK): 4}
_CONSTANTS = {"year": (12, 52, 365), "annual": (12,), "month": (12, 30), "week": (7,), "day": (24,), "hour": (60,)}


class Derivation(NamedTuple):
    """`text` is the right-hand side of a line, from its "=" or "≈" on."""

    chance: float
    text: str


@dataclass(frozen=True)
class Target:
    """The results that a claimed amount is a fair way to write: `low` to `high`, whatever their sign."""

    number: float
    low: float
    high: float
    roundness: float

    @classmethod
    def of(cls, amount: Amount, qualifier: Qualifier | None) -> "Target":
        number, step = abs(amount.number), amount.step
        rounding = step / 2 if amount.kind in _SHARES else min(step / 2, _MOST_ROUNDING * number)
        slack = max(hedge_tolerance(amount), step / 2) if qualifier else rounding
        low = number * (1 - 1e-9) if qualifier in ABOVE else number - slack
        high = number * (1 + 1e-9) if qualifier in (*BELOW, Qualifier.NEARLY) else number + slack
        return cls(number, low, high, math.sqrt(step * grain(amount)))

    def holds(self, result: float) -> bool:
        return self.number > 0 and self.low <= abs(result) <= self.high

    def derivation(self, result: float, text: str, choices: float) -> Derivation:
        """For a result that it holds. `choices` is how many other expressions are as plausible."""
        if math.isclose(abs(result), self.number, rel_tol=1e-9):
            return Derivation(choices * self.roundness / self.number, f"= {text}")
        return Derivation(2 * choices * max(self.roundness, self.high - self.low) / self.number, f"≈ {text}")


class _Term(NamedTuple):
    """An operand, or an expression whose `form` has a {} for each of its `parts`."""

    value: float
    choices: float
    form: str
    parts: tuple["_Term", ...] = ()
    binding: int = _ATOM
    mention: Mention | None = None

    def __str__(self) -> str:
        return self.form.format(*map(str, self.parts)) if self.parts else self.form


# A wrong value is often twice or half the right one.
_TWO = _Term(2, 10, "2")


def derive(claimed: Mention, operands: Sequence[Mention], terms: set[str]) -> Iterator[Derivation]:
    """Every way to get `claimed` from `operands`, which come likeliest first. `terms` are the words near by."""
    target = Target.of(claimed.measure, claimed.quantity.qualifier)
    usable = [other for other in distinct(operands) if other.amount and other.amount.number]
    usable = [other for other in usable if other.kind not in ("time", "ordinal")]
    alike = _ranked(_addend(claimed, other) for other in usable)
    rated = {kind for other in usable for kind in other.quantity.kind.split("/")[1:]}
    factors = _ranked(_factor(claimed, other, rated) for other in usable)[:_MAX_FACTORS]
    constants = {number for word, numbers in _CONSTANTS.items() if word in terms for number in numbers}
    factors += [*(_Term(number, 4, str(number)) for number in sorted(constants)), _TWO]
    shares = _ranked(_atom(other, other.measure.number / 100) for other in usable if other.kind == "percent")[:3]
    # A percentage in a table is a result, and no rate to apply to its neighbours.
    shares = [term for term in shares if not (claimed.kind == "number" and term.mention and term.mention.is_field)]
    likeliest = alike[:_MAX_TERMS]
    simple = [*_sums(likeliest), *_products(likeliest, factors), *_percentages(likeliest, shares)]
    for term in chain(
        simple,
        _sums(alike, target),
        _long_sums(alike, target),
        _ratios(claimed, usable, target),
        _other_periods(claimed, alike),
        () if claimed.kind in _SHARES else _second_steps(simple, likeliest, factors, shares, target),
        () if claimed.kind in _SHARES else _sums_of_products(simple, target),
    ):
        if target.holds(term.value):
            yield target.derivation(term.value, str(term), term.choices)


def _ranked(terms: Iterable[_Term | None]) -> list[_Term]:
    """An operand is the less plausible, the more there are before it."""
    usable = list(filter(None, terms))[:_MAX_OPERANDS]
    return [term._replace(choices=term.choices * (1 + 0.5 * rank)) for rank, term in enumerate(usable)]


def _atom(mention: Mention, value: float, choices: float = 1) -> _Term:
    """An operand. One that only the evidence's prose has is the least likely. A price's period is left unsaid."""
    quantity = mention.quantity
    is_price = mention.kind != quantity.kind and quantity.number_span[0] > quantity.body_span[0]
    spelling = quantity.body[: quantity.number_span[1] - quantity.body_span[0]] if is_price else mention.spelling
    return _Term(value, choices * (2 if mention.chunk and not mention.is_field else 1), spelling, mention=mention)


def _addend(claimed: Mention, other: Mention) -> _Term | None:
    """`other` in the unit of `claimed`, if it can be a term of a sum that gives it."""
    ours, theirs = claimed.measure, other.measure
    if claimed.kind == other.kind:
        if ours.kind != theirs.kind or claimed.kind == "temperature":
            return _atom(other, theirs.number) if ours.kind != theirs.kind or ours.unit == theirs.unit else None
        size, into = theirs.unit.size, ours.unit.size
        ratio = _PERIODS.get((size, into)) or 1 / _PERIODS.get((into, size), into / size)
        return _atom(other, theirs.number * ratio) if ours.unit.is_like(theirs.unit) else None
    if {claimed.kind, other.kind} == _SHARES:
        return _atom(other, theirs.number)
    # A field has its unit in its key, if anywhere, and an answer may leave a unit unsaid.
    if other.kind == "number":
        doubt = 1 if other.is_field else 6 if other.noun else 3
        return _atom(other, theirs.number, doubt * (4 if claimed.kind in _SHARES else 1))
    return _atom(other, theirs.number, 3) if claimed.kind == "number" and other.kind not in _SHARES else None


def _factor(claimed: Mention, other: Mention, rated: set[str]) -> _Term | None:
    """`other` as a multiplier: a count, a period, or an amount of a kind that some rate is `rated` per."""
    if abs(other.measure.number) == 1 or other.kind in _SHARES:
        return None
    if other.kind in ("number", "times") or other.quantity.kind in rated or other.kind == "duration" != claimed.kind:
        return _atom(other, other.measure.number)
    return None if other.kind in (claimed.kind, "money") else _atom(other, other.measure.number, 2)


def _join(left: _Term, sign: str, right: _Term, value: float, choices: float = 1) -> _Term:
    binding = _SUM if sign in "+-" else _PRODUCT
    first, second = "{}" if left.binding >= binding else "({})", "{}" if right.binding > binding else "({})"
    return _Term(value, choices * left.choices * right.choices, f"{first} {sign} {second}", (left, right), binding)


def _distance(a: _Term, b: _Term) -> float:
    """Values of one row, sentence or column are the likeliest to be combined."""
    first, second = a.mention, b.mention
    if first and second and first.chunk and second.chunk:
        return 0.4 if first.chunk is second.chunk or (first.lead and first.lead == second.lead) else 1.5
    return 1


def _sums(alike: Sequence[_Term], target: Target | None = None) -> Iterator[_Term]:
    """Sums and differences of two terms. With a `target` only those that match, and averages too."""
    for a, b in combinations(alike, 2):
        high, low = (a, b) if a.value > b.value else (b, a)
        if not target or target.holds(a.value + b.value):
            yield _join(a, "+", b, a.value + b.value, _distance(a, b))
        if not target or target.holds(high.value - low.value):
            yield _join(high, "-", low, high.value - low.value, _distance(a, b))
        if target and target.holds((a.value + b.value) / 2):
            yield _join(_join(a, "+", b, 0), "/", _TWO, (a.value + b.value) / 2, _distance(a, b))


def _products(alike: Sequence[_Term], factors: Sequence[_Term]) -> Iterator[_Term]:
    for a, n in product(alike, factors):
        if a.mention is not n.mention:
            yield _join(n, "×", a, a.value * n.value)
            yield _join(a, "/", n, a.value / n.value, 2)


def _percentages(alike: Sequence[_Term], shares: Sequence[_Term]) -> Iterator[_Term]:
    for a, share in product(alike, shares):
        if a.mention is not share.mention:
            yield _join(share, "×", a, a.value * share.value)
            yield _join(a, "-", share, a.value * (1 - share.value), 1.5)
            yield _join(a, "+", share, a.value * (1 + share.value), 1.5)


def _long_sums(alike: Sequence[_Term], target: Target) -> Iterator[_Term]:
    """Sums and averages of three or more: neighbours in likelihood, or any of the likeliest."""
    runs = [(alike[start:end], 2 + start) for start in range(4) for end in range(start + 3, min(len(alike), 12) + 1)]
    picks = [(terms, terms[-2].choices * n) for n in (3, 4) for terms in combinations(alike[:_MAX_TERMS], n)]
    for terms, choices in [*runs, *picks]:
        total, count = sum(term.value for term in terms), len(terms)
        if target.holds(total) or target.holds(total / count):
            form, choices = " + ".join(["{}"] * count), choices * max(term.choices for term in terms)
            yield _Term(total, choices, form, tuple(terms), _SUM)
            yield _Term(total / count, 3 * choices, f"({form}) / {count}", tuple(terms), _PRODUCT)


def _ratios(claimed: Mention, usable: Sequence[Mention], target: Target) -> Iterator[_Term]:
    """One amount against another of its kind: as a percentage, a change, a multiple or a count."""
    if claimed.kind == "percent":
        shares = _ranked(_atom(other, other.measure.number) for other in usable if other.kind == "percent")
        yield from (_Term(100 - share.value, 2 * share.choices, "100% - {}", (share,)) for share in shares)
    elif claimed.kind not in ("number", "times", "duration"):
        return
    amounts = _ranked(_atom(other, other.measure.value) for other in usable if other.kind not in _SHARES)
    for a, b in permutations([term for term in amounts if term.value], 2):
        ratio = a.value / b.value
        results = (100 * ratio, 100 * ratio - 100) if claimed.kind == "percent" else (ratio,)
        if any(map(target.holds, results)) and a.mention and b.mention and a.mention.kind == b.mention.kind:
            share = _join(a, "/", b, results[0], _distance(a, b) * (1 if claimed.kind == "percent" else 2))
            yield share
            yield _Term(
                results[-1], 1.1 * share.choices, f"{'rise' if ratio > 1 else 'fall'} from {{}} to {{}}", (b, a)
            )


def _other_periods(claimed: Mention, alike: Sequence[_Term]) -> Iterator[_Term]:
    """A duration in another unit by the calendar's round numbers: 90 days for 3 months."""
    for term in alike if claimed.kind == "duration" else ():
        if term.mention and term.mention.kind == "duration" and term.mention.measure.unit != claimed.measure.unit:
            yield term._replace(choices=term.choices / 2)


def _second_steps(
    simple: Sequence[_Term], alike: Sequence[_Term], factors: Sequence[_Term], shares: Sequence[_Term], target: Target
) -> Iterator[_Term]:
    """One more operation on a `simple` result, found by undoing the operation and looking the result up."""
    simple = sorted(simple, key=lambda term: term.value)
    values = [term.value for term in simple]
    steps = [(sign, c, 1.0, shift) for c in alike for sign, shift in (("+", c.value), ("-", -c.value))]
    steps += [(sign, n, scale, 0.0) for n in factors for sign, scale in (("×", n.value), ("/", 1 / n.value))]
    steps += [(sign, p, scale, 0.0) for p in shares for sign, scale in (("×", p.value), ("-", 1 - p.value))]
    for sign, last, scale, shift in (step for step in steps if step[2] > 0):
        start, end = (bisect_left(values, (bound - shift) / scale) for bound in (target.low, target.high))
        for inner in simple[start:end]:
            if all(last.form != part.form for part in inner.parts):
                is_discount = sign == "-" and not shift
                first = inner._replace(binding=_SUM - 1) if is_discount else inner
                yield _join(first, sign, last, inner.value * scale + shift, 6)


def _sums_of_products(simple: Sequence[_Term], target: Target) -> Iterator[_Term]:
    products = [term for term in simple if "×" in term.form and term.choices < 6]
    for a, b in combinations(products, 2):
        if target.holds(a.value + b.value):
            yield _join(a, "+", b, a.value + b.value, 3)
