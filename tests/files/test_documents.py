import gzip
from pathlib import Path

import openpyxl
import pypdf
import pytest
from pypdf.generic import DecodedStreamObject, DictionaryObject, NameObject

from factrail.errors import InputError, LimitError
from factrail.files.documents import read_document
from factrail.files.formats.html import html_to_markdown


@pytest.fixture
def read(tmp_path):
    def read(name, content, **options):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_document(tmp_path / name, **options)

    return read


def write_pdf(path, *pages, password=None):
    def dictionary(**entries):
        return DictionaryObject({NameObject(f"/{key}"): value for key, value in entries.items()})

    writer = pypdf.PdfWriter()
    font = dictionary(Type=NameObject("/Font"), Subtype=NameObject("/Type1"), BaseFont=NameObject("/Helvetica"))
    for lines in pages:
        page, content = writer.add_blank_page(600, 800), DecodedStreamObject()
        page[NameObject("/Resources")] = dictionary(Font=dictionary(F1=font))
        content.set_data(f"BT /F1 11 Tf 14 TL 50 750 Td {''.join(f'({line}) Tj T* ' for line in lines)} ET".encode())
        page.replace_contents(content)
    if password:
        writer.encrypt(password, algorithm="RC4-128")
    writer.write(path)
    return path


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_text_comes_as_it_is_in_any_usual_encoding(read, encoding):
    text = "# Café\n\nZoë pays “£5” – <b>daily</b>.\n"
    assert read("a.md", text.replace("\n", "\r\n").encode(encoding)) == text


@pytest.mark.parametrize(
    "text", ["€", "£5 – “x”…", "½ °C ± 5µg m²", "CAFÉ” a\xa0b", "¿Qué?", "Größe, ação", "It’s Acme®"]
)
def test_a_few_signs_of_windows_1252_are_enough(read, text):
    assert read("a.txt", text.encode("cp1252")) == text


@pytest.mark.parametrize(
    ("text", "encoding"),
    [("café, it’s naïve", "mac_roman"), ("Zażółć jaźń", "cp1250"), ("東京は首都です", "shift_jis")],
)
def test_other_code_pages_are_refused_and_not_misread(read, text, encoding):
    with pytest.raises(InputError, match="Save the file as UTF-8"):
        read("a.txt", text.encode(encoding))


def test_json_comes_as_its_value(read):
    assert read("a.json", '{"pulse": 104, "notes": [NaN,],}') == {"pulse": 104, "notes": [None]}
    assert read("a.json", '{"versions": [1.10, 1.1]}') == {"versions": ["1.10", 1.1]}
    assert read("a.jsonl.gz", gzip.compress(b'{"a": 1}\n{"a": 2}\n')) == [{"a": 1}, {"a": 2}]
    with pytest.raises(InputError, match=r"a\.json: it is not valid JSON"):
        read("a.json", '{"pulse": }')


@pytest.mark.parametrize(
    ("html", "text"),
    [
        ("<style>p {}</style><h2>Fees</h2><p>Cod &amp;\n <b>chips</b><script>x=1</script>.", "## Fees\n\nCod & chips."),
        ("<ol start=3><li><p>one<ul><li>a<li>b</ul><li>two</ol><p>End", "3. one\n    - a\n    - b\n4. two\n\nEnd"),
        ("<div hidden><div>no</div>no</div><p style='display: none'>no<p>yes<br>too", "yes\ntoo"),
        ("10<sup>3</sup> on the 4<sup>th</sup>: <del>$20</del>$15", "10^3 on the 4th: ~~$20~~ $15"),
        ("<pre>if a:\n  b</pre>", "```\nif a:\n  b\n```"),
        (
            "<table><caption>Plans</caption><tr><th>Plan<th>Fee<tr><td rowspan=2>A|B<td><p>$5<tr><td>$6</table>",
            "Plans\n\n| Plan | Fee |\n| --- | --- |\n| A\\|B | $5 |\n| A\\|B | $6 |",
        ),
        ("<table><tr><td><p>Menu<td><p>First.<p>Second.</table>", "Menu\n\nFirst.\n\nSecond."),
        ("<div>" * 5000 + "deep", "deep"),
        ("Seen &amp" + '<a b="' * 50_000, "Seen &"),
    ],
    ids=["scripts", "lists", "hidden", "marks", "code", "table", "layout", "depth", "endless-tag"],
)  # fmt: skip
def test_html_comes_as_what_a_reader_sees(read, html, text):
    assert read("a.html", html) == text


def test_html_is_known_by_its_content_and_read_in_the_encoding_that_it_declares(read):
    assert read("page", '<html><meta charset="windows-1251"><p>Москва'.encode("cp1251")) == "Москва"


