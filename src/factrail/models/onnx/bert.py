"""The graph of a BERT sentence embedder: from `tokens`, the rows of the token table, to their outputs' `mean`."""

import numpy as np

from factrail.models.onnx.encoder import Encoder

TOKEN_TABLE = "embeddings.word_embeddings.weight"


def write_embedder(encoder: Encoder) -> dict[str, str]:
    """Write the model, and give its outputs."""
    weights, op = encoder.weights, encoder.graph.op
    tokens = encoder.graph.input("tokens", np.float32, ["n", encoder.width])
    places = weights["embeddings.position_embeddings.weight"] + weights["embeddings.token_type_embeddings.weight"][0]
    x = encoder.norm(op("Add", tokens, op("Slice", places, [0], op("Shape", tokens, end=1))), "embeddings.LayerNorm")
    for index in range(encoder.config["num_hidden_layers"]):
        layer = f"encoder.layer.{index}"
        modules = [f"{layer}.attention.self.{name}" for name in ("query", "key", "value")]
        queries, keys, values = encoder.project(x, modules, encoder.head_width**-0.5)
        x = encoder.finish_layer(x, encoder.attend(op("FusedMatMul", queries, keys, transB=1), values), layer)
    return {"mean": op("ReduceMean", x, [0], keepdims=0)}
