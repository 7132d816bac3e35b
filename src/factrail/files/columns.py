"""Matching the fields that a command wants to the columns that a file has."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import lru_cache

from factrail.errors import InputError
from factrail.files.fields import Field

_NAMES_SHOWN = 20


class ColumnError(InputError):
    """The user must say which of the columns `found` holds each of `fields`."""

    def __init__(self, message: str, fields: Sequence[Field] = (), found: Sequence[str] = ()) -> None:
        super().__init__(message)
        self.fields, self.found = fields, found


class ColumnFinder:
    """Finds each field's column: the one that the user chose, else the field's own name, else a usual one."""

    def __init__(self, fields: Sequence[Field], chosen: Mapping[str, str]) -> None:
        self.fields = fields
        known = {_simplified(field.name): field.name for field in fields}
        for name in chosen:
            if _simplified(name) not in known:
                raise InputError(f"--column cannot set {name!r}. The fields here are {', '.join(known.values())}.")
        self._chosen = {known[_simplified(name)]: column for name, column in chosen.items()}
        self._needed = [field for field in fields if field.required or field.name in self._chosen]

    def fits(self, names: Iterable[str]) -> bool:
        """Whether `names` could be the header of the rows that are wanted."""
        names = list(names)
        if not self._needed:
            return self.count(names) > 0 if self.fields else sum(bool(name.strip()) for name in names) > 1
        return all(self._candidates(field, names) for field in self._needed)

    def count(self, names: Sequence[str]) -> int:
        """How many fields have a column among `names`."""
        return sum(bool(self._candidates(field, names)) for field in self.fields)

    def require(self, names: Sequence[str], place: str) -> None:
        """Refuse a file that lacks a column, and say which it has."""
        for field in self._needed:
            if self._candidates(field, names):
                continue
            found = [name if name.isprintable() and len(name) <= 40 else repr(name[:40]) for name in names if name]
            shown = ", ".join(found[:_NAMES_SHOWN]) + (", ..." if len(found) > _NAMES_SHOWN else "") or "none"
            if field.name in self._chosen:
                raise InputError(f"{place} has no column {self._chosen[field.name]!r} (found: {shown}).")
            taken = {name for each in self.fields for name in self._candidates(each, names)}
            raise ColumnError(
                f"{place} has no {field.name} column (found: {shown}). Name one with --column {field.name}=NAME.",
                [each for each in self.fields if not self._candidates(each, names)],
                [name for name in names if name and name not in taken],
            )

    def match(self, names: Sequence[str], place: str, empty: Collection[str] = ()) -> dict[str, str]:
        """The column of each field that has one. Two that could be meant are an error, unless one is `empty`."""
        matched = {}
        for field in self.fields:
            candidates = self._candidates(field, names)
            if len(set(candidates)) < len(candidates):
                raise InputError(f"{place} has two columns named {candidates[0]!r}. Rename one.")
            candidates = [name for name in candidates if name not in empty] or candidates[:1]
            if len(candidates) > 1:
                raise ColumnError(
                    f"{place} has more than one column that could be the {field.name} ({', '.join(candidates)}). "
                    f"Choose with --column {field.name}={candidates[0]}.",
                    [field.as_required()],
                    candidates,
                )
            if candidates:
                matched[field.name] = candidates[0]
        return matched

    def _candidates(self, field: Field, names: Sequence[str]) -> list[str]:
        wanted = self._chosen.get(field.name, field.name)
        if field.name not in self._chosen:
            taken = {_simplified(column) for column in self._chosen.values()}
            names = [name for name in names if _simplified(name) not in taken]
        own = [name for name in names if name == wanted] or [
            name for name in names if _simplified(name) == _simplified(wanted)
        ]
        if own or field.name in self._chosen:
            return own
        usual = {_simplified(alias) for alias in field.aliases} - {_simplified(other.name) for other in self.fields}
        return [name for name in names if _simplified(name) in usual]


@lru_cache(maxsize=1024)
def _simplified(name: str) -> str:
    return re.sub(r"[\W_]+", "", name.casefold()) or name
