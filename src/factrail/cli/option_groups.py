"""Letting commands share a list of options: a parameter whose type is a dataclass stands for the class's fields."""

import functools
import inspect
from collections.abc import Callable
from dataclasses import dataclass, fields, is_dataclass
from typing import Any


@dataclass(frozen=True)
class Keywords:
    """A group of options whose fields have the names of the library's keywords."""

    def given(self) -> dict[str, Any]:
        """The options that the user set."""
        values = vars(self)
        return {field.name: values[field.name] for field in fields(self) if values[field.name] != field.default}


def with_option_groups(command: Callable[..., None]) -> Callable[..., None]:
    """Show typer the fields of `command`'s dataclass parameters, and hand `command` the filled-in dataclasses."""
    declared = inspect.signature(command).parameters
    groups: dict[str, Any] = {name: each.annotation for name, each in declared.items() if is_dataclass(each.annotation)}
    parameters = [
        parameter.replace(kind=parameter.KEYWORD_ONLY)
        for name, own in declared.items()
        for parameter in (inspect.signature(groups[name]).parameters.values() if name in groups else [own])
    ]

    @functools.wraps(command)
    def gather(**values: Any) -> None:
        for name, group in groups.items():
            values[name] = group(**{field.name: values.pop(field.name) for field in fields(group)})
        command(**values)

    gather.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    gather.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return gather
