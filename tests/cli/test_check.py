import io
import json

import pytest

EVIDENCE = "The toll is $8."


def test_the_exit_status_follows_the_verdict(cli):
    assert cli("check", "The toll is eight dollars.", "--evidence", EVIDENCE).returncode == 0
    assert cli("check", "Hello!", "--evidence", EVIDENCE, "--require-claims").returncode == 1


def test_the_wrong_words_are_marked_beside_the_evidence(cli):
    result = cli("check", "The toll is $9.", "--evidence", EVIDENCE)
    assert result.returncode == 1
    assert "«" in result.stdout
    assert "the evidence says $8" in result.stdout
    assert "The toll is $8. (passage 1)" in result.stdout


def test_text_stays_text_in_the_terminal(cli):
    result = cli("check", "The toll is $8.", "--evidence", "The [bold]toll[/x] :smile: is \x1b[2J $8.")
    assert "[bold]" in result.stdout
    assert ":smile:" in result.stdout
    assert "\x1b" not in result.stdout


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("tolls.md", "# Tolls\n\nThe toll for vans is $8."),
        ("tolls.html", "<html><body><p>The toll for <b>vans</b> is $8.</p></body></html>"),
        ("tolls.csv", "vehicle,toll\ncars,$5\nvans,$8\n"),
        ("tolls.json", '[{"vehicle": "cars", "toll": "$5"}, {"vehicle": "vans", "toll": "$8"}]'),
    ],
)
def test_a_file_of_evidence_is_cited_by_name(cli, tmp_path, name, content):
    (tmp_path / name).write_text(content)
    result = cli(
        "check", "The toll for vans is $8.", "-e", "Otters swim.", "--evidence-file", tmp_path / name, "--json"
    )
    assert json.loads(result.stdout)["claims"][0]["citations"][0]["source"] == str(tmp_path / name)
    assert result.returncode == 0
    assert cli("check", "The toll for vans is $5.", "--evidence-file", tmp_path / name).returncode == 1


def test_the_answer_can_come_from_standard_input_and_warnings_stay_out_of_the_json(cli, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(b"The toll is $8.")))
    result = cli("check", "-", "--evidence", "", "--json")
    assert json.loads(result.stdout)["claims"][0]["text"] == "The toll is $8."
    assert result.stderr.startswith("warning: The evidence is empty")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ([], "--evidence"),
        (["--evidence-file", "absent.txt"], "absent.txt"),
        (["-e", "x", "--threshold", "0"], "above 0"),
        (["-e", "x", "--max-answer-chars", "3"], "--max-answer-chars"),
    ],
)
def test_a_mistake_gets_one_line_and_status_2(cli, options, message):
    result = cli("check", "The toll is $8.", *options)
    assert (result.returncode, result.stdout, result.stderr.count("\n")) == (2, "", 1)
    assert message in result.stderr


def test_a_path_given_as_text_gets_a_warning_that_says_how_to_read_the_file(cli, tmp_path):
    path = tmp_path / "tolls.md"
    path.write_text(EVIDENCE)
    assert "factrail check - < FILE" in cli("check", path, "--evidence", EVIDENCE).stderr
    assert "use --evidence-file" in cli("check", EVIDENCE, "--evidence", path).stderr
    assert cli("check", EVIDENCE, "--evidence", "Tolls are due. " * 30 + EVIDENCE).stderr == ""
