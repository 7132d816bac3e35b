"""A user's Python function as the checker under test."""

import asyncio
import inspect
from collections.abc import Callable, Sequence
from typing import Any

from factrail.datasets.nli import parse_nli_label
from factrail.errors import InputError, ModelError
from factrail.evaluation.systems.outputs import (
    THREE_LABELS,
    from_label,
    from_probabilities,
    from_score,
    from_verdict,
    usable_threshold,
)
from factrail.evaluation.types import Item, Output, System
from factrail.fingerprints import fingerprint_of
from factrail.user_code import load_callable

_ARGUMENTS = ("answer", "evidence", "question")


def open_function(
    system: Callable[..., Any] | str, threshold: float | None = None, labels: Sequence[str] | None = None
) -> System:
    """Call `system(answer, evidence[, question])` for a score, a truth value, a verdict, a label or probabilities.

    A string names the function: `file.py:function` or `package.module:function`. `labels` is the order of a list of
    three probabilities.
    """
    order = [label.lower() for label in labels or THREE_LABELS]
    if sorted(order) != sorted(THREE_LABELS):
        raise InputError(f"--labels must put {','.join(THREE_LABELS)} in the order of the function's probabilities.")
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
        try:
            match _plain(reply):
                case str(label):
                    return from_label(parse_nli_label(label))
                case {**probabilities}:
                    by_label = {parse_nli_label(key): _plain(value) for key, value in probabilities.items()}
                    return from_probabilities(by_label, threshold)
                case [_, _, _] as listed:
                    return from_probabilities(dict(zip(order, map(_plain, listed), strict=True)), threshold)
                case score:
                    return from_score(score, floor)
        except ValueError as error:
            raise ModelError(f"A label {error}.") from None

    settings: dict[str, Any] = {"system": "function", "function": name, "code": fingerprint, "threshold": floor}
    settings |= {"labels": order, "the likeliest label decides": threshold is None}
    return System(name, settings, ask)


def _plain(value: Any) -> Any:
    """An array, a tensor or one of their numbers, as Python's own."""
    return value.tolist() if hasattr(value, "tolist") else value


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
