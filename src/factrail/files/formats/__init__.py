"""One file a format. Those that hold rows give them as records, before any field is looked for."""

from typing import Any, NamedTuple

from factrail.errors import InputError


class RawRow(NamedTuple):
    """A row as the file has it, or the reason why it cannot be read."""

    place: str
    columns: dict[str, Any]
    error: InputError | None = None
    is_cells: bool = False
    """Whether it comes from a table, where everything is text."""


def bad_record(place: str, cause: str | InputError) -> RawRow:
    """A row that cannot be read. A limit's error stays one."""
    kind = type(cause) if isinstance(cause, InputError) else InputError
    return RawRow(place, {}, kind(f"{place}: {cause}."))
