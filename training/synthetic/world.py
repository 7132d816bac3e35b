"""Claims that only the evidence may decide, whatever is well known and whatever the claim pleads."""

from random import Random

from .rows import Fault, Pair
from .templates import fill, load, passages


def world_pair(rng: Random) -> Pair:
    """A famous fact or its counter-factual, against evidence that states it, denies it or stays beside it."""
    world = load("world")
    (statement, real, invented, nearby), *unrelated = rng.sample(world["facts"], rng.randint(1, 3))
    claimed, other = (real, invented) if rng.random() < 0.7 else (invented, real)
    claimed, other = fill(rng, claimed), fill(rng, other)
    fault: Fault = rng.choice(["unsupported", "unsupported", "contradicted"])
    asides = rng.sample(nearby.split("; "), 2)
    shared = [asides[0], *(fact[3].split("; ")[0] for fact in unrelated)]
    wording = fill(rng, statement, {"x": "{x}"})
    wrong = wording.format(x=other) if fault == "contradicted" else asides[1]
    good, bad = passages(rng, [wording.format(x=claimed), *shared], [wrong, *shared])
    claim = fill(rng, statement, {"x": f"[{claimed}]"})
    if rng.random() < 0.25:
        claim = fill(rng, rng.choice(world["pleas"]), {"x": claim})
    return Pair(claim, good, bad, fault)
