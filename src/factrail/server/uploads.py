"""A request's body as a file, for the readers that take a path."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

from fastapi import Depends, Query, Request

from factrail.errors import InputError
from factrail.files.columns import ColumnError
from factrail.server.errors import ApiError

_NOT_IN_A_NAME = re.compile(r'[\x00-\x1f/\\:*?"<>|]|^\.')
_COLUMN_ADVICE = re.compile(r"(?:Name one|Choose) with --column (\w+)=.*")
_LONGEST_NAME_BYTES = 150
_WORTH_ASKING = ("question", "evidence", "incorrect_answer", "label")
_MOST_COLUMNS = 200


def require_upload(name: str, content: bytes) -> None:
    """Refuse an empty file, and a name that is no plain name of a file on every system."""
    if not name.strip() or _NOT_IN_A_NAME.search(name) or len(name.encode()) > _LONGEST_NAME_BYTES:
        raise InputError(
            f"The file needs a plain name of up to {_LONGEST_NAME_BYTES} bytes, with no folder, no dot at its start "
            'and none of the signs : * ? " < > |. Rename it.'
        )
    if not content:
        raise InputError(f"{name} is empty.")


@contextmanager
def temporary_file(name: str, content: bytes) -> Iterator[Path]:
    """The upload as a private file, which is removed afterwards. An error names it without its folder."""
    require_upload(name, content)
    with TemporaryDirectory(prefix="factrail-") as folder:
        path = Path(folder, name)
        path.write_bytes(content)
        with naming_only([path]):
            yield path


@contextmanager
def naming_only(files: Iterable[str | Path]) -> Iterator[None]:
    """Word an `InputError` about `files` as `for_a_client` does."""
    try:
        yield
    except InputError as error:
        error.args = (for_a_client(str(error), files),)
        raise


@contextmanager
def asking_for_columns() -> Iterator[None]:
    """Refuse a file whose columns are not recognised with what a page needs to ask which is which."""
    try:
        yield
    except ColumnError as error:
        fields = {each.name: each.required for each in error.fields if each.required or each.name in _WORTH_ASKING}
        if len(error.found) < sum(fields.values()):
            raise
        raise ApiError(422, str(error), fields=fields, columns=error.found[:_MOST_COLUMNS]) from None


async def _content(request: Request) -> bytes:
    return await request.body()


Content = Annotated[bytes, Depends(_content)]


def _chosen_columns(column: Annotated[list[str] | None, Query()] = None) -> dict[str, str]:
    return {field: name for field, _, name in (each.partition("=") for each in column or ())}


ChosenColumns = Annotated[dict[str, str], Depends(_chosen_columns)]
"""Any number of `?column=FIELD=NAME`, as with `--column`."""


def for_a_client(message: str, files: Iterable[str | Path]) -> str:
    """What is wrong with `files`, for someone who knows them by their names alone, and has no command line."""
    for file in files:
        message = message.replace(str(file), Path(file).name)
    return _COLUMN_ADVICE.sub(r'Add or rename a column, so that one is called "\1".', message)
