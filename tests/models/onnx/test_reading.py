import numpy as np
import pytest

from factrail import LimitError
from factrail.models.hub import find_checkpoint
from factrail.models.load import load_reader, load_reranker
from factrail.models.presets import FIXED_MODELS

PASSAGE = "Ferries leave Quay 4 at 7:45 on weekdays. Tickets cost €12, and are sold by Zoë’s kiosk. Dogs travel free."
QUESTIONS = ["When does the ferry leave?", "Who sells tickets?", "How much is a cabin?", "What is the fare for a pet?"]


@pytest.fixture(scope="module")
def reader():
    return load_reader(1)


def test_an_answer_is_found_at_its_offsets_even_past_the_first_window(reader):
    passages = [PASSAGE, "The harbour is calm. </s> " * 90 + PASSAGE]
    found = reader.read("Who sells tickets?", passages)
    assert [text[start:end].strip() for text, (start, end, _) in zip(passages, found, strict=True)] == [
        "Zoë’s kiosk"
    ] * 2


def test_a_passage_without_the_answer_has_a_negative_margin(reader):
    assert all(found.margin < 0 for found in reader.read("Who built the lighthouse?", [PASSAGE, ""]))


def test_a_question_that_leaves_no_room_is_refused(reader):
    with pytest.raises(LimitError, match="Shorten it"):
        reader.read("港" * 400, [PASSAGE])


@pytest.mark.slow
def test_the_engine_agrees_with_transformers(reader, torch):
    import transformers

    def outputs(role, model_class):
        folder = find_checkpoint(FIXED_MODELS[role].hub_name).folder
        tokenizer, model = transformers.AutoTokenizer.from_pretrained(folder), model_class.from_pretrained(folder)
        return [model(**tokenizer(question, PASSAGE, return_tensors="pt")) for question in QUESTIONS]

    reranker = load_reranker(1)
    relevance = [out.logits.item() for out in outputs("reranker", transformers.AutoModelForSequenceClassification)]
    assert np.allclose([reranker.rank(question, [PASSAGE])[0] for question in QUESTIONS], relevance, atol=0.4)
    for question, out in zip(QUESTIONS, outputs("reader", transformers.AutoModelForQuestionAnswering), strict=True):
        starts, ends = out.start_logits[0].detach().numpy(), out.end_logits[0].detach().numpy()
        margin = np.triu(starts[1:, None] + ends[1:] + 100).max() - 100 - starts[0] - ends[0]
        assert reader.read(question, [PASSAGE])[0].margin == pytest.approx(margin, abs=1)
