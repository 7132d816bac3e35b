"""A frozen linear map with a low-rank change beside it: where training spends most of its time."""

from collections.abc import Callable
from functools import cached_property
from typing import Any, NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

Product = Callable[[Tensor], Tensor]

# oneDNN chooses a weight's layout for this many rows. Any other number works too.
_TYPICAL_ROWS = 512
_OUTLIER_CHANNELS = 24
_ZERO_POINT = 128


def product(weight: Tensor, bias: Tensor | None, precision: torch.dtype) -> Product:
    """`inputs @ weight.T + bias`. In int8, inputs and results are fp32 and only the product is rounded."""
    if precision == torch.int8:
        return _int8_product(weight, bias)
    if weight.is_cpu and precision == torch.bfloat16:
        # Otherwise oneDNN rearranges the weight for each product, and the bias takes a pass of its own.
        packed = torch.ops.mkldnn._reorder_linear_weight(weight.contiguous(), _TYPICAL_ROWS)
        return lambda inputs: torch.ops.mkldnn._linear_pointwise(inputs, packed, bias, "none", [], "")
    return lambda inputs: functional.linear(inputs, weight, bias)


def _int8_product(weight: Tensor, bias: Tensor | None) -> Product:
    """Each token has its own scale, and the few channels that would set that scale for the rest stay in floats."""
    by_input = weight.T.contiguous()
    strengths = by_input.square().mean(1).sqrt() + 1e-9
    # Weights that are large for every output move into the inputs, where the outliers are dealt with.
    gains = strengths.sqrt()
    evened = weight / gains
    # Without VNNI, pairs of products are summed in 16 bits, which eight-bit weights overflow.
    steps = evened.abs().amax(1).clamp_min(1e-30) / (127 if torch.cpu._is_vnni_supported() else 63)
    integers = (evened / steps[:, None]).round().to(torch.int8).contiguous()
    packed = torch.ops.onednn.qlinear_prepack(integers, [_TYPICAL_ROWS, len(gains)])
    zeros = torch.zeros(len(steps), dtype=torch.long)
    offsets = weight.new_zeros(()) if bias is None else bias
    # The cast to bytes rounds down.
    middle = weight.new_tensor(_ZERO_POINT + 0.5)

    def multiply(inputs: Tensor) -> Tensor:
        work = inputs.abs()
        outliers = (work.amax(0) * gains).topk(min(_OUTLIER_CHANNELS, len(gains)), sorted=False).indices
        kept = gains.index_fill(0, outliers, 0)
        scales = work.mul_(kept).amax(1, keepdim=True).clamp_min_(1e-30) / 127
        torch.addcdiv(middle, torch.mul(inputs, kept, out=work), scales, out=work)
        rounded = torch.ops.onednn.qlinear_pointwise(
            work.to(torch.uint8), 1.0, _ZERO_POINT, packed, steps, zeros, None, 1.0, 0, torch.float32, "none", [], ""
        )
        return torch.addcmul(offsets, rounded, scales, out=rounded).addmm_(inputs[:, outliers], by_input[outliers])

    return multiply


class LowRank(NamedTuple):
    """The change `up @ down` to a matrix."""

    down: Tensor
    up: Tensor


class FrozenLinear:
    """`inputs @ (weight + change).T + bias`, with gradients for the inputs and the change only."""

    def __init__(self, weight: Tensor, bias: Tensor, precision: torch.dtype, *, is_sensitive: bool = False) -> None:
        self._weight, self._precision = weight, precision
        self.forward = product(weight, bias, weight.dtype if is_sensitive else precision)

    @cached_property
    def backward(self) -> Product:
        """From the gradient of the outputs to that of the inputs. Layers that are never trained never build it."""
        return product(self._weight.T, None, self._precision)

    def __call__(self, inputs: Tensor, change: LowRank | None) -> Tensor:
        return _Adapted.apply(self, inputs, *change) if change else self.forward(inputs)


class _Adapted(torch.autograd.Function):  # type: ignore[misc]
    """The change stays apart from the weight, because bf16 would round a small one away in their sum."""

    @staticmethod
    def forward(context: Any, linear: FrozenLinear, inputs: Tensor, down: Tensor, up: Tensor) -> Tensor:
        reduced = inputs @ down.T
        context.linear = linear
        context.save_for_backward(inputs, reduced, down, up)
        return linear.forward(inputs).addmm_(reduced, up.T)

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[None, Tensor | None, Tensor, Tensor]:
        inputs, reduced, down, up = context.saved_tensors
        for_reduced = gradient @ up
        for_inputs = None
        if context.needs_input_grad[1]:
            for_inputs = context.linear.backward(gradient).addmm_(for_reduced, down)
        return None, for_inputs, for_reduced.T @ inputs, (reduced.T @ gradient).T
