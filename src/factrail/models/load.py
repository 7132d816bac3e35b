"""From a model's name to a back end. A model that is already compiled loads with no network and no heavy import."""

import functools
import hashlib
import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, get_args
from weakref import WeakValueDictionary

from factrail.errors import InputError, ModelError, require_extra
from factrail.execution.cpus import usable_cpus
from factrail.models import cache, hub
from factrail.models.adapter import Adapter, is_adapter, read_adapter
from factrail.models.labels import label_meanings, label_names
from factrail.models.onnx.embedder import OnnxEmbedder
from factrail.models.onnx.nli import OnnxNLIModel
from factrail.models.onnx.reading import OnnxReader, OnnxReranker
from factrail.models.onnx.runtime import (
    FORMAT_VERSION,
)
from factrail.models.presets import FIXED_MODELS, PRESETS
from factrail.models.protocols import Embedder, NLIModel, Reader, Reranker
from factrail.models.torch_nli import TorchNLIModel

DEFAULT_MODEL, MULTILINGUAL_MODEL = "base", "multilingual"

Precision = Literal["int8", "fp32"]

_open_models: WeakValueDictionary[Path, Any] = WeakValueDictionary()
"""By their folders, so that a knowledge base beside a checker does not load a second copy."""


@dataclass(frozen=True, slots=True)
class ModelSpec:
    """All that decides what a compiled model computes."""

    source: hub.ModelSource
    adapter: Adapter | None = None
    precision: Precision = "int8"

    @property
    def revision(self) -> str:
        adapter = f"+{self.adapter.digest}" if self.adapter else ""
        return f"{self.source.revision[:12]}{adapter}-{self.precision}-v{FORMAT_VERSION}"

    @property
    def entry(self) -> Path:
        """The compiled model's folder in the cache."""
        return cache.entry_folder(self.source.name, self.revision)


def load_nli_model(
    model: str | os.PathLike[str] = DEFAULT_MODEL,
    *,
    threads: int | None = None,
    labels: Sequence[str] | None = None,
    precision: Precision = "int8",
    trust_remote_code: bool = False,
    allow_pickle: bool = False,
) -> NLIModel:
    """Load a preset, a hub name (or `name@revision`), a model's folder or an adapter's folder.

    A DeBERTa-v3 classifier is compiled once, at `precision`, and runs on ONNX Runtime. Any other classifier runs
    on transformers in fp32. `labels` names the outputs, in order, of a model that does not name them itself.
    """
    name, threads = os.fspath(model), thread_count(threads)
    spec = find_spec(model, precision)
    if not cache.is_valid(spec.entry) and not _compile_classifier(name, spec, labels, threads, allow_pickle):
        require_extra("torch", f"{name}, which is not a DeBERTa-v3 classifier in safetensors,", "torch", "transformers")
        return TorchNLIModel(
            hub.fetch(spec.source, allow_pickle=allow_pickle, with_code=trust_remote_code),
            name,
            _with_labels(f"{spec.source.revision[:12]}-torch", labels),
            labels=labels,
            threads=threads,
            trust_remote_code=trust_remote_code,
            allow_pickle=allow_pickle,
        )
    revision = _with_labels(spec.revision, labels)
    nli_model = OnnxNLIModel(spec.entry, name, revision, labels=labels, adapter=spec.adapter, threads=threads)
    if not labels:
        _open_models.setdefault(spec.entry, nli_model)
    return nli_model


def load_claim_model(model: NLIModel, threads: int | None = None) -> NLIModel:
    """`model`, if it has a claim head. A plain NLI model would fail every greeting, so a preset picks its claims."""
    if model.max_segments > 1:
        return model
    return load_nli_model(MULTILINGUAL_MODEL if model.is_multilingual else DEFAULT_MODEL, threads=threads)


