"""From a model's name to a fixed revision, and to its files on this machine.

Only fetching, and `resolve` on a hub name that it has not met, import the hub's client or use the network.
"""

import hashlib
import json
import os
import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from factrail.errors import ModelError, first_line
from factrail.locations import cache_folder
from factrail.models.downloads import download, download_config, repair_damaged
from factrail.models.presets import FIXED_MODELS, PRESETS

_COMMIT = re.compile(r"[0-9a-f]{40}")
_HUB_NAME = re.compile(r"\w[\w.-]*/\w[\w.-]*(@\S+)?", re.ASCII)
_PINS = {preset.hub_name: preset.revision for preset in (*PRESETS.values(), *FIXED_MODELS.values())}

_SETTINGS = ["config.json", "tokenizer*.json", "special_tokens_map.json", "added_tokens.json"]
_SETTINGS += ["generation_config.json", "chat_template.*"]
_VOCABULARIES = ["vocab.*", "merges.txt", "*.model"]
SAFETENSORS = ["model.safetensors", "model-*.safetensors", "model.safetensors.index.json"]
_MULTILINGUAL_VOCABULARY = 200_000
_PICKLES = ["pytorch_model*.bin", "pytorch_model.bin.index.json"]


@dataclass(frozen=True, slots=True)
class ModelSource:
    """One version of a model: a hub name and a commit, or a folder's full path and a digest of its files."""

    name: str
    revision: str
    is_folder: bool = False


class Checkpoint(NamedTuple):
    """A model's files on this machine. `name` is a hub name or a full path, never a preset."""

    name: str
    revision: str
    folder: Path


def find_checkpoint(model: str | os.PathLike[str]) -> Checkpoint:
    """The files of a preset (without its adapter), a hub name, `name@revision` or a folder, fetched if need be."""
    source = resolve(model)
    return Checkpoint(source.name, source.revision, fetch(source))


def resolve(model: str | os.PathLike[str]) -> ModelSource:
    """Fix the version of `model`. A branch or tag is looked up once, and keeps that commit from then on."""
    if isinstance(model, str) and model in PRESETS:
        return ModelSource(PRESETS[model].hub_name, PRESETS[model].revision)
    name = os.fspath(model)
    if folder := as_folder(name):
        return _folder_source(folder)
    if not isinstance(model, str) or not _HUB_NAME.fullmatch(name):
        raise ModelError(
            f"The model {name!r} is not a preset ({', '.join(PRESETS)}), a hub name (owner/name) or a folder."
        )
    hub_name, _, revision = name.partition("@")
    revision = revision or _PINS.get(hub_name, "main")
    if not _COMMIT.fullmatch(revision):
        key = f"{hub_name}@{revision}"
        revision = _cached_revision(key) or _cache_revision(key, download_config(hub_name, revision).name)
    return ModelSource(hub_name, revision)


def resolve_base(name: str, revision: str) -> ModelSource:
    """The model that an adapter was trained on, exactly as it was then."""
    name = PRESETS[name].hub_name if name in PRESETS else name
    if _HUB_NAME.fullmatch(name) and _COMMIT.fullmatch(revision):
        return ModelSource(name.partition("@")[0], revision)
    folder = as_folder(name)
    if folder is None or (source := _folder_source(folder)).revision != revision:
        raise ModelError(f"The adapter's base model, {name}, has moved or changed. Restore it, or train again.")
    return source


def as_folder(name: str | os.PathLike[str]) -> Path | None:
    """The full path of the folder called `name`, if there is one."""
    with suppress(OSError, RuntimeError, ValueError):
        if os.fspath(name) and (folder := Path(name).expanduser()).is_dir():
            return folder.resolve()
    return None


def fetch_config(source: ModelSource) -> Path:
    """The model's folder, holding at least its config.json."""
    if source.is_folder:
        return Path(source.name)
    return _checked(source, download_config(source.name, source.revision), ["config.json"])


