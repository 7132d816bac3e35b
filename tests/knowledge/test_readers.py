import gzip
import json

import openpyxl
import pytest

from factrail import InputError, KnowledgeBase

TWO = ["Acme owns Globex.", "Globex owns Initech."]


def added(kb, path, content, **options):
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    kb.add(path, **options)
    return [(fact.text, fact.position) for fact in kb.facts()]


@pytest.mark.parametrize(
    ("name", "content", "positions"),
    [
        ("list.txt", "Acme owns Globex.\n\nGlobex owns Initech.\n", ["line 1", "line 3"]),
        ("list.txt.gz", gzip.compress("\r\n".join(TWO).encode("utf-16")), ["line 1", "line 2"]),
        ("line.txt", " ".join(TWO), ["line 1", "line 1"]),
        ("wrapped.txt", "Acme\nowns Globex. Globex\nowns Initech.\n", ["line 1", "line 2"]),
        ("page.html", "<p>Acme <b>owns</b> Globex.</p><p>Globex owns Initech.</p>", ["paragraph 1", "paragraph 2"]),
        ("triples.csv", "Subject;Predicate;Object\nAcme;owns;Globex\nGlobex;owns;Initech\n", ["row 2", "row 3"]),
        ("sentences.jsonl", "\n".join(json.dumps({"text": text}) for text in TWO), ["row 1", "row 2"]),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 16 else "",
)
def test_each_kind_of_file_gives_its_sentences_and_their_places(kb, tmp_path, name, content, positions):
    assert added(kb, tmp_path / name, content) == list(zip(TWO, positions, strict=True))


def test_lines_without_full_stops_are_not_joined(kb, tmp_path):
    texts = ["Acme owns Globex", "Yahoo! Japan owns Initech", "rugby is played in Wales"]
    assert [text for text, _ in added(kb, tmp_path / "list.txt", "\n".join(texts))] == texts


def test_a_table_gives_a_fact_a_cell_only_if_its_first_column_names_the_row(kb, tmp_path):
    named = added(kb, tmp_path / "firms.csv", "Company,CEO,City\nAcme,Bob,Oslo\nGlobex,Ana,\n")
    assert [text for text, _ in named] == [
        "The CEO of Acme is Bob.",
        "The City of Acme is Oslo.",
        "The CEO of Globex is Ana.",
    ]
    rows = added(kb, tmp_path / "prices.csv", "Plan,Region,Price\nPro,EU,30\nPro,US,25\n")[3:]
    assert [text for text, _ in rows] == [
        "Plan is Pro, Region is EU, Price is 30.",
        "Plan is Pro, Region is US, Price is 25.",
    ]


def test_a_record_keeps_the_name_of_each_field_s_owner(kb, tmp_path):
    added(kb, tmp_path / "firms.json", json.dumps([{"name": "Acme", "ceo": "Bob"}, {"name": "Globex", "ceo": "Ana"}]))
    (fact,) = kb.edit("The CEO of Globex is Tom.").ended
    assert (fact.text, fact.position) == ("ceo: Ana", "/1/ceo")


def test_a_folder_is_read_without_hidden_files_or_the_base_itself(kb, tmp_path, caplog):
    (tmp_path / "docs").mkdir()
    for name, text in {"docs/a.md": TWO[0], "b.txt": TWO[1], ".secret.txt": "No.", "logo.png": "No."}.items():
        (tmp_path / name).write_text(text)
    kb.add(tmp_path)
    assert sorted(fact.text for fact in kb.facts()) == TWO
    assert "logo.png" in caplog.text


@pytest.mark.parametrize("name", ["facts.jsonl", "facts.csv"])
def test_an_export_is_read_back_without_its_ended_facts(kb, tmp_path, cli, name):
    kb.add_facts([("Acme", "ceo", "Bob"), "Acme owns Globex.", ("Acme", "city", "Oslo")])
    kb.edit("The CEO of Acme is Ana.")
    assert cli("kb", "export", kb.folder, "--all", "-o", tmp_path / name).returncode == 0
    with KnowledgeBase(tmp_path / "copy") as copy:
        copy.add(tmp_path / name)
        assert [(fact.text, fact.value) for fact in copy.facts()] == [(fact.text, fact.value) for fact in kb.facts()]


def test_no_column_of_a_table_is_lost(kb, tmp_path):
    added(kb, tmp_path / "a.csv", "entity,property,value,year\nAcme,revenue,5,2023\nAcme,revenue,6,2024\n")
    assert (kb.fact(1).text, kb.fact(1).context) == ("The revenue of Acme is 5.", "year 2023")
    staff = added(kb, tmp_path / "b.csv", "id,name,manager\n1,Mia Lund,Tom Hart\n")[2:]
    assert [text for text, _ in staff] == ["The manager of Mia Lund is Tom Hart.", "The id of Mia Lund is 1."]


@pytest.mark.parametrize("header", ["Company,CEO\n", "subject,relation,object\n\n", "text", "a;b\n;\n"])
def test_a_header_with_no_rows_is_no_fact(kb, tmp_path, caplog, header):
    assert added(kb, tmp_path / "empty.csv", header) == []
    assert "empty.csv holds no sentences" in caplog.text


def test_a_sheet_with_no_rows_adds_nothing_to_the_others(kb, tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Company", "CEO"])
    staff = book.create_sheet("Staff")
    staff.append(["Name", "Boss"])
    staff.append(["Al", "Bo"])
    book.save(tmp_path / "book.xlsx")
    kb.add(tmp_path / "book.xlsx")
    assert [fact.text for fact in kb.facts()] == ["Staff", "The Boss of Al is Bo."]


@pytest.mark.parametrize(
    "content",
    [
        "Paris,is the capital of,France\nRome,is the capital of,Italy\n",
        "Acme,is owned by,Globex\nAna Ruiz,works for,Acme\n",
        "Acme,CEO,Ana Ruiz\nGlobex,headquarters,Oslo\n",
        "The bus is red.\nThe tram is blue.\n",
    ],
)
def test_a_sheet_with_no_header_is_refused_unless_its_format_is_given(kb, tmp_path, content):
    (tmp_path / "facts.csv").write_text(content)
    with pytest.raises(InputError, match=r"facts\.csv seems to have no header row"):
        kb.add(tmp_path / "facts.csv")
    assert kb.add(tmp_path / "facts.csv", format="documents").added_count


@pytest.mark.parametrize(("header", "is_doubtful"), [("Oslo,Norway", True), ("City,Country", False)])
def test_a_header_that_may_be_data_is_warned_of(kb, tmp_path, caplog, header, is_doubtful):
    assert added(kb, tmp_path / "places.csv", f"{header}\nLima,Peru\n")
    assert ("was taken for its header" in caplog.text) == is_doubtful


def test_a_triple_above_the_header_is_not_lost_silently(kb, tmp_path):
    (tmp_path / "facts.csv").write_text("Acme,CEO,Ana\nsubject,relation,object\nZenit,CEO,Bo\n")
    with pytest.raises(InputError, match=r"row 1.*stands above the header"):
        kb.add(tmp_path / "facts.csv")


def test_triples_that_a_spreadsheet_saved_as_text_are_triples(kb, tmp_path):
    (tmp_path / "facts.txt").write_text("Subject\tRelation\tObject\r\nAcme\tCEO\tAna Ruiz\r\n", "utf-16")
    assert [fact.text for fact in kb.add(tmp_path / "facts.txt").added] == ["The CEO of Acme is Ana Ruiz."]


def test_a_text_is_read_as_its_file_would_be_and_replaces_its_source(kb):
    added = kb.add_text("# Acme\n\nAna is its CEO. It is based in Oslo.", source="notes").added
    assert [(fact.context, fact.place) for fact in added[1:]] == [("Acme", "notes, line 3")] * 2
    change = kb.add_text("# Acme\n\nAna is its CEO.", source="notes")
    assert ([fact.text for fact in change.ended], change.added) == (["It is based in Oslo."], ())
    for empty_or_broken in ("# \n", "Half a \ud83d character.", None):
        with pytest.raises(InputError):
            kb.add_text(empty_or_broken, source="notes")
    assert kb.count() == 2
