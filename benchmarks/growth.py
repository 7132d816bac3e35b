"""How the CPU time and the memory of the readers, the text code and whole checks grow, at ten times the input.

    python benchmarks/growth.py [--size 500] [NAME...]

A ratio near 10 is linear, and one near 100 quadratic. Memory is the peak of Python's own allocations.
"""

import argparse
import csv
import json
import tempfile
import time
import tracemalloc
from collections import deque
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import openpyxl
import pyarrow
import pyarrow.parquet

from factrail.checking.checker import default_checker
from factrail.checking.chunks import cut_into_chunks
from factrail.checking.inputs import Limits, read_evidence
from factrail.checking.markup import lay_out
from factrail.checking.segments import find_segments
from factrail.evaluation.exams import read_exam
from factrail.files.documents import read_document
from factrail.files.fields import ANSWER, EVIDENCE
from factrail.files.row_output import write_rows
from factrail.files.rows import read_rows
from factrail.text.chunking import Chunker
from factrail.text.pieces import cut_record, cut_text
from factrail.text.quantities import find_quantities
from factrail.text.sentences import sentence_spans

Jobs = Iterator[tuple[str, Callable[[], object]]]


def sentences(count: int) -> list[str]:
    """So many sentences, each with a name and some quantities."""
    return [f"Shop {n} in Oslo sold {n % 90} kg of tea for ${n}.50 in May 2019." for n in range(count)]


def file_jobs(size: int, folder: Path) -> Jobs:
    """Each reader, on a file of `size` rows."""
    rows = [{"evidence": text, "question": "Who?", "A": "Ann", "B": "Bo", "answer": "A"} for text in sentences(size)]
    grid = [list(rows[0]), *(list(row.values()) for row in rows)]
    for suffix in ("jsonl", "jsonl.gz", "json", "csv"):
        write_rows(folder / f"rows.{suffix}", rows)
    with (folder / "rows.tsv").open("w", newline="") as file:
        csv.writer(file, delimiter="\t").writerows(grid)
    book = openpyxl.Workbook()
    for cells in grid:
        book.active.append(cells)
    book.save(folder / "rows.xlsx")
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(rows), folder / "rows.parquet")
    (folder / "rows.html").write_text("<table>" + "".join("<tr><td>" + "<td>".join(cells) for cells in grid))
    for suffix in ("jsonl", "jsonl.gz", "json", "csv", "tsv", "xlsx", "parquet"):
        yield f"rows.{suffix}", lambda path=folder / f"rows.{suffix}": deque(read_rows(path, [EVIDENCE, ANSWER]), 0)
    for suffix in ("json", "csv", "xlsx", "html"):
        yield f"evidence.{suffix}", partial(read_document, folder / f"rows.{suffix}")
    yield "exam", partial(read_exam, folder / "rows.csv")


def text_jobs(size: int) -> Jobs:
    """The text code, on `size` sentences."""
    lines = sentences(size)
    prose = " ".join(lines)
    markdown = "".join(f"# Part\n\n- **{line}**\n\n|A|B|\n|-|-|\n|tea|5|\n\n" for line in lines)
    record = json.dumps({"shops": [{"name": "Lido", "note": line} for line in lines]})
    yield "sentences", partial(sentence_spans, prose)
    yield "markdown", lambda: list(cut_text(markdown))
    yield "quantities", partial(find_quantities, prose)
    yield "records", lambda: list(cut_record(record, 64))
    yield "segments", lambda: find_segments(lay_out(prose, 64))


def repetition_jobs(size: int) -> Jobs:
    """Markup that is opened again and again, on which a careless pattern takes quadratic time."""
    for unit in ("A word. ", '[["', "~~a ", "<del>a ", "```a\n", "[a](", "a,b,c\n", 'x ["a\n', "| a |\n"):
        documents = read_evidence("x " + unit * 4 * size, Limits())
        yield repr(unit), lambda documents=documents: cut_into_chunks(documents, Chunker(64))
    sources = [f"Report {number} here" for number in range(size)]
    yield "open fence", lambda: find_segments(lay_out("```" + " " * 20 * size + "!", 64))
    yield "brackets", lambda: find_segments(lay_out("It is (Not here). " * size, 64), sources)


def check_jobs(size: int) -> Jobs:
    """Whole checks, models included. A list has one item for ten sentences, since each takes the model's time."""
    lines, checker = sentences(size), default_checker()
    listed = "".join(f"- {line}\n" for line in lines[: size // 10])
    yield "check: evidence", partial(checker.check, " ".join(sentences(5)), " ".join(lines))
    yield "check: list", partial(checker.check, listed, " ".join(sentences(40)))
    yield "check: both", partial(checker.check, listed, " ".join(lines))


def measure(job: Callable[[], object]) -> tuple[float, int]:
    """Seconds of CPU, and the peak in bytes from a second run, because tracing is slow."""
    start = time.process_time()
    job()
    seconds = time.process_time() - start
    tracemalloc.start()
    job()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return seconds, peak


def main() -> None:
    """Print a line for each job."""
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("names", nargs="*", metavar="NAME", help="Only these jobs.")
    parser.add_argument("--size", type=int, default=500, help="Rows or sentences in the smaller input.")
    options = parser.parse_args()
    print(f"{'':16}{'seconds':>9}{'ratio':>7}{'peak MB':>9}{'ratio':>7}")
    with tempfile.TemporaryDirectory() as first, tempfile.TemporaryDirectory() as second:
        sizes = {first: options.size, second: 10 * options.size}
        smaller, larger = (
            dict([*file_jobs(size, Path(folder)), *text_jobs(size), *repetition_jobs(size), *check_jobs(size)])
            for folder, size in sizes.items()
        )
        for name in options.names or smaller:
            smaller[name]()  # Imports and word lists are no part of the growth.
            (seconds, peak), (more_seconds, higher) = measure(smaller[name]), measure(larger[name])
            print(f"{name:16}{more_seconds:9.2f}{more_seconds / seconds:7.1f}{higher / 1e6:9.1f}{higher / peak:7.1f}")


if __name__ == "__main__":
    main()
