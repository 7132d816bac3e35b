import json
import re
from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from factrail.checking.markup import lay_out
from factrail.checking.segments import find_segments
from factrail.checking.trimming import without
from factrail.checking.windows import split_into_windows


def segments(answer, sources=()):
    return find_segments(lay_out(answer, 64), sources)


def texts(answer, sources=()):
    return [segment.text for segment in segments(answer, sources)]


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        ("Hi! I can't say, as the toll is $8.", ["Hi!", "I can't say, as the toll is $8."]),
        ("## Tolls\n\n**Cars:**\n- $8\n\nSources:\n- Road atlas", ["Tolls", "Cars:", "$8", "Sources:", "Road atlas"]),
        ("It is open.[^1]\n\n[^1]: Except in May.", ["It is open.", "Except in May."]),
        ("See [the map](https://a.example/map.v2).", ["See the map (https://a.example/map.v2)."]),
        ('<a href="https://a.example/x">Book</a>', ["Book (https://a.example/x)"]),
        ("![A free bus](bus.png)", ["A free bus (bus.png)"]),
        ("<ul><li>Tea</li><li>Jam</li></ul>", ["Tea", "Jam"]),
        ("The toll is ~~$7~~ $8.", ["The toll is $7 $8."]),
        ("```\nDear Jo,\n\nParking is free\n```", ["Dear Jo,", "Parking is free"]),
        ("```letter\nparking is free\n```", ["parking is free"]),
        ("```python\nx = 1\nParking is free.\n```", ["Parking is free."]),
        ("| Card | Fee |\n|-|-|\n| Gold | $5 |", ["Card | Fee", "Card: Gold; Fee: $5"]),
        ("Wash the jar. 2. Dry the lid.", ["Wash the jar.", "2. Dry the lid."]),
        ("It is open (Source: the mayor shut it in May).", ["It is open (Source: the mayor shut it in May)."]),
        ("【Parking is free】", ["【Parking is free】"]),
        ("The default is [1, 2].", ["The default is [1, 2]."]),
        ("<think>The toll is $8", ["<think>The toll is $8"]),
        ("👍", ["👍"]),
        ("- [ ] Send the refund\n- [x] Close the ticket", ["TODO: Send the refund", "Close the ticket"]),
        (r"It holds \(1{,}200\) litres at $20^\circ\text{C}$.", ["It holds 1,200 litres at 20°C."]),
        ("Tea is $2^1 and jam is $3.", ["Tea is $2^1 and jam is $3."]),
        (r"Solve \(\left(x\right) \geq 2\).", ["Solve (x) ≥ 2."]),
        ("It is free. The </think> tag ends it.", ["It is free.", "The </think> tag ends it."]),
        ("It is free.\n</think>", ["It is free.", "</think>"]),
        ("```python\nx = 1\n``` It is free\n\nno fee", ["It is free", "no fee"]),
        ("- ```sh\n  ls\n  ```\n- fee = $5", ["fee = $5"]),
        ('```python title="a.py"\nx = 1\n```\nfee = $5', ["fee = $5"]),
        ("> ```\n> x = 1\n\nfee = $5", ["fee = $5"]),
        ("```Parking is free\n```", ["Parking is free"]),
        ("Use `<div>`, `a[1]`, `**/*.js` or `__init__`.", ["Use <div>, a[1], **/*.js or __init__."]),
        ("Read sys.argv[2], row_ids[1][3] or userList[1].", ["Read sys.argv[2], row_ids[1][3] or userList[1]."]),
        ("Edit the settings (config.json).", ["Edit the settings (config.json)."]),
        ("It holds if a <b and c> d.", ["It holds if a <b and c> d."]),
        ('<a href="https://a.example"><b>Book</b></a>', ["Book (https://a.example)"]),
        ("Ages [18-65] score [1, 100].", ["Ages [18-65] score [1, 100]."]),
        ("| | Free |\n|-|-|\n| Tea |", ["Free", "Tea"]),
        ("> | Card | Fee |\n> |-|-|\n> | Gold | $5 |", ["Card | Fee", "Card: Gold; Fee: $5"]),
        ("Hi.\r\rCard | Fee\r-|-\rGold | $5", ["Hi.", "Card | Fee", "Card: Gold; Fee: $5"]),
        (
            '{"fees": {}, "tolls": [ ], "note": "", "price": "$$"}',
            ["fees: none", "tolls: none", "note: none", "price: $$"],
        ),
        ('{"free": {"a": {"b": {"c": 1, "d": 2}}}}', ["free a b c: 1", "a b d: 2"]),
    ],
)
def test_every_visible_word_is_read(answer, expected):
    assert texts(answer) == expected


