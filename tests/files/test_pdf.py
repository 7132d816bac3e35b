import random
import zlib
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pdf_files import lines, pdf, text

import factrail
from factrail.errors import InputError, LimitError
from factrail.files.pages import page_at

SAMPLES = Path(__file__).with_name("samples")
LEFT = ["The east lock was rebuilt in", "1961 and takes barges of up to", "300 tonnes on weekdays."]
RIGHT = ["The west lock was closed in", "1987 and now serves as a dock", "for the county's two dredgers."]
GRID = [["Shop", "Sold", "Returned"], ["Leeds", "140", "12"], ["York", "", "9"]]
TABLE = "| Shop | Sold | Returned |\n| --- | --- | --- |\n| Leeds | 140 | 12 |\n| York |  | 9 |"
CELLS = {
    (row, column): text(60 + 120 * column, 700 - 16 * row, cell)
    for row, cells in enumerate(GRID)
    for column, cell in enumerate(cells)
}


@pytest.fixture
def read(tmp_path):
    def read(*pages, **options):
        (tmp_path / "a.pdf").write_bytes(pages[0] if isinstance(pages[0], bytes) else pdf(*pages, **options))
        return factrail.read_document(tmp_path / "a.pdf")

    return read


def raised(before, mark, after):
    return f"BT /F1 11 Tf 60 700 Td ({before}) Tj /F1 7 Tf 4 Ts ({mark}) Tj /F1 11 Tf 0 Ts ({after}) Tj ET"


@pytest.mark.parametrize(
    ("page", "expected"),
    [
        (raised("It has 31", "4", " beds."), "It has 31 [4] beds."),
        (raised("It covers 31 km", "2", " in all."), "It covers 31 km^2 in all."),
        (raised("It has 31 beds.", "4", " All are new."), "It has 31 beds. [4] All are new."),
        (raised("On the 4", "th", " of May"), "On the 4th of May"),
        (text(60, 700, "Pay 1100 now") + text(60.3, 700.2, "Pay 1100 now"), "Pay 1100 now"),
        (text(60, 700, "Pay 80 65 now", 10, "F3") + "84 703 m 96 703 l S", "Pay 65 now"),
        (text(60, 700, "Pay 80 now", 10, "F3") + "84 698 m 96 698 l S", "Pay 80 now"),
        (text(60, 700, "10") + text(76, 700, "20"), "10 20"),
        (text(60, 700, "Seen") + text(60, 900, "Off the page") + text(900, 700, "Beside it"), "Seen"),
        (f"/Span << /ActualText (ffi) >> BDC {text(60, 700, 'X')} EMC", "ffi"),
        (f"q 0 1 -1 0 600 0 cm {lines(*LEFT, y=500)} Q", " ".join(LEFT)),
        (f"{lines(*LEFT)} q .7 .7 -.7 .7 90 650 cm {text(0, 0, 'COPY')} Q", " ".join(LEFT) + "\n\nCOPY"),
    ],
    ids=[
        "mark",
        "unit",
        "note",
        "ordinal",
        "twice",
        "struck",
        "underlined",
        "apart",
        "outside",
        "actual",
        "sideways",
        "stamp",
    ],
)
def test_words_come_as_they_are_seen(read, page, expected):
    assert read(page) == expected


WHITE = text(60, 600, "Pay 90")
IMAGE = "q 200 0 0 50 50 580 cm BI /W 1 /H 1 /BPC 8 /CS /G /F /AHx ID 40> EI Q"


@pytest.mark.parametrize(
    "hidden",
    [
        f"1 g {WHITE}",
        f"1 1 .99 rg {WHITE}",
        f"0 0 0 0 k {WHITE}",
        f"1 g 0 0 600 800 re f {WHITE}",
        f"50 500 200 50 re f 50 580 200 50 re S 1 g {WHITE}",
        f"3 Tr {WHITE}",
        text(60, 801, "Pay 90"),
    ],
    ids=["grey", "rgb", "cmyk", "on-white", "beside-a-fill", "unpainted", "above-the-page"],
)
def test_text_that_cannot_be_seen_is_no_evidence(read, hidden):
    assert read(f"q {hidden} Q {text(60, 700, 'Pay 60')}") == "Pay 60"


@pytest.mark.parametrize(
    "page",
    [
        f"0 0 .4 rg 50 580 200 50 re f 1 g {WHITE}",
        f"30 w 50 604 m 250 604 l S 1 g {WHITE}",
        f"{IMAGE} 1 g {WHITE}",
        f"{IMAGE} 3 Tr {WHITE}",
        f"q 3 Tr {WHITE} Q {IMAGE}",
        f"1 g 2 Tr {WHITE}",
        f"/Separation cs 1 scn {WHITE}",
    ],
    ids=["fill", "thick-line", "image", "ocr", "ocr-under-the-scan", "outlined", "spot-colour"],
)
def test_white_text_on_a_background_and_the_text_of_a_scan_are_read(read, page):
    assert read(page) == "Pay 90"


