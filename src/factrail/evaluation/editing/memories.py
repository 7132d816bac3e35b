"""Partitioning cases into memories, and what each memory holds."""

import random
from collections import defaultdict
from collections.abc import Iterator, Sequence

from factrail.errors import InputError
from factrail.evaluation.editing.cases import Case, Rewrite
from factrail.evaluation.editing.editors import Edit
from factrail.evaluation.types import Plan


def memory_size(edited: str) -> int | None:
    """How many cases share a memory with this value of `--edited`. None for all of them."""
    if edited != "all" and not (edited.isdecimal() and len(edited) < 10 and int(edited)):
        raise InputError(f"--edited takes a number of cases, such as 1, 100 or 1000, or all; not {edited!r}.")
    return None if edited == "all" else int(edited)


def partition(cases: Sequence[Case], plan: Plan) -> list[list[Case]]:
    """The cases of each memory: a seeded shuffle, cut into groups of `--edited`."""
    size = memory_size(plan.options["edited"]) or len(cases)
    order = random.Random(plan.seed).sample(range(len(cases)), len(cases))
    return [[cases[place] for place in sorted(order[first : first + size])] for first in range(0, len(cases), size)]


def spoiled(memory: Sequence[Case]) -> set[str]:
    """The ids of the cases whose chain has a hop that an edit in the same memory gives another answer."""
    edited = defaultdict(set)
    for case in memory:
        for *key, target in case.edit_triples:
            edited[tuple(key)].add(target)
    return {case.id for case in memory if any(edited[hop.triple[:2]] - {hop.triple[2]} for hop in case.new_hops)}


def read_options(plan: Plan) -> tuple[bool, int]:
    """Whether edits keep their parts, and how many distractors each name gets."""
    facts_as, count = plan.options["facts_as"], plan.options["distractors"]
    if facts_as not in ("triples", "sentences"):
        raise InputError(f"--facts-as is triples or sentences, not {facts_as!r}.")
    if not isinstance(count, int) or count < 0:
        raise InputError(f"--distractors takes a number from 0, not {count!r}.")
    return facts_as == "triples", count


def edits_of(memory: Sequence[Case], plan: Plan) -> list[Edit]:
    """A memory's edits, sorted so that their order says nothing of the chains."""
    with_parts, count = read_options(plan)
    rewrites = sorted({rewrite._replace(old_target="") for case in memory for rewrite in case.rewrites})
    rewrites += _distractors(rewrites, memory, count, random.Random(plan.seed)) if count else []
    return sorted((_edit(rewrite, with_parts) for rewrite in rewrites), key=lambda edit: edit.sentence)


def _edit(rewrite: Rewrite, with_parts: bool) -> Edit:
    sentence = f"{rewrite.cloze} {rewrite.target}" + "." * (not rewrite.target.endswith("."))
    return Edit(sentence, rewrite.subject, rewrite.prompt, rewrite.target) if with_parts else Edit(sentence)


def _distractors(rewrites: list[Rewrite], memory: Sequence[Case], count: int, rng: random.Random) -> Iterator[Rewrite]:
    """For each name, facts in relations that names of its kind have, which no case asks about.

    Their targets are those of real edits, so they lead on to further facts.
    """
    roles, targets, prompts_by_role = defaultdict(set), defaultdict(list), defaultdict(set)
    for subject, prompt, target, _ in rewrites:
        roles[subject].add(("subject", prompt))
        roles[target].add(("target", prompt))
        targets[prompt].append(target)
    for subject, prompt, _, _ in rewrites:
        for role in roles[subject]:
            prompts_by_role[role].add(prompt)
    asked = {hop.cloze for case in memory for hop in case.new_hops} | {rewrite.cloze for rewrite in rewrites}
    for name, own in roles.items():
        usual = sorted({prompt for role in own for prompt in prompts_by_role[role]})
        free = [prompt for prompt in usual if prompt.replace("{}", name) not in asked]
        for prompt in rng.sample(free, min(count, len(free))):
            yield Rewrite(name, prompt, rng.choice(targets[prompt]), "")
