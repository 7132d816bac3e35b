"""Our LoRA trainer beside transformers and peft, on the same pairs, rank and layers.

    FACTRAIL_DATA=... python benchmarks/trainer.py [--steps 6]

Needs the `torch` extra, peft and a quiet machine. The peer gets each batch in groups of like length, to limit padding.
"""

import argparse
import os
import time
from pathlib import Path

import peft
import torch
from engine import sample_pairs
from transformers import AutoModelForSequenceClassification, AutoTokenizer

from factrail.models import hub
from factrail.models.load import load_nli_model
from factrail.models.presets import PRESETS
from factrail.tuning.examples import Example, Target
from factrail.tuning.lora import Recipe, train_adapter

BASE = PRESETS["base"].hub_name
RECIPE = Recipe(rank=16, layers=12)
GROUP = 4


def ours(pairs):
    """Seconds for all the pairs, less those of a run that does little but load the model."""
    seconds = []
    for some in pairs[:1], pairs[:1], pairs:
        start = time.perf_counter()
        train_adapter([Example(pair, (Target(1),)) for pair in some], BASE, RECIPE)
        seconds.append(time.perf_counter() - start)
    return seconds[2] - seconds[1]


def peer(pairs, dtype):
    folder = hub.fetch(hub.resolve(BASE))
    tokenizer = AutoTokenizer.from_pretrained(folder)
    model = AutoModelForSequenceClassification.from_pretrained(folder, dtype=dtype)
    model = peft.get_peft_model(model, peft.LoraConfig(r=RECIPE.rank, target_modules="all-linear")).eval()
    optimizer = torch.optim.Adam([each for each in model.parameters() if each.requires_grad], fused=True)
    start = time.perf_counter()
    for first in range(0, len(pairs), RECIPE.batch_size):
        batch = sorted(pairs[first : first + RECIPE.batch_size], key=lambda pair: len(pair.premise))
        for group in (batch[place : place + GROUP] for place in range(0, len(batch), GROUP)):
            inputs = tokenizer([tuple(pair) for pair in group], padding=True, return_tensors="pt")
            model(**inputs, labels=torch.zeros(len(group), dtype=torch.long)).loss.backward()
        optimizer.step()
        optimizer.zero_grad()
    return time.perf_counter() - start


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--steps", type=int, default=6)
    count = parser.parse_args().steps * RECIPE.batch_size
    pairs = sample_pairs(Path(os.environ["FACTRAIL_DATA"]), count, 0, load_nli_model(), "train")
    seconds = ours(pairs)
    print(f"factrail: {seconds:.1f} s")
    for dtype in torch.float32, torch.bfloat16:
        theirs = peer(pairs, dtype)
        print(f"transformers and peft, {dtype}: {theirs:.1f} s, {theirs / seconds:.2f} times as long")


if __name__ == "__main__":
    main()
