import pytest

from factrail.tuning.labelled import LabelledRow
from training import sources
from training.notation import read_items
from training.variants import error_of_twin, with_edits


def test_every_written_false_claim_marks_its_wrong_words_and_no_true_one_does():
    rows = sources.written_claims()
    assert {(row.supported, bool(row.spans)) for row in rows} == {(True, False), (False, True)}
    assert not any("[[" in row.answer or "]]" in row.answer for row in rows)


@pytest.mark.usefixtures("data")
def test_no_source_document_is_both_trained_on_and_held_out():
    trained, held_out = sources.public("ragtruth_qa"), sources.public("ragtruth_qa", held_out=True)
    assert held_out
    assert not {row.group for row in trained} & {row.group for row in held_out}


@pytest.mark.usefixtures("data")
def test_every_written_chat_can_be_read_and_its_variants_mark_their_errors():
    rows = [family.variant(draw) for family in sources.written_chats("*") for draw in (0, 1)]
    assert {(row.supported, bool(row.spans)) for row in rows} == {(True, False), (False, True)}


def test_a_malformed_item_is_named_by_its_line(tmp_path):
    (tmp_path / "a.txt").write_text(":: p\nTea is hot.\n@@ p\n= Tea is <<hot=>cold>>.\n")
    with pytest.raises(ValueError, match="line 3"):
        list(read_items(tmp_path / "a.txt"))


def test_twins_merge_into_one_answer_with_both_errors():
    true = "Hi! Tea is $2. Jam is sweet. Bye!"
    twins = {"Hi! Tea is $25. Jam is sweet. Bye!": (11, 14), "Hi! Tea is $2. Jam is not sweet. Bye!": (22, 25)}
    edits = [edit for twin, span in twins.items() for edit in error_of_twin(true, twin, [span], False)]
    row = with_edits(LabelledRow(true, "", True, no_claims=((0, 3), (29, 33))), edits)
    assert [row.answer[start:end] for start, end in (*row.spans, *row.no_claims)] == ["$25", "not", "Hi!", "Bye!"]
