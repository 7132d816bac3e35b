"""The peers: each sentence against each 280-word chunk, batched, on transformers or on a stock ONNX export, in fp32."""

import numpy as np
import sentencex
from tokenizers import Tokenizer

from factrail.models.onnx.runtime import import_onnxruntime

CHUNK_WORDS = 280
BATCH_SIZE = 8
ENTAILMENT = 0


class UsualRecipe:
    """A sentence scores its best chunk's entailment, and an answer its worst sentence's."""

    def __init__(self, folder, logits):
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._tokenizer.enable_padding()
        self._tokenizer.enable_truncation(512)
        self._logits = logits

    def score(self, answer, evidence):
        words = (evidence if isinstance(evidence, str) else " ".join(evidence)).split()
        chunks = [" ".join(words[start : start + CHUNK_WORDS]) for start in range(0, len(words), CHUNK_WORDS)]
        sentences = [sentence.strip() for sentence in sentencex.segment("en", answer) if sentence.strip()]
        # Chunk by chunk, so that batches hold pairs of like length and little padding.
        pairs = [(chunk, sentence) for chunk in chunks for sentence in sentences]
        scores = [self.judge(pairs[start : start + BATCH_SIZE]) for start in range(0, len(pairs), BATCH_SIZE)]
        return float(np.concatenate(scores).reshape(len(chunks), len(sentences)).max(axis=0).min())

    def judge(self, pairs):
        batch = self._tokenizer.encode_batch([tuple(pair) for pair in pairs])
        odds = np.exp(self._logits(np.array([e.ids for e in batch]), np.array([e.attention_mask for e in batch])))
        return odds[:, ENTAILMENT] / odds.sum(axis=1)


def on_transformers(folder, threads):
    import torch

    torch.set_num_threads(threads)
    model = _load(folder)

    @torch.inference_mode()
    def logits(ids, mask):
        return model(torch.from_numpy(ids), torch.from_numpy(mask)).logits.numpy()

    return UsualRecipe(folder, logits)


def on_onnx(folder, exported, threads):
    onnxruntime = import_onnxruntime()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    session = onnxruntime.InferenceSession(exported, options)
    return UsualRecipe(folder, lambda ids, mask: session.run(None, {"ids": ids, "mask": mask})[0])


def export(folder, target):
    """What torch's own exporter makes of the model."""
    import torch

    ones = torch.ones((2, 16), dtype=torch.long)
    axes = {name: {0: "batch", 1: "tokens"} for name in ("ids", "mask")}
    torch.onnx.export(_load(folder), (ones, ones), target, input_names=list(axes), dynamic_axes=axes, dynamo=False)


def _load(folder):
    import torch
    from transformers import AutoModelForSequenceClassification

    model = AutoModelForSequenceClassification.from_pretrained(folder, dtype=torch.float32).eval()
    assert model.config.label2id["entailment"] == ENTAILMENT
    return model