def load_embedder(threads: int | None = None, *, beside: NLIModel | None = None) -> Embedder:
    """Load the sentence embedder: the multilingual one beside a multilingual model, and else all-MiniLM-L6-v2."""
    role = "multilingual-embedder" if beside and beside.is_multilingual else "embedder"
    entry = _compiled(role, threads := thread_count(threads))
    embedder = OnnxEmbedder(entry, threads)
    _open_models.setdefault(entry, embedder)
    return embedder


def load_reranker(threads: int | None = None) -> Reranker:
    """Load the reranker, ms-marco-MiniLM-L6-v2."""
    return OnnxReranker(_compiled("reranker", threads := thread_count(threads)), threads)


def load_reader(threads: int | None = None) -> Reader:
    """Load the extractive reader, roberta-base-squad2."""
    return OnnxReader(_compiled("reader", threads := thread_count(threads)), threads)


@functools.cache
def shared_embedder() -> Embedder:
    """The sentence embedder, loaded once for the process."""
    return _open_models.get(find_spec(FIXED_MODELS["embedder"].hub_name).entry) or load_embedder()


@functools.cache
def shared_nli_model() -> NLIModel:
    """The default entailment model, loaded once for the process."""
    return _open_models.get(find_spec(DEFAULT_MODEL).entry) or load_nli_model()


def _compiled(role: str, threads: int) -> Path:
    """The folder of the model in `FIXED_MODELS` that has this role, which is first compiled if need be."""
    spec = find_spec(name := FIXED_MODELS[role].hub_name)
    if not cache.is_valid(spec.entry):
        from factrail.models.onnx.compiler import COMPILERS

        folder = hub.fetch(spec.source)
        cache.build_once(spec.entry, lambda to: COMPILERS[role](name, folder, to, threads=threads))
    return spec.entry


def find_spec(model: str | os.PathLike[str], precision: Precision = "int8") -> ModelSpec:
    """The checkpoint and the adapter that `model` names."""
    if precision not in get_args(Precision):
        raise InputError(f"precision must be int8 or fp32, not {precision!r}.")
    folder = adapter_folder(model)
    if folder is None:
        return ModelSpec(hub.resolve(model), None, precision)
    adapter = read_adapter(folder)
    return ModelSpec(hub.resolve_base(adapter.base, adapter.base_revision), adapter, precision)


def adapter_folder(model: str | os.PathLike[str]) -> Path | None:
    """The folder of the adapter that `model` names, if it names one."""
    if isinstance(model, str) and model in PRESETS:
        return PRESETS[model].adapter
    folder = hub.as_folder(model)
    return folder if folder and is_adapter(folder) else None


def _compile_classifier(
    name: str, spec: ModelSpec, labels: Sequence[str] | None, threads: int, allow_pickle: bool
) -> bool:
    """Compile the model if it has a graph of ours, and say whether it has."""
    from factrail.models.onnx.compiler import compile_classifier
    from factrail.models.onnx.deberta import is_deberta_v3

    config = hub.read_config(hub.fetch_config(spec.source))
    label_meanings(name, label_names(config), labels)  # Fail before the long download, not after it.
    if is_deberta_v3(config):
        folder = hub.fetch(spec.source, allow_pickle=allow_pickle)
        if hub.has_files(folder, hub.SAFETENSORS) and hub.has_files(folder, ["tokenizer.json"]):
            int8 = spec.precision == "int8"
            cache.build_once(
                spec.entry,
                lambda to: compile_classifier(name, folder, spec.adapter, to, int8=int8, threads=threads),
            )
            return True
    if spec.adapter:
        raise ModelError(f"The adapter {name} is for {spec.source.name}. Adapters need a DeBERTa-v3 classifier.")
    return False


def _with_labels(revision: str, labels: Sequence[str] | None) -> str:
    return f"{revision}-{hashlib.sha256(ascii(list(labels)).encode()).hexdigest()[:6]}" if labels else revision


def thread_count(threads: int | None) -> int:
    """`threads`, if it is valid. The default is all the CPUs that the process may use."""
    if threads is not None and (not isinstance(threads, int) or threads < 1):
        raise InputError(f"threads must be a whole number from 1 up, not {threads!r}.")
    return threads or usable_cpus()
