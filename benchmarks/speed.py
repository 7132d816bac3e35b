"""factrail's speed, beside the usual recipe on transformers and on a stock ONNX export of the same base model.

    FACTRAIL_DATA=... python benchmarks/speed.py [answers release engine cores long stream] [--answers N]

Needs the `torch` extra and a quiet machine. Each system has a process of its own, and they take turns on each input,
so that a slow spell hits all alike.
"""

import argparse
import json
import os
import random
import resource
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack
from multiprocessing import get_context
from pathlib import Path
from statistics import fmean, median

import numpy as np
import usual_recipe

from factrail.execution.cpus import usable_cpus
from factrail.progress import progress

SETS = ("ragtruth_qa", "ragtruth_summary")
PEER, STOCK, OURS, FAST = "transformers", "stock ONNX", "factrail", "factrail, fast"
RELEASE, RELEASE_COMMIT = "0.1.0", "b331faa"
ROUNDS = 9
# Multiplications and additions in the base model's twelve layers of linear maps, for each token.
OPERATIONS_A_TOKEN = 12 * 2 * 12 * 768**2
# Longer than a peer's idle threads go on spinning.
PAUSE = 0.25

loaded = {}


def load(name, folder, exported):
    """In a system's own process, as are the next three."""
    if name in (OURS, FAST):
        from factrail.checking.checker import Checker

        checker = Checker("fast" if name == FAST else "base")
        loaded["answer"] = lambda row: checker.check(row["answer"], row["evidence"], row["question"]).score
        loaded["pairs"] = lambda pairs: checker.scorers.main.pipeline.model.judge(pairs)
    else:
        threads = usable_cpus()
        peer = (
            usual_recipe.on_onnx(folder, exported, threads)
            if name == STOCK
            else usual_recipe.on_transformers(folder, threads)
        )
        loaded["answer"], loaded["pairs"] = lambda row: peer.score(row["answer"], row["evidence"]), peer.judge
    loaded["answer"]({"answer": "It rained.", "evidence": "It rained all day.", "question": None})


def run(kind, given):
    return timed(loaded[kind], given)


def peak_megabytes():
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def timed(function, *arguments):
    started = time.perf_counter()
    return function(*arguments), time.perf_counter() - started


class System:
    """A process with one system loaded. Its start-up runs from its launch to its first result."""

    def __init__(self, stack, name, *where):
        self._process = stack.enter_context(ProcessPoolExecutor(1, get_context("spawn")))
        _, self.start_up = timed(self.call, load, name, *where)

    def call(self, function, *arguments):
        return self._process.submit(function, *arguments).result()


def start_systems(stack):
    from factrail.models import hub
    from factrail.models.load import find_spec, load_embedder, load_nli_model

    # Compiling, like exporting, happens once and is no part of a start.
    load_nli_model(), load_nli_model("fast"), load_embedder()
    folder = hub.fetch(find_spec("base").source)
    exported = str(Path(stack.enter_context(tempfile.TemporaryDirectory()), "model.onnx"))
    with ProcessPoolExecutor(1, get_context("spawn")) as exporter:
        exporter.submit(usual_recipe.export, folder, exported).result()
    return {name: System(stack, name, folder, exported) for name in (PEER, STOCK, OURS, FAST)}


def race(systems, kind, inputs):
    """Each system's results and seconds."""
    outcomes = defaultdict(list)
    with progress(kind, len(inputs)) as advance:
        for given in inputs:
            for name, system in systems.items():
                time.sleep(PAUSE)
                outcomes[name].append(system.call(run, kind, given))
            advance(1)
    return {name: tuple(zip(*pairs, strict=True)) for name, pairs in outcomes.items()}


def one_answer_a_source(data):
    """So that no cache can help. Bad and true answers take turns, for as long as both last."""
    by_source = defaultdict(list)
    for name in SETS:
        with (data / "grounding" / f"{name}.dev.jsonl").open(encoding="utf-8") as lines:
            for row in map(json.loads, lines):
                by_source[row["group"]].append(row)
    chance = random.Random(0)
    sides = [], []
    for rows in chance.sample(list(by_source.values()), len(by_source)):
        wanted = len(sides[0]) > len(sides[1])
        row = chance.choice([row for row in rows if bool(row["label"]) == wanted] or rows)
        sides[bool(row["label"])].append(row)
    return [row for pair in zip(*sides, strict=False) for row in pair]


def answers(systems, rows):
    from factrail.tuning.labelled import LabelledRow
    from factrail.tuning.metrics import measure

    labelled = [LabelledRow(row["answer"], row["evidence"], bool(row["label"]), group=row["group"]) for row in rows]
    outcomes = race(systems, "answer", rows)
    print(f"\n{len(rows)} answers, {sum(not row['label'] for row in rows)} of them bad\n")
    print(
        "| | Median s | 95th percentile | Answers a second | Speed | Peak MB | Start-up s | AUC |\n" + "|---" * 8 + "|"
    )
    for name, (scores, seconds) in outcomes.items():
        auc, system = measure(labelled, list(scores), [0.5] * len(rows))["auc"], systems[name]
        print(
            f"| {name} | {median(seconds):.2f} | {np.quantile(seconds, 0.95):.2f} | {1 / fmean(seconds):.2f} "
            f"| {sum(outcomes[PEER][1]) / sum(seconds):.1f}× | {system.call(peak_megabytes):,.0f} "
            f"| {system.start_up:.1f} | {auc.value * 100:.1f} ({auc.low * 100:.0f}-{auc.high * 100:.0f}) |"
        )


