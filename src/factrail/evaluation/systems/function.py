"""A user's Python function as the checker under test."""

import asyncio
import inspect
from collections.abc import Callable
from typing import Any

import numpy as np

from factrail.errors import InputError
from factrail.evaluation.records import Item, Output, System
from factrail.evaluation.systems.outputs import from_score, from_verdict, usable_threshold
from factrail.user_code import fingerprint_of, load_callable

_ARGUMENTS = ("answer", "evidence", "question")


def open_function(system: Callable[..., Any] | str, threshold: float | None = None) -> System:
    """Call `system(answer, evidence[, question])` for a score, a truth value or a verdict.

    A string names the function: `file.py:function` or `package.module:function`.
    """
    function, fingerprint = load_callable(system) if isinstance(system, str) else (system, fingerprint_of(system))
    name = getattr(function, "__qualname__", type(function).__qualname__)
    call, floor = _caller(function, name), usable_threshold(threshold)

    def ask(item: Item) -> Output:
        reply = call(item)
        if inspect.iscoroutine(reply):
            reply = asyncio.run(reply)
        if hasattr(reply, "claims") and hasattr(reply, "to_dict"):
            verdict = from_verdict(reply.to_dict())
            return verdict if threshold is None else from_score(verdict["score"], floor)
        return from_score(reply.item() if isinstance(reply, np.generic) else reply, floor)

    return System(name, {"system": "function", "function": name, "code": fingerprint, "threshold": floor}, ask)


def _caller(function: Callable[..., Any], name: str) -> Callable[[Item], Any]:
    """Arguments go by name where the function uses our names, so that another order cannot swap them."""
    if not callable(function):
        raise InputError(f"The system under test must be a function, not a {name}. For a Checker, pass its `check`.")
    signature = inspect.signature(function)
    if {"answer", "evidence"} <= signature.parameters.keys():
        names = [argument for argument in _ARGUMENTS if argument in signature.parameters]
        return lambda item: function(**{argument: item.inputs.get(argument) for argument in names})
    required = [p for p in signature.parameters.values() if p.default is p.empty and p.kind is not p.VAR_KEYWORD]
    arguments = _ARGUMENTS if len(required) > 2 or "question" in signature.parameters else _ARGUMENTS[:2]
    try:
        signature.bind(*arguments)
    except TypeError:
        raise InputError(f"{name} must take (answer, evidence) or (answer, evidence, question).") from None
    return lambda item: function(*map(item.inputs.get, arguments))
