import zipfile
from base64 import b64encode
from email.message import EmailMessage

import pytest

from factrail import InputError, KnowledgeBase, LimitError, read_document


def run(text, properties=""):
    return f"<w:r><w:rPr>{properties}</w:rPr><w:t>{text}</w:t></w:r>"


def paragraph(*runs, properties=""):
    return f"<w:p><w:pPr>{properties}</w:pPr>{''.join(runs)}</w:p>"


def item(text, level=0):
    return paragraph(run(text), properties=f'<w:numPr><w:ilvl w:val="{level}"/><w:numId w:val="1"/></w:numPr>')


def row(*cells):
    return (
        "<w:tr>"
        + "".join(f"<w:tc><w:tcPr>{merge}</w:tcPr>{paragraph(run(text))}</w:tc>" for text, merge in cells)
        + "</w:tr>"
    )


@pytest.fixture
def word(tmp_path):
    def write(body, **parts):
        with zipfile.ZipFile(tmp_path / "a.docx", "w", zipfile.ZIP_DEFLATED) as archive:
            for name, xml in {"document": f"<w:body>{body}</w:body>", **parts}.items():
                archive.writestr(f"word/{name}.xml", f'<w:{name} xmlns:w="urn:w">{xml}</w:{name}>')
        return tmp_path / "a.docx"

    return write


def test_tracked_changes_are_accepted_and_hidden_text_is_left_out(word):
    runs = [
        run("Pay "),
        f"<w:del>{run('10')}</w:del><w:moveFrom>{run('11')}</w:moveFrom><w:ins>{run('20')}</w:ins>",
        run("30", "<w:vanish/>") + run("40", "<w:dstrike/>") + run("50", '<w:rStyle w:val="Old"/>'),
        run(" by ", '<w:strike w:val="0"/>') + f'<w:fldSimple w:instr="REF due">{run("May")}</w:fldSimple>',
    ]
    styles = '<w:style w:styleId="Old"><w:rPr><w:strike/></w:rPr></w:style>'
    assert read_document(word(paragraph(*runs), styles=styles, comments=paragraph(run("Or 60?")))) == "Pay 20 by May"


def test_clauses_have_the_numbers_that_word_shows(word):
    forms = [("decimal", "%1."), ("decimal", "%1.%2"), ("lowerLetter", "(%3)")]
    levels = "".join(
        f'<w:lvl w:ilvl="{n}"><w:start w:val="1"/><w:numFmt w:val="{form}"/><w:lvlText w:val="{label}"/></w:lvl>'
        for n, (form, label) in enumerate(forms)
    )
    numbering = f'<w:abstractNum w:abstractNumId="0">{levels}</w:abstractNum>'
    numbering += '<w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num>'
    body = item("Rent") + paragraph(run("Aside.")) + item("Pets") + item("Dogs", 1) + item("Small", 2) + item("Big", 2)
    expected = "1. Rent\n\nAside.\n\n2. Pets\n  - 2.1 Dogs\n    - (a) Small\n    - (b) Big"
    assert read_document(word(body, numbering=numbering)) == expected


def test_a_footnote_mark_is_no_digit_of_the_number_before_it(word):
    body = paragraph(run("It has 31"), '<w:r><w:footnoteReference w:id="7"/></w:r>', run(" beds."))
    notes = f'<w:footnote w:id="7">{paragraph(run("In June."))}</w:footnote>'
    assert read_document(word(body, footnotes=notes)) == "It has 31 [1] beds.\n\n[1] In June."


def test_merged_headers_name_each_of_their_columns(word):
    rows = row(("Room", '<w:vMerge w:val="restart"/>'), ("May", '<w:gridSpan w:val="2"/>'))
    rows += row(("", "<w:vMerge/>"), ("Adult", ""), ("Child", "")) + row(("Twin", ""), ("", ""), ("9", ""))
    expected = "| Room | May Adult | May Child |\n| --- | --- | --- |\n| Twin |  | 9 |"
    assert read_document(word(f"<w:tbl>{rows}</w:tbl>")) == expected


def field(instruction, result):
    begin, separate, end = (f'<w:r><w:fldChar w:fldCharType="{kind}"/></w:r>' for kind in ("begin", "separate", "end"))
    return begin + instruction + separate + result + end


def code(text):
    return f"<w:r><w:instrText>{text}</w:instrText></w:r>"


CHOICES = '<w:result w:val="1"/><w:listEntry w:val="9"/><w:listEntry w:val="5"/>'


