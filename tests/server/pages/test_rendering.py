import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from factrail.server.pages.rendering import markdown_tree, word_diff

PIECES = [
    "**",
    "*",
    "`",
    "```",
    "\n",
    "\r\n",
    "\n\n",
    "1. ",
    "- ",
    "> ",
    "# ",
    "|",
    "|---|",
    "[",
    "](",
    ")",
    "![",
    "\\",
]
TEXTS = st.lists(st.sampled_from([*PIECES, "<b>", "&amp;", "\0", "😀", " ", "word", "1", '"']), max_size=25).map(
    "".join
)


def outline(answer, nodes=None):
    return "".join(
        f"<{node['tag']}{node.get('number', '')} {outline(answer, node['children'])}>"
        if "tag" in node
        else answer[node["start"] : node["end"]]
        for node in (markdown_tree(answer) if nodes is None else nodes)
    )


def leaves(nodes):
    return [leaf for node in nodes for leaf in (leaves(node["children"]) if "tag" in node else [node])]


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        ("# Hi 😀\n\n3. 3 **big** \\*cats", "<h1 Hi 😀><ol <li3 <p 3 <strong big> *cats>>>"),
        ("[a](http://é.example/a) a ![b](c.png)", "<p <a a><small http://é.example/a> a <a b><small c.png>>"),
        ("<img src=x>", "<p <img src=x>>"),
        ("|a|\n|-|\n|b|", "<table <thead <tr <th a>>><tbody <tr <td b>>>>"),
        ("|a|\n|-|\n|b|lost|", "<p |a|\n|-|\n|b|lost|>"),
        ('{\n  "a": "*b*"\n}', '<pre {\n  "a": "*b*"\n}>'),
    ],
)
def test_markdown_becomes_a_tree_of_the_answer_s_own_text(answer, expected):
    assert outline(answer) == expected


@given(TEXTS)
@settings(derandomize=True, deadline=None)
def test_no_letter_is_lost_repeated_or_moved(answer):
    shown = "".join(answer[leaf["start"] : leaf["end"]] for leaf in leaves(markdown_tree(answer)))
    assert [*filter(str.isalpha, shown)] == [*filter(str.isalpha, answer)]


@given(TEXTS, TEXTS)
@settings(derandomize=True, deadline=None)
def test_a_diff_holds_both_texts(before, after):
    runs = word_diff(before, after)
    for text, other in ((before, "added"), (after, "removed")):
        assert "".join(run["text"] for run in runs if run["change"] != other) == text
