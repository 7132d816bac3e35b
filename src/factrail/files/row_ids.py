"""Ids that tell rows apart, within a file and among several."""

from collections.abc import Iterable
from pathlib import Path

from factrail.files.rows import Row


def file_names(files: Iterable[str | Path]) -> list[str]:
    """A distinct name for each file, without its extension."""
    return distinct_ids(Path(Path(file).name.removesuffix(".gz")).stem for file in files)


def id_among_files(row: Row, file_name: str, file_count: int) -> str | int:
    """The row's own id. Without one it goes by its number, or by FILE:NUMBER among several files."""
    return f"{file_name}:{row.number}" if file_count > 1 and row.values.get("id") is None else row.id


def distinct_ids(ids: Iterable[str]) -> list[str]:
    """`ids`, with `#2`, `#3`... after each repeat. Public sets do repeat ids: MNLI's dev set is one."""
    times_seen: dict[str, int] = {}
    for given in ids:
        name = given
        while name in times_seen:
            times_seen[given] += 1
            name = f"{given}#{times_seen[given]}"
        times_seen[name] = 1
    return list(times_seen)
