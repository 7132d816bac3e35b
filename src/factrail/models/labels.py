"""What a classifier's outputs mean, read from their names and never guessed."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from factrail.errors import ModelError
from factrail.models.protocols import Prediction

_NAMES = {
    "entailment": "entailment entailed entails entail supported supports support consistent",
    "neutral": "neutral not_enough_info nei not_entailment non_entailment not_entailed unsupported not_supported "
    "inconsistent hallucinated",
    "contradiction": "contradiction contradicted contradicts contradictory contradict refuted refutes",
}
_MEANINGS = {name: meaning for meaning, names in _NAMES.items() for name in names.split()}


def label_names(config: Mapping[str, Any]) -> list[str]:
    """The names that a model's config gives its outputs, in order."""
    given = config.get("id2label")
    names = {str(index): str(name) for index, name in given.items()} if isinstance(given, dict) else {}
    return [names.get(str(index), f"LABEL_{index}") for index in range(len(names) or config.get("num_labels", 2))]


def label_meanings(model: str, names: Sequence[str], labels: Sequence[str] | None = None) -> tuple[str, ...]:
    """The field of `Prediction` that each output fills, going by `labels` if given and else by the model's `names`."""
    if len(names) not in (2, 3):
        raise ModelError(f"{model} has {len(names)} output(s). An entailment model has two or three.")
    if labels is not None and len(labels) != len(names):
        raise ModelError(f"--labels must name each of the {len(names)} outputs of {model}, in order, not {labels!r}.")
    meanings = [_MEANINGS.get(re.sub(r"[\s-]+", "_", name.strip().lower()), "") for name in labels or names]
    if "" in meanings or "entailment" not in meanings or len(set(meanings)) < len(meanings):
        example = "entailment,neutral,contradiction" if len(names) == 3 else "entailment,not_entailment"
        raise ModelError(
            f"The labels of {model} ({', '.join(labels or names)}) do not say which output means what. "
            f"Name the outputs with --labels, in the model's own order, using: {example}."
        )
    if len(meanings) == 2:  # A model with no third choice cannot tell a contradiction from silence.
        return tuple(meaning if meaning == "entailment" else "neutral" for meaning in meanings)
    return tuple(meanings)


def to_prediction(model: str, logits: NDArray[np.float32], meanings: Sequence[str]) -> Prediction:
    """The prediction that a model's `logits` stand for."""
    if not np.isfinite(logits).all():
        raise ModelError(f"{model} gave a score that is not a number. Its weights may be damaged: restore them.")
    odds = np.exp(logits.astype(np.float64) - logits.max())
    shares = dict(zip(meanings, (odds / odds.sum()).tolist(), strict=True))
    return Prediction(shares["entailment"], shares["neutral"], shares.get("contradiction", 0.0))
