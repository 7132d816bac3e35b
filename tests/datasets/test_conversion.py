import json

import pyarrow
import pyarrow.parquet
import pytest

from factrail.datasets.conversion import convert
from factrail.errors import InputError


def query(number, selected, answers):
    passages = {"is_selected": selected, "passage_text": [f"Passage {index}." for index in range(len(selected))]}
    return {"query_id": number, "query": "why", "passages": passages, "answers": answers}


QUERIES = [
    query(1, [0, 1], ["First.", "Second."]),
    query(2, [1, 1], ["Both."]),
    query(3, [0, 0], ["Neither."]),
    query(4, [1, 0], ["No Answer Present."]),
    query(5, [1, 0], []),
]


def test_msmarco_gives_the_answered_queries_with_one_selected_passage(tmp_path):
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(QUERIES), tmp_path / "in.parquet")
    result = convert(tmp_path / "in.parquet", tmp_path / "out.json")
    assert json.loads((tmp_path / "out.json").read_text()) == [
        {"id": 1, "question": "why", "evidence": "Passage 1.", "answer": "First."}
    ]
    assert result.skipped == {"several selected passages": 1, "no selected passage": 1, "no answer": 2}


def test_both_layouts_of_msmarco_give_the_same_rows(data, tmp_path):
    assert convert(data / "formats/msmarco_v1.1_rows.jsonl", tmp_path / "a.jsonl").written == 169
    convert(data / "formats/msmarco_v1.1_as_columns.json", tmp_path / "b.jsonl")
    assert (tmp_path / "a.jsonl").read_bytes() == (tmp_path / "b.jsonl").read_bytes()


def test_squad_gives_a_row_a_question(data, tmp_path, cli):
    source, output = data / "formats/squad_v1.1_dev_xquad_en.json", tmp_path / "out.jsonl"
    assert json.loads(cli("data", "convert", source, "--output", output, "--json").stdout)["written"] == 1190
    assert all(row["answer"] in row["evidence"] for row in map(json.loads, output.read_text("utf-8").splitlines()))
    assert convert(source, output, limit=3).written == 3


@pytest.mark.parametrize(
    ("rows", "message"), [([QUERIES[0], {"text": "other"}], "row 2 is laid out neither"), (QUERIES[1:], "No question")]
)
def test_a_file_that_cannot_be_converted_leaves_the_output_alone(tmp_path, rows, message):
    (tmp_path / "in.json").write_text(json.dumps(rows))
    (tmp_path / "out.json").write_text("old")
    with pytest.raises(InputError, match=message):
        convert(tmp_path / "in.json", tmp_path / "out.json")
    assert (tmp_path / "out.json").read_text() == "old"
    with pytest.raises(InputError, match="is the input"):
        convert(tmp_path / "in.json", tmp_path / "in.json")