def fetch(source: ModelSource, *, allow_pickle: bool = False, with_code: bool = False) -> Path:
    """The folder of the model's settings, tokenizer and weights. What is missing or damaged is downloaded."""
    if source.is_folder:
        folder = Path(source.name)
    else:
        files = [*_SETTINGS, *_VOCABULARIES, *(["*.py"] if with_code else [])]
        folder = _fetch_from_hub(source, [*files, *SAFETENSORS])
        if allow_pickle and not has_files(folder, SAFETENSORS):
            folder = _fetch_from_hub(source, _PICKLES)
    if not has_files(folder, SAFETENSORS + _PICKLES if allow_pickle else SAFETENSORS):
        advice = (
            "" if allow_pickle else " If it has pickled weights, which can run code, trust them with --allow-pickle."
        )
        raise ModelError(f"{source.name} has no model.safetensors.{advice}")
    return folder


def has_files(folder: Path, patterns: list[str]) -> bool:
    """Whether any file in `folder` matches any of `patterns`."""
    return any(any(folder.glob(pattern)) for pattern in patterns)


def read_config(folder: Path) -> dict[str, Any]:
    """The checkpoint's config.json."""
    path = folder / "config.json"
    try:
        config = json.loads(path.read_bytes())
    except (OSError, ValueError) as error:
        raise ModelError(f"{path} cannot be read ({first_line(error)}). Restore it from the model's source.") from error
    if not isinstance(config, dict):
        raise ModelError(f"{path} is not a JSON object. Restore it from the model's source.")
    return config


def is_multilingual(config: dict[str, Any]) -> bool:
    """Whether the model has a vocabulary for many languages, as mDeBERTa and XLM-R have."""
    return bool(config.get("vocab_size", 0) >= _MULTILINGUAL_VOCABULARY)


def _fetch_from_hub(source: ModelSource, patterns: list[str]) -> Path:
    return _checked(source, download(source.name, source.revision, patterns), patterns)


def _checked(source: ModelSource, folder: Path, patterns: list[str]) -> Path:
    """`folder`, with its damaged files downloaded again. Only files that have been touched are checked."""
    files = _files(folder, patterns)
    if not _cached_revision(_stamps(files)):
        repair_damaged(source.name, source.revision, files)
        _cache_revision(_stamps(files), source.revision)
    return folder


def _folder_source(folder: Path) -> ModelSource:
    if not (folder / "config.json").is_file():
        raise ModelError(f"{folder} has no config.json. Name the folder of a saved model or of an adapter.")
    files = _files(folder, [*_SETTINGS, *_VOCABULARIES, *SAFETENSORS, *_PICKLES, "*.py"])
    stamps = _stamps(files)
    return ModelSource(str(folder), _cached_revision(stamps) or _cache_revision(stamps, _digest(files)), is_folder=True)


def _files(folder: Path, patterns: list[str]) -> list[Path]:
    return sorted({path for pattern in patterns for path in folder.glob(pattern) if path.is_file()})


def _stamps(files: list[Path]) -> str:
    return repr([(path, path.stat().st_size, path.stat().st_mtime_ns, path.stat().st_ctime_ns) for path in files])


def _digest(files: list[Path]) -> str:
    digest = hashlib.sha256()
    for path in files:
        with path.open("rb") as file:
            digest.update(os.fsencode(path.name) + hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()[:40]


def _cached_revision(key: str) -> str | None:
    """The revision stored under `key`, unless it is absent or torn."""
    with suppress(OSError, ValueError):
        if _COMMIT.fullmatch(revision := _cache_file(key).read_text(encoding="ascii")):
            return revision
    return None


def _cache_revision(key: str, revision: str) -> str:
    with suppress(OSError):  # With a read-only cache, the only loss is the time to find it again.
        _cache_file(key).parent.mkdir(parents=True, exist_ok=True)
        _cache_file(key).write_text(revision, encoding="ascii")
    return revision


def _cache_file(key: str) -> Path:
    return cache_folder() / "revisions" / hashlib.sha256(os.fsencode(key)).hexdigest()[:32]
