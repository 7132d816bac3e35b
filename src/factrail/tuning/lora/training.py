"""The training loop. It saves checkpoints, from which a stopped run goes on exactly as if it had not stopped."""

import io
import os
import time
from collections.abc import Iterable, Sequence
from concurrent.futures import Executor
from dataclasses import asdict
from functools import partial, reduce
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np
import torch
from torch import Tensor

from factrail.errors import InputError, ModelError
from factrail.files.writing import atomic_path
from factrail.models.adapter import CLAIM_HEAD, HEADS, TOKEN_HEAD, Adapter
from factrail.models.onnx.weights import Weights
from factrail.progress import progress
from factrail.tuning.examples import Example
from factrail.tuning.lora import hardware
from factrail.tuning.lora.base import Base, find_base
from factrail.tuning.lora.batches import Encoded, count_shards, digest, encode_examples, plan_batches, split_batch
from factrail.tuning.lora.deberta import Deberta, Tensors
from factrail.tuning.lora.loss import total_loss
from factrail.tuning.lora.parameters import initial_parameters, untrained_part
from factrail.tuning.lora.recipe import Recipe

_SECONDS_BETWEEN_CHECKPOINTS = 35.0
_STEPS_IN_RUNNING_LOSS = 50
_POINTS_IN_LOSS_CURVE = 10
_MAX_GRADIENT_NORM = 1.0
FORMAT_VERSION = 1


def train(
    examples: Iterable[Example],
    model: str | os.PathLike[str],
    recipe: Recipe,
    start_from: Adapter | None,
    checkpoint: Path | None,
    threads: int | None,
) -> Adapter:
    """See `train_adapter`."""
    base = find_base(model, start_from)
    encoded = encode_examples(examples, base)
    if not encoded:
        raise InputError("There are no examples to train on. Give at least one.")
    batches = plan_batches(encoded, recipe)
    run = asdict(recipe) | {
        "examples": digest(encoded),
        "base": base.checkpoint.revision,
        "start_from": start_from.digest if start_from else None,
    }
    device = hardware.best_device()
    with hardware.worker_pool(device, threads, max(map(count_shards, batches))) as pool, torch.enable_grad():
        learner = _Learner(base, recipe, start_from, encoded, device, pool)
        losses = _take_steps(learner, batches, recipe, checkpoint, run)
    notes = {
        "recipe": asdict(recipe),
        "examples": len(encoded),
        "examples_digest": run["examples"],
        "tokens": sum(example.size for example in encoded),
        "steps": len(batches),
        "loss_curve": _curve(losses),
        "started_from": {"digest": start_from.digest, **start_from.training} if start_from else None,
    }
    trained = {name: parameter.detach().cpu().numpy() for name, parameter in learner.parameters.items()}
    earlier = start_from.tensors if start_from else {}
    max_segments = max(start_from.max_segments if start_from else 1, *(len(example.targets) for example in encoded))
    return Adapter(base.checkpoint.name, base.checkpoint.revision, {**earlier, **trained}, notes, max_segments)


class _Learner:
    """A frozen model, the parameters beside it, and their optimizer."""

    def __init__(
        self,
        base: Base,
        recipe: Recipe,
        start_from: Adapter | None,
        examples: Sequence[Encoded],
        device: torch.device,
        pool: Executor,
    ) -> None:
        self._meanings, self._recipe, self._pool = base.meanings, recipe, pool
        self._is_on_cpu = device.type == "cpu"
        self._mean_weight = fmean(sum(target.weight for target in example.targets) for example in examples)
        folder = base.checkpoint.folder
        heads = _heads(examples, start_from)
        initial = initial_parameters(base.config, Weights(folder), recipe, start_from, heads=heads)
        self.parameters = {name: value.to(device).requires_grad_() for name, value in initial.items()}
        frozen = Weights(folder, untrained_part(start_from, initial) if start_from else None)
        self._model = Deberta(base.config, frozen, device, hardware.fastest_dtype(device))
        head = [value for name, value in self.parameters.items() if name.startswith(HEADS)]
        body = [value for name, value in self.parameters.items() if not name.startswith(HEADS)]
        groups = [
            {"params": body, "peak_rate": recipe.learning_rate},
            {"params": head, "peak_rate": recipe.head_learning_rate},
        ]
        self.optimizer = torch.optim.Adam([group for group in groups if group["params"]], fused=True)

    def step(self, batch: Sequence[Encoded], share_of_peak_rate: float) -> float:
        """Learn from `batch`, and give its mean loss."""
        scale = 1 / (len(batch) * self._mean_weight)
        shards = split_batch(batch) if self._is_on_cpu else [batch]
        # Summed in the shards' order, so that the result does not depend on which worker ends first.
        losses, gradients = zip(*self._pool.map(partial(self._differentiate, scale), shards), strict=True)
        for parameter, parts in zip(self.parameters.values(), zip(*gradients, strict=True), strict=True):
            parameter.grad = reduce(torch.add, parts).contiguous()
        for group in self.optimizer.param_groups:
            group["lr"] = group["peak_rate"] * share_of_peak_rate
            if not torch.nn.utils.clip_grad_norm_(group["params"], _MAX_GRADIENT_NORM).isfinite():
                raise ModelError("Training diverged: a gradient is not finite. Lower the learning rate.")
        self.optimizer.step()
        return float(sum(losses))

    def _differentiate(self, scale: float, shard: Sequence[Encoded]) -> tuple[Tensor, Sequence[Tensor]]:
        output = self._model.run([example.tokens for example in shard], self.parameters)
        loss = scale * total_loss(shard, output, self.parameters, self._meanings, self._recipe)
        return loss.detach(), torch.autograd.grad(loss, list(self.parameters.values()), materialize_grads=True)


