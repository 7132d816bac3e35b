import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from factrail.checking.chunks import chunks_of_facts, cut_into_chunks, render
from factrail.checking.inputs import Limits, Passage, as_passages, knowledge_bases, read_evidence, with_base
from factrail.errors import LimitError
from factrail.knowledge.base import KnowledgeBase
from factrail.knowledge.facts import Fact
from factrail.text.chunking import Chunker


def chunks_of(evidence, max_depth=64):
    return cut_into_chunks(read_evidence(evidence, Limits()), Chunker(max_depth))


def alone(evidence, word):
    """What the model reads if only the last chunk with `word` is retrieved."""
    return render([chunk for chunk in chunks_of(evidence) if word in chunk.text][-1:])


STATEMENT = """Balance sheet

Cash fell. The table gives the details (in millions of euros).

| | | At June 30, | |
|---|---|---|---|
| | 2031 | 2030 | 2029 |
| Assets: | | | |
| Cash | 12 | 15 | 9 |
| Liabilities: | | | |
| Loans | (40) | 38 | 31 |
"""
PLANTS = "plant: Oslo; staff: 40; open: Mon. plant: Bergen; staff: 7; open: Tue."
CUES = (
    "WEBVTT\n\n1\n00:01.000 --> 00:02.000\n<v Ida Berg>I'll book the\n\n2\n00:02.000 --> 00:04.000\n<v Ida Berg>hall."
)


@pytest.mark.parametrize(
    ("evidence", "word", "expected"),
    [
        (
            STATEMENT,
            "Loans",
            "Balance sheet > (in millions of euros) > At June 30 > Liabilities: Loans; 2031: (40); 2030: 38; 2029: 31.",
        ),
        (
            "| | North | | South | |\n|-|-|-|-|-|\n| | In | Out | In | Out |\n| Bus | 1 | 2 | 3 | 4 |",
            "Bus",
            "Bus; North In: 1; North Out: 2; South In: 3; South Out: 4.",
        ),
        (
            "| | 2031 | 2030 |\n|-|-|-|\n| High | 5 | 6 |\n| | 2029 | 2028 |\n| High | 7 | 8 |",
            "High",
            "High; 2029: 7; 2028: 8.",
        ),
        ("| Key | Use |\n|-|-|\n| Tab | |\n| Esc | Closes it |", "Esc", "Key: Esc; Use: Closes it."),
        ("# Plans\n## Basic\nIt is free.\n## Pro\nIt costs $9.", "$9", "Plans > Pro: It costs $9."),
        ("Returns policy\nKeep the receipt. You have 30 days.", "30", "Returns policy: You have 30 days."),
        ("We do not cover:\n1. Floods\n2. Theft", "Theft", "We do not cover: 2. Theft."),
        ("`RETRIES`\n\n: How often to try. Defaults to 3.", "3", "RETRIES: Defaults to 3."),
        ("Ann: Hi.\nBob: Hello. I quit.\nAnn: Why?", "quit", "Bob: I quit."),
        ("Ann: Hi.\nBob: Hello.\n\nI quit.\nAnn: Why?", "quit", "Bob: I quit."),
        ("[10:02] **Dr. Wu:** Rest. Take two.\n[10:03] **Al:** Thanks.", "two", "Dr. Wu: Take two."),
        ("ANN:\nHi.\nBOB:\nI quit.\nANN:\nWhy?", "quit", "BOB: I quit."),
        (CUES + " And the band.", "band", "Ida Berg: And the band."),
        ('ping(x=1)\n{"ok": true}\nsend_mail(to="Al")\n{"ok": false}', "ok", 'send_mail(to="Al"): ok: no.'),
        ({"name": "Luna", "hours": {"Monday": "9:0-17:30"}}, "Monday", "Luna > hours: Monday: 9 am to 5:30 pm."),
        ({"balance": 70, "currency": "NOK"}, "70", "currency NOK: balance: 70."),
        ({"rooms": [{"no": 4, "beds": [1, 2], "view": None}]}, "4", "rooms: no: 4; beds: 1, 2; view: unknown."),
        ([[{"stars": 2, "body": "Fine start. " * 20 + "Cold soup."}]], "soup", "stars 2 > body: Cold soup."),
    ],
)
def test_a_chunk_means_the_right_thing_without_its_neighbours(evidence, word, expected):
    assert alone(evidence, word) == expected


