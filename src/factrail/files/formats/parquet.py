"""Parquet files, a few rows at a time."""

import gzip
import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from factrail.errors import require_extra
from factrail.files import limits
from factrail.files.formats import RawRow
from factrail.files.opening import damage_errors, open_bytes, require_size

_ROWS_AT_ONCE = 32
_BYTES_A_VALUE = 8


def read_parquet_records(path: Path) -> Iterator[RawRow]:
    """Each row, with only the types that JSON has."""
    require_extra("parquet", f"Reading {path}", "pyarrow")
    import pyarrow.parquet

    with open_bytes(path) as stream, damage_errors(path, "Parquet file"):
        if isinstance(stream, gzip.GzipFile):
            require_size(path)
        file, growth = pyarrow.parquet.ParquetFile(stream), limits.Growth(path)
        rows = (row for index in range(file.num_row_groups) for row in _rows_of_group(file, index, path, growth))
        for number, row in enumerate(rows, 1):
            yield RawRow(f"{path}, row {number}", _plain(row))


def _rows_of_group(file: Any, index: int, path: Path, growth: limits.Growth) -> Iterator[Any]:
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
        growth.add(batch.nbytes)
        yield from batch.to_struct_array()


def _plain(scalar: Any) -> Any:
    kind = type(scalar).__name__
    if kind == "StructScalar" and scalar.is_valid:
        return {name: _plain(item) for name, item in scalar.items()}
    if kind.endswith("ListScalar") and scalar.is_valid:
        return [_plain(item) for item in scalar.values]
    try:
        # Arrow spells a float32 with the fewest digits that it needs, and Python would widen it first.
        value = float(scalar.cast("string").as_py()) if kind == "FloatScalar" and scalar.is_valid else scalar.as_py()
    except (ValueError, OverflowError):
        # Python's times have no nanoseconds, and no years past 9999.
        return scalar.cast("string").as_py() + (f" {scalar.type.unit}" if kind == "DurationScalar" else "")
    if kind == "MapScalar" and value is not None:
        return [list(_plain(pair).values()) for pair in scalar.values]
    if isinstance(value, float) and not math.isfinite(value):
        return None if math.isnan(value) else str(value)
    value = value.decode(errors="backslashreplace") if isinstance(value, bytes) else value
    return value if value is None or isinstance(value, str | int | float) else str(value)