def test_a_table_comes_as_markdown_under_its_title(read):
    expected = "Fees, 2024\n\n|  | Fee | Code |\n| --- | --- | --- |\n| Basic | 1,50 | 007 |\n| Pro plus | 3 | NA |"
    assert read("a.csv", 'Fees, 2024\n\n;Fee;Code\nBasic;1,50;007\n"Pro\nplus";3;NA\n') == expected


@pytest.mark.parametrize(
    ("content", "header", "row"),
    [
        ("Plan;Fee, net\nBasic;1,50\nPro;2,50\n", "| Plan | Fee, net |", "| Pro | 2,50 |"),
        ("Plan,Fee,\nBasic,5,new\nPro,6,old\n", "| Plan | Fee |  |", "| Pro | 6 | old |"),
        ("Sales, by year\nRegion,2023,2024\nNorth,5,6\n", "| Region | 2023 | 2024 |", "| North | 5 | 6 |"),
    ],
)
def test_the_header_and_the_delimiter_of_a_table_are_found(read, content, header, row):
    lines = read("a.csv", content).splitlines()
    assert (next(line for line in lines if line.startswith("|")), lines[-1]) == (header, row)


def test_a_formula_with_no_result_is_no_evidence(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Total", "=1+1"])
    book.save(tmp_path / "a.xlsx")
    with pytest.raises(InputError, match="row 1: a cell is a formula with no saved result"):
        read_document(tmp_path / "a.xlsx")


def test_an_endless_paragraph_is_refused_before_it_ends():
    with pytest.raises(LimitError):
        list(html_to_markdown(["<p>", "word " * 100, None], Path("a.html"), 100))


def test_a_row_that_would_shift_its_columns_is_refused(read):
    with pytest.raises(InputError, match="row 3: it has 3 cells but the header has 2"):
        read("a.csv", "Plan,Fee\nBasic,$5\nPro,$1,200\n")


def test_each_sheet_of_a_workbook_is_a_table(tmp_path):
    book = openpyxl.Workbook()
    for sheet in book.active, book.create_sheet("Old"):
        sheet.append(["Plan", "Fee"])
        sheet.append([sheet.title, 5])
    book.save(tmp_path / "a.xlsx")
    assert read_document(tmp_path / "a.xlsx").endswith(
        "| Sheet | 5 |\n\n## Old\n\n| Plan | Fee |\n| --- | --- |\n| Old | 5 |"
    )


def test_the_lines_of_a_pdf_are_joined_into_paragraphs(tmp_path):
    first = [
        "Refunds",
        "A well-known rule lets every customer of the inter-",
        "national shop return goods to any branch within 10-",
        "20 days.",
        "The second paragraph mentions that same rather well-",
        "known rule, and it runs over the page to reach",
        "1",
    ]
    assert read_document(write_pdf(tmp_path / "a.pdf", first, ["Berlin.", "- Keep the receipt."])).split("\n\n") == [
        "Refunds",
        "A well-known rule lets every customer of the international shop return goods to any branch within 10-20 days.",
        "The second paragraph mentions that same rather well-known rule, and it runs over the page to reach Berlin.",
        "- Keep the receipt.",
    ]


def test_pages_without_text_are_named(tmp_path, capsys):
    assert read_document(write_pdf(tmp_path / "a.pdf", ["Some text."], [], [])) == "Some text."
    assert "no text on pages 2, 3" in capsys.readouterr().err


def test_a_pdf_that_cannot_be_read_says_why(tmp_path, read):
    with pytest.raises(InputError, match="probably a scan"):
        read_document(write_pdf(tmp_path / "a.pdf", []))
    with pytest.raises(InputError, match="is encrypted"):
        read_document(write_pdf(tmp_path / "a.pdf", ["Text."], password="secret"))
    with pytest.raises(InputError, match="damaged PDF"):
        read("a.pdf", b"%PDF-1.4 and no more")


@pytest.mark.parametrize(
    ("name", "unit"), [("a.txt", "word "), ("a.html", "<p>word"), ("a.csv", "a,b\n"), ("a.json", "[1] ")]
)
def test_evidence_past_the_limit_is_refused(read, name, unit):
    with pytest.raises(LimitError, match=r"100 characters.*--max-evidence-chars"):
        read(name, unit * 1000, max_chars=100)


def test_what_is_no_file_is_refused(tmp_path):
    with pytest.raises(InputError, match="is a folder"):
        read_document(tmp_path)
    with pytest.raises(InputError, match="does not exist"):
        read_document(tmp_path / "absent.txt")
