import gzip
import random

import numpy as np
import pytest
from gensim.models import KeyedVectors

from factrail import InputError, ModelError, Question, open_solver

QUESTION = Question("Which of these is used for sailing?", ["an oven", "sailing boats", "unheard-of"])


def vectors(*keys):
    made = KeyedVectors(2)
    made.add_vectors(list(keys), np.array([[1, 0], [0.8, 0.6], [-0.6, 0.8]], np.float32))
    return made


@pytest.mark.parametrize("keys", [("sailing", "boats", "oven"), ("sail", "boat", "oven")], ids=["words", "stems"])
@pytest.mark.parametrize(
    ("name", "how"),
    [("v.bin", {"binary": True}), ("v.txt", {}), ("v.bin.gz", {"binary": True}), ("glove", {"write_header": False})],
)
def test_the_confidence_is_the_cosine_of_the_stem_and_the_other_words_of_the_choice(tmp_path, keys, name, how):
    vectors(*keys).save_word2vec_format(str(tmp_path / name), **how)
    with open_solver("word-vectors", vectors=tmp_path / name) as solver:
        assert solver.solve(QUESTION).confidences == pytest.approx({"A": -0.6, "B": 0.8, "C": 0})


def test_a_pickle_of_gensims_is_loaded_only_when_allowed(tmp_path):
    vectors("sail", "boat", "oven").save(str(tmp_path / "v.model"))
    with pytest.raises(InputError, match="--allow-pickle"), open_solver("word-vectors", vectors=tmp_path / "v.model"):
        pass
    with open_solver("word-vectors", vectors=tmp_path / "v.model", allow_pickle=True) as solver:
        assert solver.solve(QUESTION).chosen == ["B"]


@pytest.mark.parametrize("content", [b"", b"Just some words.\n", b"3 2\nsail 1 0\n", b"1 2\nsail nan 0\n"])
def test_a_file_that_is_not_vectors_is_refused(tmp_path, content):
    (tmp_path / "v").write_bytes(content)
    with pytest.raises(ModelError, match="cannot be read as word"), open_solver("word-vectors", vectors=tmp_path / "v"):
        pass


def test_trained_vectors_put_the_words_of_one_topic_together(cli, tmp_path):
    topics = ["sailing boats harbour anchors masts tides", "oven bread flour baking yeast crust"]
    chance = random.Random(0)
    lines = (" ".join(chance.choices(topics[n % 2].split(), k=8)) for n in range(2000))
    (tmp_path / "s.txt.gz").write_bytes(gzip.compress("\n".join(lines).encode()))
    result = cli("solver", "train-vectors", tmp_path / "s.txt.gz", "-o", tmp_path / "v", "--size", 16, "--threads", 1)
    assert result.stdout.startswith("Wrote 12 vectors")
    with open_solver("word-vectors", vectors=tmp_path / "v") as solver:
        assert solver.solve(QUESTION).chosen == ["B"]
        assert solver.solve(Question("What does baking need?", ["masts", "tides", "flour"])).chosen == ["C"]


def test_training_on_too_little_leaves_no_file(cli, tmp_path):
    (tmp_path / "s.txt").write_text("One short line.")
    result = cli("solver", "train-vectors", tmp_path / "s.txt", "-o", tmp_path / "v")
    assert result.returncode == 2
    assert "nothing to learn" in result.stderr
    assert [path.name for path in tmp_path.iterdir()] == ["s.txt"]
