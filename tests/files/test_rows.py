import csv
import datetime
import gzip
import io
import json
import tracemalloc
import zipfile

import openpyxl
import pyarrow
import pyarrow.parquet
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont
from openpyxl.styles.numbers import BUILTIN_FORMATS

from factrail.errors import InputError, LimitError, MissingExtraError
from factrail.files.cells import parse_cell
from factrail.files.fields import ANSWER, EVIDENCE, ID, INCORRECT_ANSWER, LABEL, QUESTION, Field
from factrail.files.rows import read_rows

FIELDS = [ID, QUESTION, EVIDENCE, ANSWER, LABEL.as_optional()]
ROWS = [
    {"id": "007", "question": "Who?", "evidence": ["Zoë, 2019.", 'A "b"; c'], "answer": "Zoë – “she”", "label": True},
    {"id": "b", "question": "Which?", "evidence": ["It is 1.10,\nnot NA."], "answer": "1.10", "label": False},
    {"id": "c", "question": None, "evidence": [], "answer": "NA", "label": True},
]  # fmt: skip
GRID = [list(ROWS[0])] + [["" if value is None else str(value) for value in row.values()] for row in ROWS]
LINES = "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in ROWS)
COLUMNS = {name: [row[name] for row in ROWS] for name in ROWS[0]}
PRETTY = [json.dumps(row, indent=1) for row in ROWS]


def table(grid=GRID, **dialect):
    stream = io.StringIO()
    csv.writer(stream, lineterminator="\n", **dialect).writerows(grid)
    return stream.getvalue()


def workbook(*grids, edit=None):
    book, stream = openpyxl.Workbook(), io.BytesIO()
    for index, grid in enumerate(grids):
        sheet = book.create_sheet() if index else book.active
        for row in grid:
            sheet.append(row)
    if edit:
        edit(book.active)
    book.save(stream)
    return stream.getvalue()


def parquet(columns):
    stream = io.BytesIO()
    pyarrow.parquet.write_table(pyarrow.table(columns), stream)
    return stream.getvalue()


