import zipfile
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


def test_a_folder_s_word_files_and_emails_are_added(word, message, tmp_path):
    message.set_content("Acme owns Globex.")
    read_mail(message, tmp_path)
    word(paragraph(run("Globex owns Initech.")))
    with KnowledgeBase(tmp_path / "kb") as base:
        assert {"Acme owns Globex.", "Globex owns Initech."} <= {fact.text for fact in base.add(tmp_path).added}


@pytest.mark.parametrize("line_end", [b"\r", b"\r\n", b" \n"])
def test_a_soft_break_joins_a_number_whatever_the_line_ends(tmp_path, line_end):
    headers = b"Subject: Rent\nContent-Transfer-Encoding: quoted-printable\n\n"
    (tmp_path / "a.eml").write_bytes(headers + b"Pay 14=" + line_end + b"00 now.")
    assert read_document(tmp_path / "a.eml").endswith("Pay 1400 now.")
