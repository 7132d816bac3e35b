"""Probes: NLI pairs in the 30 subcases of HANS (McCoy, Pavlick and Linzen, 2019), from our own templates and words."""

import random
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import cycle, islice
from pathlib import Path
from typing import Literal

from factrail.datasets.probes.grammar import OutOfWordsError, fill, read_templates
from factrail.datasets.probes.heuristics import HEURISTICS
from factrail.datasets.probes.trees import Tree
from factrail.datasets.probes.vocabulary import Vocabulary, bundled_domains, complete_vocabulary
from factrail.errors import InputError
from factrail.files.opening import suffix_of
from factrail.files.row_output import write_rows
from factrail.files.writing import atomic_write

Split = Literal["train", "evaluation"]

_HEURISTICS = {name[0]: name for name in HEURISTICS}
_LABELS = {"e": "entailment", "n": "non-entailment"}
_TRIES_FOR_A_NEW_PAIR = 2000


@dataclass(frozen=True, slots=True)
class Probe:
    """A pair that fits a heuristic. Its label says whether the heuristic is right about it."""

    id: str
    subcase: str
    template: str
    premise_tree: Tree
    hypothesis_tree: Tree

    @property
    def premise(self) -> str:
        return self.premise_tree.prose()

    @property
    def hypothesis(self) -> str:
        return self.hypothesis_tree.prose()

    @property
    def heuristic(self) -> str:
        return _HEURISTICS[self.subcase[0]]

    @property
    def label(self) -> str:
        """`entailment` or `non-entailment`."""
        return _LABELS[self.subcase[1]]

    def to_row(self) -> dict[str, str]:
        """The columns of HANS, in its order. As there, a space stands before punctuation."""
        return {
            "gold_label": self.label,
            "sentence1_binary_parse": self.premise_tree.binary(),
            "sentence2_binary_parse": self.hypothesis_tree.binary(),
            "sentence1_parse": self.premise_tree.labelled(),
            "sentence2_parse": self.hypothesis_tree.labelled(),
            "sentence1": self.premise_tree.tokenised(),
            "sentence2": self.hypothesis_tree.tokenised(),
            "pairID": self.id,
            "heuristic": self.heuristic,
            "subcase": self.subcase,
            "template": self.template,
        }


def list_subcases() -> list[str]:
    """The names of the 30 subcases."""
    return list(read_templates()["subcases"])


def generate_probes(
    count: int,
    *,
    seed: int = 0,
    subcases: Sequence[str] | None = None,
    split: Split = "train",
    vocabulary: Vocabulary | None = None,
) -> list[Probe]:
    """`count` probes with different premises, taking `subcases` (all of them by default) in turn.

    No premise is in both splits, whatever the seeds and counts.
    """
    if count < 0 or split not in ("train", "evaluation"):
        raise InputError(f"Probes need a count of 0 or more and the split train or evaluation, not {count}, {split!r}.")
    domains = list(bundled_domains().values()) if vocabulary is None else [complete_vocabulary(vocabulary)]
    seen: set[str] = set()
    streams = [_probes_of(subcase, seed, split, domains, seen) for subcase in _chosen(subcases)]
    return [next(stream) for stream in islice(cycle(streams), count)]


def _chosen(subcases: Sequence[str] | None) -> list[str]:
    known = list_subcases()
    if subcases is None:
        return known
    if unknown := [name for name in subcases if name not in known]:
        raise InputError(f"There is no subcase {unknown[0]!r}. The subcases are: {', '.join(known)}.")
    if not subcases:
        raise InputError("Name at least one subcase.")
    return [name for name in known if name in subcases]


def _probes_of(subcase: str, seed: int, split: Split, domains: list[Vocabulary], seen: set[str]) -> Iterator[Probe]:
    rng = random.Random(f"{seed} {split} {subcase}")
    templates = read_templates()["subcases"][subcase]
    sizes = [len(domain["noun"]) + 1 for domain in domains]
    made = tries = 0
    lacking: set[str] = set()
    while tries < _TRIES_FOR_A_NEW_PAIR:
        tries += 1
        number = rng.randrange(len(templates))
        try:
            premise, hypothesis = fill(templates[number], rng.choices(domains, sizes)[0], rng)
        except OutOfWordsError as error:
            lacking.add(str(error))
            continue
        text = premise.tokenised()
        if text not in seen and _split_of(text) == split:
            seen.add(text)
            yield Probe(f"{split}-{subcase}-{made}", subcase, f"{subcase}-{number + 1}", premise, hypothesis)
            made, tries = made + 1, 0
    classes = f" (it ran out of: {', '.join(sorted(lacking))})" if lacking else ""
    raise InputError(
        f"The vocabulary gave only {made} different {split} pairs of {subcase}{classes}. Add words, or ask for fewer."
    )


def _split_of(premise: str) -> Split:
    return "train" if zlib.crc32(premise.encode()) % 2 else "evaluation"


def write_probes(path: str | Path, probes: Sequence[Probe]) -> None:
    """Write JSON Lines to a .jsonl file, and otherwise the tab-separated form of HANS."""
    rows = [probe.to_row() for probe in probes]
    if suffix_of(Path(path)) == ".jsonl":
        write_rows(path, rows)
        return
    with atomic_write(path) as stream:
        stream.writelines("\t".join(cells) + "\n" for cells in [*rows[:1], *(row.values() for row in rows)])
