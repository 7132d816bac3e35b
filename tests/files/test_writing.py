import csv
import errno
import io
import json
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from factrail.errors import InputError, StorageError
from factrail.files.fields import ANSWER, EVIDENCE
from factrail.files.row_output import json_line, write_csv, write_rows
from factrail.files.rows import read_rows
from factrail.files.writing import atomic_write, require_distinct


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path):
    path = tmp_path / "out.txt"
    path.write_text("old")

    def fill_the_disk():
        with atomic_write(path) as stream:
            stream.write("new")
            raise OSError(errno.ENOSPC, "No space left on device")

    with pytest.raises(StorageError, match=r"out\.txt cannot be written: No space left"):
        fill_the_disk()
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


def test_a_killed_write_leaves_the_old_file(tmp_path):
    path = tmp_path / "out.jsonl"
    path.write_text("old")
    rows = "({'n': n} if n < 5000 else os.kill(os.getpid(), 9) for n in range(9999))"
    code = f"import os, sys; from factrail.files.row_output import write_rows; write_rows(sys.argv[1], {rows})"
    assert subprocess.run([sys.executable, "-c", code, path], timeout=120).returncode == -9
    assert path.read_text() == "old"


def test_of_two_writers_the_last_to_finish_wins_whole(tmp_path):
    with atomic_write(tmp_path / "out") as first:
        first.write("first, ")
        with atomic_write(tmp_path / "out") as second:
            second.write("second")
        first.write("whole")
    assert [file.read_text() for file in tmp_path.iterdir()] == ["first, whole"]


def test_a_replaced_file_keeps_its_link_and_its_permissions(tmp_path):
    target, link = tmp_path / "target", tmp_path / "link"
    target.touch(0o600)
    link.symlink_to(target)
    with atomic_write(link) as stream:
        stream.write("new")
    assert (target.read_text(), target.stat().st_mode & 0o777) == ("new", 0o600)


def test_a_json_line_is_one_line_of_utf8_whatever_it_holds():
    value = {"text": "é\n\u2028\x85\x1b\ud83d"}
    (line,) = json_line(value).encode().decode().splitlines()
    assert json.loads(line) == value
    assert "é" in line


def test_text_does_not_become_a_formula_in_a_spreadsheet():
    stream = io.StringIO()
    write_csv(stream, ["=name"], [["=1+1", " @x", "- item", -1.5, "a=b", None, ["é"]]])
    assert list(csv.reader(io.StringIO(stream.getvalue()))) == [
        ["'=name"],
        ["'=1+1", "' @x", "'- item", "-1.5", "a=b", "", '["é"]'],
    ]


@pytest.mark.parametrize("name", ["a.jsonl", "a.json", "a.csv", "new/a.jsonl.gz"])
def test_written_rows_read_back_the_same(tmp_path, name):
    rows = [{"evidence": ["é", "b\nc"], "answer": "007"}, {"evidence": "d", "answer": "e"}]
    assert write_rows(tmp_path / name, iter(rows)) == 2
    assert [row.values for row in read_rows(tmp_path / name, [EVIDENCE, ANSWER])] == rows


@settings(derandomize=True, max_examples=60, deadline=None, database=None)
@given(st.lists(st.from_regex(r"'{0,2}[-=+@ a][a5 ,;\"\n]{0,5}b", fullmatch=True), min_size=1, max_size=4))
def test_text_that_was_guarded_from_a_spreadsheet_reads_back_as_it_was(tmp_path_factory, answers):
    path = tmp_path_factory.getbasetemp() / "guarded.csv"
    write_rows(path, ({"evidence": "a", "answer": answer} for answer in answers))
    assert [row["answer"] for row in read_rows(path, [ANSWER])] == answers


def test_a_quoted_sign_keeps_its_quote(tmp_path):
    (tmp_path / "a.csv").write_text("id,answer\n1,'-ing' is a suffix\n")
    assert next(read_rows(tmp_path / "a.csv", [ANSWER]))["answer"] == "'-ing' is a suffix"


def test_an_output_may_not_be_the_input_under_another_name(tmp_path):
    (tmp_path / "in").touch()
    (tmp_path / "alias").hardlink_to(tmp_path / "in")
    require_distinct(tmp_path / "out", tmp_path / "in")
    with pytest.raises(InputError, match="is the input"):
        require_distinct(tmp_path / "alias", tmp_path / "in")
