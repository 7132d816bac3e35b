"""Running a compiled graph on many inputs, from many callers, with a fixed number of threads."""

import os
import threading
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from factrail.errors import ModelError, first_line
from factrail.execution.local import map_in_order

# Part of each cache entry's name and of each model's revision. Raise it with any change to what is compiled,
# the calibration pairs included.
FORMAT_VERSION = 5

# The files of a compiled model, as the compiler writes them.
GRAPH_FILE = "graph.onnx"
WEIGHTS_FILE = "weights.bin"
TOKEN_TABLE_FILE = "token_table.npy"
TOKENIZER_FILE = "tokenizer.json"
CONFIG_FILE = "config.json"

Input = tuple[Sequence[int], Mapping[str, NDArray[Any]]]
"""A text's token ids, and the graph's other inputs by name."""
Outputs = list[NDArray[np.float32]]


def import_onnxruntime() -> Any:
    """The module, with its telemetry off. Only the variable stops the events of the import itself."""
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    return onnxruntime


def open_session(folder: Path, threads: int, *, repack: bool = True) -> Any:
    """An ONNX Runtime session for the graph in `folder`. Repacking its weights costs memory and saves time."""
    onnxruntime = import_onnxruntime()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    # The graph is written as it should run. The optimiser would slow the start, and its fusions the runs.
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.enable_mem_pattern = False
    options.log_severity_level = 4
    # Threads that spin between operators double the time of a run whenever another process wants a core.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    options.add_session_config_entry("session.disable_prepacking", str(int(not repack)))
    return onnxruntime.InferenceSession(str(folder / GRAPH_FILE), options, providers=["CPUExecutionProvider"])


def feed(token_table: NDArray[Any], item: Input) -> dict[str, NDArray[Any]]:
    """A graph's inputs. Tokens are looked up here, so that only the table's rows in use are ever read from disk."""
    ids, others = item
    return {"tokens": token_table[ids].astype(np.float32), **others}


class Runtime:
    """A compiled model.

    A thread for each input is the most efficient use of cores, so that is how inputs run when there are enough
    of them, counting every caller's. When there are few, each is spread over all the threads instead.
    """

    def __init__(self, folder: Path, threads: int, *, spread: bool) -> None:
        self.tokenizer = Tokenizer.from_file(str(folder / TOKENIZER_FILE))
        self.token_table: NDArray[Any] = np.asarray(np.load(folder / TOKEN_TABLE_FILE, mmap_mode="r"))
        self._folder = folder
        self._threads = threads
        self._spread = spread
        self._sessions: dict[int, Any] = {}
        self._cores = threading.Semaphore(threads)
        self._lock = threading.Lock()
        self._pending = 0

    def run(self, inputs: Sequence[Input]) -> list[Outputs]:
        """The graph's outputs for each input."""
        if not inputs:
            return []
        with self._lock:
            self._pending += len(inputs)
            few = self._spread and 2 * self._pending <= self._threads
        try:
            run = partial(self._run, self._session(self._threads if few else 1))
            # Longest first, so that the threads finish together.
            order = sorted(range(len(inputs)), key=lambda index: -len(inputs[index][0]))
            queue, workers = [inputs[index] for index in order], min(len(inputs), self._threads)
            results = dict(
                zip(order, map_in_order(run, queue, workers) if workers > 1 else map(run, queue), strict=True)
            )
        except Exception as error:  # ONNX Runtime's errors have no base but Exception.
            raise ModelError(
                f"The model in {self._folder} cannot run ({first_line(error)}). Delete that folder and start again."
            ) from error
        finally:
            with self._lock:
                self._pending -= len(inputs)
        return [results[index] for index in range(len(inputs))]

    def _session(self, threads: int) -> Any:
        """Opened on first use, because each holds its own copy of the weights. Their results are the same."""
        with self._lock:
            if threads not in self._sessions:
                if self._sessions and not (self._folder / WEIGHTS_FILE).exists():  # The cache has been emptied.
                    return next(iter(self._sessions.values()))
                self._sessions[threads] = open_session(self._folder, threads)
            return self._sessions[threads]

    def _run(self, session: Any, item: Input) -> Outputs:
        with self._cores:
            outputs: Outputs = session.run(None, feed(self.token_table, item))
        return outputs