def test_white_text_is_read_on_a_page_with_a_gradient(read):
    gradient = b"<< /Subtype /Form /BBox [0 0 600 800] /Resources << /Shading << /S << >> >> >> /Length 5 >>"
    content = pdf(f"/Drawing Do 1 g {WHITE}", appended=[gradient + b"\nstream\n/S sh\nendstream"])
    assert read(content.replace(b"/Drawing 3 0 R", b"/Drawing 6 0 R")) == "Pay 90"


def test_what_is_cropped_off_the_page_is_no_evidence(read):
    page = text(200, 600, "Pay 60 now or 90", 10, "F3") + text(60, 750, "Proof 3") + text(60, 500, "Name:")
    field = "/Annots [<< /Subtype /Widget /FT /Tx /V (Ada) /Rect [100 495 200 512] >>]"
    assert read(page, entries=f"/CropBox [0 0 263 700] {field}") == "Pay 60 now\n\nName: Ada"


def test_columns_are_read_one_after_the_other_however_they_were_drawn(read):
    by_rows = "".join(
        lines(a, y=700 - 14 * n) + lines(b, x=320, y=700 - 14 * n)
        for n, (a, b) in enumerate(zip(LEFT, RIGHT, strict=True))
    )
    assert read(by_rows) == read(lines(*LEFT) + lines(*RIGHT, x=320)) == f"{' '.join(LEFT)}\n\n{' '.join(RIGHT)}"


def test_a_table_keeps_its_blank_cells_and_goes_on_over_the_page(read):
    whole = "".join(CELLS.values())
    assert read(whole) == TABLE
    assert read(whole, whole.replace("Leeds", "Hull")) == TABLE + "\n| Hull | 140 | 12 |\n| York |  | 9 |"


@pytest.mark.parametrize("count", [3, 14])
def test_a_table_that_was_drawn_by_columns_is_a_table(read, count):
    names, sums = [f"Shop {chr(65 + n)}" for n in range(count)], [str(n * 7) for n in range(count)]
    rows = read(lines("Shop", *names) + lines("Sold", *sums, x=200)).splitlines()
    assert rows[2:] == [f"| {name} | {sold} |" for name, sold in zip(names, sums, strict=True)]


def test_labels_keep_their_values_however_those_are_aligned(read):
    facts = [("Owner", 200, "Ada Byrne"), ("City", 200, "Bern"), ("Rent", 500, "900")]
    page = "".join(
        text(60, 700 - 16 * n, name) + text(x, 700 - 16 * n, value) for n, (name, x, value) in enumerate(facts)
    )
    assert read(page) == "- Owner: Ada Byrne\n- City: Bern\n- Rent: 900"


def test_lines_are_joined_and_only_the_hyphens_of_hyphenation_go(read):
    page = lines(
        "A well-known rule lets every customer of the inter-",
        "national shop return goods to any branch within 10-",
        "20 days.",
        "The second paragraph mentions that same rather well-",
        "known rule.",
        "- Keep the receipt.",
    )
    assert read(page).split("\n\n") == [
        "A well-known rule lets every customer of the international shop return goods to any branch within 10-20 days.",
        "The second paragraph mentions that same rather well-known rule.",
        "- Keep the receipt.",
    ]


def test_a_sentence_runs_past_footnotes_page_numbers_and_running_headers(read):
    first = text(60, 770, "Club rules") + lines("Members who lose a locker key must pay a charge of", y=200)
    second = text(60, 770, "Club rules") + lines("18 pounds.", "Guests swim free.")
    content = read(first + text(60, 120, "1 Since May.", 8) + text(300, 30, "41"), second + text(300, 30, "42"))
    assert content.split("\n\n") == [
        "Club rules",
        "Members who lose a locker key must pay a charge of 18 pounds.",
        "1 Since May.",
        "Guests swim free.",
    ]
    assert [page_at(content, content.index(word)) for word in ("Members", "18", "Guests", "Since")] == [1, 2, 2, 1]


def test_values_in_the_margins_are_not_taken_for_page_numbers(read):
    content = read(*(lines("The bill.") + text(60, 40, f"Total {sum}") + text(60, 770, str(sum)) for sum in (25, 40)))
    assert (content.count("25"), content.count("40")) == (2, 2)


def test_the_values_of_a_form_follow_their_labels(read):
    fields = [
        "/FT /Tx /V (Ada Byrne) /Rect [200 695 320 712]",
        "/FT /Btn /AS /Off /Rect [200 595 212 607]",
        "/FT /Ch /V (2) /Opt [[(1) (Gold)] [(2) (Silver)]] /Rect [200 495 320 512]",
        "/FT /Tx /V (Unseen) /F 2 /Rect [200 395 320 412]",
    ]
    widgets = "".join(f"<< /Subtype /Widget {field} >>" for field in fields)
    page = text(60, 700, "Name:") + text(60, 600, "Smoker:") + text(60, 500, "Plan:")
    assert read(page, entries=f"/Annots [{widgets}]") == "Name: Ada Byrne\n\nSmoker: (not checked)\n\nPlan: Silver"


