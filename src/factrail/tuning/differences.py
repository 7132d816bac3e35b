"""Finding the wrong words of a false answer by comparing it with a true one that it was edited from."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from difflib import SequenceMatcher

from factrail.text.spans import Span
from factrail.text.words import lower_words, spoken_words
from factrail.tuning.labelled import LabelledRow

_LEAST_LIKENESS = 0.7
_MOST_COMPARED = 50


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
