"""An adapter: small changes to one base model's weights, stored as a folder of two files."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import safetensors.numpy
from numpy.typing import NDArray
from safetensors import SafetensorError

from factrail.errors import ModelError

FORMAT_VERSION = 2
MANIFEST_FILE = "adapter.json"
TENSORS_FILE = "adapter.safetensors"

# A checkpoint's tensor NAME becomes NAME + (NAME.up @ NAME.down) + NAME.delta, with whichever of them are stored.
UP, DOWN, DELTA = ".up", ".down", ".delta"
# On the last layer's output: for a segment's token, that it is unsupported; for its `[CLS]`, that it claims anything.
TOKEN_HEAD, CLAIM_HEAD = HEADS = "token_head", "claim_head"
WEIGHT, BIAS = ".weight", ".bias"

Floats = NDArray[np.floating[Any]]


class Head(NamedTuple):
    """`state @ weight + bias` is a logit."""

    weight: NDArray[np.float32]
    bias: float


@dataclass(frozen=True, eq=False)
class Adapter:
    """Changes to the model `base` at `base_revision`. `training` holds free-form notes on how they were made."""

    base: str
    base_revision: str
    tensors: Mapping[str, Floats] = field(repr=False)
    training: Mapping[str, Any] = field(default_factory=dict)
    max_segments: int = 1
    """How many segments the adapted model was trained to read in one pass."""

    def __post_init__(self) -> None:
        # Rounded here, so that an adapter judges the same before and after it is stored.
        with np.errstate(over="ignore"):
            rounded = {name: np.ascontiguousarray(self.tensors[name], np.float16) for name in sorted(self.tensors)}
        _check_tensors(rounded)
        if self.max_segments > 1 and CLAIM_HEAD + WEIGHT not in rounded:
            raise ModelError("An adapter that reads several segments needs a claim head.")
        object.__setattr__(self, "tensors", rounded)

    @cached_property
    def digest(self) -> str:
        """Changes whenever the adapted model does. The training notes are no part of it."""
        shapes = [[name, tensor.shape] for name, tensor in self.tensors.items()]
        segments = [self.max_segments] if self.max_segments > 1 else []  # Format 1 stored its digests without this.
        digest = hashlib.sha256(json.dumps([self.base, self.base_revision, shapes, *segments]).encode())
        for tensor in self.tensors.values():
            digest.update(tensor.data)
        return digest.hexdigest()[:16]

    @property
    def heads(self) -> dict[str, Head]:
        """Those of `HEADS` that it has."""
        return {
            name: Head(self.tensors[name + WEIGHT].astype(np.float32), float(self.tensors[name + BIAS].item()))
            for name in HEADS
            if name + WEIGHT in self.tensors
        }

    def merge(self, name: str, weight: Floats) -> NDArray[np.float32]:
        """The adapted value of `weight`, the tensor called `name` in the base model's checkpoint."""
        changes = []
        if name + UP in self.tensors:
            changes.append(self.tensors[name + UP].astype(np.float32) @ self.tensors[name + DOWN].astype(np.float32))
        if name + DELTA in self.tensors:
            changes.append(self.tensors[name + DELTA].astype(np.float32))
        merged = weight.astype(np.float32, copy=False)
        for change in changes:
            if change.shape != weight.shape:
                raise ModelError(
                    f"The adapter changes {name} with shape {change.shape}, but the model's has shape {weight.shape}. "
                    f"Use it with {self.base} at revision {self.base_revision}."
                )
            merged = merged + change
        return merged


def is_adapter(folder: str | Path) -> bool:
    """Whether `folder` is meant as an adapter, even a damaged one."""
    return any((Path(folder) / name).is_file() for name in (MANIFEST_FILE, TENSORS_FILE))