@pytest.mark.parametrize(
    "evidence",
    [
        "| plant | staff | open |\n|---|---|---|\n| Oslo | 40 | Mon |\n| **Bergen** | 7 | Tue |",
        'plant,staff,open\r\n"Oslo",40,Mon\r\nBergen,7,Tue\r\n',
        "plant,staff,open,\nOslo,40,Mon,\n\nBergen,7,Tue,",
        "plant;staff;open\nOslo;40;Mon\nBergen;7;Tue",
        "plant\tstaff\topen\nOslo\t40\tMon\nBergen\t7\tTue",
        "```csv\nplant,staff,open\nOslo,40,Mon\nBergen,7,Tue\n```",
        "plant   staff  open\nOslo       40  Mon\nBergen      7  Tue",
        " plant  | staff | open\n--------+-------+-----\n Oslo   |    40 | Mon\n Bergen |     7 | Tue",
        "+--+--+--+\n| plant | staff | open |\n+--+--+--+\n| Oslo | 40 | Mon |\n| Bergen | 7 | Tue |\n+--+--+--+",
        "<table><tr><th>plant</th><th>staff</th><th>open</th></tr>\n<tr>\n<td>Oslo</td><td>40</td><td>Mon</td></tr>"
        "<tr><td>Bergen</td><td>7</td><td>Tue</td></tr></table>",
        {"columns": ["plant", "staff", "open"], "rows": [["Oslo", 40, "Mon"], ["Bergen", 7, "Tue"]]},
        [[{"plant": "Oslo", "staff": 40, "open": "Mon"}, {"plant": "Bergen", "staff": 7, "open": "Tue"}]],
        "[Row(plant='Oslo', staff=Decimal('40'), open='Mon'), Row(plant='Bergen', staff=7, open='Tue')]",
        '{"plant": "Oslo", "staff": 40, "open": "Mon"}\n{"plant": "Bergen", "staff": 7, "open": "Tue"}',
    ],
)
def test_a_table_reads_the_same_in_any_notation(evidence):
    chunks = chunks_of(evidence)
    assert render(chunks).removeprefix("rows: ") == PLANTS
    assert [(chunk.table, chunk.row) for chunk in chunks] == [(0, 0), (0, 1)]
    assert chunks[1].cells == (("plant", "Bergen"), ("staff", "7"), ("open", "Tue"))


@pytest.mark.parametrize(
    "text",
    [
        "Paris, France\nRome, Italy\nOslo, Norway",
        "We sell pens, ink, and paper to\nschools, offices, and shops in\nLeeds, York, and Hull.",
        "1,200 people came\n3,400 stayed home\n5,000 never knew",
        "Name\tAlice\nTown\tLeeds\nJob\tVet",
        "It rained.  We left.  They stayed.\nIt poured.  We came.  They waited.",
    ],
)
def test_prose_with_commas_is_no_table(text):
    assert {chunk.table for chunk in chunks_of(text)} == {None}


def test_header_rows_are_not_repeated_as_chunks():
    assert [chunk.row for chunk in chunks_of(STATEMENT[STATEMENT.index("|") :])] == [0, 1]


def test_tables_are_numbered_across_passages_and_long_rows_keep_their_name():
    row = {"name": "Vega", **{f"part{n}": "steel " * 8 for n in range(12)}}
    chunks = chunks_of([STATEMENT, [row]])
    assert {chunk.table for chunk in chunks} == {None, 0, 1}
    assert alone([[row]], "part11").startswith("Vega: part")


