"""What a compiled model's folder holds, as the compiler writes it and the runtime reads it."""

# Part of each cache entry's name and of each model's revision. Raise it with any change to what is compiled,
# the calibration pairs included.
VERSION = 5

GRAPH = "graph.onnx"
WEIGHTS = "weights.bin"
TOKEN_TABLE = "token_table.npy"
TOKENIZER = "tokenizer.json"
CONFIG = "config.json"
