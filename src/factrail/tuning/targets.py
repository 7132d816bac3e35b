"""From labelled answers to examples: the very inputs that a check would give the model, each with its targets."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from functools import partial

from factrail.checking.pipeline import segments_of
from factrail.checking.readings import Reading, prepare
from factrail.checking.segments import Segment
from factrail.checking.windows import split_into_windows
from factrail.models.protocols import TokenRisk
from factrail.text.spans import Span, overlaps_any
from factrail.text.words import lower_words, spoken_words
from factrail.tuning.examples import Example, Target
from factrail.tuning.labelled import LabelledRow
from factrail.tuning.workbench import Workbench, naming_errors

_LEAST_LIKENESS = 0.7
_MOST_COMPARED = 50


def make_examples(rows: Sequence[LabelledRow], bench: Workbench) -> list[Example]:
    """An example for each distinct window whose labels are known or can be inferred."""
    found = bench.map("Preparing examples", partial(_examples, bench), rows)
    return list(dict.fromkeys(example for examples in found for example in examples))


def _examples(bench: Workbench, row: LabelledRow) -> list[Example]:
    model = bench.model
    with naming_errors(row):
        case = bench.open(row)
        windows = split_into_windows(segments_of(row.answer, case), model, model.max_segments)
        readings = [prepare(window, case, model) for window in windows]
    if row.supported or row.spans:
        return [Example(reading.input, tuple(_target(row, s) for s in reading.segments)) for reading in readings]
    return [_with_hidden_error(row, _weakest(readings, bench))] if readings else []


def _target(row: LabelledRow, segment: Segment) -> Target:
    spans = () if row.supported else row.spans or ()
    if overlaps_any((segment.start, segment.end), spans):
        is_invented = overlaps_any((segment.start, segment.end), row.invented)
        contradiction = None if row.contradicted is None else float(row.contradicted and not is_invented)
        return Target(0, contradiction, 1, _wrong_words(segment, spans) or None, row.weight)
    claim = None if row.no_claims is None else float(not overlaps_any((segment.start, segment.end), row.no_claims))
    return Target(1, None, claim, (), row.weight)


def _wrong_words(segment: Segment, spans: Sequence[Span]) -> tuple[TokenRisk, ...]:
    """The words that the model reads which come from `spans` of the answer."""
    origins = ((word.span(), segment.words[slice(*word.span())].span()) for word in spoken_words(segment.text))
    return tuple(TokenRisk(*word, 1.0) for word, origin in origins if origin and overlaps_any(origin, spans))


def _weakest(readings: list[Reading], bench: Workbench) -> Reading:
    """Some window is wrong, and the label does not say which: take the one that the model doubts most."""
    if len(readings) == 1:
        return readings[0]
    judged = bench.model.score([reading.input for reading in readings])
    lowest = [min(prediction.entailment for prediction in predictions) for predictions in judged]
    return readings[lowest.index(min(lowest))]


def _with_hidden_error(row: LabelledRow, reading: Reading) -> Example:
    if len(reading.segments) > 1:
        return Example(reading.input, (Target(weight=row.weight),) * len(reading.segments), hides_error=True)
    contradiction = None if row.contradicted is None else float(row.contradicted)
    return Example(reading.input, (Target(0, contradiction, 1, None, row.weight),))


def with_inferred_spans(rows: Sequence[LabelledRow]) -> list[LabelledRow]:
    """The rows, with spans for each false answer that lacks them and is much like a true answer on its evidence."""
    true_answers: dict[str, list[list[str]]] = defaultdict(list)
    for row in rows:
        if row.supported:
            true_answers[repr(row.evidence)].append(lower_words(row.answer))
    return [
        row
        if row.supported or row.spans
        else replace(row, spans=_changed(row.answer, true_answers[repr(row.evidence)][:_MOST_COMPARED]))
        for row in rows
    ]


def _changed(answer: str, true_answers: list[list[str]]) -> tuple[Span, ...] | None:
    """The words in which a false answer differs from the true one that it seems to be edited from."""
    words = spoken_words(answer)
    spelled = ["".join(lower_words(word[0])) for word in words]
    matchers = [SequenceMatcher(None, true, spelled, autojunk=False) for true in true_answers]
    nearest = max(matchers, key=SequenceMatcher.ratio, default=None)
    if nearest is None or not words or nearest.ratio() < _LEAST_LIKENESS:
        return None
    changes = [(first, after) for tag, _, _, first, after in nearest.get_opcodes() if tag != "equal"]
    # Where words were only left out, as "not" may be, the next word takes the blame.
    blamed = [(first, after) for first, after in changes if first < after] or [
        (min(first, len(words) - 1), min(first + 1, len(words))) for first, _ in changes
    ]
    # The nearest true answer may be reworded too. A change that some true answer also has is no fault.
    known = {word for true in true_answers for word in true}
    new = [(first, after) for first, after in blamed if not known.issuperset(spelled[first:after])]
    return tuple((words[first].start(), words[after - 1].end()) for first, after in new or blamed) or None
