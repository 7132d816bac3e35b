"""The data on offer: bundled, already downloaded, in the folder of `--questions`, or uploaded."""

import hashlib
import json
import os
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import lru_cache
from pathlib import Path
from typing import Literal

from factrail.datasets import catalogue
from factrail.datasets.probes import generate_probes, write_probes
from factrail.errors import FactrailError, InputError
from factrail.evaluation.benchmark import find_benchmark
from factrail.evaluation.exams import read_exam
from factrail.files.writing import atomic_path
from factrail.locations import cache_folder, home_folder
from factrail.server.runs.labels import column_labels
from factrail.server.runs.registry import BENCHMARKS
from factrail.server.uploads import for_a_client, require_upload

Origin = Literal["bundled", "public", "questions", "uploaded"]

_ROWS = re.compile(r"[^.].*\.(?:jsonl?|ndjson|csv|tsv|txt|xlsx|parquet)(?:\.gz)?", re.IGNORECASE)
_PROBES = 600
_COLUMNS_FILE = ".columns.json"


@dataclass(frozen=True)
class DataSet:
    """A file that a request can choose, unless it has a `problem`."""

    id: str
    origin: Origin
    path: Path
    name: str
    description: str
    problem: str | None = None
    columns: Mapping[str, str] = field(default_factory=dict)
    """The column of each field that the user chose for an upload."""


def data_sets(benchmark: str, questions: Path | None) -> list[DataSet]:
    """What there is now for `benchmark`."""
    uploads = [_uploaded(path) for path in _files(_uploads(benchmark), "*/*")]
    if benchmark != "exam":
        return [*_bundled(benchmark), *uploads, *_public(benchmark)]
    own = [DataSet(_id(os.fsencode(path)), "questions", path, path.name, "") for path in _files(questions, "*")]
    return [*map(_with_size, [*_bundled(benchmark), *own, *uploads]), *_public(benchmark)]


def ready_path(data_set: DataSet) -> Path:
    """The data set's file. The probes are not shipped but generated, the same each time."""
    if data_set.problem:
        raise InputError(f"{data_set.name} cannot be used. {data_set.problem}")
    if data_set.path == _probes():
        write_probes(data_set.path, generate_probes(_PROBES, split="evaluation"))
    return data_set.path


def store_upload(benchmark: str, name: str, content: bytes, columns: Mapping[str, str] | None = None) -> DataSet:
    """Keep a file under its own name, in a folder named for its content, so that it never replaces another."""
    require_rows(name, content)
    chosen = json.dumps(columns).encode() if columns else b""
    path = _uploads(benchmark) / _id(name.encode() + content + chosen) / name
    if chosen:
        with atomic_path(path.with_name(_COLUMNS_FILE)) as draft:
            draft.write_bytes(chosen)
    with atomic_path(path) as draft:
        draft.write_bytes(content)
    return _uploaded(path)


def require_rows(name: str, content: bytes) -> None:
    """Refuse an upload whose name is not that of a file of rows."""
    require_upload(name, content)
    if not _ROWS.fullmatch(name):
        raise InputError(
            f"{name} is not a file of rows. Those end in .json, .jsonl, .csv, .tsv, .txt, .xlsx or .parquet, "
            "and perhaps .gz after that."
        )


def _bundled(benchmark: str) -> Iterator[DataSet]:
    if words := BENCHMARKS[benchmark].bundled:
        path = _probes() if benchmark == "hans" else find_benchmark(benchmark).bundled_file
        assert path, f"{benchmark} bundles no file"
        name, description = words
        yield DataSet("bundled", "bundled", path, name, description)


def _public(benchmark: str) -> Iterator[DataSet]:
    """A server calls no address that it was not started with, so it downloads nothing."""
    published = catalogue.data_sets()
    for name in BENCHMARKS[benchmark].public:
        path = published[name].path.absolute()
        problem = None if path.is_file() else f"Download it first: factrail data get {name}"
        yield DataSet(name, "public", path, name, published[name].description, problem)


def _uploaded(path: Path) -> DataSet:
    uploaded = datetime.fromtimestamp(path.stat().st_mtime).astimezone()
    chosen = path.with_name(_COLUMNS_FILE)
    columns = json.loads(chosen.read_bytes()) if chosen.exists() else {}
    about = " · ".join([f"Uploaded {uploaded:%Y-%m-%d %H:%M %Z}", *column_labels(columns)])
    return DataSet(path.parent.name, "uploaded", path, path.name, about, columns=columns)


def _with_size(exam: DataSet) -> DataSet:
    with suppress(OSError):
        status = exam.path.stat()
        size = _count_questions(exam.path, tuple(exam.columns.items()), status.st_mtime_ns, status.st_size)
        if isinstance(size, str):
            return replace(exam, problem=for_a_client(size, [str(exam.path)]))
        counted = f"{size:,} question{'s' * (size != 1)}"
        return replace(exam, description=" · ".join(filter(None, [counted, exam.description])))
    return replace(exam, problem="It has just been removed.")


@lru_cache(maxsize=1024)
def _count_questions(path: Path, columns: tuple[tuple[str, str], ...], *version: int) -> int | str:
    """The number, or what is wrong with the file. The Exams page asks every few seconds."""
    try:
        return len(read_exam(path, dict(columns)))
    except FactrailError as error:
        return str(error)


def _files(folder: Path | None, pattern: str) -> list[Path]:
    found = folder.absolute().glob(pattern) if folder else ()
    return sorted((path for path in found if _ROWS.fullmatch(path.name) and path.is_file()), key=lambda path: path.name)


def _uploads(benchmark: str) -> Path:
    return home_folder().absolute() / "uploads" / benchmark


def _probes() -> Path:
    return cache_folder().absolute() / "data" / "syntax_probes.txt"


def _id(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]