@pytest.fixture
def read(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def read(name, content, fields=FIELDS, columns=None):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return list(read_rows(name, fields, columns))

    return read


SAVED = {
    "plain.csv": table(),
    "MARKED.CSV": table().encode("utf-8-sig"),
    "windows.csv": table().replace("\n", "\r\n"),
    "old-mac.csv": table().replace("\n", "\r"),
    "unicode.txt": table(delimiter="\t").encode("utf-16"),
    "semicolons.csv": table(delimiter=";"),
    "hinted.csv": "sep=|\n" + table(delimiter="|"),
    "quoted.tsv": table(delimiter="\t", quoting=csv.QUOTE_ALL),
    "titled.csv": table([["Answers, March"], ["Question", "all"], [], GRID[0], [""] * 5, *GRID[1:], []]),
    "trailing-commas.csv": table([[*row, ""] for row in GRID]),
    "joined.csv": "\ufeff" + table(GRID[:2]) + "\ufeff" + table([GRID[0], *GRID[2:]]),
    "aliases.csv": table([[" ID", "User Input", "retrieved_contexts ", "Response", "LABEL"], *GRID[1:]]),
    "joined-unlike.csv": table([*GRID[:2], [name.upper() for name in GRID[0][::-1]], *(row[::-1] for row in GRID[2:])]),
    "kept-as-text.csv": table([GRID[0], ['="007"', *GRID[1][1:]], *GRID[2:]]),
    "packed.csv.gz": gzip.compress(table().encode()),
    "lines.jsonl": LINES,
    "lines.json": "\n" + LINES.replace("\n", ",\n\n"),
    "lines.txt": LINES.encode("utf-16"),
    "nan.jsonl": LINES.replace("null", "NaN"),
    "list.jsonl": json.dumps(ROWS),
    "pretty.jsonl": "\n".join(PRETTY),
    "no-list.json": ",\n".join(PRETTY).replace("\n}", ",\n}"),
    "trailing-commas.json": "[" + ",".join(PRETTY).replace("\n}", ",\n}") + ",]",
    "bare-number.jsonl": LINES.replace('"answer": "1.10"', '"answer": 1.10'),
    "split.json": json.dumps({"columns": GRID[0], "index": [0, 1, 2], "data": [[*row.values()] for row in ROWS]}),
    "wrapped.json": json.dumps({"version": 1, "data": ROWS}),
    "keyed.json": json.dumps({row["id"]: {k: v for k, v in row.items() if k != "id"} for row in ROWS}),
    "column-lists.json": json.dumps(COLUMNS),
    "column-objects.json": json.dumps({name: dict(enumerate(column)) for name, column in COLUMNS.items()}),
    "book.xlsx": workbook([["Notes"], ["See the next sheet"]], [["Title"], [], *GRID]),
    "rows.parquet": parquet(COLUMNS),
    "rows.parquet.gz": gzip.compress(parquet(COLUMNS)),
}


@pytest.mark.parametrize("name", SAVED)
def test_every_way_of_saving_gives_the_same_rows(read, name):
    rows = read(name, SAVED[name])
    assert [row.error for row in rows] == [None] * 3
    assert [row.values for row in rows] == ROWS


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "id,reply,docs\n1,2,3\n", r"a.csv has no evidence column \(found: id, reply, docs\).*--column"),
        ("a.jsonl", '{"reply": 1, "context": 2}', r"no answer column \(found: reply, context\)"),
        ("a.csv", "context,passage,answer\n1,2,3\n", "more than one column that could be the evidence"),
        ("a.csv", "evidence,answer,answer\n1,2,3\n", "two columns named 'answer'"),
        ("a.csv", "evidence,answer\n", "has no rows"),
        ("a.json", "", "has no rows"),
        ("a.json", '[{"evidence": "a", "answer": "b"},', "cut short"),
        ("a.json", '[\n{"evidence": "a" "answer": "b"}]', "not valid JSON .* line 2, column 18"),
        ("a.json", '{"evidence": ["a"], "answer": ["b", "c"]}', "columns differ in length"),
        ("a.csv.gz", gzip.compress(table().encode())[:-20], "damaged or incomplete gzip"),
        ("a.xlsx", workbook(GRID)[:-200], "damaged or incomplete Office"),
        ("a.parquet", parquet(COLUMNS)[:-20], "damaged or incomplete Parquet"),
        ("a.xls", b"\xd0\xcf\x11\xe0" + bytes(99), "old Office file"),
        ("a.csv", bytes(range(256)) * 4, "is not UTF-8"),
        ("a.csv", "evidence,answer\nМосква большой город,Это столица России\n".encode("cp1251"), "line 2 .*cp1251"),
        ("a.csv", "evidence,answer\né,b\n".encode() + b"\xe9,b\n", "line 3 is not UTF-8"),
        ("a.csv", b"evidence,answer\n" + b"a,b\n" * 2000 + "c,d\r\n".encode("utf-16-le"), "line 2002 is not UTF-8"),
        ("a.csv", r"{\rtf1\ansi evidence,answer}", "rich text"),
        ("a.json", "[" * 100_000, "nested"),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else "",
)
def test_a_file_that_cannot_be_read_is_refused_with_the_cause(read, name, content, message):
    with pytest.raises(InputError, match=message):
        read(name, content)


def test_a_missing_column_is_reported_by_the_call_itself(tmp_path):
    (tmp_path / "a.csv").write_text("x,y\n1,2\n")
    with pytest.raises(InputError, match="no evidence column"):
        read_rows(tmp_path / "a.csv", FIELDS)


@pytest.mark.parametrize(
    ("name", "bad", "cause"),
    [
        ("a.csv", "one, two,three,1", "it has 4 cells but the header has 3"),
        ("a.csv", "one,1", "it has 2 cells but the header has 3"),
        ("a.csv", '"a" b,b,1', "a quote is not closed, or text follows it"),
        ("a.csv", "a,b,maybe", "label must be 1 or 0, yes or no, or true or false, not 'maybe'"),
        ("a.csv", "a,#NAME?,1", "answer is the spreadsheet error #NAME?"),
        ("a.csv", "a" * 32_767 + ",b,1", "evidence has exactly 32,767 characters, where Excel cuts"),
        ("a.csv", "['a' 'b' 'c' ... 'x' 'y' 'z'],b,1", "evidence is a list that NumPy cut short"),
        ("a.csv", "a" + "," * 20_000, "it has more than 16,384 cells"),
        ("a.jsonl", '{"evidence": "a", "answ', "it is not valid JSON"),
        ("a.jsonl", "[1]", "it is not a JSON object"),
        ("a.jsonl", '{"evidence": "a"}', "answer is missing"),
        ("a.jsonl", '{"evidence": "a", "answer": null}', "answer is null"),
        ("a.jsonl", '{"evidence": "a", "answer": ["b"]}', "answer must be text"),
        ("a.jsonl", '{"evidence": "a", "answer": "b", "answer": "c"}', "an object has two values for the key"),
        ("a.jsonl", '{"evidence": ' + "[" * 200 + "]" * 200 + "}", "it is nested"),
    ],
    ids=lambda value: value[:30],
)
def test_a_bad_row_carries_its_error_and_the_others_are_read(read, name, bad, cause):
    good = "a,b,1" if name == "a.csv" else '{"evidence": "a", "answer": "b"}'
    first, middle, last = read(name, "\n".join(["evidence,answer,label" * (name == "a.csv"), good, bad, good]))
    assert (first["answer"], last["answer"], last.id, last.place) == ("b", "b", 3, f"{name}, row 4")
    assert str(middle.error).startswith(f"{name}, row 3: {cause}")
    with pytest.raises(InputError):
        middle["evidence"]


