import gzip
import io
import re
import subprocess
import sys
import zipfile
from datetime import timedelta

import openpyxl
import pytest

from factrail.errors import InputError, LimitError
from factrail.files.documents import read_document


@pytest.fixture
def read(tmp_path):
    def read(name, content, **options):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_document(tmp_path / name, **options)

    return read


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32"])
def test_text_comes_as_it_is_in_any_usual_encoding(read, encoding):
    text = "# Café\n\nZoë pays “£5” – <b>daily</b>.\n"
    assert read("a.md", text.replace("\n", "\r\n").encode(encoding)) == text


@pytest.mark.parametrize(
    ("text", "encoding"), [("€25 café", "cp1252"), ("Dvořák", "cp1250"), ("Москва", "cp1251"), ("Hi all", "utf-16-le")]
)
def test_another_encoding_is_refused_until_it_is_named(read, text, encoding):
    with pytest.raises(InputError, match=rf"a\.txt, line 1 is not UTF-8.*--encoding .*{encoding}"):
        read("a.txt", text.encode(encoding))
    assert read("a.txt", text.encode(encoding), encoding=encoding) == text


def test_a_byte_order_mark_outranks_the_option_and_an_unknown_encoding_is_refused(read):
    assert read("a.txt", "Dvořák".encode("utf-8-sig"), encoding="cp1252") == "Dvořák"
    with pytest.raises(InputError, match="'hex' is not a known encoding"):
        read("a.txt", "a", encoding="hex")


def test_the_encoding_option_lasts_for_one_command(cli, tmp_path):
    (tmp_path / "a.txt").write_text("Dvořák wrote nine symphonies.", "cp1250")
    assert cli("kb", "add", tmp_path / "kb", tmp_path / "a.txt", "--encoding", "cp1250").returncode == 0
    assert "Dvořák" in cli("kb", "export", tmp_path / "kb").stdout
    assert "cp1250 ('Dvořák" in cli("kb", "add", tmp_path / "kb", tmp_path / "a.txt").stderr


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_piped_answer_is_decoded_as_a_file_is_whatever_the_code_page(cli, monkeypatch, encoding):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO("It costs €25.".encode(encoding)), "cp1252"))
    assert '"text": "It costs \\u20ac25."' in cli("check", "-", "-e", "It costs €25.", "--json").stdout


def test_a_file_s_name_cannot_act_on_the_terminal(cli, tmp_path):
    assert "a\\x1b[2J\\n.txt does not exist" in cli("check", "Yes.", "-f", tmp_path / "a\x1b[2J\n.txt").stderr


def test_plain_text_loads_no_document_library(tmp_path):
    (tmp_path / "a.txt").write_text("Text.")
    code = (
        "import sys, factrail.cli, factrail.checking.checker; factrail.read_document(sys.argv[1]); print(*sys.modules)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", code, tmp_path / "a.txt"], text=True).split()
    assert {"playa", "selectolax", "openpyxl", "pyarrow", "cryptography"}.isdisjoint(loaded)


