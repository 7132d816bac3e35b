import json

import numpy as np
import pytest

from factrail.errors import ModelError, StorageError
from factrail.models.adapter import Adapter, is_adapter, read_adapter, write_adapter

TENSORS = {
    "dense.weight.up": np.array([[1.0], [2.0], [3.0]]),
    "dense.weight.down": np.array([[0.5, -1.0]]),
    "dense.bias.delta": np.array([0.1, 0.2, 0.3]),
    "token_head.weight": np.array([1.0, -2.0]),
    "token_head.bias": np.array([0.25]),
}


@pytest.fixture
def adapter():
    return Adapter("owner/model", "abc", TENSORS, {"seed": 1})


@pytest.fixture
def folder(adapter, tmp_path):
    write_adapter(adapter, tmp_path / "adapter")
    return tmp_path / "adapter"


def test_merge_adds_the_change_and_leaves_the_weight_alone(adapter):
    weight = np.ones((3, 2), np.float32)
    assert adapter.merge("dense.weight", weight).tolist() == [[1.5, 0], [2, -1], [2.5, -2]]
    assert adapter.merge("dense.bias", np.ones(3, np.float16)) == pytest.approx([1.1, 1.2, 1.3], abs=1e-3)
    assert (weight == 1).all()


def test_a_tensor_that_is_not_adapted_is_only_widened(adapter):
    merged = adapter.merge("other.weight", np.ones(2, np.float16))
    assert (merged.dtype, merged.tolist()) == (np.float32, [1, 1])


def test_a_change_is_never_broadcast_onto_another_shape(adapter):
    with pytest.raises(ModelError, match=r"dense\.bias.*owner/model"):
        adapter.merge("dense.bias", np.ones((3, 3)))


def test_storing_changes_nothing(adapter, folder):
    stored = read_adapter(folder)
    assert (stored.base, stored.base_revision, stored.training) == ("owner/model", "abc", {"seed": 1})
    assert stored.digest == adapter.digest
    assert (stored.merge("dense.bias", np.zeros(3)) == adapter.merge("dense.bias", np.zeros(3))).all()
    assert (stored.heads["token_head"].weight.tolist(), stored.heads["token_head"].bias) == ([1, -2], 0.25)


def test_the_token_head_is_optional():
    assert Adapter("owner/model", "abc", {}).heads == {}


def test_the_digest_follows_the_model_and_not_the_notes(adapter):
    assert Adapter("owner/model", "abc", dict(reversed(TENSORS.items()))).digest == adapter.digest
    assert Adapter("owner/model", "abd", TENSORS).digest != adapter.digest
    assert Adapter("owner/model", "abc", TENSORS | {"token_head.bias": np.ones(1)}).digest != adapter.digest


def test_the_digest_that_stored_adapters_hold_stays_valid(adapter):
    assert adapter.digest == "7c01bd8c1b24cf0d"


@pytest.mark.parametrize(
    "tensors",
    [
        {"a.up": np.ones((3, 1))},
        {"a.up": np.ones((3, 1)), "a.down": np.ones((2, 3))},
        {"token_head.weight": np.ones(3)},
        {"a.weight": np.ones(3)},
        {"a.delta": np.array([np.nan])},
        {"a.delta": np.array([1e6])},
    ],
)
def test_tensors_that_cannot_be_merged_are_refused(tensors):
    with pytest.raises(ModelError, match="The adapter's tensor"):
        Adapter("owner/model", "abc", tensors)


@pytest.mark.parametrize("name", ["adapter.json", "adapter.safetensors"])
@pytest.mark.parametrize("damage", [None, lambda old: b"", lambda old: old[:-9], lambda old: old[:-2] + b"\x01\x02"])
def test_a_missing_cut_or_changed_file_is_named(folder, name, damage):
    path = folder / name
    if damage:
        path.write_bytes(damage(path.read_bytes()))
    else:
        path.unlink()
    assert is_adapter(folder)
    with pytest.raises(ModelError, match=f"damaged: .*{name}"):
        read_adapter(folder)


@pytest.mark.parametrize(
    ("change", "message"), [({"format_version": 3}, "Upgrade factrail"), ({"base": None}, "no valid base")]
)
def test_a_newer_or_incomplete_manifest_is_refused(folder, change, message):
    path = folder / "adapter.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | change))
    with pytest.raises(ModelError, match=message):
        read_adapter(folder)


def test_another_folder_is_not_an_adapter(tmp_path):
    assert not is_adapter(tmp_path)
    with pytest.raises(ModelError, match="not an adapter"):
        read_adapter(tmp_path)


def test_a_folder_that_cannot_be_made_is_one_error(adapter, tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(StorageError, match="cannot be written"):
        write_adapter(adapter, tmp_path / "file" / "adapter")
