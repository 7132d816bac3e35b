import json

import openpyxl
import pytest

from factrail import InputError, Question
from factrail.evaluation.exams import read_exam

STEM, TEXTS = "Which agent, by number?", ["007", "NA", "1.10"]
LISTED = [{"label": label, "text": text} for label, text in zip("ABC", TEXTS, strict=True)]
BY_COLUMN = {"label": list("ABC"), "text": TEXTS}
AS_PANDAS_TEXT = f"{{'text': array({TEXTS}, dtype=object), 'label': array(['A', 'B', 'C'], dtype=object)}}"
AS_NUMPY_TEXT = "\"['007' 'NA' '1.10']\""


@pytest.mark.parametrize(
    "row",
    [
        {"question": {"stem": STEM, "choices": LISTED}, "answerKey": "B"},
        {"question": STEM, "choices": BY_COLUMN, "answerKey": "B"},
        {"question_stem": STEM, "choices": BY_COLUMN, "answerKey": "B"},
        {"question.stem": STEM, "question.choices": LISTED, "answerKey": "b"},
        {"question": STEM, "choices.text": TEXTS, "choices.label": list("ABC"), "answerKey": "B"},
        {"question": STEM, "options": dict(zip("ABC", TEXTS, strict=True)), "answer": "NA"},
        {"stem": STEM, "choices": TEXTS, "key": "(B)"},
    ],
)
def test_each_layout_of_json_gives_the_same_question(write_rows, row):
    assert read_exam(write_rows([{"id": "q", **row}])) == [("q", Question(STEM, TEXTS), "B")]


@pytest.mark.parametrize(
    "table",
    [
        f'id,question,A,B,C,D,answer\nq,"{STEM}",007,NA,1.10,,B\n',
        f"\ufeffTerm test\r\n\r\nID;Question;Option A;Option B;Option C;X;Correct\r\nq;{STEM};007;NA;1.10;9;b\r\n",
        f'questionID,AnswerKey,question\nq,B,"{STEM} (A) 007 (B) NA (C) 1.10"\n',
        f'id,question,choices,answerKey\nq,"{STEM}",{AS_NUMPY_TEXT},B\n',
        f'id,question,choices,answerKey\nq,"{STEM}","{AS_PANDAS_TEXT}",B\n',
    ],
)
def test_each_layout_of_table_gives_the_same_question(tmp_path, table):
    (tmp_path / "exam.csv").write_text(table, newline="")
    assert read_exam(tmp_path / "exam.csv") == [("q", Question(STEM, TEXTS), "B")]


def test_a_workbook_can_number_its_choices(tmp_path):
    book = openpyxl.Workbook()
    for row in (["Question", "Choice 1", "Choice 2", "Answer"], ["Two and two?", 5, 4, 2]):
        book.active.append(row)
    book.save(tmp_path / "exam.xlsx")
    assert read_exam(tmp_path / "exam.xlsx") == [("1", Question("Two and two?", [("1", "5"), ("2", "4")]), "2")]


def test_numbers_as_choices_stay_as_typed(tmp_path):
    (tmp_path / "exam.csv").write_text('question,choices,answer\nWhich?,"[1.10, 2]",A\n')
    assert read_exam(tmp_path / "exam.csv")[0].question == Question("Which?", ["1.10", "2"])


def test_a_later_question_can_have_more_choices_than_the_first(write_rows):
    first = {"question": STEM, "A": "007", "B": "NA", "answer": "A"}
    assert read_exam(write_rows([first, first | {"C": "1.10"}]))[1].question == Question(STEM, TEXTS)


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ("question,A,B,D,answer\nWhich?,x,y,z,A\n", "a column for choice D, but none for C"),
        ("question,option 1,option 2,answer\nWhich?,x,y,0\nWhich?,x,y,1\n", "row 3: Its answer key 1 could count from"),
    ],
)
def test_choices_that_could_be_misread_are_refused(tmp_path, table, cause):
    (tmp_path / "exam.csv").write_text(table)
    with pytest.raises(InputError, match=cause):
        read_exam(tmp_path / "exam.csv")


def test_a_key_is_a_place_only_in_a_file_that_counts_from_zero(write_rows):
    rows = [{"question": STEM, "choices": TEXTS, "answer": place} for place in (2, 0)]
    assert [each.answer_key for each in read_exam(write_rows(rows))] == ["C", "A"]
    with pytest.raises(InputError, match="row 1: Its answer key '2' is none of its labels"):
        read_exam(write_rows(rows[:1]))


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"answerKey": "E"}, "row 2: Its answer key 'E' is none of its labels"),
        ({"answerKey": ""}, "row 2: answer_key is empty"),
        ({"choices": None}, "row 2: It has no choices"),
        ({"choices": {"label": ["A"], "text": TEXTS}}, "row 2: Its choices have 1 labels and 3 texts"),
    ],
)
def test_a_bad_question_is_named(write_rows, change, cause):
    good = {"question": STEM, "choices": TEXTS, "answerKey": "B"}
    with pytest.raises(InputError, match=cause):
        read_exam(write_rows([good, good | change]))


def test_every_public_exam_is_read_as_it_is_written(data):
    for path in (data / "exams").glob("A*Dev.jsonl"):
        rows = map(json.loads, path.read_text().splitlines())
        written = [(row["id"], row["question"], row["answerKey"]) for row in rows]
        assert [(each.id, each.question.to_dict(), each.answer_key) for each in read_exam(path)] == written
