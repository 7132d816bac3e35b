import json
import os
import subprocess
import sys
from dataclasses import replace

import pytest
import safetensors.numpy

from factrail.errors import InputError, MissingExtraError, ModelError
from factrail.models.load import load_embedder, load_nli_model
from factrail.models.presets import PRESETS
from factrail.models.protocols import Pair

PAIR = Pair("the dog sat", "the cat sat")

WARM_START = """
import sys
from factrail.models.load import load_embedder, load_nli_model
from factrail.models.protocols import Pair

assert load_nli_model(threads=1).judge([Pair("A dog runs.", "A dog runs.")])[0].entailment > 0.5
assert load_embedder(1).embed(["dog"]).shape == (1, 384)
print([name for name in ("huggingface_hub", "onnx", "torch", "transformers") if name in sys.modules])
"""


def test_a_warm_start_needs_no_hub_no_compiler_and_no_torch(tmp_path):
    load_nli_model(threads=1)
    load_embedder(1)
    without_hub = os.environ | {"HF_HOME": str(tmp_path), "HF_HUB_CACHE": str(tmp_path), "HF_HUB_OFFLINE": "1"}
    result = subprocess.run([sys.executable, "-c", WARM_START], env=without_hub, capture_output=True, text=True)
    assert (result.stdout, result.stderr) == ("[]\n", "")


def test_unnamed_outputs_need_labels_even_once_compiled(tiny_deberta):
    model = tiny_deberta(id2label={"0": "LABEL_0", "1": "LABEL_1"})
    one, other = (
        load_nli_model(model, labels=labels, threads=1)
        for labels in (["entailment", "not_entailment"], ["not_entailment", "entailment"])
    )
    assert one.judge([PAIR])[0].entailment == other.judge([PAIR])[0].neutral
    assert one.revision != other.revision
    with pytest.raises(ModelError, match="--labels"):
        load_nli_model(model)


def test_the_revision_changes_with_the_weights_the_adapter_and_the_precision(tiny_deberta, tiny_adapter):
    model = tiny_deberta()
    loaded = [load_nli_model(model, threads=1), load_nli_model(model, precision="fp32", threads=1)]
    loaded += [load_nli_model(tiny_adapter(model, seed), threads=1) for seed in (0, 1)]
    loaded.append(load_nli_model(tiny_deberta(seed=1), threads=1))
    assert len({nli_model.revision for nli_model in loaded}) == 5
    assert len({nli_model.judge([PAIR])[0].entailment for nli_model in loaded}) == 5


def test_a_preset_uses_its_bundled_adapter(tiny_deberta, tiny_adapter, monkeypatch):
    adapter = tiny_adapter(tiny_deberta())
    monkeypatch.setitem(PRESETS, "base", replace(PRESETS["base"], adapter=adapter))
    assert load_nli_model("base", threads=1).judge([PAIR]) == load_nli_model(adapter, threads=1).judge([PAIR])


def test_a_preset_whose_adapter_is_missing_does_not_fall_back_on_the_plain_model(tmp_path, monkeypatch):
    monkeypatch.setitem(PRESETS, "base", replace(PRESETS["base"], adapter=tmp_path / "gone"))
    with pytest.raises(ModelError, match="is not an adapter"):
        load_nli_model("base")


def test_an_adapter_is_not_merged_into_a_base_that_has_changed(tiny_deberta, tiny_adapter):
    adapter = tiny_adapter(tiny_deberta())
    tiny_deberta(seed=1)
    with pytest.raises(ModelError, match="has moved or changed"):
        load_nli_model(adapter)


def test_sharded_and_bfloat16_checkpoints_load(tiny_deberta):
    expected = load_nli_model(tiny_deberta(), precision="fp32", threads=1).judge([PAIR])[0].entailment
    folder = tiny_deberta("sharded")
    tensors = [*safetensors.numpy.load_file(folder / "model.safetensors").items()]
    (folder / "model.safetensors").unlink()
    for index in (0, 1):
        shard = {name: tensor.astype("bfloat16") for name, tensor in tensors[index::2]}
        safetensors.numpy.save_file(shard, folder / f"model-{index}-of-2.safetensors")
    assert load_nli_model(folder, precision="fp32", threads=1).judge([PAIR])[0].entailment == pytest.approx(
        expected, abs=0.03
    )


@pytest.mark.parametrize("name", ["config.json", "tokenizer.json", "model.safetensors"])
def test_a_damaged_checkpoint_file_is_named(tiny_deberta, name):
    folder = tiny_deberta()
    os.truncate(folder / name, 100)
    with pytest.raises(ModelError, match=f"{name} cannot be read"):
        load_nli_model(folder)


@pytest.mark.parametrize(
    "changes",
    [{"num_hidden_layers": 3}, {"num_hidden_layers": 1}, {"hidden_size": 32}, {"position_buckets": 64}],
    ids=str,
)
@pytest.mark.parametrize("precision", ["int8", "fp32"])
def test_a_config_that_does_not_fit_the_weights_is_refused(tiny_deberta, changes, precision):
    with pytest.raises(ModelError, match=r"config\.json"):
        load_nli_model(tiny_deberta(**changes), precision=precision)


@pytest.mark.parametrize("labels", [["entailment", "neutral"], "entailment", {"0": "entailment", "1": "neutral"}])
def test_labels_that_do_not_fit_the_classifier_are_refused(tiny_deberta, labels):
    path = tiny_deberta() / "config.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | {"id2label": labels}))
    with pytest.raises(ModelError):
        load_nli_model(path.parent)


def test_pickled_weights_are_not_opened_unless_asked(tiny_deberta):
    folder = tiny_deberta()
    (folder / "model.safetensors").rename(folder / "pytorch_model.bin")
    with pytest.raises(ModelError, match="--allow-pickle"):
        load_nli_model(folder)


def test_another_architecture_names_the_extra_that_it_needs(tiny_deberta, monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.raises(MissingExtraError, match="torch extra"):
        load_nli_model(tiny_deberta(conv_kernel_size=3))


@pytest.mark.parametrize("settings", [{"threads": 0}, {"threads": 1.5}, {"precision": "fp16"}])
def test_bad_settings_are_refused(settings):
    with pytest.raises(InputError):
        load_nli_model(**settings)
