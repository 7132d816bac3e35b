"""Parquet files, a few rows at a time."""

import gzip
import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from factrail.errors import InputError, require_extra
from factrail.files import limits
from factrail.files.formats import Record, bad_record
from factrail.files.json_text import require_shallow
from factrail.files.opening import open_bytes, require_size

_ROWS_AT_ONCE = 32
_BYTES_A_VALUE = 8


def read_parquet_records(path: Path) -> Iterator[Record]:
    """Each row, with only the types that JSON has."""
    require_extra("parquet", f"Reading {path}", "pyarrow")
    import pyarrow
    import pyarrow.parquet

    with open_bytes(path) as stream:
        if isinstance(stream, gzip.GzipFile):
            require_size(path)
        try:
            file = pyarrow.parquet.ParquetFile(stream)
            rows = (row for index in range(file.num_row_groups) for row in _rows_of_group(file, index, path))
            for number, row in enumerate(rows, 1):
                yield _record(f"{path}, row {number}", row)
        except (pyarrow.ArrowException, OSError, ValueError) as error:
            cause = " ".join(str(error).split()).rstrip(".")
            raise InputError(f"{path} is a damaged or incomplete Parquet file ({cause}).") from error


def _rows_of_group(file: Any, index: int, path: Path) -> Iterator[dict[str, Any]]:
    """A value that repeats is stored once, so rows can be far larger than the group that holds them."""
    group, row_limit = file.metadata.row_group(index), limits.ROW.size
    if group.total_byte_size > limits.WHOLE_FILE.size:
        raise limits.WHOLE_FILE.error(f"A row group of {path}")
    values = sum(group.column(column).num_values for column in range(group.num_columns))
    if values * _BYTES_A_VALUE > row_limit * group.num_rows:
        raise limits.ROW.error(f"A row of {path}")
    at_once = _ROWS_AT_ONCE if group.total_byte_size < row_limit else 1
    for batch in file.iter_batches(at_once, row_groups=[index], use_threads=False):
        if batch.nbytes > row_limit * len(batch):
            raise limits.ROW.error(f"A row of {path}")
        yield from batch.to_pylist()


def _record(place: str, row: dict[str, Any]) -> Record:
    try:
        require_shallow(row)
    except InputError as error:
        return bad_record(place, error)
    return Record(place, _plain(row))


def _plain(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    if isinstance(value, float) and not math.isfinite(value):
        return None if math.isnan(value) else str(value)
    return value if value is None or isinstance(value, str | int | float) else str(value)
