"""The parts of a transformer encoder that DeBERTa and BERT share.

A graph reads one text at a time, as a matrix of tokens by channels. On a CPU that is as fast as a batch, wastes
nothing on padding, and keeps each result independent of the others. Separate Add, Gelu and LayerNormalization
operators are faster there than the runtime's fused SkipLayerNormalization, BiasGelu and MultiHeadAttention.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from factrail.models.onnx.graph import Graph
from factrail.models.onnx.quantise import Channels, Quantised, quantise
from factrail.models.onnx.weights import Floats, Weights

_GELU_MINIMUM = -0.17
# The byte that stands for zero. GELU's outputs are mostly positive, so most of the range lies above it.
_GELU_ZERO = 20


@dataclass
class Encoder:
    """Writes layers into `graph`: in integers where `channels` describes a layer's input, and else in floats."""

    graph: Graph
    weights: Weights
    config: Mapping[str, Any]
    channels: Mapping[str, Channels]
    layer_done: Callable[[int], None]
    linear_inputs: dict[str, str] = field(default_factory=dict)
    """The value that each linear layer reads, for calibration to watch."""

    @property
    def heads(self) -> int:
        return int(self.config["num_attention_heads"])

    @property
    def width(self) -> int:
        return int(self.config["hidden_size"])

    @property
    def head_width(self) -> int:
        return self.width // self.heads

    def norm(self, x: str, module: str) -> str:
        return self.graph.op(
            "LayerNormalization", x, *self.weights.affine(module), epsilon=self.config["layer_norm_eps"]
        )

    def project(self, x: str, modules: list[str], query_scale: float) -> list[str]:
        """Queries (scaled), keys and values, each heads by tokens by channels, from one matrix product."""
        parts = [self.weights.affine(module) for module in modules]
        weight, bias = (np.concatenate(tensors) for tensors in zip(*parts, strict=True))
        weight[: self.width] *= query_scale
        bias[: self.width] *= query_scale
        joined = self.graph.op("Reshape", self._linear(x, modules[0], weight, bias), [0, -1, self.head_width])
        return self.graph.ops("Split", 3, self.graph.op("Transpose", joined, perm=[1, 0, 2]), num_outputs=3)

    def attend(self, scores: str, values: str) -> str:
        """What each head gathers for each token."""
        return self.graph.op("MatMul", self.graph.op("Softmax", scores), values)

    def finish_layer(self, x: str, context: str, layer: str) -> str:
        """The layer's output for the tokens `x`, from what their heads gathered."""
        op = self.graph.op
        context = op("Reshape", op("Transpose", context, perm=[1, 0, 2]), [0, self.width])
        output = f"{layer}.attention.output"
        attended = self._linear(context, f"{output}.dense", *self.weights.affine(f"{output}.dense"))
        x = self.norm(op("Add", x, attended), f"{output}.LayerNorm")
        fed = self._feed_forward(x, f"{layer}.intermediate.dense", f"{layer}.output.dense")
        self.layer_done(1)
        return self.norm(op("Add", x, fed), f"{layer}.output.LayerNorm")

    def _linear(self, x: str, module: str, weight: Floats, bias: Floats) -> str:
        op = self.graph.op
        self.linear_inputs[module] = x
        if module not in self.channels:
            return op("Gemm", x, weight, bias, transB=1)
        layer = quantise(weight.T, bias, self.channels[module], smooth=True)
        bulk = op("DynamicQuantizeMatMul", op("Mul", x, layer.gains), layer.integers, layer.scales, "", layer.bias)
        return op("Gemm", op("Gather", x, layer.outliers, axis=1), weight.T[layer.outliers], bulk)

    def _feed_forward(self, x: str, up: str, down: str) -> str:
        """In integers, the outlying neurons are silenced, and run beside the others as a small network of floats."""
        op = self.graph.op
        (up_weight, up_bias), (down_weight, down_bias) = self.weights.affine(up), self.weights.affine(down)
        if down not in self.channels:
            return self._linear(op("Gelu", self._linear(x, up, up_weight, up_bias)), down, down_weight, down_bias)
        layer = quantise(down_weight.T, down_bias, self.channels[down], smooth=False)
        neurons = op("Gelu", self._linear(x, up, up_weight * layer.gains[:, None], up_bias * layer.gains))
        outliers = op("Gelu", op("Gemm", x, up_weight[layer.outliers], up_bias[layer.outliers], transB=1))
        return op("Gemm", outliers, down_weight.T[layer.outliers], self._multiply_by_token(neurons, layer))

    def _multiply_by_token(self, neurons: str, layer: Quantised) -> str:
        """`layer` applied to GELU's outputs, each token rounded on its own scale, as their ranges differ widely."""
        op = self.graph.op
        steps = op("Mul", op("ReduceMax", neurons, [1], keepdims=0), np.float32(1 / (255 - _GELU_ZERO)))
        steps = op("Max", steps, np.float32(-_GELU_MINIMUM / _GELU_ZERO))
        zero = np.uint8(_GELU_ZERO)
        integers = op("QuantizeLinear", neurons, steps, op("Expand", zero, op("Shape", steps)), axis=0)
        products = op("MatMulIntegerToFloat", integers, layer.integers, np.float32(1), layer.scales, zero)
        return op("Add", op("Mul", products, op("Unsqueeze", steps, [1])), layer.bias)
