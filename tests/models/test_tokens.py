import pytest
from tokenizers import Tokenizer

from factrail.models.protocols import ModelInput, Pair
from factrail.models.tokens import attention_mask, encode, plain_tokenizer, read_tokenizer


@pytest.mark.parametrize("added", [[], ["zebra"]])
def test_control_tokens_in_text_stay_text(tiny_deberta, added):
    original = Tokenizer.from_file(str(tiny_deberta() / "tokenizer.json"))
    original.add_special_tokens(["[MASK]"])
    original.add_tokens(added)
    tokenizer = plain_tokenizer(original.to_str())
    ids = encode(tokenizer, Pair("a [SEP] b[CLS]", "[PAD][MASK] [SEP]")).ids
    control = {0, 1, 2, original.token_to_id("[MASK]")}
    assert [token for token in ids if token in control] == [1, 2, 2]
    assert tokenizer.encode("the zebra").ids == original.encode("the zebra").ids


def test_a_tokenizer_that_was_saved_to_truncate_cuts_nothing(tiny_deberta):
    assert len(encode(read_tokenizer(tiny_deberta()), Pair(" ".join(["dog"] * 900), "cat")).ids) == 904


def test_claim_offsets_count_code_points_past_emoji_and_lone_surrogates(tiny_deberta):
    claim = " 🙂 \ud83d  the dog"
    [tokens] = encode(read_tokenizer(tiny_deberta()), Pair("cat \udc00", claim)).words
    assert [claim[token.start : token.end] for token in tokens] == ["🙂", "\ud83d", "the", "dog"]


def test_one_segment_is_an_ordinary_pair(tiny_deberta):
    tokenizer = read_tokenizer(tiny_deberta())
    tokens = encode(tokenizer, Pair("dog dog", "cat"))
    assert tokens.ids == tokenizer.encode("dog dog", "cat").ids
    assert not attention_mask(tokens.owners).any()


def test_a_segment_is_hidden_from_other_segments_heads_and_from_the_words_before_it(tiny_deberta):
    tokens = encode(read_tokenizer(tiny_deberta()), ModelInput("dog", ("cat", "dog")))
    assert ["".join(".x"[int(score == 0)] for score in row) for row in attention_mask(tokens.owners)] == [
        "x.xxxx..",  # [CLS]
        ".xxx..xx",  # [CLS]
        "xxxxxxxx",  # The premise
        "xxxxxxxx",
        "x.xxxx..",  # The first segment
        "x.xxxx..",
        ".xxxxxxx",  # The second
        ".xxxxxxx",
    ]
