"""How a shard's sequences lie in one matrix of tokens: end to end for a CPU, and in rows of one length for a GPU."""

from collections.abc import Sequence
from itertools import accumulate

import numpy as np
import torch
from torch import Tensor

from factrail.models.tokens import HIDDEN, Tokens, attention_mask, sees
from factrail.tuning.lora.attention import attend, attend_in_rows, padded_length


class EndToEnd:
    """Attention takes one sequence at a time, so none is padded to another's length."""

    def __init__(self, sequences: Sequence[Tokens], device: torch.device, dtype: torch.dtype) -> None:
        self._lengths = [len(sequence.ids) for sequence in sequences]
        self._masks = [
            torch.from_numpy(attention_mask(sequence.owners)).to(device, dtype) if len(sequence.words) > 1 else None
            for sequence in sequences
        ]
        self.starts = list(accumulate(self._lengths[:-1], initial=0))
        self.ids = indices([token for sequence in sequences for token in sequence.ids], device)
        if filler := len(self.ids) - sum(self._lengths):
            self._lengths.append(filler)
            self._masks.append(None)
        self.longest = padded_length(max(self._lengths))

    def attend(self, projected: Tensor, position_queries: Tensor, position_keys: Tensor) -> Tensor:
        return attend(projected, position_queries, position_keys, self._lengths, self._masks)


class InRows:
    """Short sequences share a row. Positions are relative, so where in it a sequence starts changes nothing."""

    def __init__(self, sequences: Sequence[Tokens], device: torch.device, dtype: torch.dtype) -> None:
        lengths = [len(sequence.ids) for sequence in sequences]
        self.longest = width = padded_length(max(lengths))
        self.starts = _first_fit(lengths, width)
        table = np.full((4, (max(self.starts) // width + 1) * width), -1)
        for number, (start, sequence) in enumerate(zip(self.starts, sequences, strict=True)):
            own = table[:, start : start + lengths[number]]
            own[0], own[1], own[2] = sequence.ids, number, sequence.owners
            own[3, len(sequence.words) :] = 1
        ids, numbers, owners, is_word = torch.from_numpy(table).to(device).unflatten(1, (-1, width))
        self.ids = ids.flatten().clamp_min(0)
        visible = sees(owners, is_word == 1) & (numbers[:, :, None] == numbers[:, None, :])
        self._mask = torch.where(visible, 0, HIDDEN).to(dtype)

    def attend(self, projected: Tensor, position_queries: Tensor, position_keys: Tensor) -> Tensor:
        return attend_in_rows(projected, position_queries, position_keys, self._mask)


def layout_for(device: torch.device) -> type[EndToEnd | InRows]:
    return EndToEnd if device.type == "cpu" else InRows


def indices(values: list[int], device: torch.device) -> Tensor:
    """`values`, and zeros up to a round length: each new shape costs a kernel and fragments the heap."""
    return torch.tensor(values + [0] * (padded_length(len(values)) - len(values)), device=device)


def _first_fit(lengths: Sequence[int], width: int) -> list[int]:
    """Where each length starts, when the longest go first, each into the first row that has room."""
    starts, used = [0] * len(lengths), [0] * len(lengths)
    for number in sorted(range(len(lengths)), key=lambda number: -lengths[number]):
        row = next(row for row, taken in enumerate(used) if taken + lengths[number] <= width)
        starts[number] = row * width + used[row]
        used[row] += lengths[number]
    return starts
