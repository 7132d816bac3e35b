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
        f"30 w 50 610 m 250 610 l S 1 g {WHITE}",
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


UNMAPPED = "/Subtype /Type0 /Encoding /Identity-H /DescendantFonts [<< /Subtype /CIDFontType2 /BaseFont /A >>]"
SUM, BOX = text(60, 600, "Pay 90 now", 10, "F3"), "84 597 12 12 re f"
QUAD = "/Rect [84 597 96 609] /QuadPoints [84 609 96 609 84 597 96 597]"


@pytest.mark.parametrize(
    ("page", "annotation"),
    [
        (f"{SUM} {BOX}", ""),
        (f"{SUM} 1 g {BOX}", ""),
        (f"{BOX} {SUM}", ""),
        (f"{SUM} /Drawing Do", ""),
        (SUM, f"<< /Subtype /Square /IC [0] {QUAD} >>"),
        (SUM, f"<< /Subtype /Highlight /C [0 0 0] {QUAD} >>"),
    ],
    ids=["black", "white", "black-on-black", "flattened", "annotation", "black-highlight"],
)
def test_text_that_a_box_hides_is_left_out_with_a_warning(read, capsys, page, annotation):
    assert read(page, drawing=BOX, entries=f"/Annots [{annotation}]") == "Pay now"
    assert "text that a box hides on page 1" in capsys.readouterr().err


@pytest.mark.parametrize(
    "page",
    [
        f"{SUM} 84 597 12 12 re S",
        f"{SUM} 0 0 50 50 re W n 1 g 0 0 600 800 re f",
        f"{SUM} 0 0 600 800 re 9 9 580 780 re f*",
        f"0 0 600 800 re f 1 g 9 9 580 780 re f 0 g {SUM}",
        f"{SUM} /Faint gs {BOX}",
        f"{SUM} /Marker gs /Drawing Do",
    ],
    ids=["outline", "clipped", "frame", "card-on-black", "translucent", "marker"],
)
def test_text_that_shows_despite_a_shape_is_read(read, page):
    states = b"/ExtGState << /Faint << /ca .4 >> /Marker << /BM /Multiply >> >> /XObject <<"
    assert read(pdf(page, drawing=f"1 1 0 rg {BOX}").replace(b"/XObject <<", states)) == "Pay 90 now"


def test_a_layer_that_is_switched_off_is_no_evidence(read):
    content = pdf(f"/OC /Old BDC {WHITE} EMC {text(60, 700, 'Pay 60')}", appended=[b"<< /Type /OCG >>"])
    content = content.replace(b"/XObject <<", b"/Properties << /Old 6 0 R >> /XObject <<")
    assert read(content) == "Pay 90\n\nPay 60"
    assert read(content.replace(b"/Catalog", b"/Catalog /OCProperties << /D << /OFF [6 0 R] >> >>")) == "Pay 60"


def test_a_watermark_does_not_break_the_table_under_it(read):
    assert read("".join(CELLS.values()) + ".8 g " + text(80, 670, "DRAFT", 70)) == TABLE + "\n\nDRAFT"


def test_an_accent_that_is_drawn_apart_joins_its_letter(read):
    assert read("BT /F3 10 Tf 60 700 Td [(Caf´) 600 (e opens)] TJ ET") == "Café opens"


def test_hebrew_comes_in_reading_order(read):
    font = "/Subtype /Type1 /BaseFont /Courier /Encoding << /Differences [1 /uni05D0 /uni05D1 /uni05D2] >>"
    assert read(text(60, 700, ".\3\2\1 1,250 \2\1", font="F4"), font=font) == "אב 1,250 אבג."


@pytest.mark.parametrize("rotation", [0, 90])
@pytest.mark.parametrize("kind", ["/Widget /FT /Tx /V", "/FreeText /Contents"])
def test_what_is_typed_onto_a_page_follows_its_label(read, kind, rotation):
    entries = f"/Rotate {rotation} /Annots [<< /Subtype {kind} (Ada) /Rect [100 495 200 512] >>]"
    assert read(text(60, 500, "Name:"), entries=entries) == "Name: Ada"


