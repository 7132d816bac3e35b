"""The graphs of BERT and RoBERTa models. Each reads `tokens`, the rows of its token table."""

import numpy as np

from factrail.models.onnx.encoder import Encoder

TOKEN_TABLE = "embeddings.word_embeddings.weight"


def write_embedder(encoder: Encoder) -> dict[str, str]:
    """A sentence embedder, whose output is the `mean` of its tokens'."""
    return {"mean": encoder.graph.op("ReduceMean", _encode(encoder, ""), [0], keepdims=0)}


def write_reranker(encoder: Encoder) -> dict[str, str]:
    """A BERT cross-encoder with one output. `types` is 0 for each token of the query, and 1 for the passage."""
    op, affine = encoder.graph.op, encoder.weights.affine
    first = op("Gather", _encode(encoder, "bert.", encoder.graph.input("types", np.int64, ["n"])), [0])
    pooled = op("Tanh", op("Gemm", first, *affine("bert.pooler.dense"), transB=1))
    return {"relevance": op("Gemm", pooled, *affine("classifier"), transB=1)}


def write_reader(encoder: Encoder) -> dict[str, str]:
    """A RoBERTa reader, which scores each token as the start and as the end of the answer."""
    x = _encode(encoder, "roberta.", first_position=encoder.config["pad_token_id"] + 1)
    return {"bounds": encoder.graph.op("Gemm", x, *encoder.weights.affine("qa_outputs"), transB=1)}


def _encode(encoder: Encoder, prefix: str, types: str | None = None, first_position: int = 0) -> str:
    """The last layer's output for each token."""
    weights, op = encoder.weights, encoder.graph.op
    x = encoder.graph.input("tokens", np.float32, ["n", encoder.width])
    places = weights[f"{prefix}embeddings.position_embeddings.weight"][first_position:]
    by_type = weights[f"{prefix}embeddings.token_type_embeddings.weight"]
    if types:
        x = op("Add", x, op("Gather", by_type, types))
    else:
        places = places + by_type[0]
    x = encoder.norm(op("Add", x, op("Slice", places, [0], op("Shape", x, end=1))), f"{prefix}embeddings.LayerNorm")
    for index in range(encoder.config["num_hidden_layers"]):
        layer = f"{prefix}encoder.layer.{index}"
        modules = [f"{layer}.attention.self.{name}" for name in ("query", "key", "value")]
        queries, keys, values = encoder.project(x, modules, encoder.head_width**-0.5)
        x = encoder.finish_layer(x, encoder.attend(op("FusedMatMul", queries, keys, transB=1), values), layer)
    return x