def test_columns_can_be_named_and_the_rest_are_kept(read):
    content = "docs,answer,Gold,incorrect answer\na,b,c,d\n"
    (row,) = read("a.csv", content, [EVIDENCE, ANSWER, INCORRECT_ANSWER], {"evidence": "docs", "answer": "gold"})
    assert row.values == {"evidence": "a", "answer": "c", "incorrect_answer": "d"}
    assert row.original == {"docs": "a", "answer": "b", "Gold": "c", "incorrect answer": "d"}
    with pytest.raises(InputError, match="has no column 'asked'"):
        read("a.csv", content, columns={"evidence": "docs", "question": "asked"})
    with pytest.raises(InputError, match="cannot set 'proof'"):
        read("a.csv", content, columns={"proof": "docs"})


def test_numbers_in_json_stay_as_typed(read):
    (row,) = read("a.jsonl", '{"id": 1.10, "evidence": {"version": 1.10, "fee": 1.5}, "answer": "a", "label": 1.00}')
    assert (row.id, row["evidence"], row["label"]) == ("1.10", {"version": "1.10", "fee": 1.5}, True)


def test_spaces_after_commas_do_not_break_quotes(read):
    assert read("a.csv", 'evidence, answer\na, "b, c"\n')[0]["answer"] == "b, c"


def test_one_object_with_nested_values_is_one_row(read):
    (row,) = read("a.json", '{"question": {"stem": "Why?"}}', [Field("question", parse=dict)])
    assert row["question"] == {"stem": "Why?"}


@pytest.mark.parametrize(
    "sentences", [['"Go," he said.', "So."], ['"It opens here', 'and closes here."'], ['"Hello."', "So."]]
)
def test_quotes_are_plain_text_in_tab_separated_corpora(read, sentences):
    content = "id\tevidence\tanswer\n" + "".join(f"1\t{sentence}\tb\n" for sentence in sentences)
    assert [row["evidence"] for row in read("mnli.txt", content)] == sentences


@pytest.mark.parametrize(
    ("cell", "value"),
    [
        ("['one' \"it's\"\n 'three']", ["one", "it's", "three"]),
        ("[{'text': 'a\\nb', 'id': None, 'ok': True}]", [{"text": "a\nb", "id": None, "ok": True}]),
        ('{"pulse": 104}', {"pulse": 104}),
        (
            "{'text': array(['a', 'b'],\n dtype=object), 'at': array([1, 2], dtype='<i8')}",
            {"text": ["a", "b"], "at": [1, 2]},
        ),
        ("[np.str_('a (b)'), nan]", ["a (b)", None]),
        (r"['C:\data', 'a\\d']", ["C:\\data", "a\\d"]),
        ("('a', 'b')", ["a", "b"]),
        ("[(0, 5), (7, 9)]", [[0, 5], [7, 9]]),
        ('("so to speak")', None),
        ("[1] Smith says so. [2]", None),
        ("[12]", None),
        ('["Quoted" words] and [more]', None),
        ("['a' 'b' ... 'z']", None),
    ],
)
def test_a_cell_is_a_list_only_when_it_spells_one(cell, value):
    assert parse_cell(cell) == (cell if value is None else value)


@settings(derandomize=True, max_examples=60, deadline=None, database=None)
@given(st.lists(st.text(st.characters(codec="utf-8"))))
def test_any_list_of_texts_survives_a_cell(texts):
    assert parse_cell(str(texts)) == parse_cell(json.dumps(texts)) == texts


@settings(derandomize=True, max_examples=60, deadline=None, database=None)
@given(st.lists(st.text('ab ,;"\n\té', min_size=1).filter(str.strip), min_size=1, max_size=4), st.sampled_from(",;"))
def test_any_text_survives_a_delimited_file(tmp_path_factory, texts, delimiter):
    path = tmp_path_factory.getbasetemp() / "any.csv"
    path.write_text(table([["evidence", "answer"], *([text, text] for text in texts)], delimiter=delimiter), "utf-8")
    assert [(row["evidence"], row["answer"]) for row in read_rows(path, FIELDS)] == [(text, text) for text in texts]