def test_markdown_keeps_its_offsets_without_its_comments_and_with_its_open_tasks_marked(read):
    text = "<!-- Old:\n\n$9 -->\nA <!-- b --> `<!-- c -->`\n- [ ] Audit\n- [x] Backup\n```\n<!-- d -->\n```\n"
    shown = read("a.md", text)
    assert " ".join(shown.split()) == "A `<!-- c -->` TODO: Audit - [x] Backup ``` <!-- d --> ```"
    assert (len(shown), shown.count("\n")) == (len(text), text.count("\n"))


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
        ("10<sup>3</sup> on the 4<sup>th</sup>: <del>$20</del>$15", "10^3 on the 4th: $15"),
        ("<pre>if a:\n  b</pre>", "```\nif a:\n  b\n```"),
        (
            "<table><caption>Plans</caption><tr><th>Plan<th>Fee<tr><td rowspan=2>A|B<td><p>$5<tr><td>$6</table>",
            "Plans\n\n| Plan | Fee |\n| --- | --- |\n| A\\|B | $5 |\n| A\\|B | $6 |",
        ),
        ("<table><tr><td><p>Menu<td><p>First.<p>Second.</table>", "Menu\n\nFirst.\n\nSecond."),
        ("<div>" * 5000 + "deep", "deep"),
        ("Seen &amp" + '<a b="' * 50_000, "Seen &"),
        ("<ul><li hidden>a<ul><li>b</ul><li>c</ul><div><span hidden>d</div><p>e<!-- f -->", "- c\n\ne"),
        ("<style>.a,.t{display:none}.t.on{display:block}.o{text-decoration:line-through}@media print{p{display:none}}"
         "</style><p class=a>a<p class='t on'>b <i class=o>c</i><p class=t>d", "b"),
        ("<body style='display:none'><p>See <a href='https://a.org/b'>this</a> <a href='#top'>up</a>.<sup>2</sup>",
         "See [this](https://a.org/b) up. [2]"),
        ("<li><input type=checkbox>Audit<li><input type=checkbox checked>Backup",
         "(not checked) Audit\n\n(checked) Backup"),
        ("<table><tr><th>Plan<th>A<th>B<th>C<tr><td>Pro<td><img alt=Yes><td><i aria-label=No></i>"
         "<td><svg><title>Soon</title></svg></table>",
         "| Plan | A | B | C |\n| --- | --- | --- | --- |\n| Pro | Yes | No | Soon |"),
        ("<table><tr><th rowspan=2>Room<th colspan=2>May<tr><th>Adult<th>Child<tr><td colspan=3>Annex"
         "<tr><td>Twin<td><s>8</s><td hidden>7<td>9</table>",
         "| Room | May Adult | May Child |\n| --- | --- | --- |\n| Annex |  |  |\n| Twin |  | 9 |"),
        ("<table><tr><th>Name<td>Acme<tr><th>City:<td>Bern</table>", "- Name: Acme\n- City: Bern"),
        ("<nav><a href=/>Home</a></nav><p role=navigation>Up<p>Text<footer><ul><li><a href=/t>Terms</a>"
         "<li>Run by <a href=/a>Ann</a><li><a href=tel:12>12</a></ul>", "Text\n\n- Run by Ann\n- [12](tel:12)"),
        ("<a href=#m>Skip</a><nav><main>Text", "Text"),
    ],
    ids=["scripts", "lists", "hidden", "marks", "code", "table", "layout", "depth", "endless-tag", "unclosed", "css",
         "links", "boxes", "icons", "stacked", "facts", "menus", "unclosed-menu"],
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
        (
            ",May,,June,\nVan,In,Out,In,Out\nA,1,2,3,4\n",
            "| Van | May In | May Out | June In | June Out |",
            "| A | 1 | 2 | 3 | 4 |",
        ),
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


def edited(book, old, new):
    """The workbook's file, with a change to its markup that openpyxl would not write."""
    plain, changed = io.BytesIO(), io.BytesIO()
    book.save(plain)
    with zipfile.ZipFile(plain) as source, zipfile.ZipFile(changed, "w") as target:
        for name in source.namelist():
            target.writestr(name, re.sub(old, new, source.read(name)))
    return changed.getvalue()


def test_a_japanese_date_is_no_number_and_a_strict_workbook_is_not_read_as_empty(read):
    book = openpyxl.Workbook()
    book.active.append(["Due", 45356])
    book.active["B1"].number_format = "mm-dd-yy"
    assert read("a.xlsx", edited(book, b'numFmtId="14"', b'numFmtId="31"')).startswith("| Due | 2024-03-05 |")
    with pytest.raises(InputError, match="Strict Open XML"):
        read("a.xlsx", edited(book, b"schemas.openxmlformats.org/officeDocument/2006", b"purl.oclc.org/ooxml"))


