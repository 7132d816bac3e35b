"""Claims that keep or weaken what the evidence says, against claims that go further."""

from random import Random

from .rows import Fault, Pair
from .templates import fill, load, passages


def scope_pair(rng: Random) -> Pair:
    """One claim, with evidence that is strong enough for it and evidence that is not."""
    families = list(load("scope").values())
    (family,) = rng.choices(families, [len(family["patterns"]) for family in families])
    topic, *unrelated = rng.sample(family["topics"], rng.randint(1, 3))
    slots = _slots(rng, family["slots"], topic)
    claim, enough, too_weak, opposed = rng.choice(family["patterns"])
    faults: list[tuple[str, Fault]] = [(too_weak, "unsupported"), (opposed, "contradicted")]
    wrong, fault = rng.choice([entry for entry in faults if entry[0]])
    distractors = [
        fill(rng, f"<{rng.choice(rng.choice(family['patterns'])[1:3]) or enough}>", _slots(rng, family["slots"], other))
        for other in unrelated
    ]
    good, bad = passages(rng, *([fill(rng, f"<{text}>", slots), *distractors] for text in (enough, wrong)))
    return Pair(fill(rng, f"<{claim}>", slots), good, bad, fault)


def _slots(rng: Random, names: list[str], topic: list[str]) -> dict[str, str]:
    return {name: fill(rng, text) for name, text in zip(names, topic, strict=True)}
