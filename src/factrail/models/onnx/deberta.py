"""The graph of a DeBERTa-v3 sequence classifier.

Inputs: `tokens`, the rows of the token table; `mask`, which is added to the attention scores; `rows`, the positions
that the last layer is run for; and `segments`, the number of those, at their start, that are a `[CLS]`.
Outputs: `logits` for each segment, then from each of the adapter's heads a probability for each of `rows`.
"""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from factrail.models.adapter import Head
from factrail.models.labels import label_names
from factrail.models.onnx.encoder import Encoder
from factrail.models.onnx.graph import Operand
from factrail.models.onnx.weights import Floats
from factrail.models.tokens import MAX_TOKENS

TOKEN_TABLE = "deberta.embeddings.word_embeddings.weight"

_LARGEST_BLOCK = 88
# The scores of so few heads stay in the processor's cache from one operator to the next.
_HEADS_TOGETHER = 2
# A head's position table varies along few axes. The int8 graph keeps this many, which makes its products cheaper.
_POSITION_RANK = 24

# What the graph assumes, as each setting's required value and the value that transformers takes in its absence.
_ASSUMED = {
    "model_type": ("deberta-v2", None),
    "relative_attention": (True, False),
    "share_att_key": (True, False),
    "position_biased_input": (False, True),
    "norm_rel_ebd": ("layer_norm", "none"),
    "type_vocab_size": (0, 0),
    "conv_kernel_size": (0, 0),
    "hidden_act": ("gelu", "gelu"),
    "pooler_hidden_act": ("gelu", "gelu"),
    "auto_map": (None, None),
}
_SIZES = ("hidden_size", "num_attention_heads", "num_hidden_layers", "position_buckets", "max_position_embeddings")