def test_a_scan_with_a_stamp_and_an_attachment_are_named(read, capsys):
    content = pdf(IMAGE.replace("200 0 0 50 50 580", "600 0 0 800 0 0") + " " + text(400, 20, "Scanned by Acme"))
    read(content.replace(b"/Catalog", b"/Catalog /Names << /EmbeddedFiles << /Names [(a) << >>] >> >>"))
    warnings = capsys.readouterr().err
    assert "little text on page 1" in warnings
    assert "attachments that were not read" in warnings


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (pdf(WHITE, WHITE).rpartition(b"endstream")[0], "its end is missing"),
        (b"<html>Please sign in.", "no real .pdf file"),
        (pdf(WHITE).replace(b"/Catalog", b"/Catalog /NeedsRendering true"), "XFA form"),
        (pdf(text(60, 700, "ABCD", font="F4"), font=UNMAPPED), "Run OCR"),
    ],
    ids=["cut-short", "web-page", "xfa", "unmapped-font"],
)
def test_a_file_that_would_be_read_in_part_or_as_nonsense_is_refused(read, content, cause):
    with pytest.raises(InputError, match=cause):
        read(content)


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


def test_a_place_where_a_word_could_have_been_hyphenated_leaves_no_mark(read):
    soft = f"/Span << /ActualText <FEFF00AD> >> BDC {text(84, 700, ' ', 10, 'F3')} EMC "
    assert read(text(60, 700, "main", 10, "F3") + soft + text(84, 700, "tenance", 10, "F3")) == "maintenance"


def test_a_justified_line_is_whole_where_capitals_meet(read):
    assert read("9 Tw " + text(60, 700, "It funds the North Sea Programme.")) == "It funds the North Sea Programme."


def test_a_sentence_runs_on_in_a_narrow_column_and_in_double_spacing(read):
    narrow = ["The tenant has signed a", "lease that is altogether", "worth approximately", "9,500 pounds a year."]
    assert read(lines(*narrow)) == " ".join(narrow)
    spaced = [
        "The yearly audit of the stores was",
        "signed off in the spring by old Dr.",
        "Okafor and his two assistants.",
    ]
    assert read("".join(text(60, 700 - 26 * n, line) for n, line in enumerate(spaced))) == " ".join(spaced)


def test_a_roman_numeral_stays_with_its_item(read):
    page = row(700, "ii)", "Doors", step=25) + row(686, "iii)", "Gutters", step=25)
    assert read(page) == "ii) Doors\n\niii) Gutters"


def row(y, *cells, step=120):
    return "".join(lines(*cell.split("\n"), x=60 + step * n, y=y) for n, cell in enumerate(cells) if cell)


def test_a_tall_cell_does_not_start_a_column(read):
    tall = "\n".join(["Mend the", *["old roof"] * 12])
    page = row(700, "Item", "Task", "Owner") + row(680, "1", tall, "") + row(480, "2", tall, "Clerk")
    rules = "".join(f"50 {y} m 420 {y} l S " for y in (714, 694, 494, 300))
    task = tall.replace("\n", " ")
    assert read(page + rules).splitlines()[2:] == [f"| 1 | {task} |  |", f"| 2 | {task} | Clerk |"]


@pytest.mark.parametrize("rest", ["roof", "Street"])
def test_a_row_that_a_page_break_cuts_is_joined(read, rest):
    header = row(700, "Item", "Task", "Cost")
    first = header + row(680, "A", "Mend\nthe old\nHigh", "40")
    second = header + row(680, "", rest, "") + row(660, "B", "Paint", "15")
    assert read(first, second).splitlines()[2:] == [f"| A | Mend the old High {rest} | 40 |", "| B | Paint | 15 |"]


def test_centred_headers_stay_over_their_cells_when_a_column_is_blank(read):
    header = "".join(text(85 + 120 * n, 700, name) for n, name in enumerate(["Code", "Bin", "Count", "Value"]))
    page = header + row(680, "K1", "A", "", "12") + row(660, "K2", "B", "", "15")
    assert read(page).splitlines()[::2] == ["| Code | Bin | Count | Value |", "| K1 | A |  | 12 |"]


