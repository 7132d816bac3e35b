"""Answers about repetitive documents, in which every value of a false sentence stands in a neighbouring entry.

`written/logs.txt` has the frames. A frame's first `>` line is a document's wording, and the others paraphrase it.
Each other line gives the values of a slot, or a range of numbers. The slot `key` tells the entries apart.
"""

from itertools import accumulate

from factrail.tuning.labelled import LabelledRow

from .sources import WRITTEN

_REPEATED_KEYS_SHARE = 0.2


def rows(count, rng):
    frames = [_frame(text) for text in (WRITTEN / "logs.txt").read_text("utf-8").strip().split("\n\n")]
    return [_row(*rng.choice(frames), rng) for _ in range(count)]


def _frame(text):
    lines = text.split("\n")
    slots = dict(line.split(": ", 1) for line in lines if not line.startswith("> "))
    return [line[2:] for line in lines if line.startswith("> ")], {name: _values(own) for name, own in slots.items()}


def _values(text):
    first, is_range, last = text.partition("..")
    return list(map(str, range(int(first), int(last) + 1))) if is_range else text.split(" | ")


def _row(wordings, slots, rng):
    entries = _entries(slots, rng)
    # A paraphrase may imply that its key has only one entry.
    has_repeats = len({entry["key"] for entry in entries}) < len(entries)
    false_share, copied_share = rng.choice([0, 0.2, 0.5, 0.5, 1]), has_repeats or rng.choice([0, 0.5, 1])
    sentences, wrong = [], []
    for entry in rng.sample(entries, min(len(entries), rng.choice([1, 2, 4, 6, 8, 8]))):
        wording = wordings[0] if rng.random() < copied_share else rng.choice(wordings[1:])
        slot = rng.choice([name for name in slots if name != "key"])
        rivals = [twin for other in entries if (twin := entry | {slot: other[slot]}) not in entries]
        is_false = bool(rivals) and rng.random() < false_share
        entry = rng.choice(rivals) if is_false else entry
        start = len(wording[: wording.index(f"{{{slot}}}")].format(**entry))
        sentences.append(_worded(wording, entry))
        wrong.append((start, start + len(entry[slot])) if is_false else None)
    starts = accumulate((len(sentence) + 1 for sentence in sentences), initial=0)
    spans = tuple((start + span[0], start + span[1]) for start, span in zip(starts, wrong, strict=False) if span)
    document = rng.choice([" ", "\n", "\n\n"]).join(_worded(wordings[0], entry) for entry in entries)
    return LabelledRow(" ".join(sentences), document, not spans, None, spans, contradicted=True, no_claims=())


def _entries(slots, rng):
    """A document's entries, each as the values of its slots. In some documents, a key has several."""
    keys = slots["key"][rng.randrange(3) :][: rng.randint(6, 24)]
    if rng.random() < _REPEATED_KEYS_SHARE:
        keys = [key for key in keys[:4] for _ in range(rng.randint(2, 4))]
    entries = [{name: rng.choice(values) for name, values in slots.items()} | {"key": key} for key in keys]
    return [entry for number, entry in enumerate(entries) if entry not in entries[:number]]


def _worded(wording, entry):
    text = wording.format(**entry)
    return text[0].upper() + text[1:]