def read_adapter(folder: str | Path) -> Adapter:
    """Read the adapter in `folder`, and check that it is whole."""
    folder = Path(folder)
    if not is_adapter(folder):
        raise ModelError(f"{folder} is not an adapter: it has no {MANIFEST_FILE}. Name a folder that training wrote.")
    manifest = _read_manifest(folder)
    try:
        tensors = safetensors.numpy.load((folder / TENSORS_FILE).read_bytes())
        adapter = Adapter(
            manifest["base"], manifest["base_revision"], tensors, manifest["training"], manifest["max_segments"]
        )
    except (OSError, SafetensorError, KeyError, ModelError) as error:
        raise _damaged(folder, f"{TENSORS_FILE} cannot be read ({error})") from error
    if adapter.digest != manifest["digest"]:
        raise _damaged(folder, f"{TENSORS_FILE} and {MANIFEST_FILE} do not match")
    return adapter


def write_adapter(adapter: Adapter, folder: str | Path) -> None:
    """Store `adapter` in `folder`, in place of any adapter that is there."""
    from factrail.files.writing import atomic_path  # Slow to import, and each start-up reads an adapter.

    folder = Path(folder)
    manifest = {
        "format_version": FORMAT_VERSION,
        "base": adapter.base,
        "base_revision": adapter.base_revision,
        "max_segments": adapter.max_segments,
        "digest": adapter.digest,
        "training": dict(adapter.training),
    }
    # Both files are written before either is replaced, so that a full disk leaves the old adapter whole.
    with atomic_path(folder / MANIFEST_FILE) as manifest_draft, atomic_path(folder / TENSORS_FILE) as tensors_draft:
        manifest_draft.write_text(json.dumps(manifest, indent=2, default=str) + "\n", encoding="ascii")
        tensors_draft.write_bytes(safetensors.numpy.save(dict(adapter.tensors)))


def _read_manifest(folder: Path) -> dict[str, Any]:
    try:
        manifest = json.loads((folder / MANIFEST_FILE).read_bytes())
    except (OSError, ValueError, RecursionError) as error:
        raise _damaged(folder, f"{MANIFEST_FILE} cannot be read ({error})") from error
    if not isinstance(manifest, dict) or not isinstance(manifest.get("format_version"), int):
        raise _damaged(folder, f"{MANIFEST_FILE} has no format_version")
    if manifest["format_version"] > FORMAT_VERSION:
        raise ModelError(
            f"The adapter in {folder} has format {manifest['format_version']}, and this factrail reads up to "
            f"{FORMAT_VERSION}. Upgrade factrail."
        )
    if manifest["format_version"] == 1:
        manifest["max_segments"] = 1
    for key, kind in {"base": str, "base_revision": str, "max_segments": int, "digest": str, "training": dict}.items():
        if not isinstance(manifest.get(key), kind):
            raise _damaged(folder, f"{MANIFEST_FILE} has no valid {key}")
    return manifest


def _check_tensors(tensors: Mapping[str, Floats]) -> None:
    for name, tensor in tensors.items():
        stem = name.rpartition(".")[0]
        if name.endswith((UP, DOWN)):
            up, down = tensors.get(stem + UP), tensors.get(stem + DOWN)
            fits = up is not None and down is not None and up.ndim == down.ndim == 2 and up.shape[1] == len(down)
        elif stem in HEADS and name.endswith((WEIGHT, BIAS)):
            weight, bias = tensors.get(stem + WEIGHT), tensors.get(stem + BIAS)
            fits = weight is not None and bias is not None and weight.ndim == bias.size == 1
        else:
            fits = name.endswith(DELTA)
        if not fits:
            raise ModelError(f"The adapter's tensor {name} is of no known kind, or lacks a partner of the right shape.")
        if not np.isfinite(tensor).all():
            raise ModelError(f"The adapter's tensor {name} is not finite. Train again with a lower learning rate.")


def _damaged(folder: Path, cause: str) -> ModelError:
    return ModelError(f"The adapter in {folder} is damaged: {cause}. Copy it again, or train it again.")
