"""Finding the files that can be added to a base."""

import logging
import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from factrail.errors import InputError, one_line
from factrail.files.opening import suffix_of
from factrail.knowledge.record import FILE_NAME

_log = logging.getLogger(__name__)

TEXT_SUFFIXES = {".txt", ".text", ".md", ".markdown", ".rst"}
ROW_SUFFIXES = {".csv", ".tsv", ".xlsx", ".json", ".jsonl", ".ndjson", ".parquet"}
_SUFFIXES = {*TEXT_SUFFIXES, *ROW_SUFFIXES, ".html", ".htm", ".xhtml", ".pdf", ".docx", ".eml"}
_OWN_NAMES = (FILE_NAME, "index", "locks")


def find_files(paths: Iterable[str | os.PathLike[str]], but_not: Path, warn: bool = True) -> list[Path]:
    """The files that `paths` name. In a folder, hidden files and knowledge bases are passed over."""
    files: dict[Path, Path] = {}
    for path in map(Path, paths):
        if not os.path.exists(path):  # noqa: PTH110 - Path.exists fails on a sentence too long to be a name.
            advice = " To add a sentence, use --text (add_facts in Python)." * (" " in str(path))
            raise InputError(f"{path} does not exist.{advice}")
        inside = list(_walk(path, but_not.resolve())) if path.is_dir() else []
        found = [file for file in inside if suffix_of(file) in _SUFFIXES] if path.is_dir() else [path]
        if warn and (others := [file for file in inside if suffix_of(file) not in _SUFFIXES]):
            _log.warning(
                "warning: %s files of other kinds were passed over, such as %s.",
                f"{len(others):,}",
                one_line(others[0]),
            )
        if not found:
            raise InputError(f"{path} holds no file that can be added ({', '.join(sorted(_SUFFIXES))}).")
        files |= {file.resolve(): file for file in found}
    if not files:
        raise InputError("There is nothing to add. Name a file or a folder.")
    return list(files.values())


def _walk(folder: Path, own: Path) -> Iterator[Path]:
    for path in sorted(folder.iterdir()):
        if path.name.startswith((".", "~$")) or (folder.resolve() == own and path.name.startswith(_OWN_NAMES)):
            continue
        if path.is_dir():
            if not path.is_symlink() and not (path / FILE_NAME).exists():
                yield from _walk(path, own)
        else:
            yield path
