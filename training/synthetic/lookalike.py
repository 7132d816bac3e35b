"""Claims against several sentences that share their people, deeds, things and times in different combinations."""

from itertools import product
from random import Random

from .rows import Pair
from .templates import distinct, fill, load, passages

Event = dict[str, str]


def lookalike_pair(rng: Random) -> Pair:
    """A restatement of one sentence, whose parts the bad evidence spreads over two."""
    return _events(rng) if rng.random() < 0.65 else _readings(rng)


def _events(rng: Random) -> Pair:
    prose = load("prose")
    scene = rng.choice(prose["scene"])
    pools = {
        "who": distinct(rng, scene["who"], 3),
        "did": rng.sample(scene["did"], 2),
        "what": distinct(rng, scene["what"], 3),
        "where": distinct(rng, scene["where"], 2),
        "when": distinct(rng, rng.choice(["on {day}", "in {month}", "on {month} {10-28}"]), 3),
    }
    told = ["who", "did", "what", *rng.sample(["where", "when"], rng.randint(0, 2))]
    changed = rng.choice(told)
    target = {role: pool[0] for role, pool in pools.items()}
    candidates = [dict(zip(pools, parts, strict=True)) for parts in product(*pools.values())]
    candidates = [event for event in candidates if any(event[role] != target[role] for role in told)]
    donor = rng.choice([event for event in candidates if event[changed] == target[changed]])
    others = [donor, *rng.sample([event for event in candidates if event != donor], rng.randint(2, 7))]

    shared = [_worded(rng, rng.choice(prose["frames"]), event) for event in others]
    frame, wording_seed = rng.choice(prose["frames"]), rng.random()
    good, bad = passages(
        rng,
        [_worded(Random(wording_seed), frame, target), *shared],
        [_worded(Random(wording_seed), frame, target | {changed: pools[changed][1]}), *shared],
    )
    claimed = {role: target[role] if role in told else "" for role in target} | {changed: f"[{target[changed]}]"}
    frames = [frame for frame in prose["frames"] if "when" in told or not frame.startswith("{when}")]
    return Pair(_worded(rng, rng.choice(frames), claimed), good, bad, "unsupported")


def _worded(rng: Random, frame: str, event: Event) -> str:
    return fill(rng, frame, event | {"did": fill(rng, event["did"])})


def _readings(rng: Random) -> Pair:
    owners, times, *measures = rng.choice(load("prose")["readings"])
    cells = list(product(distinct(rng, owners, 2), distinct(rng, times, 2), measures))
    target = rng.choice(cells)
    neighbours = [cell for cell in cells if cell != target and cell[2] == target[2]]
    rest = [cell for cell in cells if cell[2] != target[2]]
    cells = [target, *rng.sample(neighbours, 3), *rng.sample(rest, rng.randint(0, 4))]
    values = distinct(rng, target[2][0], 4) + [fill(rng, measure[0]) for _, _, measure in cells[4:]]

    def worded(owner: str, time: str, measure: list[str]) -> str:
        frame = f"<{{when}}, {measure[1]}|{measure[1]} {{when}}>"
        return fill(rng, frame, {"who": owner, "when": time, "x": "{x}"})

    wordings = [worded(*cell) for cell in cells]
    versions = [
        [wording.format(x=value) for wording, value in zip(wordings, order, strict=True)]
        for order in (values, [values[1], values[0], *values[2:]])
    ]
    good, bad = passages(rng, *versions)
    return Pair(worded(*target).format(x=f"[{values[0]}]"), good, bad, "contradicted")
