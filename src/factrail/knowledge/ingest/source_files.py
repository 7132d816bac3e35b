"""Finding the files that can be added to a knowledge base."""

import logging
import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from factrail.errors import InputError, one_line
from factrail.knowledge.store.reader import FILE_NAME
from factrail.knowledge.store.sources import location_of, require_name

_log = logging.getLogger(__name__)

TEXT_SUFFIXES = {".txt", ".text", ".md", ".markdown", ".rst"}
ROW_SUFFIXES = {".csv", ".tsv", ".xlsx", ".json", ".jsonl", ".ndjson", ".parquet"}
_SUFFIXES = sorted({*TEXT_SUFFIXES, *ROW_SUFFIXES, ".html", ".htm", ".xhtml", ".pdf", ".docx", ".eml"})
_ENDINGS = tuple(suffix + packing for suffix in _SUFFIXES for packing in ("", ".gz"))
_OWN_NAMES = (FILE_NAME, "index", "locks", "index-choice.json")


class Root(NamedTuple):
    """A file or a folder that the caller named. Paths are strings, because a `Path` costs more than hashing a page."""

    given: str
    location: str
    members: list[str]
    """What follows the root in the path of each of its files: "/page.md", or "" if it is a file itself."""
    links: dict[str, str]
    """The targets of the members that are symbolic links."""

    @property
    def is_folder(self) -> bool:
        return self.members != [""]


def find_roots(paths: Iterable[str | os.PathLike[str]], but_not: Path, warn: bool = True) -> list[Root]:
    """The files that `paths` name. In a folder, hidden files and knowledge bases are skipped."""
    roots = {root.location: root for root in (_root(Path(path), location_of(but_not), warn) for path in paths)}
    if not roots:
        raise InputError("There is nothing to add. Name a file or a folder.")
    return list(roots.values())


def _root(path: Path, own: str, warn: bool) -> Root:
    if not os.path.exists(path):  # noqa: PTH110 - Path.exists fails on a sentence too long to be a name.
        advice = " To add a sentence, use --text (add_facts in Python)." * (" " in str(path))
        raise InputError(f"{path} does not exist.{advice}")
    given, location = require_name(path.as_posix()), require_name(location_of(path))
    if not path.is_dir():
        return Root(given, location, [""], {})
    try:
        inside = dict(_walk(location, "", own))
    except OSError as error:
        raise InputError(f"{error.filename} cannot be read: {error.strerror}. Nothing was changed.") from error
    members = [member for member in inside if member.lower().endswith(_ENDINGS)]
    if warn and (others := sorted(inside.keys() - members)):
        example = one_line(given + others[0])
        _log.warning("warning: %s files of other kinds were skipped, such as %s.", f"{len(others):,}", example)
    if not members:
        # An empty folder may be a drive that is not mounted.
        raise InputError(
            f"{path} holds no file that can be added ({', '.join(_SUFFIXES)}), so nothing was changed. "
            f"To take out the facts that came from it, use kb retract --source {path}."
        )
    for member in members:
        if not member.isascii():
            require_name(given + member)
    return Root(given, location, members, {each: location_of(location + each) for each in members if inside[each]})


def _walk(root: str, folder: str, own: str) -> Iterator[tuple[str, bool]]:
    """Each file under `root + folder`, and whether it is a symbolic link."""
    with os.scandir(root + folder) as found:
        entries = sorted(found, key=lambda entry: entry.name)
    is_own = root + folder == own
    if folder and any(entry.name == FILE_NAME for entry in entries):
        return
    for entry in entries:
        if entry.name.startswith((".", "~$", *[FILE_NAME] * is_own)) or (is_own and entry.name in _OWN_NAMES):
            continue
        if not entry.is_dir():
            yield f"{folder}/{entry.name}", entry.is_symlink()
        elif not entry.is_symlink():
            yield from _walk(root, f"{folder}/{entry.name}", own)
