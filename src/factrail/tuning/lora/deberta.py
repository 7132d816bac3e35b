"""DeBERTa-v3's forward pass with an adapter beside its frozen weights, written to train quickly on a CPU."""

import math
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from factrail.models.adapter import DELTA, DOWN, UP
from factrail.models.onnx.deberta import TOKEN_TABLE, distance_buckets
from factrail.models.onnx.weights import Weights
from factrail.models.tokens import MAX_TOKENS, Tokens
from factrail.tuning.lora.layouts import EndToEnd, InRows, indices, layout_for
from factrail.tuning.lora.linear import FrozenLinear, LowRank

Tensors = Mapping[str, Tensor]

_PROJECTIONS = ("attention.self.query_proj", "attention.self.key_proj", "attention.self.value_proj")
_DENSE = ("attention.output.dense", "intermediate.dense", "output.dense")
_NORMS = ("attention.output.LayerNorm", "output.LayerNorm")


class Output(NamedTuple):
    logits: Tensor
    """One row a segment."""
    firsts: Tensor
    """The last layer's output for each segment's `[CLS]`."""
    states: Tensor
    """The same for each segment's words."""


def adaptable_names(config: Mapping[str, Any], layers: int) -> tuple[list[str], list[str]]:
    """The matrices that take a low-rank pair and the small tensors that take a delta, in the top `layers`."""
    top = [_layer_name(index) for index in range(config["num_hidden_layers"])][-layers:]
    matrices = [f"{layer}.{part}.weight" for layer in top for part in _PROJECTIONS + _DENSE]
    small = [f"{layer}.{part}.{kind}" for layer in top for part in _NORMS for kind in ("weight", "bias")]
    return [*matrices, "pooler.dense.weight"], [*small, "classifier.weight", "classifier.bias"]


