"""What a cascade would gain, in which `fast` settles the clear windows and the default model reads the rest.

    python benchmarks/cascade.py ROWS.jsonl... [--answers 200]

Both models read every window, so one run gives each band of doubt. Speed is against the default model alone.
"""

import argparse
import json
import random
import time
from itertools import groupby
from pathlib import Path

import numpy as np

from factrail import Checker

MARGINS = (0.0, 0.1, 0.2, 0.3, 0.4, 0.5)


def windows(checker, row):
    """The lowest score of each window that has a claim, by the window's start, and the CPU time of the check."""
    start = time.process_time()
    findings = checker.session(row["evidence"], row.get("question")).find(row["answer"])
    groups = groupby(findings, key=lambda finding: finding.reading.segments[0].start)
    score = checker.scorers.main.profile.score
    return {place: min(map(score, group)) for place, group in groups}, time.process_time() - start


def auc(scores, labels):
    gaps = np.array(scores)[labels, None] - np.array(scores)[None, ~labels]
    return float((np.sign(gaps).mean() + 1) / 2)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--answers", type=int, default=200)
    options = parser.parse_args()
    rows = [json.loads(line) for path in options.files for line in path.read_bytes().splitlines()]
    rows = random.Random(0).sample(rows, min(options.answers, len(rows)))
    labels = np.array([bool(row["label"]) for row in rows])
    checkers = Checker("fast", threads=1), Checker(threads=1)
    results = [[windows(checker, row) for checker in checkers] for row in rows]
    whole = sum(seconds for _, (_, seconds) in results)
    print(f"default alone: AUC {auc([min(slow.values(), default=1) for _, (slow, _) in results], labels):.1%}")
    for margin in MARGINS:
        scores, spent = [], 0.0
        for (fast, fast_seconds), (slow, slow_seconds) in results:
            unclear = {place for place, score in fast.items() if abs(score - 0.5) < margin}
            scores.append(min((slow.get(at, 1) if at in unclear else fast[at] for at in fast), default=1))
            spent += fast_seconds + slow_seconds * len(unclear) / max(len(fast), 1)
        print(f"scores within {margin} of 0.5 go on: AUC {auc(scores, labels):.1%}, speed {whole / spent:.2f}")


if __name__ == "__main__":
    main()
