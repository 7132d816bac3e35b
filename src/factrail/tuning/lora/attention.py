"""DeBERTa's disentangled attention over sequences that lie end to end, with its gradient written out.

The score of token i for token j is `q[i]·k[j] + q[i]·position_key[i - j] + k[j]·position_query[i - j]`.
One sequence is taken at a time, which keeps its scores in the processor's cache.
"""

import math
from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import scaled_dot_product_attention

# oneDNN compiles a kernel for each new shape, and softmax is slow on the ragged end of a row.
_LENGTH_STEP = 16

Masks = Sequence[Tensor | None]
"""What is added to each sequence's scores, by query and key."""


def padded_length(length: int) -> int:
    """The length at which a sequence's attention is computed."""
    return math.ceil(length / _LENGTH_STEP) * _LENGTH_STEP


def attend(
    projected: Tensor, position_queries: Tensor, position_keys: Tensor, lengths: Sequence[int], masks: Masks
) -> Tensor:
    """From [token, query|key|value, head, channel] to [token, head, channel]. Queries come already scaled.

    With n the longest padded length, `position_queries` is [head, distance, channel] for the distances 1 - n to n,
    and `position_keys` is the same for their opposites, n - 1 down to -n.
    """
    return _Attention.apply(projected, position_queries, position_keys, lengths, masks)


def attend_in_rows(projected: Tensor, position_queries: Tensor, position_keys: Tensor, mask: Tensor) -> Tensor:
    """`attend` for all rows at once, which suits a GPU. `mask` is [row, query, key]."""
    queries, keys, values = projected.permute(1, 2, 0, 3).contiguous()
    rows, length = mask.shape[:2]

    def by_place(own: Tensor, positions: Tensor) -> Tensor:
        return _by_place(own.bmm(positions.mT).view(-1, length, 2 * length)).unflatten(0, (-1, rows))

    bias = by_place(queries, position_keys) + mask + by_place(keys, position_queries).mT
    queries, keys, values = (part.unflatten(1, (rows, length)) for part in (queries, keys, values))
    return scaled_dot_product_attention(queries, keys, values, bias.contiguous(), scale=1).flatten(1, 2).transpose(0, 1)


class _Attention(torch.autograd.Function):  # type: ignore[misc]
    @staticmethod
    def forward(
        context: Any,
        projected: Tensor,
        position_queries: Tensor,
        position_keys: Tensor,
        lengths: Sequence[int],
        masks: Masks,
    ) -> Tensor:
        outputs = torch.empty_like(projected[:, 0])
        saved = []
        for sequence, output, mask in zip(projected.split(lengths), outputs.split(lengths), masks, strict=True):
            queries, keys, values = _by_head(sequence)
            scores = _by_place(keys.bmm(_near(position_queries, keys).contiguous().mT)).mT.contiguous()
            scores += _by_place(queries.bmm(_near(position_keys, keys).contiguous().mT))
            scores.baddbmm_(queries, keys.mT)
            scores[:, :, len(sequence) :] = -math.inf
            if mask is not None:
                scores[:, : len(mask), : len(mask)] += mask
            weights = scores.softmax(-1)
            _put_by_token(weights.bmm(values), output)
            if any(context.needs_input_grad):
                saved.append((queries, keys, values, weights))
        context.saved, context.lengths = saved, lengths
        context.save_for_backward(position_queries, position_keys)
        return outputs

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, Tensor, Tensor, None, None]:
        position_queries, position_keys = context.saved_tensors
        for_position_queries, for_position_keys = torch.zeros_like(position_queries), torch.zeros_like(position_keys)
        for_projected = gradient.new_empty(len(gradient), 3, *gradient.shape[1:])
        for for_output, result in zip(
            gradient.split(context.lengths), for_projected.split(context.lengths), strict=True
        ):
            queries, keys, values, weights = context.saved.pop(0)
            for_output = _by_head(for_output)
            for_scores = torch._softmax_backward_data(for_output.bmm(values.mT), weights, -1, weights.dtype)
            by_distance = for_scores.new_zeros(*for_scores.shape[:2], 2 * for_scores.shape[2])
            sides = (
                (for_scores, queries, keys, position_keys, for_position_keys),
                (for_scores.mT.contiguous(), keys, queries, position_queries, for_position_queries),
            )
            for side, (by_place, own, other, positions, for_positions) in enumerate(sides):
                _by_place(by_distance).copy_(by_place)
                _put_by_token(by_place.bmm(other).baddbmm_(by_distance, _near(positions, own)), result[:, side])
                _near(for_positions, own).add_(by_distance.mT.bmm(own))
            _put_by_token(weights.mT.bmm(for_output), result[:, 2])
        return for_projected, for_position_queries, for_position_keys, None, None


def _by_head(by_token: Tensor) -> Tensor:
    """A copy of [token, ..., channel] as [..., token, channel], padded with tokens of zeros."""
    length, *middle, channels = by_token.shape
    padded = by_token.new_zeros(*middle, padded_length(length), channels)
    padded[..., :length, :] = by_token.movedim(0, -2)
    return padded


def _put_by_token(by_head: Tensor, target: Tensor) -> None:
    target.copy_(by_head[:, : len(target)].transpose(0, 1))


def _near(positions: Tensor, sequence: Tensor) -> Tensor:
    """A view of the distances that occur in `sequence`."""
    middle, length = positions.shape[1] // 2, sequence.shape[1]
    return positions[:, middle - length : middle + length]


def _by_place(by_distance: Tensor) -> Tensor:
    """A view whose [i, j] is [i, j - i + length - 1]: each row starts one step earlier, which saves a gather."""
    heads, length, width = by_distance.shape
    return by_distance.as_strided((heads, length, length), (length * width, width - 1, 1), length - 1)
