"""From labelled answers to examples: the very pairs that a check would put to the model, each with its target."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from factrail.checking.claims import Claim
from factrail.checking.looks import Look, take_look
from factrail.checking.premises import NARROW, WIDE
from factrail.text.spans import Span, overlaps_any
from factrail.text.words import spoken_words
from factrail.tuning.differences import with_inferred_spans
from factrail.tuning.examples import Example
from factrail.tuning.labelled import LabelledRow
from factrail.tuning.workbench import Workbench

# A check takes a wide look only at claims in doubt, so the model needs to have seen a few.
_WIDE_SHARE = 0.1


def claim_examples(rows: Sequence[LabelledRow], bench: Workbench) -> list[Example]:
    """One example for each distinct claim whose label is known or can be inferred."""
    found = bench.map("Preparing examples", partial(_examples, bench), with_inferred_spans(rows))
    return list({(example.pair, example.support): example for examples in found for example in examples}.values())


def with_kind_of_failure(examples: Sequence[Example], bench: Workbench) -> list[Example]:
    """Where labels do not tell "contradicted" from "unsupported", teach the model's own view, lest it forget it."""

    def settle(example: Example) -> Example:
        if example.support == 1 or example.contradiction is not None:
            return example
        [judgement] = bench.model.judge([example.pair])
        rest = judgement.contradiction + judgement.neutral
        return replace(example, contradiction=judgement.contradiction / rest if rest else None)

    return bench.map("Sorting failures", settle, examples)


def sample_by_label(examples: Sequence[Example], true: int, false: int, seed: int) -> list[Example]:
    """At most so many true and false examples. Most claims of even a false answer are true, and teach little."""
    rng = random.Random(seed)
    sides = [[example for example in examples if example.support == support] for support in (1, 0)]
    return [
        example
        for side, most in zip(sides, (true, false), strict=True)
        for example in rng.sample(side, min(most, len(side)))
    ]


def _examples(bench: Workbench, row: LabelledRow) -> list[Example]:
    case = bench.open(row)
    if case.selector is None:
        return []
    looks = []
    for claim in case.claims:
        is_wide = random.Random(ascii((bench.seed, claim.readings[0].text))).random() < _WIDE_SHARE
        looks.append((claim, take_look(claim.readings[0], case.selector, WIDE if is_wide else NARROW, bench.model)))
    if row.supported or row.spans:
        return [example for claim, look in looks for example in _with_known_label(row, claim, look)]
    # Some claim is wrong, and the label does not say which: take the one that the model doubts most.
    pairs = [look.pair for claim, look in looks if not claim.denied]
    if len(pairs) > 1:
        scores = [judgement.entailment for judgement in bench.model.judge(pairs)]
        pairs = [pairs[scores.index(min(scores))]]
    return [Example(pair, 0, _as_target(row.contradicted)) for pair in pairs]


def _with_known_label(row: LabelledRow, claim: Claim, look: Look) -> Iterator[Example]:
    spans = () if row.supported else row.spans or ()
    wrong = _wrong_words(look, spans)
    is_wrong = bool(wrong) or overlaps_any((claim.start, claim.end), spans)
    if claim.denied:
        # A true "No" makes its reading false. A false one may be merely unfounded.
        if not is_wrong:
            yield Example(look.pair, 0, 1)
    elif is_wrong:
        yield Example(look.pair, 0, _as_target(row.contradicted), wrong or None)
    else:
        yield Example(look.pair, 1, None, ())


def _wrong_words(look: Look, spans: Sequence[Span]) -> tuple[Span, ...]:
    """The words that the model reads which come from `spans` of the answer."""
    wrong = []
    for word in spoken_words(look.pair.claim) if spans else []:
        origin = look.reading[slice(*look.quantities.original_span(*word.span()))].span()
        if origin and overlaps_any(origin, spans):
            wrong.append(word.span())
    return tuple(wrong)


def _as_target(contradicted: bool | None) -> float | None:
    return None if contradicted is None else float(contradicted)
