"""The model that an adapter is trained on, and inputs as that model reads them."""

import os
from dataclasses import dataclass
from typing import Any

from tokenizers import Tokenizer

from factrail.errors import ModelError
from factrail.models import hub
from factrail.models.adapter import Adapter
from factrail.models.labels import label_meanings, label_names
from factrail.models.onnx.deberta import is_deberta_v3
from factrail.models.protocols import ModelInput, Pair
from factrail.models.tokens import MAX_TOKENS, Tokens, encode, read_tokenizer, require_fit


@dataclass(frozen=True, slots=True)
class Base:
    """A DeBERTa-v3 classifier on this machine. `meanings` names its outputs."""

    checkpoint: hub.Checkpoint
    config: dict[str, Any]
    meanings: tuple[str, ...]
    tokenizer: Tokenizer

    def encode(self, item: ModelInput | Pair) -> Tokens:
        """`item` as tokens, if it fits the model."""
        tokens = encode(self.tokenizer, item)
        require_fit(self.checkpoint.name, len(tokens.ids), MAX_TOKENS)
        return tokens


def find_base(model: str | os.PathLike[str], adapter: Adapter | None) -> Base:
    """The plain model that `model` names. It must be the one that `adapter` was made for."""
    checkpoint = hub.find_checkpoint(model)
    config = hub.read_config(checkpoint.folder)
    if not is_deberta_v3(config):
        raise ModelError(f"{checkpoint.name} is not a DeBERTa-v3 classifier. Train on one, such as base or large.")
    if adapter and adapter.base_revision != checkpoint.revision:
        raise ModelError(
            f"The adapter is for {adapter.base} at revision {adapter.base_revision}, not for {checkpoint.name} at "
            f"{checkpoint.revision}. Name that model as the base."
        )
    meanings = label_meanings(checkpoint.name, label_names(config))
    return Base(checkpoint, config, meanings, read_tokenizer(checkpoint.folder))
