"""Which keyword index a base uses, as its folder remembers it."""

import json
from pathlib import Path

from factrail.errors import StorageError
from factrail.files.writing import atomic_write, storage_errors

EMBEDDED = "embedded"
FILE_NAME = "index-choice.json"
_FORMAT = 1


def read_choice(base_folder: Path) -> str:
    """`EMBEDDED`, or the URL of an OpenSearch server."""
    path = base_folder / FILE_NAME
    try:
        stored = json.loads(path.read_bytes())
        if stored["format"] > _FORMAT:
            raise StorageError(f"{path} was written by a newer factrail (format {stored['format']}). Upgrade factrail.")
        return str(stored["opensearch"])
    except FileNotFoundError:
        return EMBEDDED
    except (OSError, ValueError, TypeError, KeyError) as error:
        raise StorageError(f"Cannot read {path}. Delete it, and choose again with factrail kb index.") from error


def write_choice(base_folder: Path, choice: str) -> None:
    """Remember `choice`, which has no login."""
    path = base_folder / FILE_NAME
    if choice == EMBEDDED:
        with storage_errors(path):
            path.unlink(missing_ok=True)
    else:
        with atomic_write(path) as file:
            print(json.dumps({"format": _FORMAT, "opensearch": choice}), file=file)
