"""Loading a checker, an editor or a solver that a user wrote."""

import importlib
import runpy
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from factrail.errors import InputError
from factrail.files.opening import require_file
from factrail.fingerprints import Fingerprint, fingerprint_of, fingerprint_of_file
from factrail.models.generators import hide_secrets


def load_callable(reference: str) -> tuple[Callable[..., Any], Fingerprint | None]:
    """What `file.py:name` or `package.module:name` names, and the fingerprint of its code."""
    place, _, name = reference.rpartition(":")
    if is_file := place.endswith(".py"):
        require_file(Path(place))
    # As `python file.py` and `python -m` do, let the user's code import its neighbours.
    sys.path.append(str(Path(place).absolute().parent if is_file else Path.cwd()))
    try:
        names = runpy.run_path(place) if is_file else vars(importlib.import_module(place))
    except (Exception, SystemExit) as error:
        raise InputError(f"{place} could not be loaded: {type(error).__name__}: {hide_secrets(str(error))}") from error
    if name not in names:
        raise InputError(f"{place} defines no {name!r}. Name a function or a class of it: {place}:NAME.")
    file = Path(names.get("__file__") or "")
    return names[name], fingerprint_of_file(file) if file.suffix == ".py" else fingerprint_of(names[name])
