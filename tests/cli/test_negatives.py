import json
import re

import pytest

from factrail.files.row_output import write_rows

ROW = {"question": "How far?", "evidence": "The mill is 12 km from town.", "answer": "The mill is 12 km away."}


@pytest.fixture
def run(cli, tmp_path):
    def run(rows, *options):
        write_rows(tmp_path / "in.jsonl", rows)
        output = tmp_path / "out.jsonl"
        done = cli("negatives", tmp_path / "in.jsonl", "--output", output, "--json", *options)
        return done, [json.loads(line) for line in output.read_text().splitlines()] if output.exists() else None

    return run


def test_every_row_comes_out_in_order_with_its_columns(run):
    rows = [ROW | {"note": "x"}, ROW | {"answer": "Hello!"}, ROW | {"answer": None}, ROW | {"incorrect answer": "No."}]
    done, written = run(rows)
    assert done.returncode == 2
    assert all(row.items() <= out.items() for row, out in zip(rows, written, strict=True))
    assert written[0]["incorrect_answer"] not in (None, ROW["answer"])
    assert (written[1]["incorrect_answer"], written[3]["incorrect_answer"]) == (None, "No.")
    assert "answer is null" in written[2]["negative_error"]
    summary = json.loads(done.stdout)
    assert (summary["kinds"], summary["kept"], summary["without_negative"]) == (
        {written[0]["negative_kind"]: 1},
        1,
        [2],
    )


def test_a_rows_negative_does_not_depend_on_the_rows_around_it(run):
    assert run([ROW], "--seed", 3)[1][0] == run([ROW | {"answer": "It is a mill."}, ROW], "--seed", 3)[1][1]


def test_a_second_run_fills_the_gaps_of_the_first(run):
    _, written = run([ROW | {"answer": None}])
    done, mended = run([written[0] | ROW])
    assert done.returncode == 0
    assert "negative_error" not in mended[0]


def test_the_input_is_never_overwritten(cli, tmp_path):
    write_rows(tmp_path / "in.jsonl", [ROW])
    assert cli("negatives", tmp_path / "in.jsonl", "--output", tmp_path / "in.jsonl").returncode == 2
    assert json.loads((tmp_path / "in.jsonl").read_text()) == ROW


def test_most_ms_marco_rows_get_a_negative(cli, data, tmp_path):
    cli("data", "convert", data / "formats/msmarco_v1.1_rows.jsonl", "--output", tmp_path / "in.jsonl")
    summary = json.loads(cli("negatives", tmp_path / "in.jsonl", "-o", tmp_path / "out.jsonl", "--json").stdout)
    assert sum(summary["kinds"].values()) >= 0.85 * summary["rows"]


def test_an_llm_is_asked_again_until_a_reply_passes(run, llm_server):
    llm_server.replies(ROW["answer"], "The mill is 12,000 metres away.", 'Changed answer: "The mill is 21 km away."')
    _, [written] = run([ROW], *llm_server.options)
    assert (written["incorrect_answer"], written["negative_kind"]) == ("The mill is 21 km away.", "llm")
    assert written["negative_span"] == [12, 14]
    assert len({call.prompt for call in llm_server.calls}) == 3
    assert all(text in llm_server.calls[0].prompt for text in ROW.values())


@pytest.mark.parametrize("reply", ["", "I cannot help with that.", "Sorry, I can't assist."])
def test_a_refusal_is_no_negative(run, llm_server, reply):
    llm_server.script = lambda call: reply
    assert run([ROW | {"answer": "12 km"}], *llm_server.options)[1][0].get("incorrect_answer") is None


def test_an_llm_that_keeps_failing_stops_the_run(run, llm_server):
    llm_server.script = lambda call: llm_server.fails(401)
    done, written = run([ROW] * 9, *llm_server.options)
    assert (done.returncode, written) == (2, None)
    assert "Stopped after 5" in done.stderr


@pytest.mark.slow
def test_a_real_server_gives_a_small_change_or_none(run, ollama):
    done, [written] = run([ROW], *ollama.options)
    assert done.returncode == 0
    assert re.search(r"calls: [1-3],", done.stderr)
    text = written["incorrect_answer"]
    assert text is None or (text != ROW["answer"] and len(text.split()) <= 18)