@pytest.mark.parametrize(
    ("evidence", "expected"),
    [
        ("\x1b[1mDone.\x1b[0m Copied \x1b[32m12\x1b[0m.", "Done. Copied 12."),
        ("Caf&eacute; &amp; of\ufb01ce in Z\\u00fcrich \\ud83d\\ude00 a.", "Café & office in Zürich 😀 a."),
        ("~~It is free. Come all.~~ It is <del>$5</del> <s>$6</s> $7.", "It is $7."),
        ("About ~5 or ~6, and 2*3*4.", "About ~5 or ~6, and 2*3*4."),
        ("It is shut.\\n\\n25 lockers are free.", "It is shut. 25 lockers are free."),
        ("Open C:\\new\\notes now.", "Open C:\\new\\notes now."),
        ("See [the *form*](https://a.io/_f_?x=1&copy=2).", "See the form (https://a.io/_f_?x=1&copy=2)."),
        ('<p>See <a href="https://a.io">this</a>.</p><p>Or not</p>', "See this (https://a.io). Or not."),
        ("Call **`__init__(*args)`** or `os.PathLike`.", "Call __init__(*args) or os.PathLike."),
        ("Run:\n```sh\n# as root\nmake install\n```", "Run: # as root ; make install."),
        ('Send `{"a": true}` to it.', 'Send {"a": true} to it.'),
        (
            "1\r\n00:00:01,000 --> 00:00:02,000\r\nIt opens\r\n\r\n2\r\n00:00:02,000 --> 00:00:03,000\r\nat 9.",
            "It opens at 9.",
        ),
        ("|\n||\nNo table.", "No table."),
        ("WEBVTT is a format.", "WEBVTT is a format."),
        ({"out": json.dumps({"size": 4, "city": "Tromsø"})}, "out: size: 4. city: Tromsø."),
        ('Result: {\n  "size": 4,\n  "tags": []\n}\nDone.', "Result: size: 4. tags: none. — Done."),
        ("[Doc(body='Hours\\n\\nWe open at 6.\\n25 desks.')]", "body > Hours: We open at 6. 25 desks."),
        ("[('Al', datetime.date(2019, 6, 3), None)]", "Al; 2019-06-03; unknown."),
        ({"sizes": [8, 10]}, "sizes: 8, 10."),
        (["", "[]", {}, " \n"], ""),
    ],
)
def test_evidence_is_read_as_a_person_sees_it(evidence, expected):
    assert render(chunks_of(evidence)) == expected


@pytest.mark.parametrize(
    ("evidence", "is_partial"),
    [
        ({"items": [{"a": "Oak"}], "has_more": True}, True),
        ({"items": [{"a": "Oak"}], "meta": {"nextCursor": "x1"}}, True),
        ({"items": [{"a": "Oak"}], "total_count": 9}, True),
        ('{"items": [{"a": "Oak"}, {"a": "El', True),
        ("['Oak', 'Elm', ...]", True),
        ("Trees (2 of 58):\n- Oak\n- Elm", True),
        ("- Oak\n- Elm\n[56 more not shown]", True),
        ("a,b,c\nOak,1,2\n...", True),
        ({"items": [{"a": "Oak"}], "has_more": False, "next": None, "total_count": 1}, False),
        ({"items": [{"a": "Oak"}], "total": 90}, False),
        ("Trees (2 of 2):\n- Oak\n- Elm", False),
    ],
)
def test_a_list_that_is_known_to_be_incomplete_says_so(evidence, is_partial):
    oak = next(chunk for chunk in chunks_of(evidence) if "Oak" in chunk.text)
    assert (oak.partial, "partial list" in render([oak])) == (is_partial, is_partial)


def test_what_neighbours_share_is_said_once_and_passages_are_kept_apart():
    evidence = [
        Passage("Fares\n\nChildren pay:\n- $2 by day\n- $3 at night\n\nDogs go free.", "fares.pdf"),
        *(Passage("It is far.", source) for source in ("17", "doc_3", "9f86d081884c7d65", "/very" * 20 + "/map.md")),
    ]
    assert render(chunks_of(evidence)) == (
        "Source: fares.pdf. Fares > Children pay: $2 by day. $3 at night. — Dogs go free."
        " | It is far. | It is far. | It is far. | Source: map.md. It is far."
    )


def test_citations_point_into_the_callers_own_evidence():
    record = {"a/b": {"fee": 5}, "rows": [{"x": 1, "y": 2}], "note": 'First line.\nA "second" one.'}
    as_object, as_text = ([chunk.citation for chunk in chunks_of(form)] for form in (record, json.dumps(record)))
    assert [citation.path for citation in as_object] == ["/a~1b/fee", "/rows/0", "/note", "/note"]
    assert [citation.text for citation in as_text] == [
        '"fee": 5',
        '{"x": 1, "y": 2}',
        "First line.",
        'A \\"second\\" one.',
    ]
    assert (as_object[-1].start, as_object[-1].text) == (None, 'A "second" one.')
    assert chunks_of("\x1b[1mOld.\x1b[0m ~~Gone.~~ A &amp; B.")[-1].citation.text == "A &amp; B."
    assert chunks_of(CUES)[0].citation.text == CUES[CUES.index("I'll") :]


