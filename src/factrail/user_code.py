"""Loading a checker, an editor or a solver that a user wrote."""

import hashlib
import importlib
import inspect
import runpy
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from factrail.errors import InputError
from factrail.files.writing import file_sha256
from factrail.models.generators import hide_secrets


def load_callable(reference: str) -> tuple[Callable[..., Any], str | None]:
    """What `file.py:name` or `package.module:name` names, and a hash of its code."""
    place, _, name = reference.rpartition(":")
    fingerprint = file_sha256(place) if place.endswith(".py") else None
    # As `python file.py` and `python -m` do, let the user's code import its neighbours.
    sys.path.append(str(Path(place).absolute().parent if fingerprint else Path.cwd()))
    try:
        names = runpy.run_path(place) if fingerprint else vars(importlib.import_module(place))
    except (Exception, SystemExit) as error:
        raise InputError(f"{place} could not be loaded: {type(error).__name__}: {hide_secrets(str(error))}") from error
    if name not in names:
        raise InputError(f"{place} defines no {name!r}. Name a function or a class of it: {place}:NAME.")
    return names[name], fingerprint or fingerprint_of(names[name])


def fingerprint_of(function: Callable[..., Any]) -> str | None:
    """A hash of the source of a function, a class or an object's class, if that can be found."""
    is_code = inspect.isroutine(function) or inspect.isclass(function)
    try:
        source = inspect.getsource(function if is_code else type(function))
    except (OSError, TypeError):
        return None
    owner = None if inspect.isclass(function) else getattr(function, "__self__", function)
    return hashlib.sha256(f"{source}{getattr(owner, 'settings', '')}".encode()).hexdigest()