def is_deberta_v3(config: Mapping[str, Any]) -> bool:
    """Whether the graph computes exactly the model that `config` describes."""
    terms = config.get("pos_att_type") or []
    return (
        all(config.get(key, default) == value for key, (value, default) in _ASSUMED.items())
        and all(isinstance(config.get(key), int) and config[key] > 0 for key in _SIZES)
        and "layer_norm_eps" in config
        and sorted(terms.lower().split("|") if isinstance(terms, str) else terms) == ["c2p", "p2c"]
        and config.get("embedding_size", config["hidden_size"]) == config["hidden_size"]
        and config.get("attention_head_size") in (None, config["hidden_size"] // config["num_attention_heads"])
    )


def expected_shapes(config: Mapping[str, Any]) -> dict[str, tuple[int, ...] | None]:
    """The shapes that show whether a checkpoint is the model that `config` describes."""
    width, layers = config["hidden_size"], config["num_hidden_layers"]
    return {
        "classifier.weight": (len(label_names(config)), width),
        "deberta.encoder.rel_embeddings.weight": (2 * config["position_buckets"], width),
        f"deberta.encoder.layer.{layers - 1}.output.dense.bias": (width,),
        f"deberta.encoder.layer.{layers}.output.dense.bias": None,
    }


def write_classifier(encoder: Encoder, heads: Mapping[str, Head]) -> dict[str, str]:
    """Write the model, and give its outputs."""
    graph, op = encoder.graph, encoder.graph.op
    x = encoder.norm(graph.input("tokens", np.float32, ["n", encoder.width]), "deberta.embeddings.LayerNorm")
    rows = graph.input("rows", np.int64, ["m"])
    mask = graph.input("mask", np.float32, ["n", "n"])
    segments = graph.input("segments", np.int64, [1])
    positions = _Positions.write(encoder, op("Shape", x, end=1))
    layers = encoder.config["num_hidden_layers"]
    for index in range(layers):
        x = _layer(encoder, x, f"deberta.encoder.layer.{index}", positions, mask, rows if index == layers - 1 else None)
    pooled = op("Gelu", op("Gemm", op("Slice", x, [0], segments), *encoder.weights.affine("pooler.dense"), transB=1))
    outputs = {"logits": op("Gemm", pooled, *encoder.weights.affine("classifier"), transB=1)}
    for name, head in heads.items():
        outputs[name] = op("Sigmoid", op("Add", op("MatMul", x, head.weight), np.float32(head.bias)))
    return outputs


class _Positions(NamedTuple):
    """What all layers share about the distances between n tokens.

    Tokens are taken in blocks of r, because a block meets only n + r of the 2n distances.
    """

    embeddings: Floats
    blocks: str
    """The positions in each block. The last block is filled up with repeats."""
    forward: str
    """For each block, the buckets of its n + r distances to other tokens, in falling order."""
    backward: str
    """The buckets of the same distances, negated."""
    skew_start: str
    skew_shape: str
    size: str

    @classmethod
    def write(cls, encoder: Encoder, n: str) -> "_Positions":
        op = encoder.graph.op

        def count_to(end: str) -> str:
            return op("Range", 0, op("Squeeze", end), 1)

        def divide_up(dividend: str, divisor: Operand) -> str:
            return op("Add", op("Div", op("Sub", dividend, 1), divisor), 1)

        count = divide_up(n, _LARGEST_BLOCK)
        r = divide_up(n, count)
        last, width = op("Sub", r, 1), op("Add", n, r)
        starts = op("Unsqueeze", op("Mul", count_to(count), r), [1])
        distances = op("Sub", op("Add", starts, last), count_to(width))
        reach = MAX_TOKENS + _LARGEST_BLOCK
        buckets = distance_buckets(encoder.config, np.arange(-reach, reach))
        return cls(
            _position_embeddings(encoder),
            blocks=op("Min", op("Add", starts, count_to(r)), op("Sub", n, 1)),
            forward=op("Gather", buckets, op("Add", reach, distances)),
            backward=op("Gather", buckets, op("Sub", reach, distances)),
            skew_start=last,
            skew_shape=op("Concat", [0, -1], op("Sub", width, 1), axis=0),
            size=op("Concat", n, n, axis=0),
        )

    def scores(self, encoder: Encoder, content: str, table: Floats, buckets: str) -> str:
        """For each head, `result[i, j]` is token i's product with the table's row for its distance to token j.

        Row i of a block's products holds its n results from column r - 1 - i on. Read as rows that are one
        shorter, the same memory has them all in its first n columns, so two slices replace a slow gather.
        """
        op = encoder.graph.op
        if encoder.channels:
            axes = np.linalg.svd(table, full_matrices=False).Vh[:, :_POSITION_RANK].swapaxes(1, 2)
            content, table = op("MatMul", content, axes), table @ axes
        tokens, distances = op("Gather", content, self.blocks, axis=1), op("Gather", table, buckets, axis=1)
        products = op("Reshape", op("FusedMatMul", tokens, distances, transB=1), [0, 0, -1])
        skewed = op("Reshape", op("Slice", products, self.skew_start, [-1], [2]), self.skew_shape)
        return op("Slice", skewed, [0, 0], self.size, [1, 2])


def _layer(encoder: Encoder, x: str, layer: str, positions: _Positions, mask: str, rows: str | None) -> str:
    graph, op = encoder.graph, encoder.graph.op
    modules = [f"{layer}.attention.self.{name}_proj" for name in ("query", "key", "value")]
    scale = (3 * encoder.head_width) ** -0.5
    queries, keys, values = encoder.project(x, modules, scale)
    position_queries, position_keys = (_by_head(encoder, positions.embeddings, module) for module in modules[:2])
    together = _HEADS_TOGETHER if encoder.heads % _HEADS_TOGETHER == 0 else 1
    count = encoder.heads // together
    by_token = [graph.ops("Split", count, value, num_outputs=count) for value in (queries, keys, values)]
    by_distance = [np.split(table, count) for table in (position_queries * scale, position_keys)]
    contexts = []
    for query, key, value, position_query, position_key in zip(*by_token, *by_distance, strict=True):
        from_queries = positions.scores(encoder, query, position_key, positions.forward)
        from_keys = positions.scores(encoder, key, position_query, positions.backward)
        by_position = op("Add", op("Add", from_queries, mask), op("Transpose", from_keys, perm=[0, 2, 1]))
        if rows:
            query, by_position = (op("Gather", whole, rows, axis=1) for whole in (query, by_position))
        contexts.append(encoder.attend(op("Add", op("FusedMatMul", query, key, transB=1), by_position), value))
    return encoder.finish_layer(op("Gather", x, rows) if rows else x, op("Concat", *contexts, axis=0), layer)


def distance_buckets(config: Mapping[str, Any], distances: NDArray[np.int64]) -> NDArray[np.int64]:
    """The row of the position table for each distance: exact when near, on a log scale when far."""
    span = config["position_buckets"]
    farthest = config.get("max_relative_positions", -1)
    farthest = farthest if farthest > 0 else config["max_position_embeddings"]
    near, size = span // 2, np.abs(distances)
    far = near + np.ceil(np.log(np.maximum(size, 1) / near) / np.log((farthest - 1) / near) * (near - 1))
    signed = np.where(size <= near, distances, far * np.sign(distances))
    buckets: NDArray[np.int64] = np.clip(signed + span, 0, 2 * span - 1).astype(np.int64)
    return buckets


def _position_embeddings(encoder: Encoder) -> Floats:
    table = encoder.weights["deberta.encoder.rel_embeddings.weight"]
    gain, bias = encoder.weights.affine("deberta.encoder.LayerNorm")
    spread = np.sqrt(table.var(axis=1, keepdims=True) + encoder.config["layer_norm_eps"])
    normalised: Floats = (table - table.mean(axis=1, keepdims=True)) / spread * gain + bias
    return normalised


def _by_head(encoder: Encoder, embeddings: Floats, module: str) -> Floats:
    """The position table projected by `module`, heads by buckets by channels. No input changes it."""
    weight, bias = encoder.weights.affine(module)
    return (embeddings @ weight.T + bias).reshape(-1, encoder.heads, encoder.head_width).swapaxes(0, 1)
