"""A checkpoint's tensors, read one at a time, with an adapter merged into them."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import onnx  # noqa: F401 (it teaches numpy the bfloat16 that some checkpoints are stored in)
from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open

from factrail.errors import ModelError, first_line
from factrail.models.adapter import DELTA, UP, Adapter
from factrail.models.hub import SAFETENSORS

Floats = NDArray[np.float32]


class Weights:
    """Opens a file for each tensor that it reads, so that a whole checkpoint is never in memory."""

    def __init__(self, folder: Path, adapter: Adapter | None = None) -> None:
        self._folder = folder
        self._adapter = adapter
        whole, shards = SAFETENSORS[:2]
        paths = list(folder.glob(whole)) or sorted(folder.glob(shards))
        self._files = {name: path for path in paths for name in _open(path).keys()}  # noqa: SIM118 (not a dict)
        changes = adapter.tensors if adapter else ()
        self._adapted = {name.rpartition(".")[0] for name in changes if name.endswith((UP, DELTA))}
        if strays := self._adapted - self._files.keys():
            raise ModelError(f"The adapter changes {min(strays)}, which the model in {folder} lacks. Train it again.")

    def __getitem__(self, name: str) -> Floats:
        return self.stored(name).astype(np.float32, copy=False)

    def affine(self, module: str) -> tuple[Floats, Floats]:
        """The weight and bias of a linear layer or a layer norm."""
        return self[f"{module}.weight"], self[f"{module}.bias"]

    def require_shapes(self, shapes: Mapping[str, tuple[int, ...] | None]) -> None:
        """Check tensors against the shapes that the config implies. None stands for a tensor that must be absent."""
        for name, expected in shapes.items():
            found = tuple(_open(self._files[name]).get_slice(name).get_shape()) if name in self._files else None
            if found != expected:
                raise ModelError(
                    f"The weights in {self._folder} do not fit its config.json: {name} is {found or 'absent'}, "
                    f"not {expected or 'absent'}. Name a complete, trained classifier."
                )

    def stored(self, name: str) -> NDArray[Any]:
        """A tensor in half precision if that is how it is stored and no adapter changes it, and else in full."""
        if name not in self._files:
            raise ModelError(f"The weights in {self._folder} lack {name}. Name a complete, trained model.")
        tensor: NDArray[Any] = _open(self._files[name]).get_tensor(name)
        if self._adapter and name in self._adapted:
            return self._adapter.merge(name, tensor)
        return tensor if tensor.dtype == np.float16 else tensor.astype(np.float32, copy=False)


def _open(path: Path) -> Any:
    try:
        return safe_open(path, framework="numpy")
    except (OSError, SafetensorError) as error:
        raise ModelError(f"{path} cannot be read ({first_line(error)}). Restore it from the model's source.") from error
