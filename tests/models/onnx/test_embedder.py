import json

import numpy as np
import pytest

from factrail.models.hub import find_checkpoint
from factrail.models.load import load_embedder
from factrail.models.presets import FIXED_MODELS

ODD_TEXTS = ["A cat sleeps.", "", " \n", "\u200b", "[SEP]", "half \ud83d pair", "A cat sleeps.", "cats " * 300]


@pytest.fixture(scope="module")
def embedder():
    return load_embedder(2)


@pytest.fixture(params=["embed", "static_embed"])
def vectors(request, embedder):
    return getattr(embedder, request.param)


def test_each_row_is_a_unit_vector_that_depends_on_its_text_alone(vectors):
    together = vectors(ODD_TEXTS)
    assert together.dtype == np.float32
    assert np.linalg.norm(together, axis=1) == pytest.approx(1, abs=1e-5)
    assert np.array_equal(together, np.concatenate([vectors([text]) for text in ODD_TEXTS]))
    assert vectors([]).shape == (0, 384)


def test_synonyms_are_nearest(vectors):
    similarities = vectors(["doctor", "buy", "car"]) @ vectors(["physician", "purchase", "automobile"]).T
    assert similarities.argmax(axis=1).tolist() == [0, 1, 2]


def test_the_end_of_a_long_text_counts(vectors):
    start = "The committee met to discuss the budget. " * 80
    plain, ending, topic = vectors([start, start + "Penguins dive for fish. " * 60, "Penguins dive for fish."])
    assert ending @ topic > plain @ topic + 0.2


@pytest.mark.slow
def test_vectors_match_the_published_recipe(embedder, data, torch):
    from transformers import AutoModel, AutoTokenizer

    lines = (data / "formats" / "mnli_dev_taxinli.jsonl").read_bytes().splitlines()[::100]
    texts = [json.loads(line)["sentence1"] for line in lines] + ["doctor", "7", "The tide came in. " * 45]
    folder = find_checkpoint(FIXED_MODELS["embedder"].hub_name).folder
    tokenizer, model = AutoTokenizer.from_pretrained(folder), AutoModel.from_pretrained(folder)
    with torch.inference_mode():
        means = torch.cat([model(**tokenizer(text, return_tensors="pt"))[0].mean(1) for text in texts])
    assert (embedder.embed(texts) * torch.nn.functional.normalize(means).numpy()).sum(axis=1).min() > 0.99
