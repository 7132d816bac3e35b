"""Which models are ready on this machine, and getting them ready."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from factrail.models import cache
from factrail.models.load import (
    DEFAULT_MODEL,
    find_spec,
    load_claim_model,
    load_embedder,
    load_nli_model,
    load_reader,
    load_reranker,
)
from factrail.models.presets import FIXED_MODELS, PRESETS
from factrail.models.protocols import NLIModel


@dataclass(frozen=True, slots=True)
class ListedModel:
    """A preset, a fixed model, or another entry in the cache. `ready` means that it loads with no network."""

    name: str
    description: str
    source: str | None
    ready: bool
    size_bytes: int
    folder: Path


def list_models() -> list[ListedModel]:
    """The presets and the fixed models, then whatever else has been compiled."""
    models = []
    for name, preset in (PRESETS | FIXED_MODELS).items():
        entry = find_spec(name if name in PRESETS else preset.hub_name).entry
        models.append(_listed(name, preset.description, f"{preset.hub_name}@{preset.revision}", entry))
    others = sorted(set(cache.entries()) - {model.folder for model in models})
    return models + [_listed(entry.name, "compiled earlier", None, entry) for entry in others]


def pull_model(
    model: str | os.PathLike[str] = DEFAULT_MODEL,
    *,
    threads: int | None = None,
    labels: Sequence[str] | None = None,
    trust_remote_code: bool = False,
    allow_pickle: bool = False,
) -> NLIModel:
    """Fetch and compile all that a checker with `model` needs, the embedder included, to work offline."""
    nli_model = load_nli_model(
        model, threads=threads, labels=labels, trust_remote_code=trust_remote_code, allow_pickle=allow_pickle
    )
    load_claim_model(nli_model, threads)
    load_embedder(threads, beside=nli_model)
    return nli_model


def pull_for_ask(threads: int | None = None) -> None:
    """Fetch and compile the reranker and the reader, which only `ask` needs."""
    load_reranker(threads)
    load_reader(threads)


def _listed(name: str, description: str, source: str | None, entry: Path) -> ListedModel:
    size = sum(path.stat().st_size for path in entry.glob("*"))
    return ListedModel(name, description, source, cache.is_valid(entry), size, entry)
