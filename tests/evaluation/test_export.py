import base64
import csv
import gzip
import json
import re

import pytest

from factrail.evaluation.runner import evaluate

ANSWER = '=SUM(1,2) "é"\nnext'


@pytest.fixture
def rows(write_rows):
    path = write_rows([{"id": "@a", "evidence": ["One.", "Two."], "answer": ANSWER, "label": 0}])
    evaluate("grounding", path, system="overlap")
    return path


def test_json_lines_keep_the_text_as_it_is(rows, cli):
    (row,) = map(json.loads, cli("runs", "export", "latest").stdout.splitlines())
    assert (row["id"], row["inputs"]["answer"], row["expected"], row["credit"]) == (
        "@a",
        ANSWER,
        {"supported": False},
        1,
    )


def test_text_stays_text_in_a_spreadsheet(rows, cli, tmp_path):
    cli("runs", "export", "latest", "--output", tmp_path / "run.csv")
    with (tmp_path / "run.csv").open(encoding="utf-8-sig", newline="") as stream:
        (row,) = csv.DictReader(stream)
    assert (row["id"], row["answer"], row["output_passed"]) == ("'@a", f"'{ANSWER}", "False")


def test_export_does_not_overwrite_the_data(rows, cli):
    before = rows.read_text()
    assert cli("runs", "export", "latest", "--output", rows).returncode == 2
    assert rows.read_text() == before


def test_a_page_holds_every_item_and_no_folder_s_name(rows, cli, tmp_path):
    cli("runs", "export", "latest", "--output", tmp_path / "run.html")
    page = (tmp_path / "run.html").read_text("ascii")
    data = gzip.decompress(base64.b64decode(re.search(r'type="text/plain">(.*?)<', page)[1])).decode()
    assert [item["inputs"]["answer"] for item in json.loads(data)["items"]] == [ANSWER]
    assert rows.name in data
    assert tmp_path.name not in data
