"""The checker's accuracy on chat answers, pooled, from the verdicts of `factrail batch` on labelled chat files.

factrail batch $FACTRAIL_DATA/chat/{finance,health,software,support,tools,workplace}.dev.jsonl -o verdicts.jsonl
python benchmarks/chats.py verdicts.jsonl

Intervals are from a bootstrap over source documents.
"""

import json
import sys
from collections import defaultdict
from pathlib import Path

import numpy as np

from factrail.checking.markup import lay_out
from factrail.checking.segments import find_segments
from factrail.guard.review import is_doubtful
from factrail.text.spans import overlaps_any

RESAMPLES = 1000


def observe(line):
    """The values that each rate is a mean of, for one answer."""
    claims, threshold, is_true = line["claims"], line["threshold"], bool(line["columns"]["label"])
    errors = [tuple(span) for span in line["columns"]["spans"] or ()]
    is_wrong = [overlaps_any((claim["start"], claim["end"]), errors) for claim in claims]
    is_sent = [is_doubtful(claim["score"], threshold) for claim in claims]
    # No LLM is a perfect reviewer, so its figures are an upper bound.
    reviewed = zip(claims, is_wrong, is_sent, strict=True)
    fails_review = any(wrong if sent else claim["score"] < threshold for claim, wrong, sent in reviewed)
    name = "true answers blocked" if is_true else "bad answers caught"
    values = {
        name: [not line["passed"]],
        f"{name}, with a perfect reviewer (upper bound)": [fails_review],
        "claims sent to review": is_sent,
        "answers with a review": [any(is_sent)],
    }
    if not is_true:
        spans = [(segment.start, segment.end) for segment in find_segments(lay_out(line["answer"], 64))]
        judged = [(claim["start"], claim["end"]) for claim in claims]
        values["false segments taken for no claim"] = [
            not overlaps_any(span, judged) for span in spans if overlaps_any(span, errors)
        ]
    if not (is_true or line["passed"]):
        values["caught answers whose lowest claim is the wrong one"] = [
            is_wrong[int(np.argmin([claim["score"] for claim in claims]))]
        ]
    return {**values, "true" if is_true else "bad": [line["score"]]}


def figures(sources):
    pooled = defaultdict(list)
    for observed in (observed for source in sources for observed in source):
        for name, values in observed.items():
            pooled[name] += values
    margins = np.subtract.outer(pooled.pop("true"), pooled.pop("bad"))
    return {"AUC": (np.sign(margins).mean() + 1) / 2} | {name: np.mean(values) for name, values in pooled.items()}


def main(path):
    by_source = defaultdict(list)
    for line in map(json.loads, Path(path).read_text("utf-8").splitlines()):
        by_source[line["columns"]["group"]].append(observe(line))
    sources, chance = list(by_source.values()), np.random.default_rng(0)
    draws = [figures([sources[n] for n in chance.integers(len(sources), size=len(sources))]) for _ in range(RESAMPLES)]
    print(f"{sum(map(len, sources))} answers, on {len(sources)} sources")
    for name, value in sorted(figures(sources).items()):
        low, high = np.quantile([draw[name] for draw in draws], [0.025, 0.975])
        print(f"{name}: {value * 100:.1f} ({low * 100:.1f}-{high * 100:.1f})")


if __name__ == "__main__":
    main(*sys.argv[1:])
