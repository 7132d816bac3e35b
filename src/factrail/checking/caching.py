"""A `cached_property` for what belongs to one check."""

from collections.abc import Callable
from typing import Any, Generic, TypeVar, cast

Value = TypeVar("Value")


class cached_property(Generic[Value]):  # noqa: N801
    """`functools.cached_property` as it is from Python 3.12, with no lock.

    In 3.11, all instances of a class share one lock, so every check would wait while one indexes long evidence.
    """

    def __init__(self, compute: Callable[[Any], Value]) -> None:
        self._compute, self.__doc__ = compute, compute.__doc__

    def __get__(self, instance: object, owner: type | None = None) -> Value:
        if instance is None:
            return cast(Value, self)
        value = vars(instance)[self._compute.__name__] = self._compute(instance)
        return value