@pytest.mark.parametrize(
    ("markup", "shown"),
    [
        (field(code("IF") + field(code("REF a"), run("9")), run("5")), "5 g"),
        (f"<w:r><w:ddList>{CHOICES}</w:ddList></w:r>", "5 g"),
        (run("9", '<w:highlight w:val="black"/>') + run("5"), "5 g"),
        ('<w:r><w:sym w:font="Symbol" w:char="F0A3"/></w:r>' + run("5"), "≤5 g"),
        (run("\xb15", '<w:rFonts w:ascii="Symbol"/>') + run("\xb4", '<w:rFonts w:ascii="Symbol"/>'), "±5× g"),
        ('<w:r><w:sym w:font="Wingdings" w:char="F0FE"/></w:r>' + run("5"), "(checked) 5 g"),
        (run("2") + "<w:r><w:ptab/></w:r>" + run("5"), "2 5 g"),
        (f"<w:f><w:fPr/><w:num>{run('1+x')}</w:num><w:den>{run('2')}</w:den></w:f>", "(1+x)/2 g"),
        (f"<w:sSup><w:e>{run('10')}</w:e><w:sup>{run('3')}</w:sup></w:sSup>", "10^3 g"),
        (run("5") + '<w:r><w:pict><w:f eqn="sum 1 1 0"/></w:pict></w:r>', "5 g"),
        (run("5") + f"<w:r><w:txbxContent>{paragraph(run('Aside'))}</w:txbxContent></w:r>", "5 g\n\nAside"),
    ],
)
def test_fields_symbols_and_equations_read_as_they_are_shown(word, markup, shown):
    assert read_document(word(paragraph(run("Take "), markup, run(" g")))) == f"Take {shown}"


def test_a_paragraph_s_style_can_hide_it_and_its_deleted_mark_joins_it_to_the_next(word):
    body = paragraph(run("Pay 90."), properties='<w:pStyle w:val="Note"/>')
    body += paragraph(run("Pay "), properties="<w:rPr><w:del/></w:rPr>") + paragraph(run("60."))
    styles = '<w:style w:styleId="Note"><w:rPr><w:vanish/></w:rPr></w:style>'
    assert read_document(word(body, styles=styles)) == "Pay 60."


def test_a_footer_loses_only_its_page_number_and_an_unused_header_is_left_out(word):
    body = paragraph(run("Pay 60.")) + '<w:headerReference w:type="first" w:id="h"/><w:footerReference w:id="f"/>'
    footer = paragraph(run("Valid to June. Page "), field(code("PAGE"), run("7")), run(" of 9"))
    path = word(body, header1=paragraph(run("Draft")), footer1=footer)
    with zipfile.ZipFile(path, "a") as archive:
        links = '<a><b Id="h" Target="header1.xml"/><b Id="f" Target="footer1.xml"/></a>'
        archive.writestr("word/_rels/document.xml.rels", links)
    assert read_document(path) == "Pay 60.\n\nValid to June."


def test_a_list_can_start_late_and_restart(word):
    levels = '<w:lvl w:ilvl="0"><w:start w:val="4"/></w:lvl><w:lvl w:ilvl="1"><w:lvlText w:val="%1.%2"/></w:lvl>'
    restart = '<w:lvlOverride w:ilvl="1"><w:startOverride w:val="7"/></w:lvlOverride>'
    numbering = f'<w:abstractNum w:abstractNumId="0">{levels}</w:abstractNum>'
    for key, override in (1, ""), (2, restart):
        numbering += f'<w:num w:numId="{key}"><w:abstractNumId w:val="0"/>{override}</w:num>'
    body = item("Rent", 1) + item("Pets", 1).replace('numId w:val="1"', 'numId w:val="2"') + item("Keys", 1)
    assert read_document(word(body, numbering=numbering)) == "- 4.1 Rent\n  - 4.7 Pets\n  - 4.8 Keys"


@pytest.mark.parametrize(("body", "cause"), [("<w:altChunk/>", "Save it from Word"), ("<w:blip/>", "probably a scan")])
def test_a_word_file_whose_content_is_not_text_is_refused(word, body, cause):
    with pytest.raises(InputError, match=cause):
        read_document(word(body))


def test_a_word_file_that_is_damaged_or_too_large_is_refused(word):
    with pytest.raises(InputError, match="damaged or incomplete Word file"):
        read_document(word("<w:p>"))
    with pytest.raises(LimitError, match="100 characters"):
        read_document(word(paragraph(run("word ")) * 100), max_chars=100)
    with pytest.raises(LimitError, match="unpacks to over 200 times"):
        read_document(word(" " * 20_000_000))


@pytest.fixture
def message():
    message = EmailMessage()
    message["From"], message["Subject"] = "Zoë <zoe@example.org>", "Café rent"
    return message


def read_mail(message, folder, **options):
    (folder / "a.eml").write_bytes(bytes(message))
    return read_document(folder / "a.eml", **options)


