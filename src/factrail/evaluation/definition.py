"""What is fixed when a run starts, in a form fit to store, and whether a later process would do the same."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from os import PathLike, fspath
from pathlib import Path
from typing import Any

import factrail
from factrail.errors import InputError
from factrail.evaluation.benchmark import find_benchmark
from factrail.evaluation.types import UNKNOWN, Plan, System, name_some
from factrail.models.generators import public_url

PYTHON_OBJECT = "<a Python object>"


@dataclass(frozen=True, slots=True)
class Definition:
    """A run's plan, and the fingerprints of what the plan names."""

    plan: Plan
    data_hashes: Sequence[str]
    """The SHA-256 of each of the plan's files."""
    system_name: str
    system_settings: Mapping[str, Any]
    left_out: Mapping[str, Sequence[str]]
    version: str
    working_folder: str

    def input_files(self) -> list[Path]:
        """The files that the run read, or may have."""
        return [Path(self.working_folder, name) for name in named_files(self.plan)]

    def require_same_data(self, plan: Plan, data_hashes: Sequence[str]) -> None:
        """Refuse a plan that would give other items, or a version of factrail that might score them otherwise."""
        if self.version != factrail.__version__:
            raise InputError(
                f"Cannot resume: the run started with factrail version {self.version}, and this is "
                f"{factrail.__version__}. Start a new run. The old one can still be shown, compared and exported."
            )
        self._require_same(_item_settings(self.plan), _item_settings(storable(plan)))
        if list(data_hashes) != list(self.data_hashes):
            raise InputError(
                f"Cannot resume: the data is not what the run started with ({', '.join(self.plan.files)}, as it was "
                "then). Restore it, or start a new run."
            )

    def require_same_system(self, system: System) -> None:
        """Refuse a system that might reply otherwise."""
        self._require_same(self.system_settings, json.loads(json.dumps(system.settings)))

    def _require_same(self, then: Mapping[str, Any], now: Mapping[str, Any]) -> None:
        if change := describe_change(then, now):
            raise InputError(f"Cannot resume: {change}. Repeat the first command with --resume, or start a new run.")


def describe_change(then: Mapping[str, Any], now: Mapping[str, Any]) -> str | None:
    """The first setting that is no longer what the run started with, in words."""
    for name in {**then, **now}:
        old, new = then.get(name), now.get(name)
        if old == new or UNKNOWN in (old, new):
            continue
        if name == "code" and isinstance(old, Mapping) and isinstance(new, Mapping):
            changed = [file for file in {**old, **new} if old.get(file) != new.get(file)]
            return f"the code in {name_some(changed)} has changed"
        return f"the run started with {name} {old!r}, and now it is {new!r}"
    return None


def storable(plan: Plan) -> Plan:
    """`plan` as plain JSON, without the credentials in its URLs."""
    return replace(plan, system=_storable(plan.system), options=_storable(plan.options))


def named_files(plan: Plan) -> list[str]:
    """The plan's data, and each option that may name a file: predictions, or the FILE.py of FILE.py:FUNCTION."""
    values = [fspath(value) for value in plan.system.values() if isinstance(value, str | Path)]
    return [*plan.files, *(re.sub(r"(?<=\.py):\w+$", "", value) for value in values if "://" not in value)]


def has_private_parts(url: str) -> bool:
    """Whether `url` has a login or a query, either of which may hold a secret."""
    return any(mark in url for mark in "@?#")


def _storable(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {name: _storable(inner) for name, inner in value.items() if inner is not None}
    if isinstance(value, list | tuple):
        return [_storable(inner) for inner in value]
    if isinstance(value, str):
        return public_url(value) if "://" in value and has_private_parts(value) else value
    if isinstance(value, PathLike):
        return fspath(value)
    return value if isinstance(value, int | float) else _reference(value)


def _reference(loaded: Any) -> Any:
    """What reopens a loaded profile, model or knowledge base. Resuming then checks that it is unchanged."""
    from factrail.checking.profile import Profile  # Slow to import, and listing runs needs none of it.

    if isinstance(loaded, Profile):
        return _storable(asdict(loaded))
    if type(loaded).__module__.partition(".")[0] != factrail.__name__:
        return PYTHON_OBJECT
    if hasattr(loaded, "judge"):
        return loaded.name
    return fspath(loaded.folder) if hasattr(loaded, "add_facts") else PYTHON_OBJECT


def _item_settings(plan: Plan) -> dict[str, Any]:
    spelled_out = find_benchmark(plan.benchmark).with_defaults(plan)
    options = {name: value for name, value in spelled_out.options.items() if value != {}}
    return {"benchmark": plan.benchmark, "seed": plan.seed, "num_samples": plan.num_samples, **options}
