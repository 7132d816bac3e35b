"""A request's body as a file, for the readers that take a path."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from factrail.errors import InputError

_NOT_IN_A_NAME = re.compile(r'[\x00-\x1f/\\:*?"<>|]|^\.')
_COLUMN_ADVICE = re.compile(r"(?:Name one|Choose) with --column (\w+)=.*")
_LONGEST_NAME_BYTES = 150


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
        raise type(error)(for_a_client(str(error), files)) from None


def for_a_client(message: str, files: Iterable[str | Path]) -> str:
    """What is wrong with `files`, for someone who knows them by their names alone, and has no command line."""
    for file in files:
        message = message.replace(str(file), Path(file).name)
    return _COLUMN_ADVICE.sub(r'Add or rename a column, so that one is called "\1".', message)