def test_a_second_table_on_a_sheet_has_its_own_header(tmp_path):
    book = openpyxl.Workbook()
    for row in ["Plan", "Fee"], ["Basic", 5], [], ["Pro", 9], [], ["Staff"], ["Name", "Age"], ["Ada", 41]:
        book.active.append(row)
    book.save(tmp_path / "a.xlsx")
    ending = "| Basic | 5 |\n| Pro | 9 |\n\nStaff\n\n| Name | Age |\n| --- | --- |\n| Ada | 41 |"
    assert read_document(tmp_path / "a.xlsx").endswith(ending)


def test_a_second_table_of_words_has_its_own_header(tmp_path):
    book = openpyxl.Workbook()
    for row in ["Plan", "Fee"], ["Basic", 5], ["Pro", 9], [], ["Name", "Role"], ["Ada", "Buyer"]:
        book.active.append(row)
    book.save(tmp_path / "a.xlsx")
    assert read_document(tmp_path / "a.xlsx").endswith("9 |\n\n| Name | Role |\n| --- | --- |\n| Ada | Buyer |")


def test_the_zero_that_stands_for_an_uncalculated_formula_is_no_evidence(read):
    def saved(calculation):
        book = openpyxl.Workbook()
        book.active.append(["Total", "=1-1"])
        book.calculation.fullCalcOnLoad = calculation
        return edited(book, b"<v ?/>|<v></v>", b"<v>0</v>")

    assert read("a.xlsx", saved(None)).startswith("| Total | 0 |")
    with pytest.raises(InputError, match="formula with no saved result"):
        read("a.xlsx", saved(True))


def test_a_sheet_s_merged_headers_name_each_of_their_columns(tmp_path):
    book = openpyxl.Workbook()
    for row in ["Hours"], ["Van", "May", None], [None, "Driven", "Idle"], ["A", timedelta(hours=36), 2]:
        book.active.append(row)
    for cells in "A1:C1", "A2:A3", "B2:C2":
        book.active.merge_cells(cells)
    book.save(tmp_path / "a.xlsx")
    expected = "Hours\n\n| Van | May Driven | May Idle |\n| --- | --- | --- |\n| A | 36 hours | 2 |"
    assert read_document(tmp_path / "a.xlsx") == expected


@pytest.mark.parametrize(
    "html", ["<div>" * 20_000, "<table><tr><td>a<td colspan=1000 rowspan=0>" + "b" * 999 + "<tr><td>c" * 99], ids=len
)
def test_a_page_that_would_take_too_long_is_refused(read, html):
    with pytest.raises(LimitError, match="limit of"):
        read("a.html", html)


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


def test_a_table_made_with_aria_roles_keeps_its_blank_cells(read):
    def row(role, *cells):
        return "<div role=rowgroup>\n<div role=row>" + "".join(f"<div role={role}>{cell}</div>\n" for cell in cells)

    rows = "</div></div>\n".join([row("columnheader", "Shop", "Sold", "Kept"), row("cell", "York", "", "9")])
    assert read("a.html", f"<div role=table>{rows}") == "| Shop | Sold | Kept |\n| --- | --- | --- |\n| York | | 9 |"


def test_a_sheet_s_text_box_gives_a_warning_and_its_data_bars_do_not(read, recwarn):
    book = openpyxl.Workbook()
    book.active.append(["Sold", 9])
    bars = b'<extLst><ext uri="{78C0D931-6437-407d-A8EE-F0AAD7539E65}"/></extLst></worksheet>'
    file, warnings = io.BytesIO(edited(book, b"</worksheet>", bars)), []
    with zipfile.ZipFile(file, "a") as archive:
        archive.writestr("xl/drawings/drawing1.xml", "<a:t>Provisional</a:t>")
    assert read("a.xlsx", file.getvalue(), warn=warnings.append).startswith("| Sold | 9 |")
    assert "has a text box that was not read" in warnings[0]
    assert not recwarn
