"""Fit the weights with which the graph search matches relations to a question's words. Needs torch.

    FACTRAIL_DATA=... python benchmarks/chain_weights.py

It is a conditional random field over the ways to cut a question into hops, fitted to the 998 cases of MQuAKE-CF-3k
that are not in MQuAKE-2002.
"""

import json
import os
import tomllib
from pathlib import Path

import numpy as np
import torch

from factrail.answering.multihop import features as relation_features
from factrail.answering.multihop.question import ParsedQuestion
from factrail.knowledge.triples import SUBJECT, VALUE, Triple
from factrail.models.load import shared_embedder

WEIGHTS = Path(relation_features.__file__).with_name("weights.json")
NOT_FITTED = tomllib.loads(WEIGHTS.with_name("settings.toml").read_text())
MOST_STATES = 24
MOST_HOPS = 5
STARTING_WEIGHTS = {"hop": -8.0, "phrase": 10.0}
PULL_TO_ZERO = 2e-4


def tuning_cases(data):
    """The cases of CF-3k that MQuAKE-2002 leaves out."""
    everything, held = (
        json.loads((data / "mquake" / f"MQuAKE-{name}.json").read_bytes()) for name in ("CF-3k", "2002")
    )
    held_out = {(*case["questions"], case["new_answer"]) for case in held}
    return [case for case in everything if (*case["questions"], case["new_answer"]) not in held_out]


def gold_triples(case):
    for hop, (subject, _, _) in zip(case["new_single_hops"], case["orig"]["new_triples_labeled"], strict=True):
        yield Triple(subject, f"{SUBJECT.join(hop['cloze'].rsplit(subject, 1))} {VALUE}", hop["answer"])


def examples(cases):
    """One question of each case: its steps, its features for each step and relation, and its gold relations."""
    relations = {triple.relation: triple for case in cases for triple in gold_triples(case)}
    for number, case in enumerate(cases):
        question, gold = case["questions"][number % 3], list(gold_triples(case))
        start = question.find(gold[0].subject)
        reading = ParsedQuestion(question, (start, start + len(gold[0].subject)))
        if start >= 0 and 1 < len(reading.states) <= MOST_STATES:
            found = relation_features.features(reading, tuple(relations.values()), shared_embedder())
            found |= {name: np.repeat(values[:, None], len(relations), 1) for name, values in reading.shapes.items()}
            yield reading.steps, found, [list(relations).index(triple.relation) for triple in gold]


def fitted(steps, found, golds):
    names = [name for name in found[0] if name not in NOT_FITTED]
    features = torch.cat(
        [torch.tensor(np.stack([some[name] for name in names], -1, dtype=np.float32)) for some in found]
    )
    rows = torch.cat([torch.full((len(some),), row) for row, some in enumerate(steps)])
    starts, ends = torch.tensor(np.concatenate(steps)).T
    everyone, lasts = torch.arange(len(steps)), torch.tensor([some.max() for some in steps])
    gold, lengths = (
        torch.tensor([(some * MOST_HOPS)[:MOST_HOPS] for some in golds]),
        torch.tensor(list(map(len, golds))),
    )
    weights = torch.tensor([STARTING_WEIGHTS.get(name, 0.0) for name in names], requires_grad=True)

    def mass_by_length(chances):
        """The summed chances of the readings that are complete after each number of hops."""
        at = torch.zeros(len(steps), MOST_STATES, dtype=torch.float64).index_fill(1, torch.tensor(0), 1)
        for chance in chances:
            at = torch.zeros_like(at).index_put((rows, ends), at[rows, starts] * chance, accumulate=True)
            yield at[everyone, lasts]

    def loss():
        optimizer.zero_grad()
        chances = (features @ weights).double().exp()
        any_relations = sum(mass_by_length([chances.sum(1)] * MOST_HOPS))
        gold_relations = torch.stack(list(mass_by_length(chances.gather(1, gold[rows]).T)))[lengths - 1, everyone]
        # Some questions do not ask what their case says. The floor keeps them from pulling on the weights.
        total = -(gold_relations / any_relations + 1e-7).log().mean() + PULL_TO_ZERO * weights.square().sum()
        total.backward()
        return total

    optimizer = torch.optim.LBFGS([weights], max_iter=90, history_size=40, line_search_fn="strong_wolfe")
    optimizer.step(loss)
    print(f"{len(steps)} questions, loss {loss():.3f}")
    return {name: round(weight, 2) for name, weight in zip(names, weights.tolist(), strict=True)}


if __name__ == "__main__":
    torch.set_num_threads(1)
    new = fitted(*zip(*examples(tuning_cases(Path(os.environ["FACTRAIL_DATA"]))), strict=True))
    WEIGHTS.write_text(json.dumps(new, indent=2) + "\n")