@pytest.mark.parametrize(
    ("hit", "expected"),
    [
        ({"text": "It is 5.", "source": "a.md", "score": 0.83, "id": 7}, "Source: a.md. It is 5."),
        ({"page_content": "It is 5.", "metadata": {"source": "a.md"}}, "Source: a.md. It is 5."),
        ({"text": "It is 5.", "source": "a.md", "score": 4.5}, "Source: a.md. It is 5. score: 4.5."),
        (
            {"text": "It is 5.", "metadata": {"source": "a.md", "year": 2030}},
            "Source: a.md. It is 5. metadata: year: 2030.",
        ),
    ],
)
def test_a_retrievers_hit_is_a_passage_that_keeps_its_source_and_its_facts(hit, expected):
    chunks = chunks_of([hit])
    assert render(chunks) == expected
    assert (chunks[0].citation.source, chunks[0].citation.start, chunks[0].citation.path) == ("a.md", 0, None)
    assert chunks_of(as_passages([hit])) == chunks


def test_a_knowledge_base_among_passages_keeps_their_numbers(tmp_path):
    with KnowledgeBase(tmp_path / "kb") as kb:
        assert [chunk.citation.passage for chunk in chunks_of(["One.", kb, "Two."])] == [0, 2]
        assert knowledge_bases(kb) == knowledge_bases(with_base("One.", kb)) == [kb]
        assert with_base(None, kb) is kb
    fact = Fact(9, "It is 5.", "current", False, "a.md", "line 3", "Fees", 1)
    (chunk,) = chunks_of_facts([[fact]], first_passage=3)
    assert (chunk.passage, chunk.citation.passage, render([chunk])) == (3, 9, "Source: a.md. Fees: It is 5.")


@pytest.mark.parametrize(
    ("text", "max_depth", "cause"),
    [
        ("[" * 65 + "1" + "]" * 65, 64, "max_depth"),
        ("[" * 5000 + "1" + "]" * 5000, 10_000, "max_depth"),
        (json.dumps({"k" * 5000: [1] * 5000}), 64, "long key"),
    ],
    ids=["deep", "deeper than the stack", "long key"],
)
def test_records_past_the_limits_are_refused(text, max_depth, cause):
    with pytest.raises(LimitError, match=cause):
        chunks_of(text, max_depth)


SYNTAX = [
    *"[]{}()\"',:|\n\t\\#-*`~<>=…\0",
    "\n\n",
    "  ",
    "a",
    "Bob: ",
    "1",
    "2030",
    ". ",
    "---",
    "```",
    "~~",
    "\\u00e9",
]
SYNTAX += ['{"a": ', "<table>", "</table>", "<tr>", "</td>", "\x1b[0m", "&amp;", "\r", "f(", "...", CUES, "\ud800"]
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.lists(st.sampled_from(SYNTAX)).map("".join),
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(st.text(max_size=3), inner, max_size=4),
    max_leaves=12,
)


@settings(max_examples=300, deadline=None)
@given(st.lists(st.sampled_from(SYNTAX), max_size=40).map("".join) | VALUES.map(json.dumps) | VALUES.map(repr))
def test_any_text_gives_chunks_whose_citations_lie_in_it(text):
    chunks = chunks_of(text)
    for chunk in chunks:
        assert 0 <= chunk.citation.start < chunk.citation.end <= len(text)
    assert bool(render(chunks)) == bool(chunks)


def test_comments_are_unseen_and_open_tasks_stay_open():
    text = "<!-- Old:\n\n$9 -->\nIt costs <!-- $7 --> $8. Type `<!-- c -->`.\n\nTasks:\n- [ ] Audit\n- [x] Backup"
    chunks = chunks_of(text)
    assert [(chunk.context, chunk.text) for chunk in chunks] == [
        ("", "It costs $8."),
        ("", "Type <!-- c -->."),
        ("", "Tasks:"),
        ("Tasks", "TODO: Audit"),
        ("Tasks", "Backup"),
    ]
    assert chunks[3].citation.text == "[ ] Audit"
