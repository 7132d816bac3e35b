import json

import pytest

from factrail.errors import LimitError, ModelError
from factrail.models.load import load_nli_model
from factrail.models.protocols import Pair
from factrail.models.tokens import encode, read_tokenizer

pytestmark = pytest.mark.slow

PAIRS = [Pair("the dog sat", "the cat"), Pair("a [SEP] b \ud800", "[CLS]"), Pair("the dog", "")]


@pytest.fixture
def roberta(tiny_deberta, torch):
    """The folder of a random RoBERTa classifier with room for 40 tokens, and its model."""
    from transformers import RobertaConfig, RobertaForSequenceClassification

    folder = tiny_deberta()
    sizes = {"hidden_size": 32, "intermediate_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2}
    labels = {0: "contradiction", 1: "neutral", 2: "entailment"}
    config = RobertaConfig(
        vocab_size=200, max_position_embeddings=41, pad_token_id=0, initializer_range=0.3, id2label=labels, **sizes
    )
    model = RobertaForSequenceClassification(config).eval()
    model.save_pretrained(folder)
    (folder / "tokenizer_config.json").write_text(json.dumps({"tokenizer_class": "PreTrainedTokenizerFast"}))
    return folder, model


def test_another_architecture_runs_with_its_labels_mapped_and_its_text_kept_plain(roberta, torch):
    folder, model = roberta
    for pair, prediction in zip(PAIRS, load_nli_model(folder, threads=1).judge(PAIRS), strict=True):
        ids = torch.tensor([encode(read_tokenizer(folder), pair).ids])
        expected = model(ids).logits.softmax(-1)[0].tolist()
        assert [prediction.contradiction, prediction.neutral, prediction.entailment] == pytest.approx(
            expected, abs=1e-4
        )


def test_a_model_with_few_positions_runs_up_to_its_own_limit(roberta):
    nli_model = load_nli_model(roberta[0], threads=1)
    assert nli_model.max_tokens == 40
    assert nli_model.judge([Pair(" ".join(["dog"] * 36), "cat")])
    with pytest.raises(LimitError):
        nli_model.judge([Pair(" ".join(["dog"] * 37), "cat")])


def test_pickled_weights_load_only_when_allowed(roberta, torch):
    folder, model = roberta
    expected = load_nli_model(folder, threads=1).judge(PAIRS)
    (folder / "model.safetensors").unlink()
    torch.save(model.state_dict(), folder / "pytorch_model.bin")
    with pytest.raises(ModelError, match="--allow-pickle"):
        load_nli_model(folder)
    assert load_nli_model(folder, threads=1, allow_pickle=True).judge(PAIRS)[0].neutral == pytest.approx(
        expected[0].neutral
    )


def test_a_repositorys_code_runs_only_when_trusted(roberta, tmp_path, monkeypatch):
    folder, marker = roberta[0], tmp_path / "ran"
    monkeypatch.setattr("transformers.dynamic_module_utils.HF_MODULES_CACHE", str(tmp_path / "modules"))
    (folder / "own.py").write_text(
        "from transformers import RobertaConfig, RobertaForSequenceClassification\n"
        f"open({str(marker)!r}, 'w').close()\n"
        "class Config(RobertaConfig): model_type = 'own'\n"
        "class Model(RobertaForSequenceClassification): config_class = Config\n"
    )
    code = {"AutoConfig": "own.Config", "AutoModelForSequenceClassification": "own.Model"}
    config = json.loads((folder / "config.json").read_text()) | {"model_type": "own", "auto_map": code}
    (folder / "config.json").write_text(json.dumps(config))
    with pytest.raises(ModelError, match="--trust-remote-code"):
        load_nli_model(folder, threads=1)
    assert not marker.exists()
    assert load_nli_model(folder, threads=1, trust_remote_code=True).judge(PAIRS)
    assert marker.exists()


def test_a_model_with_no_trained_classifier_is_refused(roberta):
    folder, model = roberta
    model.roberta.save_pretrained(folder)
    with pytest.raises(ModelError, match="lack classifier"):
        load_nli_model(folder, threads=1)
