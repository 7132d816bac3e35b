import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from factrail.text.excerpt import Excerpt
from factrail.text.markdown import line_roles, plain, read_blocks, row_in_words

STOCK = MarkdownIt("commonmark").enable("table").disable(["code", "html_block", "reference", "inline"])
LINES = ["a|b\n-|-\nc|d", "|a|b|", "|-|-|", "text", "", " ", "# h", "- x", "2. x", "> q", "```", "---", "  a|b\n  -|-"]


def blocks(text):
    return [(block.kind, block.content.text) for block in read_blocks(Excerpt.of(text))]


def test_blocks_lose_their_markers():
    text = (
        "# Title\r\n\r\n> Quoted.\r\n\r\n1. One\r\n2) Two\r\n   - [x] Deep\r\n• Dot\r\n\r\n---\r\n```py\r\nx = 1\r\n```"
    )
    assert blocks(text) == [
        ("heading", "Title"),
        ("paragraph", "Quoted."),
        *(("item", item) for item in ("One", "Two", "Deep", "Dot")),
        ("code", "x = 1"),
    ]


@pytest.mark.parametrize("text", ["1988.", "42. That is the count.", "-5 degrees", ">5 mg is too much", "#1 in sales"])
def test_what_only_looks_like_a_marker_is_kept(text):
    assert blocks(text) == [("paragraph", text)]


def test_a_wrapped_line_runs_on_and_a_finished_one_does_not():
    assert blocks("The ferry leaves from\nDover at noon\nTickets cost $5") == [
        ("paragraph", "The ferry leaves from Dover at noon"),
        ("paragraph", "Tickets cost $5"),
    ]


@pytest.mark.parametrize("text", ["    The fee is $5.\n\n", "```\nThe fee is $5.\n```", "```text\nThe fee is $5."])
def test_prose_cannot_hide_as_code(text):
    assert blocks(text) == [("paragraph", "The fee is $5.")]


def test_a_row_names_its_columns_and_keeps_surplus_cells():
    [row] = read_blocks(Excerpt.of("| Size | Price |\n|--|--|\n| **S** | $4 | sold out |"))
    assert row_in_words(row).text == "Size is S, Price is $4, sold out."


def test_inline_markup_goes_and_arithmetic_stays():
    source = "**Big** [shop](https://x.test/a_(b)) sells `a_b` at 2 * 3 * 4, _cheaply_."
    text = plain(Excerpt.of(source))
    assert text.text == "Big shop sells a_b at 2 * 3 * 4, cheaply."
    assert source[slice(*text[4:8].span())] == "shop"


@settings(derandomize=True, deadline=None, max_examples=300)
@given(
    st.lists(st.sampled_from(["word", "\n", "\n\n", "\r", " ", "- ", "> ", "# ", "|", "1. ", "===", "[a]: ", "<p>"]))
)
def test_no_word_is_lost(parts):
    text = "".join(parts)
    assert sum(content.count("word") for _, content in blocks(text)) == text.count("word")


@settings(derandomize=True, deadline=None, max_examples=200, database=None)
@given(st.lists(st.sampled_from(LINES), max_size=10).map("\n".join))
def test_a_table_ends_where_the_stock_parser_ends_it(text):
    tables = [token.map for token in STOCK.parse(text) if token.type == "table_open"]
    rows = [line for first, after in tables for line in range(first + 2, after)]
    assert [line for line, role in line_roles(text).items() if role == "row"] == rows


def test_short_rows_under_a_wide_header_are_all_rows():
    roles = line_roles("|a" * 300 + "|\n" + "|-" * 300 + "|\n" + "|x|\n" * 300)
    assert list(roles.values()).count("row") == 300
