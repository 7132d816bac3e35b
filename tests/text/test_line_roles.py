from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from factrail.text.line_roles import line_roles

STOCK = MarkdownIt("commonmark").enable("table").disable(["code", "html_block", "reference", "inline"])
LINES = ["a|b\n-|-\nc|d", "|a|b|", "|-|-|", "text", "", " ", "# h", "- x", "2. x", "> q", "```", "---", "  a|b\n  -|-"]


@settings(derandomize=True, deadline=None, max_examples=200, database=None)
@given(st.lists(st.sampled_from(LINES), max_size=10).map("\n".join))
def test_a_table_ends_where_the_stock_parser_ends_it(text):
    tables = [token.map for token in STOCK.parse(text) if token.type == "table_open"]
    rows = [line for first, after in tables for line in range(first + 2, after)]
    assert [line for line, role in line_roles(text).items() if role == "row"] == rows


def test_short_rows_under_a_wide_header_are_all_rows():
    roles = line_roles("|a" * 300 + "|\n" + "|-" * 300 + "|\n" + "|x|\n" * 300)
    assert list(roles.values()).count("row") == 300
