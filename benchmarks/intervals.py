"""How often the harness's 95% intervals cover the truth, and how often it calls two equal systems different.

    python benchmarks/intervals.py

A simulated checker gives each answer a calibrated score, whose true metrics come from a million items. Items are
independent, or come four to a document and share a part of their difficulty. Two equal systems see the same
difficulties with noise of their own. The script exits with 1 if a target is missed.
"""

import argparse
import sys
from collections import defaultdict
from statistics import fmean

import numpy as np

from factrail.evaluation.benchmark import find_benchmark
from factrail.evaluation.metrics import estimate_metrics
from factrail.evaluation.paired import measure_changes
from factrail.evaluation.types import Item, Result

LEAST_COVERAGE, MOST_FALSE_FINDINGS = 0.92, 0.06
METRICS = {name: metric for name, metric in find_benchmark("grounding").metrics.items() if name != "span_f1"}
COMPARED = {name: METRICS[name] for name in ("accuracy", "balanced_accuracy", "auc")}
SUPPORTED_SHARE = 0.6
# The distance between the two labels' mean outputs, in standard deviations: of two equal systems, then a better one.
SEPARATIONS = (2.0, 2.0, 2.6)
# The shares of an output's variance that come from the document, the item and the system.
VARIANCES = (0.4, 0.4, 0.2)
ITEMS_FOR_THE_TRUTH = 1_000_000


def draw(random: np.random.Generator, size: int, per_document: int) -> tuple[np.ndarray, list[np.ndarray]]:
    """The labels of `size` items, and each system's scores."""
    labels = random.random(size) < SUPPORTED_SHARE
    of_document, of_item, of_system = np.sqrt(VARIANCES)
    ease = of_document * np.repeat(random.normal(size=size // per_document), per_document)
    ease += of_item * random.normal(size=size)
    scores = []
    for separation in SEPARATIONS:
        outputs = np.where(labels, 1, -1) * (separation / 2 + ease + of_system * random.normal(size=size))
        scores.append(1 / (1 + np.exp(-separation * outputs) * (1 - SUPPORTED_SHARE) / SUPPORTED_SHARE))
    return labels, scores


def as_results(labels: np.ndarray, scores: np.ndarray, per_document: int) -> list[Result]:
    """What the runner would have stored."""
    results = []
    for number, (label, score) in enumerate(zip(labels.tolist(), scores.tolist(), strict=True)):
        item = Item(str(number), {}, {"supported": label}, {"set": "all"}, str(number // per_document))
        results.append(Result(item, {"score": score, "passed": score >= 0.5}, float((score >= 0.5) == label)))
    return results


def true_metrics(labels: np.ndarray, scores: np.ndarray) -> dict[str, float]:
    """Worked out here, and not by the code under test."""
    passed, ranks = scores >= 0.5, scores.argsort().argsort()
    good, bad = labels.sum(), (~labels).sum()
    return {
        "accuracy": (passed == labels).mean(),
        "balanced_accuracy": (passed[labels].mean() + (~passed[~labels]).mean()) / 2,
        "auc": (ranks[labels].sum() - good * (good - 1) / 2) / good / bad,
        "precision": (~labels[~passed]).mean(),
        "recall": (~passed[~labels]).mean(),
        "false_block_rate": (~passed[labels]).mean(),
        "calibration_error": 0.0,
    }


def simulate(size: int, per_document: int, trials: int, seed: int) -> tuple[dict[str, float], dict[str, float]]:
    """The coverage of each interval, and for each compared metric the share of false findings."""
    random = np.random.default_rng([seed, size, per_document])
    labels, scores = draw(random, ITEMS_FOR_THE_TRUTH, 1)
    truth, better_truth = true_metrics(labels, scores[0]), true_metrics(labels, scores[2])
    covered, found = defaultdict(list), defaultdict(list)
    for trial in range(trials):
        labels, scores = draw(random, size, per_document)
        first, equal, better = (as_results(labels, each, per_document) for each in scores)
        for name, estimate in estimate_metrics(METRICS, first, trial).items():
            covered[name].append(estimate.low <= truth[name] <= estimate.high)
        for name, change in measure_changes(COMPARED, (), first, equal, trial).items():
            found[name].append(change.finding != "unclear")
        for name, change in measure_changes(COMPARED, (), first, better, trial).items():
            gain = better_truth[name] - truth[name]
            covered[f"{name} difference"].append(change.difference.low <= gain <= change.difference.high)
    return {name: fmean(each) for name, each in covered.items()}, {name: fmean(each) for name, each in found.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=int, nargs="+", default=[20, 100, 1000])
    parser.add_argument("--trials", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    is_met = True
    for size in arguments.sizes:
        for per_document in (1, 4):
            coverage, findings = simulate(size, per_document, arguments.trials, arguments.seed)
            print(f"{size:,} items, {per_document} to a document, {arguments.trials:,} trials")
            for heading, shares in (("covered", coverage), ("called different", findings)):
                print(f"  {heading}: " + ", ".join(f"{name} {share:.1%}" for name, share in shares.items()), flush=True)
            is_met &= min(coverage.values()) >= LEAST_COVERAGE and max(findings.values()) <= MOST_FALSE_FINDINGS
    sys.exit(0 if is_met else 1)


if __name__ == "__main__":
    main()