def _heads(examples: Sequence[Encoded], start_from: Adapter | None) -> list[str]:
    """The heads that the adapter has already, or that some example has a target for."""
    targets = [target for example in examples for target in example.targets]
    taught = {
        TOKEN_HEAD: any(target.risks is not None for target in targets),
        CLAIM_HEAD: any(len(example.targets) > 1 for example in examples),
    }
    return [head for head in HEADS if taught[head] or (start_from and head in start_from.heads)]


def _take_steps(
    learner: _Learner, batches: list[list[Encoded]], recipe: Recipe, checkpoint: Path | None, run: dict[str, Any]
) -> list[float]:
    """Take the steps that `checkpoint` does not already hold, and give the loss of every step."""
    losses: list[float] = []
    if checkpoint and checkpoint.exists():
        losses = restore_checkpoint(checkpoint, run, learner.parameters, learner.optimizer)
    while len(losses) < len(batches):
        description = f"Training (loss {fmean(losses[-_STEPS_IN_RUNNING_LOSS:]):.3f})" if losses else "Training"
        # The first stretch is one step, so that a checkpoint that cannot be written costs no time.
        pause = time.monotonic() + (_SECONDS_BETWEEN_CHECKPOINTS if losses else 0)
        with progress(description, len(batches), len(losses)) as advance:
            for step in range(len(losses), len(batches)):
                losses.append(learner.step(batches[step], recipe.share_of_peak_rate(step, len(batches))))
                advance(1)
                if time.monotonic() >= pause:
                    break
        if checkpoint:
            save_checkpoint(checkpoint, run, losses, learner.parameters, learner.optimizer)
    return losses


def _curve(losses: Sequence[float]) -> list[float]:
    parts = np.array_split(losses, min(_POINTS_IN_LOSS_CURVE, len(losses)))
    return [round(float(part.mean()), 4) for part in parts]


def save_checkpoint(path: Path, run: dict[str, Any], losses: list[float], parameters: Tensors, optimizer: Any) -> None:
    """Store the state after the steps that gave `losses`. `run` is all else that the result depends on."""
    state = {
        "format_version": FORMAT_VERSION,
        "run": run,
        "losses": losses,
        "parameters": dict(parameters),
        "optimizer": optimizer.state_dict(),
    }
    with atomic_path(path) as draft:
        # Torch's own writer would report a full disk as a RuntimeError.
        buffer = io.BytesIO()
        torch.save(state, buffer)
        draft.write_bytes(buffer.getbuffer())


def restore_checkpoint(path: Path, run: dict[str, Any], parameters: Tensors, optimizer: Any) -> list[float]:
    """Load the stored state into `parameters` and `optimizer`, and give the loss of each step done so far."""
    advice = "Name another checkpoint file, or delete this one to start again."
    try:
        state = torch.load(path, map_location="cpu", weights_only=True)
        version = int(state["format_version"])
    except Exception as error:  # Unpickling fails in many ways.
        raise InputError(f"{path} is not a training checkpoint, or is damaged. {advice}") from error
    if version != FORMAT_VERSION:
        raise InputError(f"{path} was written by another version of factrail (format {version}). {advice}")
    if changed := [key for key in run if state["run"].get(key) != run[key]]:
        raise InputError(f"{path} is the checkpoint of a run that differs in: {', '.join(changed)}. {advice}")
    with torch.no_grad():
        for name, parameter in parameters.items():
            parameter.copy_(state["parameters"][name])
    optimizer.load_state_dict(state["optimizer"])
    return list(state["losses"])