@settings(derandomize=True, deadline=None, max_examples=60, database=None)
@given(
    st.lists(
        st.tuples(st.integers(0, 3), st.integers(0, 12), st.integers(1, 4)),
        min_size=1,
        unique_by=lambda place: place[:2],
    )
)
def test_no_layout_loses_a_word(tmp_path_factory, places):
    phrases = [" ".join(f"w{n}x{k}z" for k in range(count)) for n, (_, _, count) in enumerate(places)]
    page = "".join(text(20 + 145 * x, 600 - 9 * y, words, 8) for (x, y, _), words in zip(places, phrases, strict=True))
    path = tmp_path_factory.getbasetemp() / "any.pdf"
    path.write_bytes(pdf(page))
    content = factrail.read_document(path)
    assert [words for words in phrases if words not in content] == []


@pytest.mark.parametrize("name", ["libreoffice.pdf", "chromium.pdf", "libreoffice.docx"])
def test_a_document_that_a_real_program_saved_comes_back_whole(name):
    content = factrail.read_document(SAMPLES / name)
    expected = (SAMPLES / "expected.txt").read_text("utf-8").splitlines()
    assert [line for line in expected if line not in content] == []
    assert sorted(expected, key=content.index) == expected


def test_a_citation_and_a_fact_name_their_page(read, checker, tmp_path):
    content = read(lines("The gym opens at six."), lines("The pool is 25 metres long."))
    verdict = checker.check("The pool is 25 metres long.", content)
    assert verdict.to_dict()["claims"][0]["citations"][0]["page"] == 2
    with factrail.KnowledgeBase(tmp_path / "kb") as base:
        assert base.add(tmp_path / "a.pdf").added[1].position == "page 2, paragraph 2"


def test_pages_without_text_are_named(read, capsys):
    assert read(lines("Some text."), "", "") == "Some text."
    assert "no text on pages 2, 3" in capsys.readouterr().err


def test_a_pdf_that_cannot_be_read_says_why(read, tmp_path):
    with pytest.raises(InputError, match="probably a scan"):
        read("")
    with pytest.raises(InputError, match="is encrypted"):
        factrail.read_document(SAMPLES / "user-password.pdf")
    whole = pdf(lines(*LEFT))
    start = whole.rindex(b"\nstream\n") + 10
    for content in b"%PDF-1.4 and no more", whole[:start] + b"\xff" * 8 + whole[start + 8 :]:
        (tmp_path / "a.pdf").write_bytes(content)
        with pytest.raises(InputError, match="damaged or incomplete PDF"):
            factrail.read_document(tmp_path / "a.pdf")


def test_an_owner_password_does_not_stop_reading():
    assert factrail.read_document(SAMPLES / "owner-password.pdf") == "The gym opens at six."


def test_pages_that_share_a_heavy_drawing_are_refused(read):
    numbers = random.Random(0)
    drawing = "".join(f"{numbers.randrange(600)} 0 m 5 9 l S\n" for _ in range(20_000))
    for pages in ["/Drawing Do"] * 100, ["/Drawing Do " * 100]:
        with pytest.raises(LimitError, match=r"over 30 times its size.*FACTRAIL_MAX_ROW_MB"):
            read(*pages, drawing=drawing)


def packed_twice(size):
    packed = zlib.compress(zlib.compress(b" " * size, 1))
    return b"<< /Filter [/FlateDecode /FlateDecode] /Length %d >>\nstream\n%b\nendstream" % (len(packed), packed)


@pytest.mark.parametrize("part", ["ToUnicode", "widths"])
def test_a_font_that_would_fill_the_memory_is_refused_and_the_next_file_is_read(read, monkeypatch, part):
    monkeypatch.setenv("FACTRAIL_MAX_ROW_MB", "1")
    widths = "<< /Subtype /CIDFontType2 /BaseFont /A /CIDSystemInfo << >> /FontDescriptor << >> /W [0 2000000000 5] >>"
    fonts = {
        "ToUnicode": "/Subtype /Type1 /BaseFont /Helvetica /ToUnicode 6 0 R",
        "widths": f"/Subtype /Type0 /Encoding /Identity-H /DescendantFonts [{widths}]",
    }
    with pytest.raises(LimitError, match=r"a\.pdf takes too much memory or time.*FACTRAIL_MAX_ROW_MB"):
        read(text(60, 700, "Open", font="F4"), font=fonts[part], appended=[packed_twice(100 << 20)])
    assert read(text(60, 700, "Open")) == "Open"
