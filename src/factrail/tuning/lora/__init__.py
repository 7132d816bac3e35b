"""Training a low-rank adapter for a DeBERTa-v3 entailment model. Torch is imported only when it is needed."""

import os
from collections.abc import Iterable
from pathlib import Path

from factrail.errors import require_extra
from factrail.models.adapter import Adapter
from factrail.tuning.examples import Example
from factrail.tuning.lora.recipe import Recipe

__all__ = ["Recipe", "train_adapter"]


def train_adapter(
    examples: Iterable[Example],
    base: str | os.PathLike[str],
    recipe: Recipe,
    *,
    start_from: Adapter | None = None,
    checkpoint: Path | None = None,
    threads: int | None = None,
) -> Adapter:
    """Train an adapter for `base`: a hub name, a model's folder, or a preset without its own adapter.

    The result holds `start_from`, trained further, and so replaces it. It has a token head if `start_from` has one
    or any target has `risks`, and a claim head if it reads several segments. The file `checkpoint` is saved as
    the run goes, and the same call resumes from it.
    """
    require_extra("torch", "Training", "torch")
    from factrail.tuning.lora.training import train

    return train(examples, base, recipe, start_from, Path(checkpoint) if checkpoint else None, threads)
