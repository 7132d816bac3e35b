"""The settings of one training run."""

import math
from dataclasses import dataclass

from factrail.errors import InputError


@dataclass(frozen=True, slots=True)
class Recipe:
    """How to train an adapter. The same recipe, examples and machine give the same weights."""

    rank: int = 16
    layers: int = 8
    """How many of the top layers change. Those below need no backward pass, so fewer is faster."""
    epochs: int = 1
    batch_size: int = 16
    """Examples a step."""
    learning_rate: float = 6e-4
    head_learning_rate: float = 3e-3
    warmup: float = 0.06
    """The share of the steps over which both rates rise to their peak. They then fall to zero in a straight line."""
    contradiction_weight: float = 0.5
    claim_weight: float = 0.5
    token_weight: float = 1.0
    """The weights of the lesser losses, against 1 for the loss on support."""
    seed: int = 0

    def __post_init__(self) -> None:
        for name, least in {"rank": 1, "layers": 1, "epochs": 1, "batch_size": 1, "seed": 0}.items():
            value = getattr(self, name)
            if not isinstance(value, int) or value < least:
                raise InputError(f"The recipe's {name} is {value}. Give a whole number, {least} or more.")
        for name in ("learning_rate", "head_learning_rate"):
            if not 0 < getattr(self, name) < 1:
                raise InputError(f"The recipe's {name} is {getattr(self, name)}. Give a number between 0 and 1.")
        for name in ("contradiction_weight", "claim_weight", "token_weight"):
            if not 0 <= getattr(self, name) < math.inf:
                raise InputError(f"The recipe's {name} is {getattr(self, name)}. Give a number, 0 or more.")
        if not 0 <= self.warmup <= 1:
            raise InputError(f"The recipe's warmup is {self.warmup}. Give a share of the steps, from 0 to 1.")

    def share_of_peak_rate(self, step: int, steps: int) -> float:
        """The share of the learning rates that applies at `step`, counted from 0, in a run of `steps`."""
        rising = max(1, round(self.warmup * steps))
        return min((step + 1) / rising, (steps - step) / (steps - rising + 1))
