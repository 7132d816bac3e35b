"""From a checkpoint to a compiled folder: the graph, its weights, the token table and the tokenizer."""

import json
import shutil
import sys
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from tokenizers import Encoding, Tokenizer

from factrail import bundled
from factrail.errors import ModelError
from factrail.models.adapter import Adapter
from factrail.models.hub import read_config
from factrail.models.onnx import bert, deberta
from factrail.models.onnx.encoder import Encoder
from factrail.models.onnx.graph import Graph
from factrail.models.onnx.nli import graph_input
from factrail.models.onnx.quantise import Channels
from factrail.models.onnx.reading import reranker_input
from factrail.models.onnx.runtime import (
    CONFIG_FILE,
    TOKEN_TABLE_FILE,
    TOKENIZER_FILE,
    Input,
    feed,
    open_session,
)
from factrail.models.onnx.weights import Weights
from factrail.models.protocols import Pair
from factrail.models.tokens import MAX_TOKENS, Tokens, encode, read_tokenizer, roberta_tokenizer
from factrail.progress import Advance, progress


def compile_classifier(
    name: str, checkpoint: Path, adapter: Adapter | None, target: Path, *, int8: bool, threads: int
) -> None:
    """Compile the DeBERTa-v3 classifier in `checkpoint`, with `adapter` merged, into the empty folder `target`."""
    weights = Weights(checkpoint, adapter)
    weights.require_shapes(deberta.expected_shapes(read_config(checkpoint)))
    tokenizer = _copy_vocabulary(checkpoint, weights.stored(deberta.TOKEN_TABLE), target)
    texts = [encode(tokenizer, pair) for pair in _calibration_pairs()] if int8 else []
    cut = [Tokens(text.ids[:MAX_TOKENS], text.owners[:MAX_TOKENS], text.words) for text in texts]
    samples = [graph_input(text, range(1, len(text.ids))) for text in cut]
    write = partial(deberta.write_classifier, heads=adapter.heads if adapter else {})
    _compile(name, write, weights, samples, target, threads)


def compile_embedder(name: str, checkpoint: Path, target: Path, *, threads: int) -> None:
    """Compile the BERT embedder in `checkpoint` into the empty folder `target`."""
    weights = Weights(checkpoint)
    tokenizer = _copy_vocabulary(checkpoint, weights[bert.TOKEN_TABLE], target)
    samples: list[Input] = [(tokenizer.encode(text).ids, {}) for pair in _calibration_pairs() for text in pair]
    _compile(name, bert.write_embedder, weights, samples, target, threads)


def compile_reranker(name: str, checkpoint: Path, target: Path, *, threads: int) -> None:
    """Compile the BERT cross-encoder in `checkpoint` into the empty folder `target`."""
    weights = Weights(checkpoint)
    tokenizer = _copy_vocabulary(checkpoint, weights[f"bert.{bert.TOKEN_TABLE}"], target)
    samples = list(map(reranker_input, _encoded_pairs(tokenizer)))
    _compile(name, bert.write_reranker, weights, samples, target, threads)


def compile_reader(name: str, checkpoint: Path, target: Path, *, threads: int) -> None:
    """Compile the RoBERTa reader in `checkpoint` into the empty folder `target`."""
    weights = Weights(checkpoint)
    table = weights[f"roberta.{bert.TOKEN_TABLE}"].astype(np.float16)
    tokenizer = _copy_vocabulary(checkpoint, table, target, roberta_tokenizer)
    samples: list[Input] = [(pair.ids, {}) for pair in _encoded_pairs(tokenizer)]
    _compile(name, bert.write_reader, weights, samples, target, threads)


COMPILERS = {
    "embedder": compile_embedder,
    "multilingual-embedder": compile_embedder,
    "reranker": compile_reranker,
    "reader": compile_reader,
}


def _encoded_pairs(tokenizer: Tokenizer) -> list[Encoding]:
    """The calibration pairs that fit, each with its claim in the place of a question."""
    pairs = [tokenizer.encode(pair.claim, pair.premise) for pair in _calibration_pairs()]
    return [pair for pair in pairs if len(pair) <= MAX_TOKENS]


def _copy_vocabulary(
    checkpoint: Path, token_table: NDArray[Any], target: Path, read: Callable[[Path], Tokenizer] = read_tokenizer
) -> Tokenizer:
    tokenizer = read(checkpoint)
    if tokenizer.get_vocab_size() > len(token_table):
        raise ModelError(f"The tokenizer in {checkpoint} has more tokens than the model. Restore the model's own.")
    np.save(target / TOKEN_TABLE_FILE, token_table)
    shutil.copyfile(checkpoint / "config.json", target / CONFIG_FILE)
    (target / TOKENIZER_FILE).write_text(tokenizer.to_str(), encoding="utf-8")
    return tokenizer


def _calibration_pairs() -> list[Pair]:
    lines = bundled.read_text(__package__, "calibration.jsonl").splitlines()
    return [Pair(**json.loads(line)) for line in lines]


def _compile(
    name: str,
    write: Callable[[Encoder], dict[str, str]],
    weights: Weights,
    samples: list[Input],
    target: Path,
    threads: int,
) -> None:
    """Write the graph in floats. If there are samples, watch it run on them and write it again in integers."""
    config = read_config(target)
    steps = config["num_hidden_layers"] * (2 if samples else 1) + len(samples)
    print(f"Compiling {name} for fast runs. This happens once.", file=sys.stderr, flush=True)
    with progress("Compiling", steps) as advance:
        encoder = Encoder(Graph(target), weights, config, {}, advance)
        outputs = write(encoder)
        if samples:
            encoder.graph.save(encoder.linear_inputs)
            channels = _calibrate(target, encoder.linear_inputs, samples, threads, advance)
            encoder = Encoder(Graph(target), weights, config, channels, advance)
            outputs = write(encoder)
        encoder.graph.save(outputs)


def _calibrate(
    folder: Path, modules: Iterable[str], samples: list[Input], threads: int, advance: Advance
) -> Mapping[str, Channels]:
    session = open_session(folder, threads, repack=False)
    token_table = np.load(folder / TOKEN_TABLE_FILE, mmap_mode="r")
    seen: dict[str, list[Channels]] = {module: [] for module in modules}
    for sample in samples:
        activations = session.run(list(seen), feed(token_table, sample))
        for measures, values in zip(seen.values(), activations, strict=True):
            measures.append(Channels.measure(values))
        advance(1)
    return {module: Channels.combine(measures) for module, measures in seen.items()}