@pytest.mark.parametrize(
    ("charset", "transfer"), [("utf-8", "base64"), ("cp1250", "quoted-printable"), ("utf-8", "8bit")]
)
def test_an_email_is_read_in_the_encoding_that_it_names(message, tmp_path, charset, transfer):
    body = "Dvořák pays €1250 a month. " * 4 + "Thanks."
    message.set_content(body, charset=charset, cte=transfer)
    assert read_mail(message, tmp_path) == f"From: Zoë <zoe@example.org>\nSubject: Café rent\n\n{body}"


def test_an_email_is_read_as_it_is_shown_and_its_attachments_are_named(message, tmp_path):
    message.set_content("Pay 90 60.")
    message.add_alternative("<p>Pay <s>90</s> 60.", subtype="html")
    message.add_attachment(b"%PDF-", "application", "pdf", filename="lease.pdf")
    warnings = []
    assert read_mail(message, tmp_path, warn=warnings.append).endswith("rent\n\nPay 60.")
    assert "not read: lease.pdf" in warnings[0]


FORWARDED = "message/rfc822\nContent-Transfer-Encoding: base64\n\n" + b64encode(b"From: Bo\n\nPay 60.").decode()


@pytest.mark.parametrize(
    ("content", "shown"),
    [
        ("text/plain; format=Flowed; DelSp=Yes\n\nPay 12 \n50.", "Pay 1250."),
        ("text/plain; format=flowed\n\n> Is it \n> 90? \nNo, 60.", "> Is it 90? \nNo, 60."),
        ("text/html\n\n<blockquote type=cite>Pay 90.</blockquote>Pay 60.", "> Pay 90.\n\nPay 60."),
        ("multipart/alternative; boundary=x\n\n--x\n\nPay 60.\n--x\nContent-Type: text/html\n\n<p>\n--x--", "Pay 60."),
        (FORWARDED, "From: Bo\n\nPay 60."),
    ],
    ids=["delsp", "flowed-quote", "html-quote", "empty-html", "forwarded"],
)
def test_an_email_of_any_name_is_read_as_a_mail_program_shows_it(tmp_path, content, shown):
    (tmp_path / "a.txt").write_text(f"To: Ruiz, Ana <a@x.org>; Li, Bo\nMIME-Version: 1.0\nContent-Type: {content}")
    assert read_document(tmp_path / "a.txt") == f"To: Ruiz, Ana <a@x.org>; Li, Bo\n\n{shown}"


def test_a_photo_in_an_email_is_named_and_an_email_that_is_cut_short_is_refused(message, tmp_path):
    message.set_content("Pay 60.")
    message.add_attachment(b"photo" * 30, "image", "jpeg", filename="bill.jpg", disposition="inline")
    warnings = []
    read_mail(message, tmp_path, warn=warnings.append)
    assert "not read: bill.jpg" in warnings[0]
    with pytest.raises(InputError, match="incomplete email"):
        read_mail(bytes(message)[:-80], tmp_path)


def test_a_folder_s_word_files_and_emails_are_added(word, message, tmp_path):
    message.set_content("Acme owns Globex.")
    read_mail(message, tmp_path)
    word(paragraph(run("Globex owns Initech.")))
    with KnowledgeBase(tmp_path / "kb") as base:
        assert {"Acme owns Globex.", "Globex owns Initech."} <= {fact.text for fact in base.add(tmp_path).added}


@pytest.mark.parametrize("line_end", [b"\r", b"\r\n", b" \n"])
def test_a_soft_break_joins_a_number_whatever_the_line_ends(tmp_path, line_end):
    headers = b"Subject: Rent\nContent-Transfer-Encoding: quoted-printable \n\n"
    (tmp_path / "a.eml").write_bytes(headers + b"Pay 14=" + line_end + b"00 now.")
    assert read_document(tmp_path / "a.eml").endswith("Pay 1400 now.")


def test_a_table_inside_a_layout_table_keeps_its_rows(word):
    inner = "".join(row(*((cell, "") for cell in cells.split())) for cells in ("Shop Sold Kept", "York 9 4"))
    cells = f"<w:tc>{paragraph(run('Sales'))}</w:tc><w:tc><w:tbl>{inner}</w:tbl></w:tc>"
    expected = "Sales\n\n| Shop | Sold | Kept |\n| --- | --- | --- |\n| York | 9 | 4 |"
    assert read_document(word(f"<w:tbl><w:tr>{cells}</w:tr></w:tbl>")) == expected


def test_an_invitation_gives_a_warning_and_a_digital_signature_does_not(message, tmp_path):
    message.set_content("Please come.")
    message.add_alternative("BEGIN:VCALENDAR\nLOCATION:Room 4\nEND:VCALENDAR", subtype="calendar")
    message.add_attachment(b"0", "application", "pkcs7-signature", filename="smime.p7s")
    message.set_type("multipart/signed")
    warnings = []
    assert read_mail(message, tmp_path, warn=warnings.append).endswith("Please come.")
    assert warnings == [f"{tmp_path / 'a.eml'} has a calendar invitation, whose time and place were not read."]
