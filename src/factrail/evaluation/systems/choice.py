"""From a plan's options to the checker under test."""

import inspect
import re
from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple

from factrail.errors import InputError
from factrail.evaluation.systems import function, llm, local, predictions
from factrail.evaluation.types import Plan, System

Opener = Callable[..., System]

# The endpoint refuses these without repeating them, for they may hold a password.
_URL_WITHOUT_SCHEME = re.compile(r"(?!.*\.py(?::\w+)?$).*(?:[@?]|:\d).*")


class _Kind(NamedTuple):
    description: str
    open: Opener
    takes_options_of: Callable[..., Any] | None = None


def open_checker_system(plan: Plan, open_predictions: Opener = predictions.open_scores) -> System:
    """Open the system that the plan chooses. A benchmark with its own format of predictions passes their opener."""
    options = {name: value for name, value in plan.system.items() if value is not None}
    workers = options.pop("workers", None)
    chosen = [name for name in ("system", "predictions", "llm") if name in options]
    if len(chosen) > 1:
        raise InputError(f"--{chosen[0]} and --{chosen[1]} each choose the system under test. Give only one.")
    kind = _choose(options, open_predictions)
    accepted = {
        name for opener in (kind.open, kind.takes_options_of) if opener for name in inspect.signature(opener).parameters
    }
    # A script that caps its threads can pass the cap to any system.
    for harmless in {"system", "threads"} - accepted:
        options.pop(harmless, None)
    if stray := [name for name in options if name not in accepted]:
        raise InputError(f"--{stray[0].replace('_', '-')} does not apply to {kind.description}. Leave it out.")
    system = kind.open(**options)
    return replace(system, workers=workers) if workers else system


def _choose(options: dict[str, Any], open_predictions: Opener) -> _Kind:
    system = options.get("system", "checker")
    if "predictions" in options:
        return _Kind("this predictions file", open_predictions)
    if "system" not in options and options.keys() & {"llm", "model_name", "base_url"}:
        return _Kind("an LLM judge", llm.open_judge, llm.open_generator)
    if system == "checker":
        from factrail.checking.checker import Checker

        return _Kind("the checker", local.open_checker, Checker)
    if system == "model":
        return _Kind("the bare model", local.open_model)
    if system == "overlap":
        return _Kind("word overlap", local.open_overlap)
    if isinstance(system, str) and ("://" in system or _URL_WITHOUT_SCHEME.fullmatch(system)):
        from factrail.evaluation.systems.endpoint import open_endpoint

        return _Kind("an endpoint", open_endpoint)
    if not isinstance(system, str) or ":" in system:
        return _Kind("a Python function", function.open_function)
    raise InputError(f"--system takes checker, model, overlap, a URL or FILE.py:FUNCTION, not {system!r}.")