def release_source(folder):
    """Unpack the earlier release into `folder`, and give the path to import it from."""
    archive = subprocess.check_output(["git", "archive", RELEASE_COMMIT, "src"], cwd=Path(__file__).parents[1])
    subprocess.run(["tar", "-x", "-C", folder], input=archive, check=True)
    return f"{folder}/src"


def beside_release(rows):
    """The same answers through the code and the adapter of an earlier release, which git provides."""
    with ExitStack() as stack:
        source = release_source(stack.enter_context(tempfile.TemporaryDirectory()))
        systems = {OURS: System(stack, OURS, None, None)}
        sys.path.insert(0, source)  # A spawned process takes this one's path.
        systems[RELEASE] = System(stack, OURS, None, None)
        sys.path.pop(0)
        seconds = {name: took for name, (_, took) in race(systems, "answer", rows).items()}
    pairs = np.array([seconds[RELEASE], seconds[OURS]])
    resampled = pairs[:, np.random.default_rng(0).integers(len(rows), size=(2000, len(rows)))].sum(axis=2)
    low, high = np.quantile(resampled[0] / resampled[1], [0.025, 0.975])
    print(f"\n{sum(seconds[RELEASE]) / sum(seconds[OURS]):.2f}× ({low:.2f}-{high:.2f}) the speed of {RELEASE}")
    print("Median seconds:", {name: round(median(took), 3) for name, took in seconds.items()})


def engine(systems):
    from matrix_limit import operations_a_second

    from factrail.models.load import load_nli_model

    limits, model = {kind: operations_a_second(kind, usable_cpus()) for kind in ("fp32", "int8")}, load_nli_model()
    print("\nThe limit, in 10⁹ operations a second:", {kind: round(limit / 1e9) for kind, limit in limits.items()})
    print("\n| Tokens | " + " | ".join(f"{name}: ms, speed, share of its limit" for name in systems) + " |")
    for tokens in (16, 128, 384):
        outcomes = race(systems, "pairs", [[pair_of_length(tokens, model)]] * ROUNDS)
        took = {name: median(seconds) for name, (_, seconds) in outcomes.items()}
        least = {name: tokens * OPERATIONS_A_TOKEN / limits["int8" if name == OURS else "fp32"] for name in took}
        cells = (f"{took[n] * 1000:.0f}, {took[PEER] / took[n]:.1f}×, {least[n] / took[n]:.0%}" for n in took)
        print(f"| {tokens} | {' | '.join(cells)} |")


def pair_of_length(tokens, model):
    from factrail.models.protocols import Pair

    pair = Pair("word", "The premise repeats one word.")
    return pair._replace(premise=" ".join(["word"] * (1 + tokens - model.count_tokens(pair))))


def cores(rows):
    from factrail import Checker

    checkers, seconds = {threads: Checker(threads=threads) for threads in (1, 2)}, defaultdict(float)
    for checker in checkers.values():
        checker.check_many(rows[:2])
    for half in (rows[: len(rows) // 2], rows[len(rows) // 2 :]):
        for threads, checker in checkers.items():
            seconds[threads] += timed(checker.check_many, half)[1]
    rates = f"{len(rows) / seconds[1]:.2f} answers a second on one thread, {len(rows) / seconds[2]:.2f} on two"
    print(f"\ncheck_many: {rates}: {seconds[1] / seconds[2]:.2f}×")


def long_evidence(rows, data):
    from factrail import check

    words = (data / "corpus" / "openstax.txt").read_text("utf-8").split()
    check("It rained.", "It rained all day.")
    more = []
    for number, row in enumerate([row for row in rows if isinstance(row["evidence"], str)][:5]):
        filler = words[number * 100_000 : (number + 1) * 100_000]
        document = " ".join([*filler[:50_000], row["evidence"], *filler[50_000:]])
        more.append(timed(check, row["answer"], document)[1] - timed(check, row["answer"], row["evidence"])[1])
    print(f"\n100,000 more words around the evidence add {median(more):.2f} s (median), and at most {max(more):.2f} s")


def stream(rows):
    from factrail import Checker

    def words_of(answer):
        for word in answer.split(" "):
            time.sleep(1 / 40)
            last_word[0] = time.perf_counter()
            yield f"{word} "

    checker, last_word, after, whole = Checker(), [0.0], [], []
    checker.check_many(rows[-2:])
    for row in rows[:10]:
        list(checker.check_stream(words_of(row["answer"]), row["evidence"], row["question"]))
        after.append(time.perf_counter() - last_word[0])
        whole.append(timed(checker.check, row["answer"], row["evidence"], row["question"])[1])
    print(f"\nAt 40 words a second, check_stream ends {median(after):.2f} s after the last word")
    print(f"check, begun at the last word, takes {median(whole):.2f} s")


def main():
    everything = ["answers", "release", "engine", "cores", "long", "stream"]
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("parts", nargs="*", default=everything, help=f"any of: {', '.join(everything)}")
    parser.add_argument("--answers", type=int, help="use only this many")
    options = parser.parse_args()
    data = Path(os.environ["FACTRAIL_DATA"])
    rows = one_answer_a_source(data)[: options.answers]
    with ExitStack() as stack:
        systems = start_systems(stack) if {"answers", "engine"} & set(options.parts) else {}
        parts = {
            "answers": lambda: answers(systems, rows),
            "release": lambda: beside_release(rows),
            "engine": lambda: engine({name: systems[name] for name in (PEER, STOCK, OURS)}),
            "cores": lambda: cores(rows),
            "long": lambda: long_evidence(rows, data),
            "stream": lambda: stream(rows),
        }
        for part in options.parts:
            parts[part]()


if __name__ == "__main__":
    main()