@pytest.mark.parametrize(
    ("value", "number_format", "shown"),
    [
        (7, "000", "007"),
        (1.1, "0.00", "1.10"),
        (1.126, "0.00", "1.126"),
        (1988, "General", "1988"),
        (0.1 + 0.2, "General", "0.3"),
        (0.07, "0%", "7%"),
        (1200, '"$"#,##0.00', "$1,200.00"),
        (-5, "0.0\\ [$€-407]", "-5.0 €"),
        (-5, "0.0;[Red]0.0", "-5.0"),
        (-300, '0 "CR";0 "DR"', "300 DR"),
        (-300, "#,##0_);(#,##0)", "(300)"),
        (-3, '"$"0;-"$"0', "-$3"),
        (0, '0;-0;"Free"', "Free"),
        (datetime.timedelta(hours=36, minutes=5), "[h]:mm", "36 hours 5 minutes"),
        (datetime.timedelta(minutes=90), "[mm]:ss", "90 minutes"),
        (5, '0 "mg"', "5 mg"),
        (0.00002, '0.00000 "g"', "0.00002 g"),
        (1_250_000, '$0.0,,"M"', "$1.25M"),
        (0.07, "[>0.5]0%;0.0%", "7.0%"),
        (1250, BUILTIN_FORMATS[44], "$1,250.00"),
        (CellRichText(TextBlock(InlineFont(strike=True), "90"), "60"), "General", "60"),
        (CellRichText("10", TextBlock(InlineFont(vertAlign="superscript"), "6")), "General", "10^6"),
        (5, 'General" kg"', "5 kg"),
        (21340001, "00000\\-0000", "02134-0001"),
        (datetime.datetime(2024, 3, 1), "mmm\\-yy", "March 2024"),
        (datetime.datetime(2024, 3, 1), "dd/mm/yyyy", "2024-03-01"),
    ],
)
def test_a_workbook_cell_reads_as_it_is_shown(read, value, number_format, shown):
    def edit(sheet):
        sheet["B2"].number_format = number_format

    assert read("a.xlsx", workbook([["evidence", "answer"], ["a", value]], edit=edit))[0]["answer"] == shown


def test_merged_cells_fill_their_rows_and_an_uncalculated_formula_is_no_empty_answer(read):
    grid = [["evidence", "answer"], ["shared", "a"], [None, "b"], [None, "=A2"]]
    rows = read("a.xlsx", workbook(grid, edit=lambda sheet: sheet.merge_cells("A2:A3")))
    assert [row.values["evidence"] for row in rows] == ["shared", "shared", ""]
    assert "row 4: answer is a formula with no saved result" in str(rows[2].error)


def test_every_sheet_with_the_columns_is_read(read):
    assert read("a.xlsx", workbook(GRID, GRID))[-1].place == "a.xlsx, sheet 'Sheet1', row 4"


def test_parquet_without_its_extra_says_how_to_install_it(read, monkeypatch):
    monkeypatch.setattr("importlib.util.find_spec", lambda name: None)
    with pytest.raises(MissingExtraError, match="parquet extra"):
        read("a.parquet", SAVED["rows.parquet"])


def test_a_row_past_the_limit_is_a_bad_row(read, monkeypatch):
    monkeypatch.setenv("FACTRAIL_MAX_ROW_MB", "1")
    rows = read("a.jsonl", LINES + json.dumps({"evidence": "x" * 3_000_000, "answer": "a"}) + "\n" + LINES)
    assert [row.number for row in rows if row.error] == [4]
    assert isinstance(rows[3].error, LimitError)
    assert "FACTRAIL_MAX_ROW_MB" in str(rows[3].error)


def test_files_made_to_fill_memory_are_refused_without_filling_it(read, monkeypatch):
    monkeypatch.setenv("FACTRAIL_MAX_ROW_MB", "1")
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", b" " * 20_000_000)
    bombs = {"a.jsonl.gz": gzip.compress(b"\n" * 1_000_000) * 50, "a.xlsx": stream.getvalue()}
    bombs["a.parquet.gz"] = gzip.compress(b"PAR1") + bombs["a.jsonl.gz"]
    tracemalloc.start()
    for name, content in bombs.items():
        with pytest.raises(LimitError, match="unpacks to over"):
            read(name, content)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 10_000_000