@pytest.mark.parametrize("count", [4, 20])
def test_columns_of_text_under_a_table_are_no_part_of_it(read, count):
    column = ["and the barges went through the lock"] * count
    content = read("".join(CELLS.values()) + lines(*column, y=645) + lines(*column, x=290, y=645))
    assert content.startswith(TABLE + "\n\nand the barges")
    assert content.count("|") == TABLE.count("|")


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


def row_at(y, cells, size=11):
    return "".join(text(x, y, words, size) for x, words in cells.items())


def test_numbers_aligned_right_stay_under_headers_aligned_left(read):
    rows = [
        {60: "Name", 160: "Mon", 260: "Tue"},
        {60: "Ada", 250: "8", 350: "6"},
        {60: "Ben", 160: "Off", 260: "Sick"},
    ]
    page = "".join(row_at(700 - 15 * number, cells) for number, cells in enumerate(rows))
    assert read(page) == "| Name | Mon | Tue |\n| --- | --- | --- |\n| Ada | 8 | 6 |\n| Ben | Off | Sick |"


def test_credits_and_debits_keep_their_columns_on_a_page_with_no_header(read):
    page = row_at(700, {60: "Rent", 160: "800", 360: "200"}) + row_at(685, {60: "Wages", 260: "900", 360: "1100"})
    assert read(page).endswith("| Wages |  | 900 | 1100 |")


def test_an_address_beside_a_date_is_no_part_of_the_table_under_them(read):
    above = lines("Bill to", "Acme Ltd", y=742) + lines("Date: 3 May", "Order: 88213", x=300, y=742)
    assert read(above + "".join(CELLS.values())) == f"Bill to\n\nAcme Ltd\n\nDate: 3 May\n\nOrder: 88213\n\n{TABLE}"


def test_large_figures_stay_under_their_small_labels(read):
    page = row_at(700, {60: "Orders", 200: "Refunds", 340: "Staff"}) + row_at(670, {60: "84", 200: "3", 340: "9"}, 24)
    assert read(page) == "| Orders | Refunds | Staff |\n| --- | --- | --- |\n| 84 | 3 | 9 |"


def test_a_long_line_just_under_a_ruled_table_is_no_part_of_its_last_cell(read):
    note = "The shop in York was closed for most of the year, and so it sold nothing to anyone at all."
    assert read("".join(CELLS.values()) + "55 664 m 400 664 l S " + text(55, 653, note)) == f"{TABLE}\n\n{note}"


def test_a_thick_line_is_a_band_under_text_and_a_cover_over_it(read):
    band, words = "q 24 w 0 0 .5 RG 50 704 m 300 704 l S Q ", f"q 1 g {text(60, 700, 'Payslip')} Q "
    assert read(band + words + text(60, 600, "Net pay")) == "Payslip\n\nNet pay"
    assert read(text(60, 700, "Secret") + band + text(60, 600, "Net pay")) == "Net pay"


@pytest.mark.parametrize(("cells", "tables"), [(("Item", "Units", "Price"), 2), (("Hull", "Shut", "Shut"), 1)])
def test_a_row_of_names_after_a_blank_row_heads_another_table(read, cells, tables):
    rows = {652: ("Bath", "77", "5"), 620: cells, 604: ("Desk", "40", "95")}
    below = "".join(row_at(y, dict(zip((60, 180, 300), row, strict=True))) for y, row in rows.items())
    assert read("".join(CELLS.values()) + below).count("| --- | --- | --- |") == tables


@pytest.mark.parametrize(("cells", "tables"), [(("Bath", "770", "5"), 1), (("Town", "2024", "2025"), 2)])
def test_a_table_goes_on_after_a_wide_gap_unless_a_header_follows(read, cells, tables):
    rows = {652: ("Hull", "310", "7"), 600: cells, 584: ("Ely", "400", "9")}
    below = "".join(row_at(y, dict(zip((60, 180, 300), row, strict=True))) for y, row in rows.items())
    assert read("".join(CELLS.values()) + below).count("| --- | --- | --- |") == tables
