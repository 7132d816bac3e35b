"""A frozen linear map with a low-rank change beside it: where training spends most of its time."""

from functools import cached_property
from typing import Any, NamedTuple

import torch
from torch import Tensor

from factrail.tuning.lora.products import Product, product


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
