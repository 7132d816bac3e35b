"""The ONNX engine beside transformers in fp32: does it give the same answers?

    FACTRAIL_DATA=... python benchmarks/engine.py [--model base] [--pairs 500] [--threads N]

Needs the `torch` extra. Prints one JSON document, and exits with 1 if an agreement target is missed.
"""

import argparse
import json
import os
import random
import re
import statistics
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

from factrail.execution.cpus import usable_cpus
from factrail.models import hub
from factrail.models.labels import label_meanings, label_names, to_prediction
from factrail.models.load import DEFAULT_MODEL, find_spec, load_nli_model
from factrail.models.protocols import NLIModel, Pair, Prediction
from factrail.progress import progress

LARGEST_FP32_DIFFERENCE = 0.001
LEAST_AGREEMENT = 0.985

SHORT_SETS = ("q2", "fever_symmetric", "begin", "factcheck_gpt")
LONG_SETS = ("ragtruth_qa", "ragtruth_summary", "ragtruth_data2txt", "wice", "summedits")

Judge = Callable[[Pair], Prediction]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--model", default=DEFAULT_MODEL, help="a preset, a hub name, a folder or an adapter")
    parser.add_argument("--pairs", type=int, default=500)
    parser.add_argument("--threads", type=int, default=usable_cpus())
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    if not os.environ.get("FACTRAIL_DATA"):
        parser.error("set FACTRAIL_DATA to the folder of public data sets")

    shipped = load_nli_model(options.model, threads=options.threads)
    exact = load_nli_model(options.model, threads=options.threads, precision="fp32")
    judges: dict[str, Judge] = {
        "transformers": load_reference(options.model, options.threads),
        "fp32": lambda pair: exact.judge([pair])[0],
        "int8": lambda pair: shipped.judge([pair])[0],
    }
    pairs = sample_pairs(Path(os.environ["FACTRAIL_DATA"]), options.pairs, options.seed, shipped)
    reference, fp32, int8 = (probabilities(name, judge, pairs) for name, judge in judges.items())
    report: dict[str, Any] = {
        "model": options.model,
        "revision": shipped.revision,
        "threads": options.threads,
        "pairs": len(pairs),
        "mean_tokens": statistics.fmean(map(shipped.count_tokens, pairs)),
        "fp32": compare(fp32, reference),
        "int8": compare(int8, reference),
    }
    print(json.dumps(report, indent=2))
    agreement = min(report["int8"]["same_label"], report["int8"]["same_side_of_half"])
    sys.exit(report["fp32"]["largest_difference"] > LARGEST_FP32_DIFFERENCE or agreement < LEAST_AGREEMENT)


def load_reference(model: str, threads: int) -> Judge:
    """The same model, adapter merged, with transformers' own tokenizer and forward pass."""
    import torch
    from transformers import AutoModelForSequenceClassification, AutoTokenizer

    torch.set_num_threads(threads)
    recipe = find_spec(model)
    folder = hub.fetch(recipe.source)
    tokenizer = AutoTokenizer.from_pretrained(folder)
    network = AutoModelForSequenceClassification.from_pretrained(folder, dtype=torch.float32).eval()
    if recipe.adapter:
        for name, parameter in network.named_parameters():
            parameter.data = torch.from_numpy(recipe.adapter.merge(name, parameter.data.numpy()))
    meanings = label_meanings(model, label_names(network.config.to_dict()))

    def judge(pair: Pair) -> Prediction:
        with torch.inference_mode():
            return to_prediction(model, network(**tokenizer(*pair, return_tensors="pt")).logits[0].numpy(), meanings)

    return judge


def sample_pairs(data: Path, count: int, seed: int, nli_model: NLIModel, split: str = "dev") -> list[Pair]:
    """Equal shares of MNLI pairs, short grounding rows, and sentences of answers against long premises."""
    rng = random.Random(seed)
    mnli = read_rows([data / "formats" / "mnli_dev_taxinli.jsonl"], rng)
    short, long = (
        read_rows([path for name in names for path in data.glob(f"grounding/{name}.{split}.jsonl")], rng)
        for names in (SHORT_SETS, LONG_SETS)
    )
    kinds = [
        (Pair(row["sentence1"], row["sentence2"]) for row in mnli),
        (grounding_pair(row, 60, rng) for row in short),
        (grounding_pair(row, rng.randint(60, 240), rng) for row in long),
    ]
    mixed = (pair for group in zip(*kinds, strict=False) for pair in group)
    fitting = (pair for pair in mixed if nli_model.count_tokens(pair) <= nli_model.max_tokens)
    return [pair for _, pair in zip(range(count), fitting, strict=False)]


def read_rows(paths: list[Path], rng: random.Random) -> Iterator[dict[str, Any]]:
    lines = [line for path in paths for line in path.read_bytes().splitlines()]
    rng.shuffle(lines)
    return map(json.loads, lines)


def grounding_pair(row: dict[str, Any], length: int, rng: random.Random) -> Pair:
    """A sentence of the answer, and the `length` words of evidence most like it, so that hard cases are common."""
    sentences = re.split(r"(?<=[a-z][.!?])\s+|\n+", row["answer"].strip())
    claim = rng.choice([sentence for sentence in sentences if len(sentence.split()) > 3] or sentences)
    words = (row["evidence"] if isinstance(row["evidence"], str) else " ".join(row["evidence"])).split()
    windows = (words[start : start + length] for start in range(0, max(len(words), 1), length // 4))
    return Pair(" ".join(max(windows, key=lambda window: len(set(window) & set(claim.split())))), claim)


def probabilities(name: str, judge: Judge, pairs: list[Pair]) -> Any:
    rows = []
    with progress(name, len(pairs)) as advance:
        for prediction in map(judge, pairs):
            rows.append([prediction.entailment, prediction.neutral, prediction.contradiction])
            advance(1)
    return np.array(rows)


def compare(ours: Any, reference: Any) -> dict[str, float]:
    differences = np.abs(ours - reference).max(axis=1)
    return {
        "largest_difference": float(differences.max()),
        "mean_difference": float(differences.mean()),
        "same_label": float(np.mean(ours.argmax(axis=1) == reference.argmax(axis=1))),
        "same_side_of_half": float(np.mean((ours[:, 0] >= 0.5) == (reference[:, 0] >= 0.5))),
    }


if __name__ == "__main__":
    main()
