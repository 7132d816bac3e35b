"""Reading a plan's files as one list of rows, each with an id of its own."""

import hashlib
import json
from collections.abc import Sequence
from itertools import chain, islice
from typing import NamedTuple

from factrail.evaluation.types import Plan
from factrail.files.fields import Field
from factrail.files.row_ids import distinct_ids, file_names, id_among_files
from factrail.files.rows import Row, read_rows


class DataRow(NamedTuple):
    """A row, its id within the run, and the name of its file without the extension."""

    id: str
    file: str
    row: Row


def read_data(plan: Plan, fields: Sequence[Field], limit: int | None = None) -> list[DataRow]:
    """The rows of the plan's files, up to `limit`. A row with no id goes by its number."""
    names = file_names(plan.files)
    files = (
        ((name, row) for row in read_rows(file, fields, plan.options.get("columns")))
        for name, file in zip(names, plan.files, strict=True)
    )
    rows = list(islice(chain.from_iterable(files), limit))
    ids = distinct_ids(str(id_among_files(row, name, len(names))) for name, row in rows)
    return [DataRow(row_id, name, row) for row_id, (name, row) in zip(ids, rows, strict=True)]


def evidence_digest(data: DataRow) -> str:
    """A source's name that rows with the same evidence share."""
    return hashlib.sha256(json.dumps(data.row["evidence"]).encode()).hexdigest()[:16]
