import json

from hypothesis import given, settings
from hypothesis import strategies as st

from factrail.text.pieces import cut_record, cut_text

MARKS = ["\n", "\r\n\r\n", " ", ". ", "- ", "> ", "# ", "|", "\n|-|-|\n", "**", "`", "&amp;", "é🙂", ": "]
TEXTS = st.lists(st.sampled_from([*MARKS, " Word ", " Word. "]), max_size=20).map("".join)
QUICK = settings(derandomize=True, deadline=None, max_examples=150, database=None)


@QUICK
@given(TEXTS)
def test_pieces_of_a_text_come_in_order_at_offsets_that_hold_their_words(text):
    position = 0
    for piece in cut_text(text):
        assert position <= piece.start < piece.end <= len(text)
        if piece.block.kind != "row" and "Word" in piece.text:
            assert "Word" in text[piece.start : piece.end]
        position = piece.end


@QUICK
@given(TEXTS, st.booleans())
def test_the_offsets_of_a_fields_sentence_enclose_its_escaped_spelling(text, ensure_ascii):
    record = json.dumps({"note": f"It is so. {text} That is all."}, ensure_ascii=ensure_ascii)
    pieces = list(cut_record(record, 64))
    for piece in pieces:
        spelled = record[piece.start : piece.end]
        assert spelled == record[1:-1] or json.loads(f'"{spelled}"').split() == piece.text.split()
    assert sum(piece.text.count("Word") for piece in pieces) == text.count("Word")