@pytest.mark.parametrize(
    "answer",
    [
        "The toll is **$8** [1][3].",
        "The toll is $8.[2]",
        "The toll is $8 [doc2].",
        "The toll is $8 (passage 4).",
        "The toll is $8 (tolls.pdf, p. 2).",
        "The toll is $8 (tolls.md).",
        "The toll is $8 [fares.md].",
        "The toll is $8 (Lund et al., 2019).",
        "The toll is $8【4:0†tolls.pdf】.",
        "The toll is $8\ue200cite\ue202turn1news2\ue201.",
        "The toll is &#36;8.",
        "<think>Or $9?</think>\nThe toll is $8.",
        "Or $9?\n</think>\nThe toll is $8.",
        "The toll is $8.\n```sh\npay 8\n```",
        "The toll is $8.\n```\npay(toll=8)\n```",
    ],
)
def test_only_syntax_is_left_out(answer):
    assert texts(answer, ["Lund et al., 2019", "docs/tolls.md"]) == ["The toll is $8."]


def test_a_word_that_a_source_has_in_its_name_is_no_marker():
    answer = "Parking (free) is near (free parking). It opened (2023) in May (Parking, 2023)."
    assert texts(answer, ["docs/free-parking.md", "Parking report 2023"]) == [
        "Parking (free) is near.",
        "It opened (2023) in May.",
    ]


def test_a_long_header_is_read_once():
    header, row = segments(f"| {'word ' * 50}| Fee |\n|-|-|\n| Gold | $5 |")
    assert header.end < row.start


def test_the_parts_of_a_field_with_a_long_key_do_not_overlap():
    model = SimpleNamespace(max_tokens=60, count_tokens=lambda pair: len(" ".join(pair).split()))
    windows = split_into_windows(segments(json.dumps({"word " * 90: "free"})), model, 1)
    edges = [edge for window in windows for edge in (window.segments[0].start, window.segments[0].end)]
    assert len(edges) > 2
    assert edges == sorted(edges)


@pytest.mark.parametrize(
    ("answer", "failed", "expected"),
    [
        ('<think>Hm.</think>{"a": "Tea", "b": "Jam"}', [0], '<think>Hm.</think>{"a": null, "b": "Jam"}'),
        ('{"a": { }, "b": "Jam"}', [0], '{"a": null, "b": "Jam"}'),
        ("| A | B |\n|-|-|\n| 1 | 2 |\n| 3 | 4 |", [0, 1], "| | |\n|-|-|\n| 3 | 4 |"),
        ("| A | B |\n|-|-|\n| 1 | 2 |\n\nJam", [0, 1], "Jam"),
        ("- [ ] Tea\n- [x] Jam", [0], "- [x] Jam"),
        ("<ul><li>Tea</li><li>Jam</li></ul>", [0], "<ul><li>Jam</li></ul>"),
    ],
)
def test_cutting_segments_out_leaves_valid_markup(answer, failed, expected):
    spans = [(segment.start, segment.end) for segment in segments(answer)]
    cuts = [spans[place] for place in failed]
    assert without(answer, cuts, [span for span in spans if span not in cuts]) == expected


def test_a_segment_spans_its_markup_and_keeps_its_markers():
    answer = "**Tea** is hot [1, 3]. Ice is cold.[2] *Jam* is sweet (passage 4)."
    assert [(answer[s.start : s.end], s.markers) for s in segments(answer)] == [
        ("**Tea** is hot [1, 3].", (1, 3)),
        ("Ice is cold.[2]", (2,)),
        ("*Jam* is sweet (passage 4).", (4,)),
    ]


def test_an_item_knows_what_it_stands_under():
    found = segments("## Cards\nYou must not:\n- Lend it\n  - To anyone\n- Bend it\n\nThat is all.")
    assert [segment.context for segment in found[2:]] == [
        ("Cards", "You must not:"),
        ("Cards", "You must not:", "Lend it"),
        ("Cards", "You must not:"),
        ("Cards",),
    ]


def test_a_field_is_read_after_its_keys_and_null_states_nothing():
    record = {"name": "Lido", "isHeated": False, "owner": None, "info": {"note": "It is old. It leaks."}}
    assert texts(json.dumps(record)) == ["name: Lido", "is heated: no", "info note: It is old.", "It leaks."]


PARTS = [
    *["Ada is here. ", "costs $5", "\n", "\n\n", "\n- ", "**", ":", "🙂", " [1]", "| cell |", "\n|-|-|\n", "?", "\n# "],
    *["\n> ", "\n```\n", "~~", "(", ")", "[", "]", "<li>", "`", "\n---\n", "\r\n", "_", "$", '"', "\r"],
]


@settings(derandomize=True, deadline=None, max_examples=600)
@given(st.lists(st.sampled_from(PARTS), max_size=14))
def test_segments_are_in_order_and_hold_every_word_that_is_not_code(parts):
    answer = "".join(parts)
    found = segments(answer)
    edges = [0, *(edge for segment in found for edge in (segment.start, segment.end)), len(answer)]
    assert edges == sorted(edges)
    read = {origin for segment in found for origin in segment.words.origins}
    words = re.finditer("Ada|here|costs|cell", lay_out(answer, 64).prose)
    assert [word[0] for word in words if word.start() not in read] == []
