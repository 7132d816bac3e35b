import json
import shutil
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from factrail.errors import LimitError
from factrail.models.adapter import read_adapter
from factrail.models.hub import find_checkpoint
from factrail.models.load import load_nli_model
from factrail.models.presets import PRESETS
from factrail.models.protocols import Pair
from factrail.models.tokens import encode, read_tokenizer

PLAIN = PRESETS["base"].hub_name

REAL_PAIRS = [
    Pair("The museum is closed on Mondays.", "The museum does not open every day."),
    Pair("The museum is closed on Mondays.", "The museum was built by a Danish architect."),
    Pair("The museum is closed on Mondays.", "The museum is open on Mondays."),
    Pair("Rain fell all week, and the river rose by two metres. " * 14, "The town was flooded."),
]


def pair_of(tokens):
    """For the tiny tokenizer, where each of these words is one token."""
    words = np.random.default_rng(tokens).choice(["the", "dog", "cat"], tokens - 3)
    return Pair(" ".join(words[2:]), " ".join(words[:2]))


# On both sides of the lengths at which positions are split into more blocks.
TINY_PAIRS = [pair_of(tokens) for tokens in (3, 6, 40, 88, 89, 177, 301, 511, 512)]


def probabilities(predictions):
    return np.array([[item.entailment, item.neutral, item.contradiction] for item in predictions])


@pytest.fixture(scope="module")
def plain():
    return load_nli_model(PLAIN, threads=2)


def test_the_real_model_tells_the_three_labels_apart(plain):
    assert np.diag(probabilities(plain.judge(REAL_PAIRS[:3]))).min() > 0.8


def test_a_real_judgement_is_the_same_alone_and_in_a_batch(plain):
    assert plain.judge(REAL_PAIRS) == [plain.judge([pair])[0] for pair in REAL_PAIRS]


def test_a_literal_separator_is_more_than_one_token(plain):
    assert plain.count_tokens(Pair("[SEP]", "")) > 4


@pytest.mark.parametrize("precision", ["int8", "fp32"])
def test_judgements_do_not_depend_on_batches_threads_or_other_callers(tiny_deberta, tiny_adapter, precision):
    model = tiny_adapter(tiny_deberta())
    expected = load_nli_model(model, threads=1, precision=precision).judge(TINY_PAIRS)
    nli_model = load_nli_model(model, threads=4, precision=precision)
    assert nli_model.judge(TINY_PAIRS[::-1]) == expected[::-1]
    assert [nli_model.judge([pair])[0] for pair in TINY_PAIRS] == expected
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda pair: nli_model.judge([pair])[0], TINY_PAIRS)) == expected


def test_int8_stays_close_to_fp32(tiny_deberta):
    int8, fp32 = (load_nli_model(tiny_deberta(), threads=1, precision=p).judge(TINY_PAIRS) for p in ("int8", "fp32"))
    assert probabilities(int8) == pytest.approx(probabilities(fp32), abs=0.03)


def test_a_pair_that_is_too_long_is_an_error_not_cut(tiny_deberta):
    nli_model = load_nli_model(tiny_deberta(), threads=1)
    assert nli_model.count_tokens(pair_of(513)) == nli_model.max_tokens + 1
    with pytest.raises(LimitError, match="513 tokens"):
        nli_model.judge([pair_of(6), pair_of(513)])
    assert nli_model.judge([]) == []


def test_only_a_token_head_gives_risks_and_they_cover_the_claims_words(tiny_deberta, tiny_adapter):
    model, pair = tiny_deberta(), Pair("the cat", " the  dog \ud800")
    assert load_nli_model(model, threads=1).judge([pair])[0].token_risks == ()
    risks = load_nli_model(tiny_adapter(model), threads=1).judge([pair])[0].token_risks
    assert [pair.claim[start:end] for start, end, _ in risks] == ["the", "dog", "\ud800"]


def test_a_running_model_outlives_its_cache(tiny_deberta, model_cache):
    nli_model = load_nli_model(tiny_deberta(), threads=2)
    alone = nli_model.judge(TINY_PAIRS[:1])
    shutil.rmtree(model_cache)
    assert nli_model.judge(TINY_PAIRS[:3])[:1] == alone


@pytest.mark.slow
def test_the_fp32_graph_with_an_adapter_is_what_transformers_computes(tiny_deberta, tiny_adapter, torch):
    from transformers import AutoModelForSequenceClassification

    model = tiny_deberta()
    folder = tiny_adapter(model)
    adapter, tokenizer = read_adapter(folder), read_tokenizer(model)
    reference = AutoModelForSequenceClassification.from_pretrained(model).eval().requires_grad_(False)
    for name, parameter in reference.named_parameters():
        parameter.data = torch.from_numpy(adapter.merge(name, parameter.numpy()))
    for pair, ours in zip(TINY_PAIRS, load_nli_model(folder, precision="fp32").judge(TINY_PAIRS), strict=True):
        encoding = encode(tokenizer, pair)
        theirs = reference(torch.tensor([encoding.ids]), output_hidden_states=True)
        states = theirs.hidden_states[-1][0, [token.place for token in encoding.words[0]]].numpy()
        risks = 1 / (1 + np.exp(-(states @ adapter.heads["token_head"].weight + adapter.heads["token_head"].bias)))
        assert probabilities([ours]) == pytest.approx(theirs.logits.softmax(-1).numpy(), abs=1e-5)
        assert [token.risk for token in ours.token_risks] == pytest.approx(risks, abs=1e-5)


@pytest.mark.slow
def test_the_shipped_graph_keeps_the_real_models_scores(plain, data, torch):

    from transformers import AutoModelForSequenceClassification, AutoTokenizer

    rows = map(json.loads, (data / "formats" / "mnli_dev_taxinli.jsonl").read_bytes().splitlines()[::200])
    pairs = [Pair(row["sentence1"], row["sentence2"]) for row in rows]
    folder = find_checkpoint(PLAIN).folder
    inputs = AutoTokenizer.from_pretrained(folder)(
        *map(list, zip(*pairs, strict=True)), padding=True, return_tensors="pt"
    )
    with torch.inference_mode():
        logits = AutoModelForSequenceClassification.from_pretrained(folder, dtype=torch.float32)(**inputs).logits
    assert np.abs(probabilities(plain.judge(pairs)) - logits.softmax(-1).numpy()).mean() < 0.01
