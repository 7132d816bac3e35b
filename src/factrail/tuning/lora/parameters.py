"""The tensors that training changes, under the names that an adapter stores them by."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

import torch
from torch import Tensor

from factrail.models.adapter import BIAS, CLAIM_HEAD, DELTA, DOWN, TOKEN_HEAD, UP, WEIGHT, Adapter
from factrail.models.onnx.weights import Weights
from factrail.tuning.lora.deberta import Tensors, adaptable_names
from factrail.tuning.lora.recipe import Recipe

# Few tokens are unsupported, and most segments are claims. A head that began at even odds would first learn only that.
_FIRST_LOGITS = {TOKEN_HEAD: -2.0, CLAIM_HEAD: 2.0}


def initial_parameters(
    config: Mapping[str, Any], weights: Weights, recipe: Recipe, start_from: Adapter | None, *, heads: Iterable[str]
) -> dict[str, Tensor]:
    """Parameters with which the model is still the base, or `start_from`. An earlier, higher rank is kept."""
    earlier = {name: torch.tensor(value).float() for name, value in start_from.tensors.items()} if start_from else {}
    random = torch.Generator().manual_seed(recipe.seed)
    matrices, small = adaptable_names(config, recipe.layers)
    parameters = {}
    for name in matrices:
        outputs, inputs = weights.stored(name).shape
        down = earlier.get(name + DOWN, torch.zeros(0, inputs))
        up = earlier.get(name + UP, torch.zeros(outputs, 0))
        added = max(recipe.rank - len(down), 0)
        parameters[name + DOWN] = torch.cat([down, torch.randn(added, inputs, generator=random) / math.sqrt(inputs)])
        parameters[name + UP] = torch.cat([up, torch.zeros(outputs, added)], dim=1)
    for name in small:
        parameters[name + DELTA] = earlier.get(name + DELTA, torch.zeros(weights.stored(name).shape))
    for head in heads:
        parameters[head + WEIGHT] = earlier.get(head + WEIGHT, torch.zeros(config["hidden_size"]))
        parameters[head + BIAS] = earlier.get(head + BIAS, torch.tensor([_FIRST_LOGITS[head]]))
    return parameters


def untrained_part(start_from: Adapter, parameters: Tensors) -> Adapter:
    """The changes in `start_from` that this run leaves as they are, such as those to lower layers."""
    tensors = {name: tensor for name, tensor in start_from.tensors.items() if name not in parameters}
    return replace(start_from, tensors=tensors, max_segments=1)