class Deberta:
    """A frozen classifier. Large matrix products run in `precision`; the residual stream and the heads stay in fp32."""

    def __init__(
        self, config: Mapping[str, Any], weights: Weights, device: torch.device, precision: torch.dtype
    ) -> None:
        self._heads: int = config["num_attention_heads"]
        self._epsilon: float = config["layer_norm_eps"]
        self._device, self._precision = device, precision
        self._dtype = precision if precision.is_floating_point else torch.float32
        self._layers = [_layer_name(index) for index in range(config["num_hidden_layers"])]
        # Each of the three terms of an attention score has one query factor, so that factor can carry their scale.
        self._query_scale = 1 / math.sqrt(3 * config["hidden_size"] // self._heads)
        self._weights = weights
        self._token_table = torch.from_numpy(weights.stored(TOKEN_TABLE)).to(device)
        small = ["deberta.embeddings.LayerNorm", "deberta.encoder.LayerNorm", "pooler.dense", "classifier"]
        small += [f"{layer}.{part}" for layer in self._layers for part in _NORMS]
        self._small = {name: self._read(name) for module in small for name in (f"{module}.weight", f"{module}.bias")}
        self._buckets = torch.from_numpy(distance_buckets(config, np.arange(-MAX_TOKENS, MAX_TOKENS + 1))).to(device)
        relative = self._read("deberta.encoder.rel_embeddings.weight")
        self._relative = self._normalise(relative, "deberta.encoder.LayerNorm", {}).to(self._dtype)
        self._linears: dict[str, FrozenLinear] = {}
        self._positions: dict[str, Tensor] = {}
        for layer in self._layers:
            projections = self._stack([f"{layer}.{part}" for part in _PROJECTIONS], (self._query_scale, 1, 1))
            self._positions[layer] = projections(self._relative, None)[:, : 2 * config["hidden_size"]].contiguous()
            self._linears[layer] = projections
            self._linears |= {f"{layer}.{part}": self._stack([f"{layer}.{part}"], (1,)) for part in _DENSE}
        weight, bias = self._adapted("pooler.dense", {})
        self._pooler = FrozenLinear(weight, bias, torch.float32)

    def run(self, sequences: Sequence[Tokens], adapter: Tensors) -> Output:
        """Classify each segment of each sequence. The results lie end to end."""
        layout = layout_for(self._device)(sequences, self._device, self._dtype)
        placed = list(zip(layout.starts, sequences, strict=True))
        firsts = [start + place for start, sequence in placed for place in range(len(sequence.words))]
        kept = firsts + [
            start + token.place for start, sequence in placed for words in sequence.words for token in words
        ]
        kept_rows = indices(kept, self._device)
        states = self._normalise(self._token_table[layout.ids].float(), "deberta.embeddings.LayerNorm", {})
        for layer in self._layers:
            context = self._attend(states, layout, layer, adapter)
            if layer == self._layers[-1]:
                states, context = (rows.index_select(0, kept_rows) for rows in (states, context))
            states = self._feed_forward(states, context, layer, adapter)
        count = len(firsts)
        return Output(self._classify(states[:count], adapter), states[:count], states[count : len(kept)])

    def _attend(self, states: Tensor, layout: EndToEnd | InRows, layer: str, adapter: Tensors) -> Tensor:
        change = self._projection_change(layer, adapter)
        projected = self._linears[layer](states.to(self._dtype), change).unflatten(1, (3, self._heads, -1))
        return layout.attend(projected, *self._project_positions(layout.longest, layer, change)).flatten(1)

    def _project_positions(self, longest: int, layer: str, change: LowRank | None) -> tuple[Tensor, Tensor]:
        """Each head's queries for the distances 1 - longest, ..., longest, and its keys for their opposites."""
        buckets = self._buckets[MAX_TOKENS - longest : MAX_TOKENS + longest + 1]
        positions = self._positions[layer][buckets]
        if change:
            # The model projects positions with the same matrices as tokens, so a merged adapter changes both.
            reduced = functional.linear(self._relative, change.down).index_select(0, buckets)
            positions = positions.addmm_(reduced, change.up[: positions.shape[1]].T)
        queries, keys = positions.unflatten(1, (2, self._heads, -1)).permute(1, 2, 0, 3)
        return queries[:, 1:].contiguous(), keys[:, :-1].flip(1).contiguous()

    def _feed_forward(self, states: Tensor, context: Tensor, layer: str, adapter: Tensors) -> Tensor:
        def dense(inputs: Tensor, part: str) -> Tensor:
            name = f"{layer}.{part}"
            return self._linears[name](inputs, _low_rank(name, adapter, self._dtype))

        attended = dense(context, "attention.output.dense").float().add_(states)
        states = self._normalise(attended, f"{layer}.attention.output.LayerNorm", adapter)
        widened = functional.gelu(dense(states.to(self._dtype), "intermediate.dense"))
        return self._normalise(
            dense(widened, "output.dense").float().add_(states), f"{layer}.output.LayerNorm", adapter
        )

    def _classify(self, firsts: Tensor, adapter: Tensors) -> Tensor:
        pooled = functional.gelu(self._pooler(firsts, _low_rank("pooler.dense", adapter, torch.float32)))
        return functional.linear(pooled, *self._adapted("classifier", adapter))

    def _normalise(self, states: Tensor, name: str, adapter: Tensors) -> Tensor:
        gain, bias = self._adapted(name, adapter)
        return functional.layer_norm(states, states.shape[1:], gain, bias, self._epsilon)

    def _adapted(self, module: str, adapter: Tensors) -> list[Tensor]:
        """The weight and the bias of `module` in fp32, with their deltas."""
        names = f"{module}.weight", f"{module}.bias"
        return [self._small[name] + adapter.get(name + DELTA, 0.0) for name in names]

    def _projection_change(self, layer: str, adapter: Tensors) -> LowRank | None:
        """The changes to the query, key and value matrices, as one change to the three stacked."""
        query, key, value = (_low_rank(f"{layer}.{part}", adapter, torch.float32) for part in _PROJECTIONS)
        if not (query and key and value):
            return None
        down = torch.cat([query.down, key.down, value.down])
        up = torch.block_diag(query.up * self._query_scale, key.up, value.up)
        return LowRank(down.to(self._dtype), up.to(self._dtype))

    def _stack(self, modules: Sequence[str], scales: Sequence[float]) -> FrozenLinear:
        def stack(kind: str) -> Tensor:
            parts = (self._read(f"{module}.{kind}") for module in modules)
            return torch.cat([part * scale for part, scale in zip(parts, scales, strict=True)]).to(self._dtype)

        # In int8, the forward products that write to the residual stream cause nearly all of the gradient's error.
        is_sensitive = modules[0].endswith("output.dense")
        return FrozenLinear(stack("weight"), stack("bias"), self._precision, is_sensitive=is_sensitive)

    def _read(self, name: str) -> Tensor:
        return torch.from_numpy(self._weights[name]).to(self._device)


def _low_rank(module: str, adapter: Tensors, dtype: torch.dtype) -> LowRank | None:
    name = f"{module}.weight"
    return LowRank(adapter[name + DOWN].to(dtype), adapter[name + UP].to(dtype)) if name + UP in adapter else None


def _layer_name(index: int) -> str:
    return f"deberta.encoder.layer.{index}"
