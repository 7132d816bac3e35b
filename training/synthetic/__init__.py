"""Seeded, labelled rows for the skills that real data teaches too little.

Every answer comes twice, once with evidence that supports it and once with nearly the same evidence that does not,
so the wording of an answer says nothing about its label.
"""

from collections.abc import Sequence
from random import Random

from .bridge import bridge_pair
from .lookalike import lookalike_pair
from .record import record_pair
from .rows import Row
from .scope import scope_pair
from .table import table_pair
from .world import world_pair

__all__ = ["KINDS", "Row", "generate"]

_MAKERS_AND_SHARES = {
    "record": (record_pair, 50),
    "table": (table_pair, 8),
    "bridge": (bridge_pair, 11),
    "lookalike": (lookalike_pair, 13),
    "scope": (scope_pair, 13),
    "world": (world_pair, 5),
}
KINDS = tuple(_MAKERS_AND_SHARES)


def generate(count: int, seed: int, kinds: Sequence[str] | None = None) -> list[Row]:
    """`count` rows. Each supported row is followed by its twin, so shuffle them, and keep twins in one split."""
    kinds = KINDS if kinds is None else kinds
    if not kinds or set(kinds) - set(KINDS):
        raise ValueError(f"Choose kinds from {', '.join(KINDS)} (got {list(kinds)}).")
    rng = Random(seed)
    shares = [_MAKERS_AND_SHARES[kind][1] for kind in kinds]
    rows: list[Row] = []
    while len(rows) < count:
        (kind,) = rng.choices(kinds, shares)
        make_pair, _ = _MAKERS_AND_SHARES[kind]
        rows += make_pair(rng).rows(kind)
    return rows[:count]