@pytest.mark.parametrize("evidence", ["x" * 2_000_000, [None] * 200_000], ids=["text", "list"])
def test_a_parquet_row_that_unpacks_past_the_limit_is_refused(read, monkeypatch, evidence):
    monkeypatch.setenv("FACTRAIL_MAX_ROW_MB", "1")
    with pytest.raises(LimitError, match=r"A row of a\.parquet"):
        read("a.parquet", parquet({"evidence": [evidence] * 2, "answer": ["a", "b"]}))


def test_a_document_past_the_limit_names_the_setting(read, monkeypatch):
    monkeypatch.setenv("FACTRAIL_MAX_FILE_MB", "1")
    with pytest.raises(LimitError, match="FACTRAIL_MAX_FILE_MB"):
        read("a.json", json.dumps(ROWS * 5000))


def test_a_quote_that_is_never_closed_names_the_lines_that_it_swallowed(read):
    first, rest = read("a.csv", 'evidence,answer\na,b\n"c,d\n' + "e,f\n" * 9)
    assert first["answer"] == "b"
    assert "Lines 3 to 12 were not read" in str(rest.error)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", "input,actual_output,retrieval_context,context\nWhy?,So.,One.|Two.,\n"),
        ("a.json", '[{"actual_output": "So.", "context": null, "retrieval_context": ["One.", "Two."]}]'),
    ],
)
def test_deepeval_s_exports_load_with_no_options(read, name, content):
    assert read(name, content)[0]["evidence"] == ["One.", "Two."]


def test_a_column_that_is_empty_at_first_is_a_rival_where_it_is_filled(read):
    rows = read("a.csv", "answer,context,passage\n" + "a,,b|c\n" * 30 + "a,b,c\n")
    assert rows[0]["evidence"] == "b|c"
    assert "more than one column" in str(rows[-1].error)


def test_parquet_values_that_python_lacks_come_as_they_are_shown(read):
    fields = {
        "price": pyarrow.array([19.99], pyarrow.float32()),
        "at": pyarrow.array([1_700_000_000_123_456_789], pyarrow.timestamp("ns")),
        "until": pyarrow.array([3_000_000], pyarrow.date32()),
        "tags": pyarrow.array([[("a", 1)]], pyarrow.map_(pyarrow.string(), pyarrow.int8())),
    }
    evidence = pyarrow.StructArray.from_arrays(list(fields.values()), list(fields))
    (row,) = read("a.parquet", parquet({"evidence": evidence, "answer": ["a"]}))
    assert row["evidence"] == {
        "price": 19.99,
        "at": "2023-11-14 22:13:20.123456789",
        "until": "10183-09-21",
        "tags": [["a", 1]],
    }


def workbook_with_shared_string(text, count):
    """Excel stores a repeated text once, where openpyxl repeats it."""
    kind = "application/vnd.openxmlformats-officedocument.spreadsheetml.sharedStrings+xml"
    rows = "".join(f'<row r="{n}"><c r="A{n}" t="s"><v>0</v></c></row>' for n in range(2, count + 2))
    additions = {"</sheetData>": rows, "</Types>": f'<Override PartName="/xl/strings.xml" ContentType="{kind}"/>'}
    stream = io.BytesIO()
    with (
        zipfile.ZipFile(io.BytesIO(workbook([["evidence", "answer", "label"]]))) as source,
        zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as target,
    ):
        for name in source.namelist():
            xml = source.read(name).decode()
            for end, addition in additions.items():
                xml = xml.replace(end, addition + end)
            target.writestr(name, xml)
        namespace = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
        target.writestr("xl/strings.xml", f'<sst xmlns="{namespace}"><si><t>{text}</t></si></sst>')
    return stream.getvalue()


def test_rows_that_share_one_long_cell_are_refused(read, monkeypatch):
    monkeypatch.setenv("FACTRAIL_MAX_ROW_MB", "1")
    text = "word " * 6000
    assert read("a.xlsx", workbook_with_shared_string(text, 2))[1]["evidence"] == text
    shared = {
        "a.xlsx": workbook_with_shared_string(text, 200),
        "a.parquet": parquet({"evidence": [text] * 200, "answer": ["a"] * 200}),
    }
    for name, content in shared.items():
        with pytest.raises(LimitError, match=r"unpacks to over 200 times.*FACTRAIL_MAX_ROW_MB"):
            read(name, content)


def test_a_value_that_is_a_column_s_name_does_not_make_its_row_the_header(tmp_path):
    (tmp_path / "a.csv").write_text("Source,Reply,Review\nIt rains.,It rains.,supported\n")
    with pytest.raises(InputError, match="found: Source, Reply, Review"):
        read_rows(tmp_path / "a.csv", [EVIDENCE, ANSWER, LABEL])
